//! Finds the limits that a schema lacks, or has too high, by estimating again as if it had others.

use std::collections::BTreeSet;

use super::schema::{Id, REQUEST_BYTES, SizedNode, SizedSchema, Trial};
use crate::diagnostic::Code;

/// The limits to try. With only a limit of 1, a list of strings would never seem to need a `maxLength`.
const ROUND_LIMITS: [u64; 4] = [1000, 100, 10, 1];
/// How many estimates may go to finding out which limits are not needed.
const MAX_TRIALS: usize = 100;
/// Help names no more limits.
const LIMITS_SHOWN: usize = 6;

/// Says which of `nodes` to limit so that the cost `fits`. `None` if no limits are enough.
pub(super) fn advise(schema: &SizedSchema, nodes: &BTreeSet<Id>, fits: impl Fn(&Trial) -> bool) -> Option<String> {
    let can_be_limited = nodes.iter().copied().filter(|id| schema.node(*id).keyword.is_some());
    let (missing, declared): (Vec<_>, Vec<_>) = can_be_limited.partition(|id| schema.node(*id).limit.is_none());
    // A limit that is missing is the likelier mistake, so those that are declared come in last and are dropped first.
    let all = [declared.as_slice(), &missing].concat();
    let (suspects, mut trial) = [missing, all].into_iter().find_map(|suspects| {
        let trials = ROUND_LIMITS.map(|limit| Trial { nodes: suspects.iter().copied().collect(), limit });
        Some((suspects, trials.into_iter().find(&fits)?))
    })?;
    drop_needless(&mut trial, &suspects, &fits);
    raise(&mut trial, schema, &fits);
    Some(describe(&trial, schema))
}

/// Takes the suspects out of the trial, by halves, as long as the cost fits without them.
fn drop_needless(trial: &mut Trial, suspects: &[Id], fits: impl Fn(&Trial) -> bool) {
    let mut pending = vec![suspects];
    for _ in 0..MAX_TRIALS {
        let Some(part) = pending.pop() else { return };
        trial.nodes = &trial.nodes - &part.iter().copied().collect();
        if !fits(trial) {
            trial.nodes.extend(part);
            if part.len() > 1 {
                let (first, second) = part.split_at(part.len() / 2);
                pending.extend([second, first]);
            }
        }
    }
}

/// Raises the trial's limit to the highest that fits.
fn raise(trial: &mut Trial, schema: &SizedSchema, fits: impl Fn(&Trial) -> bool) {
    let declared = trial.nodes.iter().filter_map(|id| schema.node(*id).limit);
    let (mut fitting, mut too_high) = (trial.limit, declared.min().unwrap_or(REQUEST_BYTES));
    while too_high.saturating_sub(fitting) > 1 {
        trial.limit = fitting.midpoint(too_high);
        *(if fits(trial) { &mut fitting } else { &mut too_high }) = trial.limit;
    }
    trial.limit = fitting;
}

fn describe(trial: &Trial, schema: &SizedSchema) -> String {
    let nodes = || trial.nodes.iter().map(|id| schema.node(*id));
    let mut changes: Vec<_> = nodes().take(LIMITS_SHOWN).map(change).collect();
    if trial.nodes.len() > LIMITS_SHOWN {
        changes.push(format!("limit {} more", trial.nodes.len() - LIMITS_SHOWN));
    }
    let each = if changes.len() > 1 { " for each" } else { "" };
    let note = if nodes().any(|node| node.is_implicit) {
        ". Limits on `apiVersion`, `kind`, `metadata.name` and `metadata.generateName` count only if the schema \
         declares all four as strings"
    } else {
        ""
    };
    format!("{}: up to {}{each} is within the budget{note}", changes.join(", and "), trial.limit)
}

fn change(node: &SizedNode) -> String {
    let keyword = node.keyword.unwrap_or_default();
    let name = if node.path.is_empty() { "the root".to_owned() } else { format!("`{}`", node.path) };
    let line = node.node.site.key_diagnostic(Code::EstimatedCost, "").line.filter(|_| !node.is_implicit);
    let place = line.map_or(name.clone(), |line| format!("{name} (line {line})"));
    if node.limit.is_some() { format!("lower `{keyword}` of {place}") } else { format!("add `{keyword}` to {place}") }
}
