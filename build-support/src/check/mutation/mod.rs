//! Finds the mistakes in mutations that the API server meets only when a request fails, or never reports at all.
//!
//! The schema check walks each mutation for each matched kind, and tells which nodes the kind reaches and what types they
//! have. From that, `flow` makes a tree of what the expression builds, and the other files hold the tree against the kind's
//! schema. What is not known is taken to be right.

mod appends;
mod built;
mod conflicts;
mod findings;
mod fit;
mod flow;
mod generated;
mod guards;
mod json_patch;
mod merging;
mod place;
mod pointer;
mod scalars;
#[cfg(test)]
mod tests;
mod texts;
mod type_names;
mod writes;

use std::collections::{HashMap, HashSet};

use celadmit::__private::{MatchResources, Rule, lists};

use self::built::Built;
use self::findings::{Fault, Findings};
use self::fit::Route;
use self::flow::{Flow, Variables};
use self::place::{Place, Roots};
use self::writes::{Write, Writes};
use super::checked::{Checked, Expressions};
use super::lints::LintInput;
use super::schema::{Observer, Target, matched};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::{Loaded, PatchType, Policy};

/// A mutating policy whose expressions the API server accepts.
struct Mutator<'a> {
    policy: &'a Policy,
    code: &'a Expressions<Checked>,
    observer: Observer<'a>,
    reinvokes: bool,
    constraints: Option<&'a MatchResources<'a>>,
    /// What each binding narrows it to. A policy with no binding is taken to get one that matches everything.
    bindings: Vec<Option<&'a MatchResources<'a>>>,
}

/// What a policy writes in one kind.
struct Written<'a> {
    target: Target<'a>,
    writes: Vec<Write<'a>>,
}

pub(crate) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let LintInput { loaded, objects, checked } = input;
    if !loaded.policies.iter().any(Policy::is_mutating) {
        return;
    }
    let mut bindings: HashMap<_, Vec<_>> = HashMap::new();
    for (binding, ..) in input.bindings().filter(|(.., is_mutating)| *is_mutating) {
        bindings.entry(binding.policy).or_default().push(binding.resources);
    }
    let roots = Roots::new(loaded);
    let (mut all, mut faulty) = (Vec::new(), HashSet::new());
    for ((policy, code), constraints) in loaded.policies.iter().zip(checked).zip(&objects.constraints) {
        let (Some(mutating), Some(code)) = (&policy.mutating, code) else { continue };
        let bindings = policy.kyverno.is_none().then(|| bindings.remove(policy.name.as_str())).flatten();
        let mutator = Mutator {
            policy,
            code,
            observer: Observer::new(policy, code, &loaded.schemas),
            reinvokes: mutating.reinvokes,
            constraints: constraints.as_ref(),
            bindings: bindings.unwrap_or_else(|| vec![None]),
        };
        let (written, found) = mutator.check(loaded, &roots);
        if policy.is_generated() {
            let own = found.into_iter().zip(policy.mutations()).enumerate().filter(|(at, _)| !faulty.contains(at));
            let warnings = own.filter_map(|(_, (found, mutation))| generated::pitfall(found, mutation.patch_type));
            warnings.for_each(|warning| diagnostics.push(warning));
            // Its conflicts are those of the written policy.
            continue;
        }
        faulty = found.iter().enumerate().filter(|(_, found)| !found.is_empty()).map(|(at, _)| at).collect();
        found.into_iter().flatten().for_each(|found| diagnostics.push(found));
        for Written { writes, .. } in written.iter().filter(|_| mutator.reinvokes) {
            appends::check(writes).into_iter().for_each(|warning| diagnostics.push(warning));
        }
        all.push((mutator, written));
    }
    conflicts::check(&all, loaded, diagnostics);
}

impl<'a> Mutator<'a> {
    /// What the policy writes in each kind, and what cannot work in each mutation.
    fn check(&self, loaded: &'a Loaded, roots: &Roots<'_>) -> (Vec<Written<'a>>, Vec<Vec<Diagnostic>>) {
        let Mutator { policy, code, .. } = *self;
        let variables: Variables<'a> = (policy.variables.iter().zip(&code.variables))
            .map(|(variable, checked)| (variable.name.as_str(), (&variable.expression, &checked.expr)))
            .collect();
        let targets = matched(policy, &loaded.schemas);
        let mut writes = Vec::from_iter(targets.iter().map(|_| Writes::default()));
        let route =
            if policy.kyverno.as_ref().is_some_and(|it| it.replaces_atomics) { Route::REPLACE } else { Route::APPLY };
        let mut found = Vec::new();
        for (mutation, checked) in policy.mutations().iter().zip(&code.mutations) {
            let mut findings = Findings::default();
            let is_followed = targets.iter().zip(&mut writes).all(|(target, writes)| {
                let Some(observed) = self.observer.observe(checked, target) else { return false };
                let mut flow = Flow::new(&observed, &variables, &mutation.expression);
                code.match_conditions.iter().for_each(|condition| flow.guard_by(&condition.expr, true));
                let (values, root) = (flow.values(&checked.expr), roots.of(target));
                findings.start(target.kind(), target.is_certain && self.is_bound_to(target));
                writes.start_mutation();
                match mutation.patch_type {
                    PatchType::JsonPatch => json_patch::check(&values, &root, roots.minor, &mut findings, writes),
                    PatchType::ApplyConfiguration => {
                        values.iter().for_each(|value| {
                            check_configuration(value, target, (&root, route), &mut findings, writes)
                        });
                    }
                }
                true
            });
            // What only some of the kinds made of it could be a false error. `too-complex` has said so.
            found.push(if is_followed { findings.finish() } else { Vec::new() });
        }
        (
            targets.into_iter().zip(writes).map(|(target, writes)| Written { target, writes: writes.all }).collect(),
            found,
        )
    }

    fn is_bound_to(&self, target: &Target<'_>) -> bool {
        let Some(kind) = target.resource else { return false };
        let subresource = target.subresource.map_or("", |part| &part.name);
        let names = |(own, sub): &(&str, &str)| lists(&[own], &kind.resource) && lists(&[sub], subresource);
        let covers = |rule: &Rule<'_>| lists(rule.groups, &kind.group) && rule.resources.iter().any(names);
        let reaches = |own: &MatchResources<'_>| {
            (own.rules.is_empty() || own.rules.iter().any(covers)) && !own.exclusions.iter().any(covers)
        };
        self.bindings.iter().any(|binding| binding.is_none_or(reaches))
    }
}

fn check_configuration<'a>(
    value: &Built<'a>,
    target: &Target<'_>,
    (root, route): (&Place<'_>, Route),
    findings: &mut Findings<'a>,
    writes: &mut Writes<'a>,
) {
    if target.subresource.is_some_and(|part| part.name == "scale") {
        let message = "the API server has no schema for a `scale`, so every ApplyConfiguration fails on it";
        let help = "use `patchType: JSONPatch`, as in `JSONPatch{op: 'add', path: '/spec/replicas', value: …}`";
        return findings.add(&value.at, value.is_sure, Fault::new(Code::InvalidPatch, message, help));
    }
    fit::check(value, root, route, findings);
    type_names::check(value, findings);
    writes.merge(value, root, &["apiVersion", "kind"]);
}
