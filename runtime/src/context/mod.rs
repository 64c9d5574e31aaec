//! What an expression sees while it runs: its inputs, the arena and the cost meter.

mod collect;
mod fold;
mod inputs;
mod meter;
mod operators;
mod select;
mod shared;

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::fmt::{self, Write};
use std::time::SystemTime;

use bumpalo::Bump;

pub use collect::{ListBuilder, MapBuilder};
pub use fold::{Counter, Quantifier, Range};
pub(crate) use inputs::Inputs;
pub(crate) use meter::{Halt, Meter};
pub use operators::{and, not, or, or_value};
pub use select::{Cursor, within};
use shared::Results;
pub use shared::{Once, Shared};

use crate::cluster::Need;
use crate::library::Opaque;
use crate::value::{Cause, Fault, Value};

/// An evaluation that would hold more than this is ended. Cost does not bound memory: `+` on `dyn` costs 1 at any size.
const MEMORY_LIMIT: usize = 1 << 30;

/// Memory that evaluations reuse. Keep one for each thread, and a warm evaluation allocates nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) arena: Bump,
    cache: OnceCell<Box<dyn Any + Send>>,
}

impl Scratch {
    /// What one large request may leave behind for later ones.
    const RETAINED: usize = 8 << 20;

    /// An empty scratch; it grows to fit the requests that it sees.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn reset(&mut self) {
        if self.arena.allocated_bytes() > Self::RETAINED {
            self.arena = Bump::new();
        }
        self.arena.reset();
    }
}

/// Two lists, and the result of their `+`.
pub(crate) type Join<'a> = [&'a [Value<'a>]; 3];

/// The argument of every generated function and library function.
pub struct Context<'a> {
    scratch: &'a Scratch,
    pub(crate) meter: Meter,
    pub(crate) inputs: Inputs<'a>,
    results: Results<'a>,
    /// Why the running expression was aborted, and what it had cost by then.
    aborted: Cell<Option<(Fault<'a>, u64)>>,
    /// Set when the evaluation cannot go on. No operator absorbs it.
    pub(crate) halt: Cell<Option<Halt>>,
    pub(crate) joins: Cell<[Join<'a>; 4]>,
    /// What a pending evaluation waits for.
    pub(crate) need: Cell<Option<Need>>,
    /// The time of the request, once it is set or Rego has asked for it.
    pub(crate) now: Cell<Option<SystemTime>>,
    /// Until Rego next looks at its limits.
    #[cfg(feature = "rego")]
    pub(crate) rounds_left: Cell<u32>,
}

impl<'a> Context<'a> {
    /// A context with no request, in which the compiler folds constants and tests call functions.
    pub fn detached(scratch: &'a Scratch) -> Self {
        Self::new(scratch, Inputs::default(), Meter::new(None))
    }

    pub(crate) fn new(scratch: &'a Scratch, inputs: Inputs<'a>, meter: Meter) -> Self {
        Context {
            scratch,
            meter,
            inputs,
            aborted: Cell::new(None),
            halt: Cell::new(None),
            results: Results::new(&scratch.arena),
            need: Cell::new(None),
            joins: Cell::default(),
            now: Cell::new(None),
            #[cfg(feature = "rego")]
            rounds_left: Cell::new(16),
        }
    }

    /// The request's arena. Ask [`Context::reserve`] first for what can be much larger than the arguments.
    #[inline]
    pub fn arena(&self) -> &'a Bump {
        &self.scratch.arena
    }

    /// Checks that the arena may grow by this many bytes.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault<'a>> {
        if bytes <= self.arena().chunk_capacity()
            || self.arena().allocated_bytes().saturating_add(bytes) <= MEMORY_LIMIT
        {
            return Ok(());
        }
        Err(self.stop(Halt::Memory))
    }

    /// Halts if the arena has grown past its limit.
    #[cfg(feature = "rego")]
    pub(crate) fn is_out_of_memory(&self) -> bool {
        let is_out: bool = self.arena().allocated_bytes() > MEMORY_LIMIT;
        if is_out {
            self.stop(Halt::Memory);
        }
        is_out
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

    /// Formats text into the arena.
    pub fn print(&self, text: fmt::Arguments<'_>) -> &'a str {
        print(self.arena(), text)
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
        let types: &[&str] = self.arena().alloc_slice_fill_iter(args.iter().map(|arg: &&Value<'a>| arg.type_name()));
        self.caused_by(Cause::NoOverload(function, types))
    }

    /// State that outlives the request, in the scratch: the compiled forms of computed regular expressions. It is
    /// untyped here so that a binary with no such expression links no regex engine.
    pub(crate) fn cache<T: Any + Send + Default>(&self) -> Option<&'a T> {
        self.scratch.cache.get_or_init(|| Box::new(T::default())).downcast_ref()
    }
}

pub(crate) fn print<'a>(arena: &'a Bump, text: fmt::Arguments<'_>) -> &'a str {
    text.as_str().unwrap_or_else(|| {
        let mut printed: bumpalo::collections::String<'a> = bumpalo::collections::String::new_in(arena);
        // Writing to a string cannot fail.
        let _: fmt::Result = printed.write_fmt(text);
        printed.into_bump_str()
    })
}
