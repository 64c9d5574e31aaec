//! Follows rules for one kind, and notes what each written key is read from.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::__private::Value;
use celadmit::__private::rego;

use super::form::{Constant, Envelope, Form, Forms, World, union};
use super::report::{Key, Verdicts};
use super::{Host, MAX_WORK};
use crate::rego::ast::{Shape, Span};
use crate::rego::builtins::CLOCK;
use crate::rego::ir::{Atom, Block, Definition, Op, Scan, Step, Var};
use crate::rego::resolve;
use crate::rego::unit::Unit;

/// What a rule or a block gives: nothing, if it cannot hold for the kind.
#[derive(Clone, Default)]
struct Outcome<'a> {
    forms: Forms<'a>,
    /// Whether it holds for every request of the kind.
    is_sure: bool,
    /// Positions in [`Walk::reads`].
    reads: BTreeSet<usize>,
}

/// One branch of a definition.
struct Frame<'a> {
    place: Option<(usize, Span)>,
    variables: BTreeMap<Var, Forms<'a>>,
}

impl<'a> Frame<'a> {
    fn forms(&self, atom: &Atom<'a>) -> Forms<'a> {
        match atom {
            Atom::Var(var) => self.variables.get(var).cloned().unwrap_or_else(|| vec![Form::Any]),
            Atom::Constant(value) => vec![Form::constant(*value)],
        }
    }
}

pub(super) struct Walk<'a> {
    unit: &'a Unit<'a>,
    world: World<'a>,
    /// By rule, for each list of arguments.
    results: BTreeMap<usize, Vec<(Vec<Forms<'a>>, Outcome<'a>)>>,
    /// A key, and what lacks it, or `None` if something may have it.
    reads: Vec<(Key<'a>, Option<Form<'a>>)>,
    work: usize,
}

impl<'a> Walk<'a> {
    /// Takes the work done so far, and returns it with its own.
    pub fn run(unit: &'a Unit<'a>, entry: usize, world: World<'a>, work: usize, verdicts: &mut Verdicts<'a>) -> usize {
        let mut walk = Walk { unit, world, results: BTreeMap::new(), reads: Vec::new(), work };
        for read in walk.rule(entry, Vec::new()).reads {
            let (key, lacking) = walk.reads[read].clone();
            verdicts.record(key, lacking);
        }
        walk.work
    }

    fn rule(&mut self, position: usize, arguments: Vec<Forms<'a>>) -> Outcome<'a> {
        let earlier: &[(Vec<Forms<'a>>, Outcome<'a>)] = self.results.get(&position).map_or(&[], Vec::as_slice);
        self.work += earlier.len();
        if let Some((_, known)) = earlier.iter().find(|(own, _)| *own == arguments) {
            return known.clone();
        }
        let rule = &self.unit.rules[position];
        let mut all = Outcome::default();
        rule.definitions.iter().for_each(|definition| self.define(definition, &arguments, &mut all));
        if let Some(default) = rule.default.as_ref().filter(|_| !all.is_sure) {
            self.define(default, &arguments, &mut all);
        }
        match rule.kind {
            resolve::RuleKind::Single => {}
            resolve::RuleKind::Set => (all.forms, all.is_sure) = (union([Form::Set(all.forms)]), true),
            _ => (all.forms, all.is_sure) = (vec![Form::Any], true),
        }
        self.results.entry(position).or_default().push((arguments, all.clone()));
        all
    }

    fn define(&mut self, definition: &Definition<'a>, arguments: &[Forms<'a>], all: &mut Outcome<'a>) {
        for branch in &definition.branches {
            let variables: BTreeMap<_, _> = arguments.iter().cloned().enumerate().collect();
            let one = self.block(branch, &mut Frame { place: definition.place.clone(), variables });
            all.forms = union(all.forms.drain(..).chain(one.forms));
            all.reads.extend(one.reads);
            if one.is_sure {
                all.is_sure = true;
                return;
            }
        }
    }

    fn block(&mut self, block: &Block<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        let mut outcome = Outcome { forms: vec![Form::Any], is_sure: true, reads: BTreeSet::new() };
        for step in block {
            self.work += 1;
            let holds = if self.work > MAX_WORK { Some(false) } else { self.step(step, frame, &mut outcome) };
            match holds {
                Some(false) => return Outcome::default(),
                Some(true) => {}
                None => outcome.is_sure = false,
            }
        }
        outcome
    }

    /// Whether it holds, if that is certain.
    fn step(&mut self, step: &Step<'a>, frame: &mut Frame<'a>, outcome: &mut Outcome<'a>) -> Option<bool> {
        let mut inner = Outcome::default();
        let holds = match step {
            Step::Let(var, op) => {
                inner = self.op(op, frame);
                frame.variables.insert(*var, inner.forms.clone());
                inner.holds()
            }
            Step::Scan(scan) => self.scan(scan, frame),
            Step::Truthy(value) => self.equal(&frame.forms(value), &[Form::constant(Value::Bool(false))]).map(|is| !is),
            Step::Equal(left, right) => self.equal(&frame.forms(left), &frame.forms(right)),
            Step::Has(..) | Step::With(..) => None,
            Step::Not(block) => {
                inner = self.block(block, frame);
                inner.holds().map(|holds| !holds)
            }
            Step::Every(scan, block) => {
                if self.scan(scan, frame).is_none() {
                    inner = self.block(block, frame);
                }
                None
            }
            Step::Give(value) | Step::Put(_, value, _) => {
                outcome.forms = frame.forms(value);
                Some(true)
            }
        };
        self.work += inner.reads.len();
        outcome.reads.extend(inner.reads);
        holds
    }

    fn equal(&self, left: &[Form<'a>], right: &[Form<'a>]) -> Option<bool> {
        let mut answers = left.iter().flat_map(|one| right.iter().map(|other| self.world.equal(one, other)));
        let first = answers.next().unwrap_or(Some(false))?;
        answers.all(|answer| answer == Some(first)).then_some(first)
    }

    fn scan(&self, scan: &Scan<'a>, frame: &mut Frame<'a>) -> Option<bool> {
        let source = frame.forms(&scan.source);
        let keys = source.iter().flat_map(|form| match form {
            Form::Set(members) => members.clone(),
            Form::Constant(Constant(value)) => union(rego::members(value).map(|(key, _)| Form::constant(key))),
            _ => vec![Form::Any],
        });
        let members = self.world.members(&source);
        let holds = members.is_empty().then_some(false);
        frame.variables.extend([(scan.key, union(keys)), (scan.value, members)]);
        holds
    }

    fn op(&mut self, op: &Op<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        let all = |atoms: &[Atom<'a>]| atoms.iter().map(|of| frame.forms(of)).collect();
        let collection = |shape: &Shape, members| {
            if *shape == Shape::Set { Form::Set(members) } else { Form::Holding(members) }
        };
        match op {
            Op::Input(_) if matches!(self.world.host, Host::Opa) => Outcome::sure(Form::Envelope(Envelope::OpaInput)),
            Op::Input(_) => Outcome::sure(Form::Envelope(Envelope::TemplateInput)),
            Op::Data(_) => Outcome::sure(Form::Stored(Vec::new())),
            Op::Rule(_, rule, arguments) => self.rule(*rule, all(arguments)),
            Op::Get(from, key, span) => {
                let written = Key::of(key, frame.place.as_ref(), span);
                self.get(&frame.forms(from), &frame.forms(key), written)
            }
            Op::Stored { collection, key, .. } => self.get(&frame.forms(collection), &frame.forms(key), None),
            Op::Now(_) => self.builtin(CLOCK, &[]),
            Op::Builtin(builtin, arguments) => match (builtin.name, &arguments[..]) {
                ("object.get", [object, key, default]) => self.get_or(object, key, default, frame),
                (name, _) => self.builtin(name, &all(arguments)),
            },
            Op::Build(shape, parts) => {
                let width = if *shape == Shape::Object { 2 } else { 1 };
                Outcome::sure(collection(shape, union(all(parts).into_iter().skip(width - 1).step_by(width).flatten())))
            }
            Op::Collect(shape, block) => {
                let Outcome { forms, reads, .. } = self.block(block, frame);
                Outcome { reads, ..Outcome::sure(collection(shape, forms)) }
            }
        }
    }

    fn builtin(&self, name: &str, arguments: &[Forms<'a>]) -> Outcome<'a> {
        let truth = match (name, arguments) {
            ("equal", [left, right]) => self.equal(left, right),
            ("neq", [left, right]) => self.equal(left, right).map(|is| !is),
            ("internal.member_2", [member, collection]) => match (&member[..], &collection[..]) {
                ([one @ Form::Constant(_)], [Form::Constant(_)]) if self.world.members(collection).contains(one) => {
                    Some(true)
                }
                _ => self.equal(member, &self.world.members(collection)).filter(|is| !is),
            },
            ("or", _) => return Outcome::maybe(Form::Set(self.world.members(&arguments.concat()))),
            ("array.concat", _) => return Outcome::maybe(Form::Holding(self.world.members(&arguments.concat()))),
            _ => None,
        };
        truth.map_or_else(|| Outcome::maybe(Form::Any), |is| Outcome::sure(Form::constant(Value::Bool(is))))
    }

    fn get(&mut self, from: &[Form<'a>], keys: &[Form<'a>], written: Option<Key<'a>>) -> Outcome<'a> {
        let mut outcome = Outcome::default();
        for (form, key) in from.iter().flat_map(|form| keys.iter().map(move |key| (form, key))) {
            self.work += 1;
            let found = self.world.under(form, key);
            let is_telling = *form != Form::Plain && !found.as_ref().is_some_and(Vec::is_empty);
            if let Some(written) = written.filter(|_| is_telling) {
                let lacking = || if *form == Form::Reviewed { self.world.reviewed() } else { form.clone() };
                outcome.reads.insert(self.reads.len());
                self.reads.push((written, found.is_none().then(lacking)));
            }
            // A missing field does not end the block, or that would pass for a test of the kind.
            outcome.forms = union(outcome.forms.drain(..).chain(found.unwrap_or_else(|| vec![Form::Plain])));
        }
        outcome.is_sure = matches!(
            (from, keys, &outcome.forms[..]),
            (
                [Form::Envelope(_) | Form::Reviewed | Form::Constant(_)],
                [Form::Constant(_)],
                [Form::Envelope(_) | Form::Reviewed | Form::Constant(_) | Form::OtherKind]
            )
        );
        outcome
    }

    /// `object.get`, whose key may be an array of keys.
    fn get_or(&mut self, object: &Atom<'a>, key: &Atom<'a>, default: &Atom<'a>, frame: &Frame<'a>) -> Outcome<'a> {
        let path = match key {
            Atom::Constant(Value::List(keys)) => keys.iter().copied().map(Atom::Constant).collect(),
            _ if frame.forms(key).iter().all(|form| form.text().is_some()) => vec![*key],
            _ => return Outcome::maybe(Form::Any),
        };
        let mut outcome = Outcome { forms: frame.forms(object), ..Outcome::default() };
        for key in &path {
            let written = Key::of_argument(key, frame.place.as_ref(), &self.unit.sources);
            let next = self.get(&outcome.forms, &frame.forms(key), written);
            outcome.forms = next.forms;
            outcome.reads.extend(next.reads);
        }
        Outcome { forms: union(outcome.forms.into_iter().chain(frame.forms(default))), ..outcome }
    }
}

impl<'a> Outcome<'a> {
    fn maybe(form: Form<'a>) -> Self {
        Outcome { forms: union([form]), ..Outcome::default() }
    }

    fn sure(form: Form<'a>) -> Self {
        Outcome { is_sure: true, ..Outcome::maybe(form) }
    }

    fn holds(&self) -> Option<bool> {
        if self.forms.is_empty() { Some(false) } else { self.is_sure.then_some(true) }
    }
}
