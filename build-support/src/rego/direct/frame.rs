//! What a loaded function works on while it runs.

use std::panic::RefUnwindSafe;

use celadmit::__private::rego::{Env, Tree, Values};
use celadmit::__private::{Context, Value};

use super::evidence::Tracer;

/// A step, a block, or the body of a function.
pub(super) type Closure =
    &'static (dyn for<'f, 'e, 'a> Fn(&mut Frame<'f, 'a>, &Envs<'e, 'a>) -> Flow + Sync + RefUnwindSafe);

/// How a step ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Holds,
    Fails,
    /// The block of a `not` or an `every` has reached its end.
    Reached,
    /// The function ends, with [`Frame::result`].
    Return,
}

impl Flow {
    pub fn of(holds: bool) -> Self {
        if holds { Flow::Holds } else { Flow::Fails }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(usize),
    Constant(&'static Value<'static>),
}

/// The collection that is being built.
pub(super) enum Builder<'a> {
    None,
    Values(Values<'a>),
    Tree(Tree<'a>),
}

/// One call of a function.
pub(super) struct Frame<'f, 'a> {
    pub cx: &'f Context<'a>,
    /// Its arguments and variables, and after them room for all that it calls.
    pub registers: &'f mut [Value<'a>],
    pub result: Option<Value<'a>>,
    /// Whether the running definition has given a value, so that its `else` branches do not run.
    pub gave: bool,
    pub builder: Builder<'a>,
    pub tracer: Option<&'f mut Tracer<'a>>,
}

impl<'a> Frame<'_, 'a> {
    #[inline(always)]
    pub fn get(&self, operand: Operand) -> &Value<'a> {
        match operand {
            Operand::Register(register) => &self.registers[register],
            Operand::Constant(value) => value,
        }
    }

    /// Binds a variable, if the value is defined.
    #[inline(always)]
    pub fn set(&mut self, register: usize, value: Option<Value<'a>>) -> Flow {
        let Some(value) = value else { return Flow::Fails };
        self.registers[register] = value;
        Flow::Holds
    }

    /// Copies operands to the registers from `first` on.
    #[inline]
    pub fn gather(&mut self, first: usize, operands: &[Operand]) -> &[Value<'a>] {
        for (register, operand) in (first..).zip(operands) {
            self.registers[register] = *self.get(*operand);
        }
        &self.registers[first..first + operands.len()]
    }

    /// Ends the function after the evaluation has failed.
    #[cold]
    pub fn abort(&mut self) -> Flow {
        self.result = None;
        Flow::Return
    }
}

/// The environment of the latest `with`, and so on out to the function's own.
pub(super) struct Envs<'e, 'a> {
    pub env: &'e Env<'e, 'a>,
    pub outer: Option<&'e Envs<'e, 'a>>,
}

impl<'e, 'a> Envs<'e, 'a> {
    /// The one that lies so many steps out.
    #[inline]
    pub fn get(&self, distance: usize) -> &'e Env<'e, 'a> {
        (0..distance).fold(self, |envs, _| envs.outer.unwrap_or(envs)).env
    }
}

/// A loaded rule or function.
#[derive(Clone, Copy)]
pub(super) struct Routine {
    pub body: Closure,
    pub is_metered: bool,
    /// How many it needs, with all that it calls.
    pub registers: usize,
    /// How deep its blocks and calls nest.
    pub depth: usize,
}

impl Routine {
    /// The arguments are in the first registers.
    #[inline]
    pub fn call<'a>(
        &self,
        env: &Env<'_, 'a>,
        registers: &mut [Value<'a>],
        tracer: Option<&mut Tracer<'a>>,
    ) -> Option<Value<'a>> {
        if self.is_metered {
            env.cx.round()?;
        }
        let mut frame = Frame { cx: env.cx, registers, result: None, gave: false, builder: Builder::None, tracer };
        (self.body)(&mut frame, &Envs { env, outer: None });
        frame.result
    }
}
