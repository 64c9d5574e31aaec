//! Counts which validations the cases saw passing, and which failing, and which mutations they saw change an object.

use std::collections::BTreeMap;
use std::fmt;

use celadmit::PolicySet;
use celadmit::host::{Outcome, Policy, Trace};
use celadmit_manifest::escape::visible;
use serde_json::{Value, json};

use crate::offline::mutation::{self, Mutations};

/// How much of an expression the report quotes.
const QUOTED_CHARACTERS: usize = 100;

pub(super) struct Coverage {
    /// Each policy's, in order. A template counts as one validation, and so do OPA's rules.
    validations: BTreeMap<Name, Vec<Seen>>,
    /// Each mutating policy's expressions, and whether each has changed an object.
    mutations: BTreeMap<&'static str, Vec<(&'static str, bool)>>,
}

/// A policy's name and, if it is Kyverno's, its namespace. Its generated rules count as the policy itself.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name(&'static str, Option<&'static str>);

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name(name, None | Some("")) => formatter.write_str(name),
            Name(name, Some(namespace)) => write!(formatter, "{}/{name}", visible(namespace)),
        }
    }
}

struct Seen {
    /// `None` for a template or for OPA's rules.
    expression: Option<&'static str>,
    passing: bool,
    failing: bool,
}

impl Coverage {
    pub(super) fn new(policies: &PolicySet) -> Self {
        let unseen = |expression| Seen { expression, passing: false, failing: false };
        let mut all = BTreeMap::new();
        for Policy { name, validations, kyverno, .. } in
            policies.program().policies.iter().filter(|own| !own.is_generated())
        {
            let name = Name(name, kyverno.map(|kyverno| kyverno.namespace));
            all.insert(name, validations.iter().map(|of| unseen(Some(of.source()))).collect());
        }
        for name in policies.names().filter(|name| policies.program().named(name).is_empty()) {
            all.insert(Name(name, None), vec![unseen(None)]);
        }
        let mutations = mutation::expressions(policies).into_iter();
        let mutations = mutations.map(|(name, all)| (name, all.into_iter().map(|text| (text, false)).collect()));
        Self { validations: all, mutations: mutations.collect() }
    }

    pub(super) fn record_mutations(&mut self, mutations: &Mutations) {
        for author in mutations.revisions.iter().filter_map(|revision| revision.author.as_ref()) {
            self.record_change(author.policy.name, author.mutation);
        }
    }

    /// Takes note that a policy's mutation of this index has changed an object.
    pub(super) fn record_change(&mut self, policy: &str, index: usize) {
        let own = self.mutations.get_mut(policy).and_then(|all| all.get_mut(index));
        own.into_iter().for_each(|(_, has_changed)| *has_changed = true);
    }

    /// Adds what a suite saw of its own policies. Two policies of one name share the expressions that they both have.
    #[cfg_attr(not(feature = "kyverno"), expect(dead_code))]
    pub(super) fn absorb(&mut self, other: Coverage) {
        for (policy, validations) in other.validations {
            merge(
                self.validations.entry(policy).or_default(),
                validations,
                |own| own.expression,
                |own, seen| {
                    (own.passing, own.failing) = (own.passing || seen.passing, own.failing || seen.failing);
                },
            );
        }
        for (policy, mutations) in other.mutations {
            merge(self.mutations.entry(policy).or_default(), mutations, |own| Some(own.0), |own, seen| own.1 |= seen.1);
        }
    }

    /// An evaluation error counts for neither side: it does not show that the rule can be false.
    pub(super) fn record(&mut self, trace: &[Trace<'_>]) {
        for traced in trace {
            let name = Name(traced.policy, traced.kyverno_result().map(|_| traced.namespace));
            let (Outcome::Ran(steps), Some(validations)) = (&traced.outcome, self.validations.get_mut(&name)) else {
                continue;
            };
            // Rego has a step for each violation.
            let last = validations.len().saturating_sub(1);
            for (index, step) in steps.iter().enumerate() {
                let Some(seen) = validations.get_mut(index.min(last)) else { break };
                seen.passing |= !step.is_error && step.failure.is_none();
                seen.failing |= !step.is_error && step.failure.is_some();
            }
        }
    }

    /// How many validations were seen both ways and how many there are, and the like for mutations.
    fn counts(&self) -> [(usize, usize); 2] {
        let (validations, mutations) = (self.validations.values().flatten(), self.mutations.values().flatten());
        [
            (validations.clone().filter(|seen| seen.passing && seen.failing).count(), validations.count()),
            (mutations.clone().filter(|(_, has_changed)| *has_changed).count(), mutations.count()),
        ]
    }

    /// The share, and what was seen of each validation and mutation.
    pub(super) fn to_json(&self) -> Value {
        let (mut validations, mut mutations) = (Vec::new(), Vec::new());
        for (name, all) in &self.validations {
            let policy = name.to_string();
            validations.extend(all.iter().enumerate().map(|(index, Seen { expression, passing, failing })| {
                json!({"policy": policy, "index": index, "expression": expression, "passing": passing, "failing": failing})
            }));
        }
        for (policy, all) in &self.mutations {
            mutations.extend(all.iter().enumerate().map(|(index, (expression, changing))| {
                json!({"policy": policy, "index": index, "expression": expression, "changing": changing})
            }));
        }
        json!({"percent": self.percent(), "validations": validations, "mutations": mutations})
    }

    pub(super) fn percent(&self) -> f64 {
        let [(covered, validations), (changing, mutations)] = self.counts();
        match validations + mutations {
            0 => 100.0,
            total => 100.0 * (covered + changing) as f64 / total as f64,
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(covered, validations), (changing, mutations)] = self.counts();
        let mut parts = Vec::new();
        if validations > 0 || mutations == 0 {
            parts.push(format!("{covered} of {validations} validations seen both passing and failing"));
        }
        parts.extend((mutations > 0).then(|| format!("{changing} of {mutations} mutations seen changing an object")));
        // Rounded down, so that a share just under the minimum does not show as reaching it.
        let percent = (self.percent() * 10.0).floor() / 10.0;
        writeln!(formatter, "coverage: {} ({percent}%)", parts.join(", and "))?;
        for (policy, mutations) in &self.mutations {
            for (index, (text, _)) in mutations.iter().enumerate().filter(|(_, (_, has_changed))| !has_changed) {
                writeln!(formatter, "  {policy} mutations[{index}] never seen changing an object: {}", excerpt(text))?;
            }
        }
        for (policy, validations) in &self.validations {
            for (index, seen) in validations.iter().enumerate() {
                let missing = match (seen.passing, seen.failing) {
                    (true, true) => continue,
                    (true, false) => "failing",
                    (false, true) => "passing",
                    (false, false) => "passing or failing",
                };
                match seen.expression.map(excerpt) {
                    Some(quoted) => {
                        writeln!(formatter, "  {policy} validations[{index}] never seen {missing}: {quoted}")?
                    }
                    None => writeln!(formatter, "  {policy} never seen {missing}")?,
                }
            }
        }
        Ok(())
    }
}

/// Joins each of `others` with the item of `all` that has its expression, or else adds it.
fn merge<T>(all: &mut Vec<T>, others: Vec<T>, expression: fn(&T) -> Option<&'static str>, join: fn(&mut T, T)) {
    let mut positions: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    all.iter().enumerate().rev().for_each(|(at, own)| positions.entry(expression(own)).or_default().push(at));
    for other in others {
        match positions.get_mut(&expression(&other)).and_then(Vec::pop) {
            Some(at) => join(&mut all[at], other),
            None => all.push(other),
        }
    }
}

fn excerpt(expression: &str) -> String {
    let mut line = expression.split_whitespace().collect::<Vec<&str>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(QUOTED_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    visible(&line)
}
