//! Loads the steps that compute one value.

use std::array;
use std::panic::RefUnwindSafe;

use celadmit::__private::rego::builtins::{operators, regex};
use celadmit::__private::{Context, Value, rego};

use super::frame::{Closure, Flow, Frame, Operand};
use super::function::Loader;
use crate::rego::ast::Shape;
use crate::rego::builtins::Builtin;
use crate::rego::ir::{Atom, Var};
use crate::rego::link::program::Op;

/// The most entries of an object literal that are gathered on the stack.
const FEW_ENTRIES: usize = 8;

/// An operand of a comparison.
#[derive(Clone, Copy)]
enum Side {
    Value(Operand),
    /// An array whose items are in the registers from the one to before the other.
    Array(usize, usize),
}

impl Side {
    fn of<'v>(self, frame: &'v Frame<'_, '_>) -> Value<'v> {
        match self {
            Side::Value(operand) => *frame.get(operand),
            Side::Array(first, end) => Value::List(&frame.registers[first..end]),
        }
    }
}

impl Loader<'_, '_> {
    pub fn op(&mut self, var: Var, op: &Op<'_>) -> Closure {
        let (statics, register) = (self.unit.statics, self.bind(var));
        match op {
            Op::Input(env) | Op::Data(env) | Op::Now(env) => {
                let env = self.distance(*env);
                match op {
                    Op::Input(_) => self.closure(move |frame, envs| frame.set(register, envs.get(env).input)),
                    Op::Data(_) => self.closure(move |frame, envs| frame.set(register, Some(envs.get(env).data()))),
                    _ => self.closure(move |frame, envs| frame.set(register, envs.get(env).now())),
                }
            }
            &Op::Narrowed(join, probes, ref arguments) => {
                let (env, arguments) = (self.distance(0), self.operands(arguments));
                let (routine, first) = self.callee(probes);
                self.closure(move |frame, envs| {
                    frame.gather(first, arguments);
                    let (env, registers) = (envs.get(env), &mut frame.registers[first..]);
                    let data = env.narrowed(join, &mut || routine.call(env, registers, frame.tracer.as_deref_mut()));
                    frame.set(register, Some(data))
                })
            }
            &Op::Rule(env, slot, function) => {
                let (env, (routine, first)) = (self.distance(env), self.callee(function));
                self.closure(move |frame, envs| {
                    let (env, registers) = (envs.get(env), &mut frame.registers[first..]);
                    let value = env.memoised(slot, || routine.call(env, registers, frame.tracer.as_deref_mut()));
                    frame.set(register, value)
                })
            }
            Op::Call(env, function, arguments) => {
                let (env, arguments) = (self.distance(*env), self.operands(arguments));
                let (routine, first) = self.callee(*function);
                self.closure(move |frame, envs| {
                    frame.gather(first, arguments);
                    let value = routine.call(envs.get(env), &mut frame.registers[first..], frame.tracer.as_deref_mut());
                    frame.set(register, value)
                })
            }
            Op::Builtin(builtin, arguments) => self.builtin(register, builtin, arguments),
            Op::Matches(pattern, text) => {
                let (pattern, text) = (statics.pattern(*pattern), self.operand(text));
                self.closure(move |frame, _| {
                    frame.set(register, regex::matches_literal(frame.cx, pattern, frame.get(text)))
                })
            }
            Op::Field(object, field) => {
                let (object, field) = (self.operand(object), statics.field(*field));
                self.closure(move |frame, _| frame.set(register, rego::field(frame.get(object), field).copied()))
            }
            Op::Get(collection, key) => {
                let (collection, key) = (self.operand(collection), self.operand(key));
                self.closure(move |frame, _| {
                    frame.set(register, rego::get(frame.get(collection), frame.get(key)).copied())
                })
            }
            Op::Stored { env, path, collection, key } => {
                let (env, first, path) = (self.distance(*env), self.temporaries(path.len()), self.operands(path));
                let (collection, key) = (self.operand(collection), self.operand(key));
                self.closure(move |frame, envs| {
                    let (collection, key) = (*frame.get(collection), *frame.get(key));
                    let value = envs.get(env).stored(frame.gather(first, path), &collection, &key);
                    frame.set(register, value.copied())
                })
            }
            Op::Build(shape, parts) => self.literal(register, *shape, parts),
            // A tracer keeps what it knows by register, so there the array needs one.
            Op::Compared(items) if self.unit.is_traced => self.literal(register, Shape::Array, items),
            Op::Compared(items) => {
                let (first, items) = (self.reserve(items.len()), self.operands(items));
                self.compared.insert(var, first..first + items.len());
                self.closure(move |frame, _| {
                    frame.gather(first, items);
                    Flow::Holds
                })
            }
            Op::Collect(all) => self.collection(register, all),
        }
    }

    fn builtin(&mut self, register: usize, builtin: &'static Builtin, arguments: &[Atom<'_>]) -> Closure {
        macro_rules! comparison {
            ($function:path, $left:ident, $right:ident) => {
                self.comparison(
                    [$left, $right],
                    |cx, left, right| matches!($function(cx, left, right), Some(Value::Bool(true))),
                    move |frame, truth| frame.set(register, Some(Value::Bool(truth))),
                )
            };
        }
        match (builtin.name, arguments) {
            ("equal", [left, right]) => comparison!(operators::equal, left, right),
            ("neq", [left, right]) => comparison!(operators::neq, left, right),
            ("lt", [left, right]) => comparison!(operators::lt, left, right),
            ("lte", [left, right]) => comparison!(operators::lte, left, right),
            ("gt", [left, right]) => comparison!(operators::gt, left, right),
            ("gte", [left, right]) => comparison!(operators::gte, left, right),
            _ => {
                let (first, arguments) = (self.temporaries(arguments.len()), self.operands(arguments));
                self.closure(move |frame, _| {
                    let value = (builtin.call)(frame.cx, frame.gather(first, arguments));
                    frame.set(register, value)
                })
            }
        }
    }

    /// Either side may be an array that is only compared. `conclude` takes the result.
    pub fn comparison(
        &self,
        sides: [&Atom<'_>; 2],
        compare: impl Fn(&Context<'_>, &Value<'_>, &Value<'_>) -> bool + Sync + RefUnwindSafe + 'static,
        conclude: impl Fn(&mut Frame<'_, '_>, bool) -> Flow + Sync + RefUnwindSafe + 'static,
    ) -> Closure {
        let side = |atom: &Atom<'_>| match atom {
            Atom::Var(var) if let Some(items) = self.compared.get(var) => Side::Array(items.start, items.end),
            _ => Side::Value(self.operand(atom)),
        };
        match [side(sides[0]), side(sides[1])] {
            [Side::Value(left), Side::Value(right)] => self.closure(move |frame, _| {
                let truth = compare(frame.cx, frame.get(left), frame.get(right));
                conclude(frame, truth)
            }),
            [left, right] => self.closure(move |frame, _| {
                let truth = compare(frame.cx, &left.of(frame), &right.of(frame));
                conclude(frame, truth)
            }),
        }
    }

    fn literal(&mut self, register: usize, shape: Shape, parts: &[Atom<'_>]) -> Closure {
        let (first, parts) = (self.temporaries(parts.len()), self.operands(parts));
        self.closure(move |frame, _| {
            let (cx, parts) = (frame.cx, frame.gather(first, parts));
            let value = match shape {
                Shape::Array => rego::array(cx, parts),
                Shape::Set => rego::set(cx, parts),
                Shape::Object => object(cx, parts.as_chunks().0),
            };
            frame.set(register, Some(value))
        })
    }
}

fn object<'a>(cx: &Context<'a>, pairs: &[[Value<'a>; 2]]) -> Value<'a> {
    let entry = |at: usize| pairs.get(at).map_or((Value::Null, Value::Null), |pair| (*pair).into());
    match array::from_fn::<_, FEW_ENTRIES, _>(entry).get(..pairs.len()) {
        Some(entries) => rego::object(cx, entries),
        None => rego::object(cx, cx.arena().alloc_slice_fill_with(pairs.len(), entry)),
    }
}
