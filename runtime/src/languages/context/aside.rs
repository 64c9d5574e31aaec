//! Evaluation beside a request, which explains a failure and leaves no mark on the answer.

use std::cell::Cell;

use super::{Context, Inputs, Meter};
use crate::values::{Scratch, Value};

/// What one explanation may cost. It evaluates a part once for each level above it.
const BUDGET: u64 = 5_000_000;

impl<'a> Context<'a> {
    /// A context with the same inputs, time and deadline, and with its own memory, meter and variables.
    pub fn aside<'s>(&self, scratch: &'s mut Scratch, variables: usize) -> Context<'s>
    where
        'a: 's,
    {
        scratch.reset();
        let Inputs { object, old_object, params, request, namespace, authorizer, .. } = &self.inputs;
        let inputs = Inputs {
            object: Cell::new(object.get()),
            old_object: Cell::new(old_object.get()),
            params: Cell::new(params.get()),
            request: Cell::new(request.get()),
            namespace: Cell::new(namespace.get()),
            authorizer: Cell::new(authorizer.get()),
            #[cfg(feature = "kyverno")]
            stored: self.inputs.stored,
            #[cfg(feature = "kyverno")]
            fetch_failure: Cell::new(None),
            variables: Cell::new(scratch.arena.alloc_slice_fill_default(variables)),
        };
        Context { now: self.now.clone(), ..Context::new(scratch, inputs, Meter::new(self.meter.deadline)) }
    }

    /// Whether a context from [`Context::aside`] has cost, memory and time left.
    pub fn goes_on_aside(&self) -> bool {
        self.meter.spent() <= BUDGET && !self.is_too_late() && self.halt.get().is_none()
    }

    /// Runs code as an expression of its own, if the context goes on.
    pub fn evaluate_aside(&self, code: impl FnOnce(&Self) -> &'a Value<'a>) -> Option<&'a Value<'a>> {
        self.meter.spend(1);
        let result = self.goes_on_aside().then(|| self.metered(code))?;
        self.halt.get().is_none().then(|| result.unwrap_or_else(|fault| self.keep(Value::Error(fault))))
    }

    /// Whether evidence may take this many bytes of the request's memory. Half is left for the evaluation itself.
    pub fn can_spare(&self, bytes: usize) -> bool {
        self.scratch.fits(bytes.saturating_add(self.scratch.limit() / 2))
    }
}
