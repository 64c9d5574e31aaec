//! The names that an expression can read, and the policy's lazy variables.

use std::cell::Cell;

use super::{Code, Context, Shared, ValueCode, ValueFn};
use crate::values::{AccessCheck, Admission, Authorization, Cause, Fault, Lookup, Value};

type Slot<'a> = Cell<&'a Value<'a>>;

/// Puts an access check to the cluster.
pub(crate) type Authorize<'a> = &'a dyn Fn(&AccessCheck) -> Lookup<Authorization>;

pub(crate) struct Inputs<'a> {
    pub object: Slot<'a>,
    pub old_object: Slot<'a>,
    pub params: Slot<'a>,
    pub request: Slot<'a>,
    pub namespace: Slot<'a>,
    /// Whom `authorizer` asks, and about which request; `None` where there is no authorizer.
    pub authorizer: Cell<Option<(Authorize<'a>, &'a Admission<'a>)>>,
    /// What `resource.Get` and `resource.List` read.
    #[cfg(feature = "kyverno")]
    pub stored: Option<&'a dyn super::Stored>,
    /// Why what the evaluation waits for will not come.
    #[cfg(feature = "kyverno")]
    pub fetch_failure: Cell<Option<&'a str>>,
    /// The values of the running policy's variables, by position.
    pub variables: Cell<&'a [Cell<Option<&'a Value<'a>>>]>,
}

impl Default for Inputs<'_> {
    fn default() -> Self {
        Inputs {
            object: Cell::new(&Value::Null),
            old_object: Cell::new(&Value::Null),
            params: Cell::new(&Value::Null),
            request: Cell::new(&Value::Null),
            namespace: Cell::new(&Value::Null),
            authorizer: Cell::new(None),
            #[cfg(feature = "kyverno")]
            stored: None,
            #[cfg(feature = "kyverno")]
            fetch_failure: Cell::new(None),
            variables: Cell::new(&[]),
        }
    }
}

impl<'a> Context<'a> {
    /// `object`.
    #[inline(always)]
    pub fn object(&self) -> &'a Value<'a> {
        self.inputs.object.get()
    }

    /// `oldObject`.
    #[inline(always)]
    pub fn old_object(&self) -> &'a Value<'a> {
        self.inputs.old_object.get()
    }

    /// `params`.
    #[inline(always)]
    pub fn params(&self) -> &'a Value<'a> {
        self.inputs.params.get()
    }

    /// `request`.
    #[inline(always)]
    pub fn request(&self) -> &'a Value<'a> {
        self.inputs.request.get()
    }

    /// `namespaceObject`.
    #[inline(always)]
    pub fn namespace_object(&self) -> &'a Value<'a> {
        self.inputs.namespace.get()
    }

    /// A variable, evaluated at its first use. Its cost goes to the budget, not to the expression that uses it.
    #[inline(never)]
    pub fn variable(&self, position: usize, name: &'static str, evaluate: ValueFn) -> &'a Value<'a> {
        self.any_variable(position, name, &Code::Compiled(evaluate))
    }

    /// The same for a variable that is a shared subexpression and no more.
    #[inline(never)]
    pub fn shared_variable(&self, position: usize, name: &'static str, shared: &Shared) -> &'a Value<'a> {
        let slot = self.inputs.variables.get().get(position);
        match (slot.and_then(Cell::get), self.known(shared.id)) {
            (Some(value), _) => value,
            (None, Some((value, cost))) if value.is_ok() && !self.stopped() => {
                self.meter.spend(cost);
                slot.inspect(|slot| slot.set(Some(value)));
                value
            }
            _ => self.evaluate_variable(position, name, &|cx| cx.shared(shared)),
        }
    }

    /// The same for the code of either back end.
    #[inline]
    pub fn any_variable(&self, position: usize, name: &'static str, code: &ValueCode) -> &'a Value<'a> {
        let known = self.inputs.variables.get().get(position).and_then(Cell::get);
        known.unwrap_or_else(|| self.evaluate_variable(position, name, &|cx| code.run(cx)))
    }

    #[inline(never)]
    fn evaluate_variable(
        &self,
        position: usize,
        name: &'static str,
        code: &impl Fn(&Self) -> &'a Value<'a>,
    ) -> &'a Value<'a> {
        if self.stopped() {
            return &Value::Null;
        }
        let value = match self.metered(code) {
            Ok(&Value::Error(fault)) | Err(fault) => self.failed_variable(name, fault),
            Ok(value) => value,
        };
        if let Some(slot) = self.inputs.variables.get().get(position) {
            slot.set(Some(value));
        }
        value
    }

    /// The error of `dyn(variables)[key]` for a key that names none.
    #[cold]
    pub fn no_variable(&self, key: &Value<'a>) -> &'a Value<'a> {
        self.keep(Value::Error(match key {
            Value::Error(fault) => *fault,
            Value::Str(..) => self.caused_by(Cause::NoSuchKey(*key)),
            _ => Fault::NO_SUCH_OVERLOAD,
        }))
    }

    #[cold]
    fn failed_variable(&self, name: &'static str, fault: Fault<'a>) -> &'a Value<'a> {
        self.keep(Value::Error(self.caused_by(Cause::Variable(name, fault))))
    }

    /// Shows another version of the objects, to which shared results no longer apply.
    #[cold]
    pub(crate) fn replace_objects(&self, admission: &Admission<'a>) {
        self.inputs.object.set(admission.object);
        self.inputs.old_object.set(admission.old_object);
        self.results.forget();
    }

    /// Forgets the variables' values, as the API server does before each group of expressions.
    #[inline]
    pub(crate) fn reset_variables(&self, count: usize) {
        match self.inputs.variables.get().get(..count) {
            // Most policies have so few that a call of `memset` would cost more.
            Some([]) => {}
            Some([only]) => only.set(None),
            Some(slots) => slots.iter().for_each(|slot| slot.set(None)),
            None => self.inputs.variables.set(self.arena().alloc_slice_fill_default(count.max(8))),
        }
    }
}
