//! Counts which validations the cases saw passing, and which failing.

use std::collections::BTreeMap;
use std::fmt;

use celadmit::PolicySet;
use celadmit::host::{Outcome, Policy, Trace};
use celadmit_manifest::escape::visible;

/// How much of an expression the report quotes.
const QUOTED_CHARACTERS: usize = 100;

/// Each policy's validations, in order. A template counts as one validation, and so do OPA's rules.
pub(super) struct Coverage(BTreeMap<&'static str, Vec<Seen>>);

struct Seen {
    /// `None` for a template or for OPA's rules.
    expression: Option<&'static str>,
    passing: bool,
    failing: bool,
}

impl Coverage {
    pub(super) fn new(policies: &PolicySet) -> Self {
        let unseen = |expression| Seen { expression, passing: false, failing: false };
        let mut all: BTreeMap<&'static str, Vec<Seen>> = BTreeMap::new();
        for Policy { name, validations, .. } in policies.program().policies {
            all.insert(name, validations.iter().map(|of| unseen(Some(of.source()))).collect());
        }
        for name in policies.names() {
            all.entry(name).or_insert_with(|| vec![unseen(None)]);
        }
        Self(all)
    }

    /// An evaluation error counts for neither side: it does not show that the rule can be false.
    pub(super) fn record(&mut self, trace: &[Trace<'_>]) {
        for traced in trace {
            let (Outcome::Ran(steps), Some(validations)) = (&traced.outcome, self.0.get_mut(traced.policy)) else {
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

    /// How many validations were seen both ways, and how many there are.
    fn counts(&self) -> (usize, usize) {
        let all = self.0.values().flatten();
        (all.clone().filter(|seen| seen.passing && seen.failing).count(), all.count())
    }

    pub(super) fn percent(&self) -> f64 {
        match self.counts() {
            (_, 0) => 100.0,
            (covered, total) => 100.0 * covered as f64 / total as f64,
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (covered, total) = self.counts();
        // Rounded down, so that a share just under the minimum does not show as reaching it.
        let percent = (self.percent() * 10.0).floor() / 10.0;
        writeln!(formatter, "coverage: {covered} of {total} validations seen both passing and failing ({percent}%)")?;
        for (policy, validations) in &self.0 {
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

fn excerpt(expression: &str) -> String {
    let mut line = expression.split_whitespace().collect::<Vec<&str>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(QUOTED_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    visible(&line)
}
