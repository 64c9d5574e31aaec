//! One row of the function table: a signature, a runtime entry point and a cost.

use celadmit::__private::{Context, Value};

use super::symbol::{AbortingCostFn, CostFn};
use super::{EntryFn, PatternFn, Symbol, Type};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Overload {
    /// The CEL name: `startsWith`, `sets.contains`, `_+_`.
    pub function: &'static str,
    /// Whether the first parameter is the receiver.
    pub method: bool,
    pub params: Vec<Type>,
    pub result: Type,
    pub entry: Entry,
    pub cost: Cost,
    /// Whether the API server binds it as a variadic function. Such a call stops at an argument that fails, and then
    /// costs nothing; one bound for two arguments evaluates both and is charged.
    pub variadic: bool,
    /// The first Kubernetes minor version that accepts it in a new policy.
    pub since: u8,
    /// Whether only Kyverno has it.
    pub kyverno: bool,
}

impl Overload {
    /// The result for these arguments, if they are no errors and have the declared types.
    pub(crate) fn call<'a>(&self, cx: &Context<'a>, args: &[&Value<'a>]) -> Option<Value<'a>> {
        let (entry, fit) = match self.entry {
            Entry::Typed(entry) => (entry, self.params.iter().zip(args).all(|(declared, arg)| declared.admits(arg))),
            Entry::Dynamic(entry) | Entry::Regex { computed: entry, .. } => (entry, true),
            Entry::Inline => return None,
        };
        (fit && args.iter().all(|arg| arg.is_ok())).then(|| (entry.call)(cx, args))?
    }
}

/// The function of the runtime that a call reaches.
///
/// Each takes `&Context<'a>` first, never sees an error as an argument, and returns `Result<T, Fault<'a>>`, where `T`
/// is `bool` if the CEL result is `bool`, and otherwise anything that converts into a `Value<'a>`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    /// The caller checks the arguments' types, reporting `no such overload: name(types)`, and passes native
    /// values: `bool`, `i64`, `u64`, `f64`, `&'a str`, `&'a [u8]`, `&'a [Value<'a>]`, `&'a Map<'a>`, `Timestamp`,
    /// `i64` nanoseconds for a duration, `Option<&'a Value<'a>>`, a reference to the payload of an `Opaque` variant,
    /// and `&Value<'a>` for any other type. As in the API server, only the first element of a typed list is checked.
    Typed(Symbol<EntryFn>),
    /// Takes each argument as `&Value<'a>` and reports a wrong type itself.
    Dynamic(Symbol<EntryFn>),
    /// Like `Dynamic`, with a regular expression as its second argument. When that is a constant, generated code calls
    /// `literal` instead, which takes a `&'static Pattern` in its place.
    Regex { computed: Symbol<EntryFn>, literal: Symbol<PatternFn> },
    /// `lower` knows it by name: `==`, `!=`, `!`, `or` and `orValue`.
    Inline,
}

/// What a call costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cost {
    Unit,
    /// Charged only when the checker settled on this one overload. An ambiguous call costs one unit.
    Overload(Symbol<CostFn>),
    /// Charged by function name, and so also when the call is ambiguous.
    Function(Symbol<CostFn>),
    /// Like `Overload`, where the API server's formula panics on an argument of the wrong type, an error included, and
    /// so ends the expression.
    Aborting(Symbol<AbortingCostFn>),
}
