//! The origins of the values that steps compute.

use std::rc::Rc;
use std::slice;

use celadmit::__private::{Value, rego};

use super::Probe;
use super::origin::{Origin, Path, Paths, Usage, below};
use crate::rego::ast::Shape;
use crate::rego::direct::frame::{Closure, Operand};
use crate::rego::direct::function::Loader;
use crate::rego::ir::{Atom, Var};
use crate::rego::link::program::{Op, Step};

/// How far a missing field is followed by the names after it.
const MAX_NAMES: usize = 16;

impl Loader<'_, '_> {
    pub(super) fn trace_op(&self, var: Var, op: &Op<'_>, rest: &[Step<'_>], closure: Closure) -> Closure {
        let (statics, register) = (self.unit.statics, self.register(var));
        match op {
            Op::Collect(_) => closure,
            Op::Input(_) | Op::Data(_) | Op::Now(_) | Op::Stored { .. } => {
                let key = self.operands(if let Op::Stored { key, .. } = op { slice::from_ref(key) } else { &[] });
                let is_stored = matches!(op, Op::Data(_) | Op::Stored { .. });
                self.after(closure, move |Probe { tracer, .. }, holds| {
                    tracer.decide(holds, &tracer.sources(key));
                    tracer.set(register, Origin { is_stored, ..Origin::default() });
                })
            }
            &Op::Rule(env, slot, _) => {
                let env = self.distance(env);
                self.after(closure, move |probe, holds| {
                    let known = probe.tracer.rules.entry(probe.env_address(env)).or_default();
                    known.extend(probe.tracer.returned.take().map(|origin| (slot, origin)));
                    let origin = known.get(&slot).cloned();
                    probe.tracer.receive(register, holds, origin);
                })
            }
            Op::Call(_, _, arguments) => {
                self.after(self.passing(arguments, closure), move |Probe { tracer, .. }, holds| {
                    let origin = tracer.returned.take();
                    tracer.receive(register, holds, origin);
                })
            }
            // The rounds that the index skips would have failed on the fields that the probes are made of.
            Op::Narrowed(_, _, arguments) => {
                self.after(self.passing(arguments, closure), move |Probe { tracer, .. }, _| {
                    tracer.arguments.clear();
                    if let Some(probes) = tracer.returned.take() {
                        let compared = probes.members.iter().flat_map(|(_, probe)| probe.sources.iter());
                        tracer.decide(
                            false,
                            &if probes.members.is_empty() { probes.sources.clone() } else { compared.collect() },
                        );
                    }
                    tracer.set(register, Origin::stored());
                })
            }
            Op::Builtin(builtin, arguments) => {
                let (name, arguments) = (builtin.name, self.operands(arguments));
                self.after(closure, move |probe, holds| probe.builtin(register, holds, name, arguments))
            }
            Op::Matches(_, text) => {
                let text = self.operand(text);
                self.after(closure, move |probe, holds| probe.builtin(register, holds, "regex.match", &[text]))
            }
            Op::Field(object, field) => {
                let name = Operand::Constant(statics.keep(Value::text(statics.field(*field).name)));
                let (object, names) = (self.operand(object), self.names_after(var, rest));
                self.after(closure, move |probe, holds| probe.get(register, holds, [object, name], names))
            }
            Op::Get(collection, key) => {
                let (operands, names) = ([self.operand(collection), self.operand(key)], self.names_after(var, rest));
                self.after(closure, move |probe, holds| probe.get(register, holds, operands, names))
            }
            Op::Build(_, parts) | Op::Compared(parts) => {
                let (shape, parts) =
                    (if let Op::Build(shape, _) = op { *shape } else { Shape::Array }, self.operands(parts));
                self.after(closure, move |probe, _| probe.literal(register, shape, parts))
            }
        }
    }

    /// Hands the origins of a call's arguments to its function.
    fn passing(&self, arguments: &[Atom<'_>], call: Closure) -> Closure {
        let arguments = self.operands(arguments);
        self.before(call, move |Probe { tracer, .. }| {
            tracer.arguments = arguments.iter().map(|argument| tracer.origin(*argument)).collect();
        })
    }

    /// The rest of a reference such as `c.resources.limits.cpu`, which names the field that is missing if `resources` is.
    fn names_after(&self, mut var: Var, rest: &[Step<'_>]) -> &'static [Value<'static>] {
        let statics = self.unit.statics;
        let name = |step: &Step<'_>| match step {
            Step::Let(next, Op::Field(Atom::Var(object), field)) if *object == var => {
                var = *next;
                Some(Value::text(statics.field(*field).name))
            }
            _ => None,
        };
        statics.slice(rest.iter().take(MAX_NAMES).map_while(name))
    }
}

impl<'a> Probe<'_, 'a> {
    /// A lookup is a condition on its key.
    fn get(self, register: usize, holds: bool, [collection, key]: [Operand; 2], names: &[Value<'_>]) {
        let (name, Probe { tracer, registers, .. }) = (self.value(key), self);
        let (collection, mut tested) = (tracer.origin(collection), tracer.sources(&[key]));
        if holds {
            let origin = tracer.select(&collection, &name, &registers[register]);
            tracer.set(register, origin);
        } else if let Some(parent) = &collection.field {
            tested = [&below(&below(parent, &[name]), names)].into_iter().chain(tested.iter()).collect();
        } else {
            tested.add(collection.missing(&name).iter());
        }
        tracer.decide(holds, &tested);
    }

    fn literal(self, register: usize, shape: Shape, parts: &[Operand]) {
        let member = |key, part: &Operand| (key, self.tracer.origin(*part));
        let members = match shape {
            Shape::Array => parts.iter().zip(0..).map(|(part, index)| member(Value::Int(index), part)).collect(),
            Shape::Set => parts.iter().map(|part| member(self.value(*part), part)).collect(),
            Shape::Object => parts.as_chunks().0.iter().map(|[key, value]| member(self.value(*key), value)).collect(),
        };
        let origin = Origin { sources: self.tracer.sources(parts), ..Origin::of_collection(members) };
        self.tracer.set(register, origin);
    }

    fn builtin(mut self, register: usize, holds: bool, name: &str, arguments: &[Operand]) {
        let (value, sources) = (self.registers[register], self.tracer.sources(arguments));
        if !holds {
            return self.tracer.decide(false, &sources);
        }
        let origin = match (name, arguments, value) {
            ("object.get", &[object, key, default], _) => self.lookup(object, key, default),
            ("neq", _, Value::Bool(true)) => Origin::computed(self.tracer.difference(arguments)).into(),
            ("array.concat", &[left, right], _) => self.concatenation([left, right]).into(),
            ("object.keys", &[object], _) => {
                let map = self.tracer.origin(object).field.clone();
                let key = |(key, _): (Value<'a>, _)| {
                    let sources = map.as_ref().map_or(sources.clone(), |map| Paths::from_iter([&below(map, &[key])]));
                    (key, Origin::computed(sources).into())
                };
                let members = rego::members(&value).map(key).collect();
                Origin { keys_of: map, members, ..Origin::computed(sources) }.into()
            }
            ("minus" | "set_diff" | "and" | "or", &[left, right], Value::Set(members @ [_, ..])) => {
                self.of_sets(members, [left, right], name == "or").into()
            }
            _ => self.tracer.recognise(&value, &sources),
        };
        self.tracer.set(register, origin);
    }

    /// `object.get`. Its default stands for the field that is missing.
    fn lookup(&mut self, object: Operand, key: Operand, default: Operand) -> Rc<Origin<'a>> {
        let (mut value, mut origin, key) = (self.value(object), self.tracer.origin(object), self.value(key));
        let mut keys = if let Value::List(path) = key { path } else { slice::from_ref(&key) };
        while let Some(found) = keys.first().and_then(|key| rego::get(&value, key)) {
            (value, origin, keys) = (*found, self.tracer.select(&origin, &keys[0], found), &keys[1..]);
        }
        let Some(absent) = keys.first() else { return origin };
        let field = origin.field.as_ref().map(|parent| below(parent, keys));
        let missing = if field.is_some() { field.iter().collect() } else { origin.missing(absent) };
        self.tracer.note(Usage::Read, &missing);
        let mut given = Origin::clone(&self.tracer.origin(default));
        given.sources.add(missing.iter());
        Origin { field: given.field.or(field), ..given }.into()
    }

    /// Each element keeps its origin. The lists are only on the way to their own elements.
    fn concatenation(&mut self, lists: [Operand; 2]) -> Origin<'a> {
        let mut members = Vec::new();
        for list in lists {
            let (origin, length) = (self.tracer.origin(list), self.tracer.search.trail.len());
            for (index, element) in rego::members(&self.value(list)) {
                members.push((Value::Int(members.len() as i64), self.tracer.select(&origin, &index, element)));
            }
            let trail = &mut self.tracer.search.trail;
            trail.truncate(length);
            // The trail keeps its length, since a round that ends cuts it back by that.
            let reads =
                trail.iter_mut().filter(|(usage, path)| *usage == Usage::Read && origin.field.as_ref() == Some(path));
            reads.for_each(|(_, path)| *path = Path::default());
        }
        Origin { members: members.into(), ..Origin::computed(self.tracer.sources(&lists)) }
    }

    /// Each member keeps its origin. One that the right side lacks also follows from that, as in `required - provided`.
    fn of_sets(&self, members: &[Value<'a>], sides: [Operand; 2], is_union: bool) -> Origin<'a> {
        let sides = sides.map(|side| (self.value(side), self.tracer.origin(side)));
        let member = |member: &Value<'a>| {
            let mut found = sides.iter().filter_map(|(_, side)| side.member(member));
            let mut origin = found.next().map(|first| Origin::clone(first)).unwrap_or_default();
            for (set, side) in sides.iter().filter(|(_, side)| side.member(member).is_none()) {
                match rego::get(set, member) {
                    Some(_) => origin.sources.add(side.sources.iter()),
                    None if is_union => {}
                    None => origin.sources.add(side.missing(member).iter()),
                }
            }
            (*member, origin.into())
        };
        Origin::of_collection(members.iter().map(member).collect())
    }
}
