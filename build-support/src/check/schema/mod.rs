//! The schema check: finds fields that the matched kinds lack, values used as a type that they never are, and reads
//! that fail for some requests.
//!
//! Each expression is walked once for each kind and subresource that the rules match. The walk keeps, for every value
//! and every failure, the condition on the request under which it arises, so a guard counts wherever and however it is
//! written. A node is an error if it suits no kind that reaches it, or if a kind without the field is sure to read it.
//! The check yields diagnostics and nothing else: a cluster may be newer than the schemas.

mod access;
mod calls;
mod enums;
mod facts;
mod findings;
mod guard;
mod hazards;
mod implied;
mod inputs;
mod logic;
mod looked_up;
mod loops;
#[cfg(feature = "mutation")]
mod observe;
mod operators;
mod outcome;
mod reads;
mod scope;
mod shape;
mod suggest;
mod targets;
#[cfg(test)]
mod tests;
mod unfinished;
mod units;
mod value;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use celadmit_manifest::schema::Schemas;

use self::facts::Facts;
use self::findings::{Findings, Mark, Problem};
use self::inputs::Inputs;
use self::logic::Cond;
use self::scope::Scope;
pub(crate) use self::targets::operations_of;
use self::units::Unit;
use self::value::Truth;
use self::walk::Walk;
#[cfg(feature = "mutation")]
pub(crate) use self::{
    access::values as elements_of,
    observe::{FieldPath, Observed, Observer, Seen},
    shape::Form,
    shape::Shape,
    targets::{Target, matched},
};
#[cfg(any(feature = "rego", feature = "mutation"))]
pub(crate) use self::{findings::unknown_field, suggest::instead_of};
use super::checked::{Checked, Expressions};
use super::server::Section;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::load::Policy;

/// Reports what the schemas of the matched kinds show to be wrong with a policy.
pub(crate) fn check(
    policy: &Policy,
    expressions: &Expressions<Checked>,
    schemas: &Schemas,
    diagnostics: &mut Diagnostics,
) {
    let scope = Scope::new(policy, expressions, schemas);
    let units = &scope.units;
    let targets = targets::matched(policy, schemas);

    let walk_all = |abandoned, forgives_misses| {
        let mut findings = Findings::default();
        let mut summary = Summary { can_fail: BTreeMap::new(), abandoned };
        for target in &targets {
            let inputs = Inputs { forgives_misses, ..scope.inputs(target) };
            // Each starts afresh, which keeps the conditions small.
            for (root, message) in &units.roots {
                summary.walk(Walk::new(&inputs, &mut findings, *root), &units.match_conditions, *message);
            }
        }
        (findings, summary)
    };
    let (mut findings, mut summary) = walk_all(BTreeSet::new(), false);
    // What only some of the kinds made of an expression could be a false error.
    if !summary.abandoned.is_empty() {
        (findings, summary) = walk_all(summary.abandoned, false);
    }
    // `request.operation == 'Create'` keeps every request from the rest of the policy, which may hold more such slips.
    if findings.comparisons.cuts_off {
        let (further, again) = walk_all(summary.abandoned.clone(), true);
        if again.abandoned == summary.abandoned {
            findings.comparisons = further.comparisons;
        }
    }

    let mut found: Vec<_> = units.all.iter().flat_map(|unit| findings.report(*unit)).collect();
    found.extend(findings.comparisons.report(&units.all, &units.defaults));
    // A misspelt or newer field makes a validation look idle when it is not.
    if found.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        let idle = units.all.iter().filter(|unit| summary.can_fail.get(&unit.index) == Some(&false));
        found.extend(idle.map(never_fails));
    }
    found.extend(units.all.iter().filter(|unit| summary.abandoned.contains(&unit.index)).map(too_complex));
    for diagnostic in found {
        diagnostics.push(diagnostic);
    }
}

/// What is known of whole expressions.
struct Summary {
    /// For each validation that some request reaches.
    can_fail: BTreeMap<usize, bool>,
    /// Those whose conditions grew too large to follow. They are not tried for further targets.
    abandoned: BTreeSet<usize>,
}

impl Summary {
    /// Walks the match conditions, the expression that `walk` starts at, and its message.
    fn walk<'w>(&mut self, mut walk: Walk<'w, '_>, match_conditions: &[Unit<'w>], message: Option<Unit<'w>>) {
        let root = walk.frame.unit;
        if self.abandoned.contains(&root.index) {
            return;
        }
        // As in `&&`, one false condition absorbs the failures of the others.
        let mut excluded = Truth::of(false);
        for condition in match_conditions {
            let value = walk.run(*condition);
            let truth = walk.facts.truth(&value);
            excluded = walk.facts.either(excluded, truth.signed(false));
        }
        walk.gate = walk.facts.logic.not(excluded.yes);
        walk.narrow(0..walk.marks.len(), walk.gate, true);

        let start = walk.marks.len();
        let value = walk.run(root);
        let truth = walk.facts.truth(&value);
        // An unused variable never runs.
        walk.narrow(
            start..walk.marks.len(),
            if root.section == Section::Variable { Cond::NEVER } else { excluded.no },
            false,
        );
        if let Some(message) = message {
            let start = walk.marks.len();
            walk.run(message);
            let failed = walk.facts.logic.and(excluded.no, truth.no);
            walk.narrow(start..walk.marks.len(), failed, false);
            if truth.yes != Cond::ALWAYS {
                let not_passed = walk.facts.logic.not(truth.yes);
                walk.narrow(start..walk.marks.len(), not_passed, true);
            }
        }

        let reached = walk.facts.really(excluded.no);
        let passed = walk.facts.really(truth.yes);
        let can_fail = walk.facts.logic.unless(reached, passed).is_possible();
        if walk.facts.logic.is_exhausted() {
            self.abandoned.insert(root.index);
            self.can_fail.remove(&root.index);
            return;
        }
        if root.section == Section::Validation && reached.is_possible() {
            *self.can_fail.entry(root.index).or_default() |= can_fail;
        }
        let marks = std::mem::take(&mut walk.marks);
        let mut fails_otherwise = None;
        for mark in &marks {
            let when = if mark.is_fault() { mark.when } else { walk.facts.really(mark.when) };
            if when.is_possible() {
                let is_certain = matches!(*mark.problem, Problem::Undefined(_)) && walk.inputs.target.is_certain && {
                    // A guard that fails for want of its own input lets every kind through, but is not their fault.
                    let excused = *fails_otherwise.get_or_insert_with(|| lacks_input(&mut walk.facts, &marks));
                    let sure = walk.facts.surely(when);
                    walk.facts.logic.unless(sure, excused).is_possible()
                };
                walk.findings.record(mark, walk.inputs.target.kind(), is_certain);
            }
        }
    }
}

/// Where an expression is sure to fail because an input is null or leaves something out.
fn lacks_input(facts: &mut Facts, marks: &[Mark]) -> Cond {
    let lacking = marks.iter().filter(|mark| matches!(*mark.problem, Problem::Omitted(_) | Problem::Null(_)));
    let any = lacking.fold(Cond::NEVER, |any, mark| {
        let when = facts.really(mark.when);
        facts.logic.or(any, when)
    });
    facts.surely(any)
}

fn too_complex(unit: &Unit<'_>) -> Diagnostic {
    let message = "this expression has too many conditions to follow, so its fields are not checked";
    (unit.source.site.diagnostic_at(Code::TooComplex, unit.checked.expr.span.clone(), message))
        .with_help("split it into several validations")
}

fn never_fails(unit: &Unit<'_>) -> Diagnostic {
    let message = "this validation is true for every request that the policy matches";
    (unit.source.site.diagnostic_at(Code::NeverFails, unit.checked.expr.span.clone(), message)).with_help(
        "check its guards against the rules' kinds and operations; `has()` is true of a field that is always filled",
    )
}
