//! Pairs an object's findings under the old policies with those under the new ones.

use celadmit::pod_security;

use crate::check::identity::{Identified, Occurrence, says_no_more};
use crate::report::annotation::Level;
use crate::report::impact::Difference;
use crate::report::record::{Cause, Finding};

/// The most findings that are searched for the partner of one. Past it, a finding counts as new.
const MAX_SEARCHED: usize = 256;

#[derive(Clone, Copy)]
struct Side<'a> {
    occurrence: &'a Occurrence,
    finding: &'a Finding,
}

type Test = fn(Side<'_>, Side<'_>) -> bool;

/// From the surest way to tell a partner to the loosest.
const TESTS: [Test; 3] = [is_equal, is_same_rule, is_reworded];

/// The findings that came, went, or changed their action or their words.
pub(super) fn differences<'a>(before: Option<&'a Identified>, after: &'a Identified) -> Vec<Difference<'a>> {
    let (mut old, mut new) = (before.map(sides).unwrap_or_default(), sides(after));
    // Partners mostly come in the same order, and are cheaply taken from the end.
    old.reverse();
    let mut all = Vec::new();
    // With two bindings, a denial is paired with a denial before it is with a warning.
    for needs_same_level in [true, false] {
        for test in TESTS {
            new.retain(|later| {
                let fits = |earlier: &Side<'_>| {
                    (!needs_same_level || earlier.finding.level() == later.finding.level()) && test(*earlier, *later)
                };
                let Some(from_end) = old.iter().rev().take(MAX_SEARCHED).position(fits) else { return true };
                let earlier = old.remove(old.len() - 1 - from_end);
                if !needs_same_level || earlier.finding.message != later.finding.message {
                    all.push(Difference { before: Some(earlier.finding), after: Some(later.finding) });
                }
                false
            });
        }
    }
    // A violation that spread to more fields has not gone.
    let has_spread = |earlier: &Side<'_>| {
        let is_wider = |later: &Side<'_>| is_same_rule(*later, *earlier) && is_as_grave(*later, *earlier);
        new.iter().take(MAX_SEARCHED).any(is_wider)
    };
    let gone = old.iter().filter(|earlier| !has_spread(earlier));
    all.extend(gone.map(|earlier| Difference { before: Some(earlier.finding), after: None }));
    all.extend(new.iter().map(|later| Difference { before: None, after: Some(later.finding) }));
    all.sort_by_key(|own| own.after.or(own.before).map(|finding| (finding.line, finding.rule(), &finding.message)));
    all
}

fn sides(judged: &Identified) -> Vec<Side<'_>> {
    let side = |occurrence| Some(Side { occurrence, finding: first(judged, occurrence)? });
    judged.occurrences.iter().filter_map(side).collect()
}

fn first<'a>(judged: &'a Identified, occurrence: &Occurrence) -> Option<&'a Finding> {
    judged.record.findings.get(*occurrence.positions.first()?)
}

fn is_as_grave(own: Side<'_>, other: Side<'_>) -> bool {
    own.finding.level() == Level::Error || own.finding.level() == other.finding.level()
}

fn is_equal(earlier: Side<'_>, later: Side<'_>) -> bool {
    earlier.occurrence.fault == later.occurrence.fault && expression(earlier) == expression(later)
}

/// The same validation or message at no new field. A policy or binding may have been renamed.
fn is_same_rule(earlier: Side<'_>, later: Side<'_>) -> bool {
    let (old, new) = (&earlier.occurrence.fault, &later.occurrence.fault);
    let has_same_expression = expression(later).is_some() && expression(earlier) == expression(later);
    let is_same = match old.policy == new.policy {
        true if new.policy == pod_security::NAME => says_no_more(&new.policy, check(&new.message), check(&old.message)),
        true => has_same_expression || old.message == new.message,
        false => has_same_expression || (old.message == new.message && old.fields == new.fields),
    };
    is_same && old.has_fields_of(new)
}

/// Rego's results have no expression, so the fields alone can tell that one has new words.
fn is_reworded(earlier: Side<'_>, later: Side<'_>) -> bool {
    let (old, new) = (&earlier.occurrence.fault, &later.occurrence.fault);
    let is_rego = |side: Side<'_>| side.occurrence.is_computed && expression(side).is_none();
    let is_same_policy = old.policy == new.policy && new.policy != pod_security::NAME;
    is_same_policy && is_rego(earlier) && is_rego(later) && old.has_fields_of(new)
}

fn expression(side: Side<'_>) -> Option<&str> {
    if let Cause::Violation(violated) = &side.finding.cause { violated.expression.as_deref() } else { None }
}

/// A message of Pod Security without its mode and level.
fn check(message: &str) -> &str {
    message.split_once("\": ").map_or(message, |(_, check)| check)
}
