//! Loads the function of one expression, which makes room for its locals each time that it runs.

use std::cell::Cell;
use std::sync::OnceLock;

use celadmit::__private::{Code, Context, Remembered, Shared, Test, Value, ValueCode};

use super::Statics;
use super::node::{Node, Slots};
use crate::link::expression::{Function, Local, Slot};
use crate::parse::ast::NodeId;

/// A function with no more locals keeps them on the stack.
const FEW_LOCALS: usize = 8;
/// Variables can use each other to any depth. With no more than these, the thread's stack will do.
const FEW_VARIABLES: usize = 16;
/// More than the deepest expression takes of the stack, even without optimisation.
const EXPRESSION_STACK: usize = 1 << 20;

/// What the expressions of one policy can refer to.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub statics: &'s Statics,
    /// By position; `None` if nothing refers to it.
    pub shared: &'s [Option<&'static Shared>],
    pub variables: &'static [Variable],
}

pub(super) struct Variable {
    pub name: &'static str,
    /// It is set last, since a variable may refer to a later one.
    pub code: OnceLock<ValueCode>,
}

impl Variable {
    pub fn value<'a>(&self, cx: &Context<'a>, position: usize) -> &'a Value<'a> {
        self.code.get().map_or(&Value::Null, |code| cx.any_variable(position, self.name, code))
    }
}

/// The code of one subexpression.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub code: Node,
    /// The locals that must be bound before it runs.
    pub scope: &'static [Slot],
}

/// Loads the nodes of one function.
pub(super) struct Loader<'l> {
    pub scope: Scope<'l>,
    pub locals: &'l [Local],
    /// The code of each slot that is a loop's invariant.
    pub invariants: Vec<Option<Node>>,
    pub probes: Vec<(NodeId, Probe)>,
}

impl<'l> Loader<'l> {
    pub fn new(scope: Scope<'l>, function: &'l Function<'_>) -> Self {
        Loader { scope, locals: &function.locals, invariants: vec![None; function.locals.len()], probes: Vec::new() }
    }
}

/// A function that gives a `bool`.
pub(super) struct TestFunction {
    body: Node,
    locals: usize,
    /// What a result counts as that is no `bool`.
    pub otherwise: bool,
}

impl TestFunction {
    #[inline]
    pub fn run<'a>(&self, cx: &Context<'a>) -> Test<'a> {
        with_slots(cx, self.locals, |slots| match self.body {
            Node::Test(code) => code(cx, slots),
            _ => self.body.owned(cx, slots).test_or(self.otherwise),
        })
    }
}

impl Scope<'_> {
    pub fn test(self, function: &Function<'_>) -> TestFunction {
        TestFunction {
            body: self.body(function),
            locals: function.locals.len(),
            otherwise: function.otherwise == Some(true),
        }
    }

    pub fn value(self, function: &Function<'_>) -> ValueCode {
        let (body, locals) = (self.body(function), function.locals.len());
        let code = shaped_as_value(move |cx| with_slots(cx, locals, |slots| body.kept(cx, slots)));
        #[cfg(feature = "direct")]
        if self.variables.len() > FEW_VARIABLES {
            let code =
                shaped_as_value(move |cx| stacker::maybe_grow(EXPRESSION_STACK, 8 * EXPRESSION_STACK, || code(cx)));
            return Code::Loaded(Box::leak(Box::new(code)));
        }
        Code::Loaded(Box::leak(Box::new(code)))
    }

    fn body(self, function: &Function<'_>) -> Node {
        Loader::new(self, function).expr(&function.body)
    }
}

/// A closure's result can borrow from its argument only if a bound says so.
fn shaped_as_value<F: for<'a> Fn(&Context<'a>) -> &'a Value<'a>>(code: F) -> F {
    code
}

#[inline]
pub(super) fn with_slots<'a, T>(cx: &Context<'a>, count: usize, run: impl FnOnce(&Slots<'a>) -> T) -> T {
    let few: [Remembered<'a>; FEW_LOCALS];
    run(match count {
        0 => &[],
        1..=FEW_LOCALS => {
            few = [const { Cell::new(None) }; FEW_LOCALS];
            &few
        }
        _ => cx.arena().alloc_slice_fill_default(count),
    })
}
