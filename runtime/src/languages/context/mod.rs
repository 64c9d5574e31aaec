//! What an expression sees while it runs: its inputs, the arena and the cost meter.

mod aside;
mod code;
mod collect;
mod fold;
mod inputs;
mod meter;
mod operators;
mod origins;
#[cfg(any(feature = "kyverno", feature = "rego"))]
mod rounds;
mod select;
mod shared;
#[cfg(feature = "kyverno")]
mod stored;
mod typed;

use std::any::Any;
use std::cell::Cell;
use std::fmt::{self, Write};
use std::time::SystemTime;

use bumpalo::Bump;
use shared::Results;

use crate::values::{Cause, Fault, Need, Opaque, Scratch, Value};

pub use code::Code::Compiled;
pub use code::{Code, LoadedTest, TestCode, TestFn, ValueCode, ValueFn};
pub use collect::{LIST_COST, ListBuilder, MapBuilder};
pub use fold::{Counter, Quantifier, Range};
pub(crate) use inputs::{Authorize, Inputs};
pub(crate) use meter::{Halt, Meter};
pub use operators::{and, not, or, or_value};
pub(crate) use origins::Origin;
pub use select::{Cursor, within};
pub use shared::{Once, Remembered, Shared};
#[cfg(feature = "kyverno")]
pub(crate) use stored::{Objects, Stored};
pub(crate) use typed::Typed;

/// Two lists, and the result of their `+`.
pub(crate) type Join<'a> = [&'a [Value<'a>]; 3];

/// The argument of every generated function and library function.
pub struct Context<'a> {
    pub(crate) scratch: &'a Scratch,
    pub(crate) meter: Meter,
    pub(crate) inputs: Inputs<'a>,
    results: Results<'a>,
    /// Why the running expression was aborted, and what it had cost by then.
    aborted: Cell<Option<(Fault<'a>, u64)>>,
    /// Set when the evaluation cannot go on. No operator absorbs it.
    pub(crate) halt: Cell<Option<Halt>>,
    pub(crate) joins: Cell<[Join<'a>; 4]>,
    noted: Cell<Option<&'a origins::Noted<'a>>>,
    /// What a pending evaluation waits for.
    pub(crate) need: Cell<Option<Need>>,
    /// The time of the request, once it is set or a policy has asked for it.
    pub(crate) now: Cell<Option<SystemTime>>,
    /// Until a count of rounds next looks at the limits.
    pub(crate) rounds_left: Cell<u32>,
    /// Set while the rules of a CRD run.
    pub(crate) typed: Cell<Option<&'a dyn Typed<'a>>>,
}

impl<'a> Context<'a> {
    /// A context with no request, in which the compiler folds constants and tests call functions.
    pub fn detached(scratch: &'a Scratch) -> Self {
        Self::new(scratch, Inputs::default(), Meter::new(None))
    }

    #[inline(always)]
    pub(crate) fn new(scratch: &'a Scratch, inputs: Inputs<'a>, meter: Meter) -> Self {
        Context {
            scratch,
            meter: if scratch.has_own_limit() { meter.watchful() } else { meter },
            inputs,
            aborted: Cell::new(None),
            halt: Cell::new(None),
            results: Results::default(),
            need: Cell::new(None),
            joins: Cell::default(),
            noted: Cell::new(None),
            now: Cell::new(None),
            rounds_left: Cell::new(16),
            typed: Cell::new(None),
        }
    }

    /// The request's arena. Ask [`Context::reserve`] first for what can be much larger than the arguments.
    #[inline]
    pub fn arena(&self) -> &'a Bump {
        &self.scratch.arena
    }

    /// Checks that the evaluation may take this many more bytes.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault<'a>> {
        if self.scratch.grant(bytes) { Ok(()) } else { Err(self.stop(Halt::Memory)) }
    }

    /// Halts if the evaluation has grown past its limit.
    #[inline]
    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.reserve(0).is_err()
    }

    /// The time of the request. The first call reads the clock for all that follow.
    #[cfg(any(feature = "kyverno", feature = "rego"))]
    pub(crate) fn time(&self) -> SystemTime {
        let now = self.now.get().unwrap_or_else(SystemTime::now);
        self.now.set(Some(now));
        now
    }

    /// Moves a value into the arena.
    #[inline]
    pub fn keep(&self, value: Value<'a>) -> &'a Value<'a> {
        self.arena().alloc(value)
    }

    /// Moves a library's value into the arena.
    #[inline]
    pub fn opaque(&self, opaque: Opaque<'a>) -> Value<'a> {
        Value::Opaque(self.arena().alloc(opaque))
    }

    /// Formats text into the arena. At the memory limit, it halts and leaves the rest out.
    pub fn print(&self, text: fmt::Arguments<'_>) -> &'a str {
        struct Printed<'c, 'a>(&'c Context<'a>, bumpalo::collections::String<'a>);
        impl Write for Printed<'_, '_> {
            fn write_str(&mut self, piece: &str) -> fmt::Result {
                let Printed(cx, text) = self;
                if piece.len() > text.capacity() - text.len() {
                    cx.reserve(2 * text.len() + piece.len()).or(Err(fmt::Error))?;
                }
                text.write_str(piece)
            }
        }
        text.as_str().unwrap_or_else(|| {
            let mut printed = Printed(self, bumpalo::collections::String::new_in(self.arena()));
            let _ = printed.write_fmt(text);
            printed.1.into_bump_str()
        })
    }

    /// An error with this text.
    #[cold]
    pub fn fault(&self, text: fmt::Arguments<'_>) -> Fault<'a> {
        self.caused_by(Cause::Text(self.print(text)))
    }

    pub(crate) fn caused_by(&self, cause: Cause<'a>) -> Fault<'a> {
        Fault(self.arena().alloc(cause))
    }

    /// Why a call could not be made: the first argument that is an error, or else `no such overload: name(types)`.
    #[cold]
    #[inline(never)]
    pub fn mismatch(&self, function: &'static str, args: &[&Value<'a>]) -> Fault<'a> {
        for arg in args {
            if let Value::Error(fault) = arg {
                return *fault;
            }
        }
        let types = self.arena().alloc_slice_fill_iter(args.iter().map(|arg| arg.type_name()));
        self.caused_by(Cause::NoOverload(function, types))
    }

    /// State that outlives the request, in the scratch: the compiled forms of computed regular expressions. It is
    /// untyped here so that a binary with no such expression links no regex engine.
    pub(crate) fn cache<T: Any + Send + Default>(&self) -> Option<&'a T> {
        self.scratch.cache.get_or_init(|| Box::new(T::default())).downcast_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::Context;
    use crate::languages::cel::regex::matches;
    use crate::values::{Scratch, Value};

    #[test]
    fn a_pattern_or_a_text_past_the_limit_is_refused_until_the_next_request() {
        let (wide, long) = (r"\pL".repeat(500), "a".repeat(1 << 20));
        let mut scratch = Scratch::limited(1 << 20);
        for (pattern, text, fits) in [
            ("^a+$", "a", true),
            (&wide, "a", false),
            (&long, "a", false),
            (r"\pL{900}", "a", false),
            ("^a+$", &long, false),
            ("^a+$", "a", true),
        ] {
            scratch.reset();
            let cx = Context::detached(&scratch);
            let printed = cx.print(format_args!("{text}"));
            let outcome = matches(&cx, &Value::text(printed), &Value::text(pattern));
            assert_eq!((matches!(outcome, Ok(true)), !scratch.is_exhausted()), (fits, fits), "{pattern:.20}");
        }
    }
}
