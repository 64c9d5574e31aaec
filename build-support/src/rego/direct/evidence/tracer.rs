//! What is known, while a traced rule runs, of its values and of the way that it has come.

use std::rc::Rc;
use std::{mem, ptr};

use celadmit::__private::{Value, rego};
use rustc_hash::FxHashMap;

use super::origin::{Access, Member, Origin, Path, Paths, Usage, below, ranked};
use crate::rego::direct::frame::Operand;

/// The address and the length of what a string, a list or a map points to. Its copies share them.
type Identity = (usize, usize);

/// The run of a function, a comprehension, a `not` or an `every`.
#[derive(Default)]
pub(super) struct Search<'a> {
    /// What has been read on the way to the present step, the latest last. A round that ends takes its part back.
    pub trail: Vec<Access>,
    /// The fields on which its steps have failed.
    pub failures: Paths,
    pub results: Vec<Member<'a>>,
}

#[derive(Default)]
pub(in crate::rego::direct) struct Tracer<'a> {
    /// It finds a field again that a built-in function has passed on.
    paths: FxHashMap<Identity, Path>,
    unknown: Rc<Origin<'a>>,
    /// By register of the running function.
    pub(super) origins: Vec<Rc<Origin<'a>>>,
    pub(super) search: Search<'a>,
    /// Those of the function that is about to run.
    pub(super) arguments: Vec<Rc<Origin<'a>>>,
    /// That of the function that has just ended.
    pub(super) returned: Option<Rc<Origin<'a>>>,
    /// Of the rules that have been evaluated, by the address of their environment and their slot.
    pub(super) rules: FxHashMap<usize, FxHashMap<usize, Rc<Origin<'a>>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(object: &Value<'a>) -> Self {
        let (mut paths, mut waiting) = (FxHashMap::default(), vec![(object, Path::default())]);
        while let Some((value, path)) = waiting.pop() {
            let inner = rego::members(value).filter(|(_, member)| identity(member).is_some());
            waiting.extend(inner.map(|(key, member)| (member, below(&path, &[key]))));
            paths.extend(identity(value).map(|identity| (identity, path)));
        }
        Tracer { paths, ..Tracer::default() }
    }

    /// Each result in the value of the rule that has run, with its fields at fault.
    pub fn fields(&self, value: &Value<'a>) -> Vec<(Value<'a>, Vec<String>)> {
        let whole = self.returned.as_ref().unwrap_or(&self.unknown);
        if !rego::is_collection(value) {
            return vec![(*value, whole.fields())];
        }
        let result = |(key, member): (Value<'a>, &Value<'a>)| {
            let mut origin = Origin::clone(whole.member(&key).unwrap_or(whole));
            origin.accesses.extend_from_slice(&whole.accesses);
            (if let Value::Map(_) = value { key } else { *member }, origin.fields())
        };
        rego::members(value).map(result).collect()
    }

    pub(super) fn origin(&self, operand: Operand) -> Rc<Origin<'a>> {
        let known = if let Operand::Register(register) = operand { self.origins.get(register) } else { None };
        known.unwrap_or(&self.unknown).clone()
    }

    pub(super) fn sources(&self, operands: &[Operand]) -> Paths {
        let mut all = Paths::default();
        operands.iter().for_each(|operand| all.add(self.origin(*operand).sources.iter()));
        all
    }

    /// What it tells that two values differ. A rule compares names with the inventory's only to pass over the object's
    /// own entry there.
    pub(super) fn difference(&self, sides: &[Operand]) -> Paths {
        let is_name = |path: &&Path| matches!(&***path, "metadata.name" | "metadata.namespace");
        let is_stored = sides.iter().any(|side| self.origin(*side).is_stored);
        self.sources(sides).iter().filter(|path| !(is_stored && is_name(path))).collect()
    }

    pub(super) fn set(&mut self, register: usize, origin: impl Into<Rc<Origin<'a>>>) {
        if self.origins.len() <= register {
            self.origins.resize(register + 1, self.unknown.clone());
        }
        self.origins[register] = origin.into();
    }

    /// The origin of a value that is a field, or else follows from these.
    pub(super) fn recognise(&self, value: &Value<'_>, sources: &Paths) -> Rc<Origin<'a>> {
        match identity(value).and_then(|identity| self.paths.get(&identity)) {
            Some(path) => Origin::of_field(path.clone()).into(),
            None if sources.iter().len() == 0 => self.unknown.clone(),
            None => Origin::computed(sources.clone()).into(),
        }
    }

    /// The origin of `collection[key]`. The way to a member that the rules have built becomes part of the present one.
    pub(super) fn select(&mut self, collection: &Origin<'a>, key: &Value<'a>, value: &Value<'a>) -> Rc<Origin<'a>> {
        let origin = match (collection.member(key), &collection.field) {
            (Some(member), _) => member.clone(),
            (None, Some(parent)) => Origin::of_field(below(parent, &[*key])).into(),
            (None, None) if collection.is_stored => Origin::stored().into(),
            (None, None) => self.recognise(value, &collection.sources),
        };
        self.search.trail.extend(origin.accesses.iter().rev().cloned());
        self.note(Usage::Read, &origin.field.iter().collect());
        origin
    }

    pub(super) fn note(&mut self, usage: Usage, paths: &Paths) {
        self.search.trail.extend(paths.iter().rev().map(|path| (usage, path.clone())));
    }

    /// A condition on these fields has held or failed.
    pub(super) fn decide(&mut self, holds: bool, paths: &Paths) {
        if holds { self.note(Usage::Tested, paths) } else { self.search.failures.add(paths.iter()) }
    }

    /// Takes a result of the present search, with the way to it.
    pub(super) fn give(&mut self, key: Value<'a>, origin: &Origin<'a>) {
        let accesses = ranked(self.search.trail.iter().rev());
        self.search.results.push((key, Origin { accesses, ..origin.clone() }.into()));
    }

    /// Binds the value of a function or a rule, or takes its failure.
    pub(super) fn receive(&mut self, register: usize, is_defined: bool, origin: Option<Rc<Origin<'a>>>) {
        let origin = origin.unwrap_or_else(|| self.unknown.clone());
        if is_defined {
            let accesses = origin.accesses.iter().rev();
            self.search.trail.extend(accesses.map(|(usage, path)| (Usage::TestedByCallee.max(*usage), path.clone())));
            self.set(register, origin);
        } else {
            self.decide(false, &origin.sources);
        }
    }

    /// Goes on with another search, and gives back the present one.
    pub(super) fn switch(&mut self, search: Search<'a>) -> Search<'a> {
        mem::replace(&mut self.search, search)
    }
}

/// Empty ones are shared, and so have none.
fn identity(value: &Value<'_>) -> Option<Identity> {
    let identity = match *value {
        Value::Str(text, _) => (text.as_ptr().addr(), text.len()),
        Value::List(items) => (items.as_ptr().addr(), items.len()),
        Value::Map(map) => (ptr::from_ref(map).addr(), map.len()),
        _ => return None,
    };
    (identity.1 > 0).then_some(identity)
}
