//! Walks a mutation for one target, and keeps what each node yields. The checks in `check/mutation/` hold that against the
//! field that it is written to.

use std::rc::Rc;

use celadmit_manifest::schema::Schemas;
use rustc_hash::FxHashMap;

use super::facts::{Step, Symbol};
use super::findings::Findings;
use super::logic::Cond;
use super::scope::Scope;
use super::shape::Shape;
use super::targets::Target;
use super::value::{Case, Term};
use super::walk::Walk;
use crate::check::checked::{Checked, Expressions};
use crate::load::Policy;
use crate::parse::ast::Expr;

/// A node with more constants than this is known by its type.
const MAX_SHAPES: usize = 64;

/// The way to a part of `object`. `None` is an index, or a key that is computed.
pub(crate) type FieldPath = Vec<Option<Rc<str>>>;

/// What one node yields.
#[derive(Default)]
pub(crate) struct Seen {
    pub shapes: Vec<Shape>,
    /// The parts of `object` that it can be.
    pub reads: Vec<FieldPath>,
    /// Whether some request gets a value here, however the guards that are not understood turn out.
    pub is_sure: bool,
}

impl Seen {
    pub(crate) fn shape(&self) -> Shape {
        self.shapes.iter().cloned().collect()
    }
}

/// The nodes that requests reach, by their addresses.
pub(crate) struct Observed {
    nodes: FxHashMap<*const Expr, Seen>,
    /// Where the conditions on the way to the node at hand hold. The walk also goes on past one that fails.
    chosen: Cond,
}

impl Observed {
    pub(crate) fn of(&self, node: &Expr) -> Option<&Seen> {
        self.nodes.get(&std::ptr::from_ref(node))
    }
}

/// Walks the expressions of one policy.
pub(crate) struct Observer<'a>(Scope<'a>);

impl<'a> Observer<'a> {
    pub(crate) fn new(policy: &'a Policy, expressions: &'a Expressions<Checked>, schemas: &'a Schemas) -> Self {
        Observer(Scope::new(policy, expressions, schemas))
    }

    /// What a mutation and the match conditions yield. `None` if there are too many conditions to follow.
    pub(crate) fn observe(&self, mutation: &Checked, target: &Target<'a>) -> Option<Observed> {
        let unit = *self.0.units.all.iter().find(|unit| std::ptr::eq(unit.checked, mutation))?;
        let (inputs, mut findings) = (self.0.inputs(target), Findings::default());
        let mut walk = Walk::new(&inputs, &mut findings, unit);
        walk.observed = Some(Observed { nodes: FxHashMap::default(), chosen: Cond::ALWAYS });
        walk.gate = self.matching(&mut walk);
        walk.run(unit);
        walk.observed.filter(|_| !walk.facts.logic.is_exhausted())
    }

    /// Whether one request can meet the match conditions of both policies.
    pub(crate) fn may_match_with(&self, other: &Observer<'a>, target: &Target<'a>) -> bool {
        let Some(unit) = self.0.units.match_conditions.first() else { return true };
        let (own, others, mut findings) = (self.0.inputs(target), other.0.inputs(target), Findings::default());
        let mut walk = Walk::new(&own, &mut findings, *unit);
        walk.gate = self.matching(&mut walk);
        walk.enter_policy(&others);
        let second = other.matching(&mut walk);
        let both = walk.facts.logic.and(walk.gate, second);
        let both = walk.facts.with_one_value_each(both);
        walk.facts.really(both).is_possible() || walk.facts.logic.is_exhausted()
    }

    /// Where no match condition is false.
    fn matching<'w>(&'w self, walk: &mut Walk<'w, 'a>) -> Cond {
        self.0.units.match_conditions.iter().fold(Cond::ALWAYS, |rest, condition| {
            let value = walk.run(*condition);
            let truth = walk.facts.truth(&value);
            walk.choose(truth.yes);
            walk.facts.logic.unless(rest, truth.no)
        })
    }
}

impl Walk<'_, '_> {
    /// Has what follows run only where `cond` holds. Gives what [`Walk::leave_choice`] takes.
    pub(super) fn choose(&mut self, cond: Cond) -> Cond {
        let Some(Observed { chosen, .. }) = &mut self.observed else { return Cond::ALWAYS };
        std::mem::replace(chosen, self.facts.logic.and(*chosen, cond))
    }

    pub(super) fn leave_choice(&mut self, outer: Cond) {
        self.observed.iter_mut().for_each(|observed| observed.chosen = outer);
    }

    pub(super) fn observe(&mut self, node: &Expr, value: &[Case]) {
        let Some(mut observed) = self.observed.take() else { return };
        let reach = self.facts.really(self.reach);
        if reach.is_possible() {
            let seen = observed.nodes.entry(node).or_default();
            let mut filled = Cond::NEVER;
            for case in value {
                let when = self.facts.really(case.when);
                let when = self.facts.logic.and(when, reach);
                if !when.is_possible() || matches!(case.term, Term::Optional(None)) {
                    continue;
                }
                filled = self.facts.logic.or(filled, when);
                let shape = if seen.shapes.len() < MAX_SHAPES { case.shape.clone() } else { case.shape.widened() };
                if !seen.shapes.contains(&shape) {
                    seen.shapes.push(shape);
                }
                let term = if let Term::Optional(Some(held)) = &case.term { held } else { &case.term };
                if let Term::Symbol(symbol) = term
                    && let Some(path) = self.field_path(*symbol).filter(|path| !seen.reads.contains(path))
                {
                    seen.reads.push(path);
                }
            }
            let chosen = self.facts.really(observed.chosen);
            let filled = self.facts.logic.and(filled, chosen);
            seen.is_sure |= self.facts.surely(filled).is_possible();
        }
        self.observed = Some(observed);
    }

    fn field_path(&self, mut symbol: Symbol) -> Option<FieldPath> {
        let mut path = Vec::new();
        loop {
            let (parent, name) = match self.facts.step(symbol)? {
                Step::Input("object") => return Some(path.into_iter().rev().collect()),
                Step::Field(parent, name) => (parent, Some(Rc::clone(name))),
                Step::Index(parent, _) | Step::Each(parent, _) => (parent, None),
                _ => return None,
            };
            path.push(name);
            symbol = *parent;
        }
    }
}
