//! `conflicting-mutations`: the API server runs policies in a random order, so two that write one field give either result.

use std::collections::{HashMap, HashSet};

use super::place::{Step, dotted};
use super::writes::{Effect, Write, is_within};
use super::{Mutator, Written};
use crate::check::lints::may_all_match;
use crate::check::schema::Target;
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Loaded;

/// Each write is held against this many others at each level of its path.
const MAX_RIVALS: usize = 64;
/// How many pairs of policies are searched for a request that matches both. Those beyond are taken to have none.
const MAX_SEARCHES: usize = 5_000;

/// A kind with its subresource, and the fields on the way to a place in it.
type Address<'a> = (Option<[&'a str; 3]>, Option<&'a str>, Vec<&'a str>);

#[derive(Clone, Copy)]
struct Party<'p, 'a> {
    index: usize,
    policy: &'p Mutator<'a>,
    target: &'p Target<'a>,
    write: &'p Write<'a>,
}

pub(super) fn check(policies: &[(Mutator<'_>, Vec<Written<'_>>)], loaded: &Loaded, diagnostics: &mut Diagnostics) {
    let mut parties = Vec::new();
    for (index, (policy, written)) in policies.iter().enumerate() {
        for Written { target, writes } in written {
            parties.extend(writes.iter().map(|write| Party { index, policy, target, write }));
        }
    }
    let mut by_address: HashMap<Address<'_>, Vec<Party<'_, '_>>> = HashMap::new();
    parties.iter().for_each(|party| by_address.entry(address(party, party.write.path.len())).or_default().push(*party));

    let (mut searched, mut told) = (HashMap::new(), HashSet::new());
    for own in &parties {
        let levels = (0..=own.write.path.len()).filter_map(|depth| by_address.get(&address(own, depth)));
        let rival = levels.flat_map(|rivals| rivals.iter().take(MAX_RIVALS)).find(|other| {
            // Two writes of one place are reported at the later.
            let is_earlier = other.index < own.index || other.write.path.len() < own.write.path.len();
            let pair = (own.index, other.index, address(own, 0));
            let may_search = searched.len() < MAX_SEARCHES;
            other.index != own.index
                && is_earlier
                && depends_on_order(other, own)
                && (may_search || searched.contains_key(&pair))
                && *searched.entry(pair).or_insert_with(|| may_meet(own, other, loaded))
        });
        // Both branches of `has(list) ? … : …` write one field.
        let first = |other: &&Party<'_, '_>| told.insert((own.index, other.index, address(own, own.write.path.len())));
        if let Some(other) = rival.filter(first) {
            let (name, field) = (&other.policy.policy.name, dotted(&other.write.path));
            let message = match (&own.write.effect, &other.write.effect) {
                (Effect::Insert, Effect::Insert) => {
                    format!("the policy `{name}` adds to `{field}` too, so the items come in either order")
                }
                _ => format!("the policy `{name}` writes `{field}` too, so the result depends on which runs last"),
            };
            let runner = if own.policy.policy.kyverno.is_some() { "Kyverno" } else { "the API server" };
            let help = format!(
                "{runner} runs policies in a random order, and celadmit by name: make both changes in one policy, or match different requests"
            );
            let warning = own.write.at.diagnostic(Code::ConflictingMutations, message);
            diagnostics.push(warning.with_help(help).with_kinds(own.target.kind()));
        }
    }
}

fn address<'p>(party: &Party<'p, '_>, depth: usize) -> Address<'p> {
    let name = |step: &'p Step| if let Step::Field(name) = step { name.as_str() } else { "" };
    let subresource = party.target.subresource.map(|part| part.name.as_str());
    (party.target.names(), subresource, party.write.path.iter().take(depth).map(name).collect())
}

/// `outer` writes the place that `inner` does, or one around it.
fn depends_on_order(outer: &Party<'_, '_>, inner: &Party<'_, '_>) -> bool {
    let (first, second) = (outer.write, inner.write);
    let may_be_same = |(a, b): (&Step, &Step)| match (a, b) {
        (Step::Unknown, _) | (_, Step::Unknown) => false,
        _ => a == b || *a == Step::Each || *b == Step::Each,
    };
    if !first.path.iter().zip(&second.path).all(may_be_same) {
        return false;
    }
    let is_one_place = first.path.len() == second.path.len();
    let agree = match (&first.effect, &second.effect) {
        (Effect::Insert | Effect::Extend, _) if !is_one_place => true,
        (Effect::Remove, Effect::Remove) => true,
        (Effect::Set(Some(a)), Effect::Set(Some(b))) => is_one_place && a == b,
        _ => false,
    };
    let are_sets = matches!((&first.effect, &second.effect), (Effect::Set(_), Effect::Set(_)));
    // A default gives way to the other in either order.
    let one_gives_way = are_sets && is_one_place && first.is_default != second.is_default;
    // An `IfNeeded` policy has the last word over one that runs once, unless what it finds then stops it.
    let has_last_word = |own: &Party<'_, '_>, other: &Party<'_, '_>| {
        let looks = |write: &Write<'_>| {
            write.is_default || write.guards.iter().any(|guard| is_within(&guard.path, &write.path))
        };
        own.policy.reinvokes
            && !other.policy.reinvokes
            && own.write.effect != Effect::Insert
            && !(looks(own.write) && looks(other.write))
    };
    !(agree || one_gives_way || has_last_word(outer, inner) || has_last_word(inner, outer))
}

/// Whether one request can match both policies, a binding of each, and their match conditions.
fn may_meet<'a>(own: &Party<'_, 'a>, other: &Party<'_, 'a>, loaded: &Loaded) -> bool {
    let (first, second) = (own.policy, other.policy);
    let mut pairs = first.bindings.iter().flat_map(|a| second.bindings.iter().map(move |b| (a, b))).take(MAX_RIVALS);
    let is_in_any_order = match (&first.policy.kyverno, &second.policy.kyverno) {
        (Some(a), Some(b)) => a.namespace == b.namespace || a.namespace.is_empty() || b.namespace.is_empty(),
        // Kyverno's webhook comes after the API server's own policies.
        (a, b) => a.is_none() && b.is_none(),
    };
    is_in_any_order
        && own.target.operations.iter().any(|operation| other.target.operations.contains(operation))
        && pairs.any(|(a, b)| {
            let criteria = Vec::from_iter([first.constraints, second.constraints, *a, *b].into_iter().flatten());
            may_all_match(&criteria, &loaded.schemas)
        })
        && first.observer.may_match_with(&second.observer, own.target)
}
