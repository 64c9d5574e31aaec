//! Finds the fields that a rule read on its way to each violation.
//!
//! A rule is loaded a second time, with each closure wrapped in one that tells a [`Tracer`] what it did. This copy runs
//! only after the plain one has found a violation, and only if the host asks. Here are the wrappers of blocks and
//! conditions, and `values` has those of the steps that compute.

mod origin;
mod tracer;
mod values;

use std::panic::RefUnwindSafe;
use std::{mem, ptr};

use celadmit::__private::{Value, rego};

use self::origin::{Origin, Paths, Usage};
use self::tracer::Search;
pub(super) use self::tracer::Tracer;
use super::frame::{Closure, Envs, Flow, Frame, Operand};
use super::function::Loader;
use crate::rego::ir::{Atom, Scan};
use crate::rego::link::program::Step;

/// What a wrapper sees.
struct Probe<'p, 'a> {
    tracer: &'p mut Tracer<'a>,
    registers: &'p [Value<'a>],
    envs: &'p Envs<'p, 'a>,
}

impl<'a> Probe<'_, 'a> {
    fn value(&self, operand: Operand) -> Value<'a> {
        match operand {
            Operand::Register(register) => self.registers[register],
            Operand::Constant(value) => *value,
        }
    }

    fn env_address(&self, distance: usize) -> usize {
        ptr::from_ref(self.envs.get(distance)).addr()
    }
}

fn probe<'a, T: Default>(frame: &mut Frame<'_, 'a>, envs: &Envs<'_, 'a>, look: impl FnOnce(Probe<'_, 'a>) -> T) -> T {
    let registers = &*frame.registers;
    frame.tracer.as_deref_mut().map(|tracer| look(Probe { tracer, registers, envs })).unwrap_or_default()
}

/// Each `trace_` function gives a closure back as it is, unless the unit is traced.
impl Loader<'_, '_> {
    fn before(&self, inner: Closure, look: impl Fn(Probe<'_, '_>) + Sync + RefUnwindSafe + 'static) -> Closure {
        if !self.unit.is_traced {
            return inner;
        }
        self.closure(move |frame, envs| {
            probe(frame, envs, &look);
            inner(frame, envs)
        })
    }

    /// `look` is told whether the step held.
    fn after(&self, inner: Closure, look: impl Fn(Probe<'_, '_>, bool) + Sync + RefUnwindSafe + 'static) -> Closure {
        if !self.unit.is_traced {
            return inner;
        }
        self.closure(move |frame, envs| {
            let flow = inner(frame, envs);
            probe(frame, envs, |probe| look(probe, flow == Flow::Holds));
            flow
        })
    }

    /// Runs a closure as a search of its own, and shows what that found.
    fn searching(
        &self,
        inner: Closure,
        look: impl for<'a> Fn(Probe<'_, 'a>, bool, Search<'a>) + Sync + RefUnwindSafe + 'static,
    ) -> Closure {
        if !self.unit.is_traced {
            return inner;
        }
        self.closure(move |frame, envs| {
            let outer = probe(frame, envs, |probe| probe.tracer.switch(Search::default()));
            let flow = inner(frame, envs);
            probe(frame, envs, |probe| {
                let search = probe.tracer.switch(outer);
                look(probe, flow == Flow::Holds, search);
            });
            flow
        })
    }

    /// What a closure reads is not on the way to anything after it.
    fn backtracking(&self, inner: Closure) -> Closure {
        if !self.unit.is_traced {
            return inner;
        }
        self.closure(move |frame, envs| {
            let length = probe(frame, envs, |probe| probe.tracer.search.trail.len());
            let flow = inner(frame, envs);
            probe(frame, envs, |probe| probe.tracer.search.trail.truncate(length));
            flow
        })
    }

    /// A function's value follows from what it is made of, and from the conditions that chose it.
    pub(super) fn trace_function(&self, body: Closure) -> Closure {
        if !self.unit.is_traced {
            return body;
        }
        let body = self.searching(body, |probe, _, search| {
            let origin = search.results.first().map_or(Origin::computed(search.failures), |(value, given)| {
                let (made_of, tested) = (given.sources.iter(), given.tested());
                let is_wording = given.field.is_none() && matches!(value, Value::Str(..) | Value::Map(_));
                let sources =
                    if is_wording { tested.chain(made_of).collect() } else { made_of.chain(tested).collect() };
                Origin { sources, ..Origin::clone(given) }
            });
            probe.tracer.returned = Some(origin.into());
        });
        self.closure(move |frame, envs| {
            let outer = probe(frame, envs, |Probe { tracer, .. }| {
                mem::replace(&mut tracer.origins, mem::take(&mut tracer.arguments))
            });
            let flow = body(frame, envs);
            probe(frame, envs, |probe| probe.tracer.origins = outer);
            flow
        })
    }

    pub(super) fn trace_branch(&self, block: Closure, is_fallback: bool) -> Closure {
        let fallback =
            || self.before(block, |Probe { tracer, .. }| tracer.note(Usage::Tested, &tracer.search.failures.clone()));
        self.backtracking(if is_fallback { fallback() } else { block })
    }

    /// An empty collection follows from the fields on which its blocks failed.
    pub(super) fn trace_collection(&self, register: usize, collection: Closure) -> Closure {
        self.searching(collection, move |probe, _, Search { failures, mut results, .. }| {
            if let Value::List(_) = probe.registers[register] {
                results.iter_mut().zip(0..).for_each(|(result, index)| result.0 = Value::Int(index));
            }
            let origin = if results.is_empty() { Origin::computed(failures) } else { Origin::of_collection(results) };
            probe.tracer.set(register, origin);
        })
    }

    /// For a rule whose value is the collection in this register.
    pub(super) fn trace_result(&self, register: usize, collection: Closure) -> Closure {
        self.after(collection, move |probe, _| {
            probe.tracer.give(probe.registers[register], &probe.tracer.origin(Operand::Register(register)));
        })
    }

    /// For the end of the block of a `not` or an `every`.
    pub(super) fn trace_end(&self, end: Closure) -> Closure {
        self.before(end, |probe| probe.tracer.give(Value::Null, &Origin::default()))
    }

    /// Only the last round of an `every` can make it fail.
    pub(super) fn trace_attempt(&self, block: Closure) -> Closure {
        self.before(block, |Probe { tracer: Tracer { search, .. }, .. }| {
            (search.failures, search.results) = Default::default();
        })
    }

    /// For the steps after a `with`. An earlier environment may have had the new one's address.
    pub(super) fn trace_env(&self, rest: Closure) -> Closure {
        self.before(rest, |probe| drop(probe.tracer.rules.remove(&probe.env_address(0))))
    }

    pub(super) fn trace_round(&self, scan: &Scan<'_>, round: Closure) -> Closure {
        let (source, key, value) = (self.operand(&scan.source), self.register(scan.key), self.register(scan.value));
        self.backtracking(self.before(round, move |probe| {
            let (scanned, Probe { tracer, registers, .. }) = (probe.value(source), probe);
            let collection = tracer.origin(source);
            let member = tracer.select(&collection, &registers[key], &registers[value]);
            match scanned {
                Value::Set(_) => tracer.set(key, member.clone()),
                Value::Map(_) => {
                    let (keys_of, is_stored) = (collection.field.clone(), collection.is_stored);
                    tracer.set(key, Origin { keys_of, is_stored, ..Origin::computed(member.sources.clone()) });
                }
                _ => tracer.set(key, Origin::default()),
            }
            tracer.set(value, member);
        }))
    }

    /// `rest` are the steps after it.
    pub(super) fn trace_step(&self, step: &Step<'_>, rest: &[Step<'_>], closure: Closure) -> Closure {
        if !self.unit.is_traced {
            return closure;
        }
        match step {
            Step::Let(var, op) => self.trace_op(*var, op, rest, closure),
            Step::With(..) => closure,
            Step::Scan(scan, _) => {
                let source = self.operand(&scan.source);
                self.before(closure, move |probe| {
                    if rego::members(&probe.value(source)).next().is_none() {
                        probe.tracer.decide(false, &probe.tracer.sources(&[source]));
                    }
                })
            }
            // That a message which the rules have built is there, or has two keys, says nothing of its sources.
            Step::Truthy(value) | Step::Has(value, ..) => {
                let value = self.operand(value);
                self.after(closure, move |probe, holds| {
                    let origin = probe.tracer.origin(value);
                    if !holds || origin.field.is_some() || matches!(probe.value(value), Value::Bool(_)) {
                        probe.tracer.decide(holds, &origin.sources);
                    }
                })
            }
            Step::Equal(left, right) => {
                let sides = [self.operand(left), self.operand(right)];
                self.after(closure, move |Probe { tracer, .. }, holds| {
                    tracer.decide(holds, &if holds { tracer.sources(&sides) } else { tracer.difference(&sides) });
                })
            }
            Step::Not(_) => self.searching(closure, |probe, holds, search| {
                let reached = search.results.first().map(|(_, way)| match way.tested().next() {
                    Some(_) => way.tested().collect(),
                    None => way.accesses.iter().map(|(_, path)| path).collect(),
                });
                probe.tracer.decide(holds, &reached.unwrap_or(search.failures));
            }),
            Step::Every(scan, _) => {
                let source = self.operand(&scan.source);
                self.searching(closure, move |Probe { tracer, .. }, holds, search| {
                    let mut paths = if holds { Paths::default() } else { search.failures };
                    paths.add(tracer.origin(source).sources.iter());
                    tracer.decide(holds, &paths);
                })
            }
            Step::Return(value) | Step::Agree(value, _) | Step::Add(value) => {
                let value = self.operand(value);
                self.before(closure, move |probe| probe.tracer.give(probe.value(value), &probe.tracer.origin(value)))
            }
            Step::Put(path, value, _) => self.trace_put(path, value, closure),
        }
    }

    fn trace_put(&self, path: &[Atom<'_>], value: &Atom<'_>, put: Closure) -> Closure {
        let (path, value) = (self.operands(path), self.operand(value));
        self.before(put, move |probe| {
            let Some((&key, inner)) = path.split_first() else { return };
            let mut origin = Origin::clone(&probe.tracer.origin(value));
            if !inner.is_empty() {
                origin = Origin::computed(origin.sources);
            }
            origin.sources.add(probe.tracer.sources(path).iter());
            probe.tracer.give(probe.value(key), &origin);
        })
    }
}
