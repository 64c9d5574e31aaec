//! The code of an expression, from either back end of the compiler.

use std::fmt;
use std::panic::RefUnwindSafe;

use super::Context;
use crate::values::{Detail, Evidence, Test, Value};

/// A function of generated Rust, or a closure that the direct back end made.
pub enum Code<F, L: ?Sized + 'static> {
    /// What ships.
    Compiled(F),
    /// What the `celadmit` command runs.
    Loaded(&'static L),
}

/// A compiled expression that gives a `bool`.
pub type TestFn = for<'a> fn(&Context<'a>) -> Test<'a>;
/// A compiled expression that gives any value.
pub type ValueFn = for<'a> fn(&Context<'a>) -> &'a Value<'a>;

/// An expression that gives a `bool`.
pub type TestCode = Code<TestFn, dyn LoadedTest>;
/// An expression that gives any value.
pub type ValueCode = Code<ValueFn, dyn for<'a> Fn(&Context<'a>) -> &'a Value<'a> + Sync + RefUnwindSafe>;

/// A validation or a match condition of the direct back end.
pub trait LoadedTest: Sync + RefUnwindSafe {
    /// Evaluates it, on the running meter.
    fn run<'a>(&self, cx: &Context<'a>) -> Test<'a>;

    /// Says why it has just failed. It charges nothing.
    fn explain<'a>(&'static self, cx: &Context<'a>, detail: Detail) -> Option<&'a Evidence<'a>>;
}

impl TestCode {
    /// Why it has just failed, if the host asks and the code can tell.
    #[inline]
    pub(crate) fn explain<'a>(&self, cx: &Context<'a>, detail: Option<Detail>) -> Option<&'a Evidence<'a>> {
        if let Code::Loaded(code) = *self { code.explain(cx, detail?) } else { None }
    }

    /// Evaluates it, on the running meter.
    #[inline(always)]
    pub fn run<'a>(&self, cx: &Context<'a>) -> Test<'a> {
        match self {
            Code::Compiled(code) => code(cx),
            Code::Loaded(code) => code.run(cx),
        }
    }
}

impl ValueCode {
    /// Evaluates it, on the running meter.
    #[inline(always)]
    pub fn run<'a>(&self, cx: &Context<'a>) -> &'a Value<'a> {
        match self {
            Code::Compiled(code) => code(cx),
            Code::Loaded(code) => code(cx),
        }
    }
}

impl<F: Copy, L: ?Sized> Copy for Code<F, L> {}

impl<F: Copy, L: ?Sized> Clone for Code<F, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, L: ?Sized> fmt::Debug for Code<F, L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if let Code::Compiled(_) = self { "Compiled" } else { "Loaded" })
    }
}
