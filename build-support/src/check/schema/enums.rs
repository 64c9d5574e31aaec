//! Finds literals that are compared with a field which can never hold them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use celadmit_manifest::schema::{Field, Kind};

use super::findings::{Kinds, diagnostic};
use super::shape::{Constant, Shape};
use super::targets::OPERATIONS;
use super::units::Unit;
use super::value::{Attribute, Case, Literal, Provenance, Term};
use super::walk::Walk;
use crate::diagnostic::{Code, Diagnostic, did_you_mean};

const MAX_LISTED: usize = 12;
const COMPARISONS: &[&str] =
    &["_==_", "_!=_", "@in", "indexOf", "lastIndexOf", "sets.contains", "sets.equivalent", "sets.intersects"];

/// The values that a field, or each of its elements, can hold.
pub(super) struct Enum {
    /// What a message calls the field.
    subject: String,
    pub values: Vec<Constant>,
}

impl Enum {
    /// `None` unless it lists text or integers.
    pub(super) fn of(field: &Field) -> Option<Rc<Enum>> {
        let constant = |value: &serde_json::Value| {
            value.as_str().map(|text| Constant::String(text.into())).or(value.as_i64().map(Constant::Int))
        };
        let values: Vec<_> =
            field.values().iter().filter(|value| !value.is_null()).map(constant).collect::<Option<_>>()?;
        (!values.is_empty()).then(|| Rc::new(Enum { subject: format!("`{}`", field.name), values }))
    }

    pub(super) fn new(subject: &str, values: &[&str]) -> Rc<Enum> {
        let values = values.iter().map(|value| Constant::String((*value).into())).collect();
        Rc::new(Enum { subject: subject.to_owned(), values })
    }
}

/// What one value makes of a literal that it is compared with.
pub(super) enum Fit {
    Possible,
    Impossible(Rc<Enum>),
    /// It says nothing of what the literal was meant for, as another constant does not.
    Unrelated,
}

/// What became of each literal, over all its comparisons and all targets.
#[derive(Default)]
pub(super) struct Comparisons<'a> {
    possible: BTreeSet<Literal>,
    impossible: BTreeMap<Literal, Miss<'a>>,
    /// Whether a miss has made a condition constant, and so may hide what follows it.
    pub cuts_off: bool,
}

struct Miss<'a> {
    written: Constant,
    subject: String,
    values: BTreeSet<String>,
    kinds: Kinds<'a>,
}

impl Comparisons<'_> {
    /// `defaults` are the texts that the policy puts in place of a missing value, which need not be one that it can have.
    pub(super) fn report(&self, units: &[Unit<'_>], defaults: &HashSet<&str>) -> Vec<Diagnostic> {
        let warning = |(literal, miss): (&Literal, &Miss<'_>)| {
            let (written, near) = match &miss.written {
                Constant::String(text) => {
                    let near = did_you_mean(text, miss.values.iter().map(String::as_str));
                    (near.is_some() || !defaults.contains(&**text)).then(|| (format!("'{text}'"), near))?
                }
                other => (spelling(other), None),
            };
            let help = near.unwrap_or_else(|| {
                let listed = Vec::from_iter(miss.values.iter().take(MAX_LISTED).map(String::as_str)).join("`, `");
                format!("its values {} `{listed}`", if miss.values.len() > MAX_LISTED { "include" } else { "are" })
            });
            let (unit, message) = (*units.get(literal.unit)?, format!("{} is never {written}", miss.subject));
            Some(
                diagnostic(unit, Code::ImpossibleValue, &(literal.start..literal.end), message, &miss.kinds)
                    .with_help(help),
            )
        };
        self.impossible.iter().filter(|(literal, _)| !self.possible.contains(literal)).filter_map(warning).collect()
    }
}

fn spelling(constant: &Constant) -> String {
    match constant {
        Constant::String(text) => text.to_string(),
        Constant::Int(number) => number.to_string(),
        _ => String::new(),
    }
}

impl Walk<'_, '_> {
    /// Takes note of the literals that a call compares with something else.
    pub(super) fn compare(&mut self, function: &str, args: &[Case]) {
        let ([left, right], true) = (args, COMPARISONS.contains(&function)) else { return };
        let (left, right) = (self.leaves(left), self.leaves(right));
        for (literals, others) in [(&left, &right), (&right, &left)] {
            for other in others.iter().filter(|other| !matches!(other.term, Term::Constant(Provenance::Literal(_)))) {
                literals.iter().for_each(|literal| self.compare_one(literal, other));
            }
        }
    }

    fn compare_one(&mut self, literal: &Case, other: &Case) {
        let (Term::Constant(Provenance::Literal(span)), Some(written)) = (&literal.term, literal.shape.constant())
        else {
            return;
        };
        let fit = self.fit(literal, other);
        let comparisons = &mut self.findings.comparisons;
        match fit {
            Fit::Possible => drop(comparisons.possible.insert(*span)),
            Fit::Impossible(of) => {
                comparisons.cuts_off |= other.shape.constant().is_some();
                let miss = comparisons.impossible.entry(*span).or_insert_with(|| Miss {
                    written: written.clone(),
                    subject: of.subject.clone(),
                    values: BTreeSet::new(),
                    kinds: Kinds::new(),
                });
                miss.values.extend(of.values.iter().map(spelling).filter(|value| !value.is_empty()));
                miss.kinds.insert(self.inputs.target.kind());
            }
            Fit::Unrelated => {}
        }
    }

    /// The value itself, or what it holds if it is an optional or a list.
    pub(super) fn leaves(&mut self, of: &Case) -> Vec<Case> {
        let (held, _) = self.facts.opened(std::slice::from_ref(of));
        held.into_iter().flat_map(|case| if case.shape.is_list() { self.elements(&case) } else { vec![case] }).collect()
    }

    pub(super) fn fit(&self, literal: &Case, other: &Case) -> Fit {
        let (Term::Constant(Provenance::Literal(_)), Some(written)) = (&literal.term, literal.shape.constant()) else {
            return Fit::Unrelated;
        };
        let listed = match (&other.term, literal.shape.text()) {
            // Empty text stands for a field that is not set.
            (_, Some(text)) if text.is_empty() => return Fit::Unrelated,
            // `dyn()` says that the schema is not to be trusted.
            (Term::Symbol(_), _) if other.shape == Shape::any() || !literal.shape.may_equal(&other.shape) => None,
            (Term::Symbol(symbol), _) => self.facts.enums.get(symbol).cloned(),
            (Term::Constant(Provenance::Target(Attribute::Operation)), _) => {
                Some(Enum::new("`request.operation`", OPERATIONS))
            }
            (Term::Constant(Provenance::Target(attribute)), Some(text)) => {
                return other.shape.text().map_or(Fit::Unrelated, |own| self.fit_name(*attribute, text, own));
            }
            _ => return Fit::Unrelated,
        };
        listed.filter(|of| !of.values.contains(written)).map_or(Fit::Possible, Fit::Impossible)
    }

    /// Policies often name kinds that their rules do not match, so only an unknown name close to the target's is a miss.
    fn fit_name(&self, attribute: Attribute, written: &str, own: &str) -> Fit {
        if written == own {
            return Fit::Possible;
        }
        let has_it = |kind: &Kind| {
            let mut parts = kind.subresources.iter();
            match attribute {
                Attribute::Kind => kind.kind == written || parts.any(|part| part.kind == written),
                Attribute::Group => kind.group == written,
                Attribute::Resource => kind.resource == written,
                Attribute::Subresource => parts.any(|part| part.name == written),
                Attribute::Operation => false,
            }
        };
        let is_near = written.len().abs_diff(own.len()) <= 2 && did_you_mean(written, [own]).is_some();
        if !is_near || self.inputs.schemas.kinds().any(has_it) {
            return Fit::Unrelated;
        }
        Fit::Impossible(Enum::new(&format!("the {}", format!("{attribute:?}").to_lowercase()), &[own]))
    }
}
