//! What one fact about a request says of another: a field's value excludes its other values, a type brings its fields,
//! and a key that a loop meets is in the map.

use std::rc::Rc;

use celadmit_manifest::schema::{Field, Implication};

use super::facts::{Fact, Step, Symbol};
use super::logic::Cond;
use super::shape::{Form, Shape};
use super::value::{Case, Term};
use super::walk::Walk;

/// The most keys that an [`Implication`] has in its path.
const LONGEST_PATH: usize = 3;

impl Walk<'_, '_> {
    /// That two values of which at least one is unknown are equal.
    pub(super) fn unknown_equal(&mut self, left: &Case, right: &Case) -> Cond {
        let mut equal = self.same(left, right);
        for (one, other) in [(left, right), (right, left)] {
            let Term::Symbol(symbol) = one.term else { continue };
            if let Some((listed, own)) = self.facts.enums.get(&symbol).cloned().zip(other.shape.constant())
                && listed.values.contains(own)
            {
                for earlier in listed.values.iter().take_while(|value| *value != own) {
                    let is_earlier = self.same(one, &Case::constant(earlier.clone()));
                    equal = self.facts.logic.unless(equal, is_earlier);
                }
            }
            if let Some(&Step::Each(over, _)) = self.facts.step(symbol)
                && let Some(map) = self.facts.maps.get(&over).cloned()
            {
                let present = self.look_up(&Case::new(map, Term::Symbol(over)), other, &Shape::any()).present;
                equal = self.facts.logic.and(equal, present);
            }
        }
        equal
    }

    fn same(&mut self, left: &Case, right: &Case) -> Cond {
        let mut names = vec![self.facts.name(left), self.facts.name(right)];
        names.sort();
        let comparison = self.facts.symbol(Step::Call("_==_".into(), names));
        self.facts.holds(Fact::True, comparison)
    }

    /// Where the value of another field has the API server fill or demand this one.
    pub(super) fn implied(&mut self, field: Symbol) -> Cond {
        let (mut any, mut at, mut path) = (Cond::NEVER, field, Vec::<Rc<str>>::new());
        while path.len() < LONGEST_PATH {
            at = match self.facts.step(at) {
                Some(Step::Field(parent, name)) => {
                    path.insert(0, name.clone());
                    *parent
                }
                Some(Step::Each(list, _) | Step::Index(list, _)) => *list,
                _ => break,
            };
            let Some(Form::Object(object)) = self.facts.maps.get(&at).and_then(|shape| shape.forms().next()) else {
                continue;
            };
            let leads_here =
                |to: &&Implication| to.path.iter().copied().take(path.len()).eq(path.iter().map(|key| &**key));
            for discriminator in object.fields().iter().filter(|field| !field.implies.is_empty()) {
                for implication in discriminator.implies.iter().filter(leads_here) {
                    let holder = Case::new(Form::Object(object.clone()).into(), Term::Symbol(at));
                    let holds = self.has_one_of(&holder, discriminator, &implication.values);
                    any = self.facts.logic.or(any, holds);
                }
            }
        }
        any
    }

    fn has_one_of(&mut self, holder: &Case, field: &Field, values: &[&str]) -> Cond {
        let lookup = self.look_up(holder, &Case::text(&field.name), &Shape::any());
        let Some(own) = lookup.found.first() else { return Cond::NEVER };
        // Of an enum the other values are ruled out, so that a guard may do the same.
        let others =
            Vec::from_iter(field.values().iter().filter_map(|it| it.as_str()).filter(|it| !values.contains(it)));
        let mut any = Cond::NEVER;
        for value in if field.values().is_empty() { values } else { &others } {
            let equal = self.unknown_equal(own, &Case::text(value));
            any = self.facts.logic.or(any, equal);
        }
        match field.values().is_empty() {
            true => self.facts.logic.and(lookup.present, any),
            false => self.facts.logic.unless(lookup.present, any),
        }
    }
}
