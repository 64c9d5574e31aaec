//! The diagnostics of the rules that are generated for pod controllers. A mistake in the written policy is told once, of
//! that policy. What is wrong only in a generated rule is a warning, since Kyverno runs it so and Pods are judged well.

use std::collections::BTreeSet;

use super::unrewritten;
use crate::check::checked::{Checked, Expressions};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::load::Policy;

pub(super) const TURN_OFF: &str = "or turn the generated rules off with `autogen: {podControllers: {controllers: []}}`";

/// `found` has what parsing and checking have said of each policy.
pub(crate) fn sift(policies: &[Policy], checked: &[Option<Expressions<Checked>>], found: &mut [Diagnostics]) {
    keep_idle_only_if_everywhere(policies, found);
    let mut told = BTreeSet::new();
    let mut is_broken = false;
    for ((policy, code), found) in policies.iter().zip(checked).zip(found) {
        let Some(template) = policy.kyverno.as_ref().and_then(|kyverno| kyverno.template) else {
            is_broken = found.has_errors() || code.is_none();
            told = found.iter().map(place).collect();
            continue;
        };
        let of_checks = found.take();
        if is_broken {
            continue;
        }
        let missed = code.as_ref().map(|code| unrewritten::check(policy, code, template)).unwrap_or_default();
        let explained: BTreeSet<_> = missed.iter().map(|it| (it.file.clone(), it.field.clone())).collect();
        let others = of_checks.into_iter().filter(|it| !explained.contains(&(it.file.clone(), it.field.clone())));
        for diagnostic in missed.into_iter().chain(others.filter_map(|it| reworded(it, policy))) {
            // An error that cannot be allowed leaves the rule without code, and must stop the build.
            if told.insert(place(&diagnostic)) || !diagnostic.code.is_allowable() {
                is_broken |= !diagnostic.code.is_allowable();
                found.push(diagnostic);
            }
        }
    }
}

/// A validation that every Pod passes may be meant for the controllers.
fn keep_idle_only_if_everywhere(policies: &[Policy], found: &mut [Diagnostics]) {
    for position in (1..policies.len()).rev().filter(|position| policies[*position].is_generated()) {
        let idle: BTreeSet<_> = found[position].iter().filter(|it| it.code == Code::NeverFails).map(place).collect();
        let before = &mut found[position - 1];
        for diagnostic in before.take() {
            if diagnostic.code != Code::NeverFails || idle.contains(&place(&diagnostic)) {
                before.push(diagnostic);
            }
        }
    }
}

fn place(diagnostic: &Diagnostic) -> (Option<String>, Option<usize>) {
    (diagnostic.file.clone(), diagnostic.underline.as_ref().map(|range| range.start))
}

pub(super) fn advice_for_mutating() -> String {
    format!(
        "Kyverno moves only the text `object.spec`, `object.metadata.labels` and `object.metadata.annotations` to the pod \
         template, and only in match conditions and ApplyConfigurations; write it so, {TURN_OFF}"
    )
}

fn reworded(mut diagnostic: Diagnostic, policy: &Policy) -> Option<Diagnostic> {
    // A test of the kind is how a policy spares the controllers.
    if matches!(diagnostic.code, Code::NeverFails | Code::ImpossibleValue | Code::TooComplex) {
        return None;
    }
    diagnostic.message = format!("in the rule for pod controllers, {}", diagnostic.message);
    if diagnostic.code.is_allowable() {
        diagnostic.code = Code::KyvernoPitfall;
        diagnostic.help = Some(format!(
            "Kyverno moves only the text `object.spec` and `object.metadata` to the pod template, and nothing in an \
             exception; test `object.kind` or `has(…)` first, {TURN_OFF}"
        ));
        if policy.is_mutating() {
            diagnostic.help = Some(advice_for_mutating());
        }
        diagnostic.severity = Severity::Warning;
    }
    // Each of the two rules knows only some of the kinds.
    diagnostic.kinds.clear();
    Some(diagnostic)
}
