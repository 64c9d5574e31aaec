//! Suggests `--pods` where a policy is for what a workload makes, and not for the workload.

use std::collections::HashSet;

use celadmit::host::{Operation, Policy, Rule, lists};
use celadmit::{Cluster, Lookup, PolicySet};

use super::choice;
use crate::offline::lookups::Kinds;
use crate::offline::{ClusterState, mutation, rego};
use crate::report::record::Record;

const NOTE: &str = "workloads whose Pods or Jobs were not checked, though some policies match only those (add --pods)";
const NOTE_FOR_REPLICA_SETS: &str =
    "workloads whose ReplicaSets were not checked, though some policies match only those (add --pods)";

/// A group, a kind and its resource.
type Kind = [&'static str; 3];

const POD: Kind = ["", "Pod", "pods"];
const JOB: Kind = ["batch", "Job", "jobs"];
const REPLICA_SET: Kind = ["apps", "ReplicaSet", "replicasets"];
/// Each workload, and what its controller leads to.
const CHAINS: [(Kind, &[Kind]); 7] = [
    (["apps", "Deployment", "deployments"], &[POD, REPLICA_SET]),
    (["batch", "CronJob", "cronjobs"], &[POD, JOB]),
    (["apps", "DaemonSet", "daemonsets"], &[POD]),
    (["apps", "StatefulSet", "statefulsets"], &[POD]),
    (["", "ReplicationController", "replicationcontrollers"], &[POD]),
    (REPLICA_SET, &[POD]),
    (JOB, &[POD]),
];

/// The kinds of workload that some policy reaches only through `--pods`, each with its note.
#[derive(Default)]
pub(super) struct Unreached(Vec<(Kind, &'static str)>);

impl Unreached {
    pub(super) fn new(policies: &PolicySet, state: &ClusterState, choice: &choice::Arguments) -> Self {
        let chosen = policies.program().policies.iter().copied().filter(|own| !choice.leaves_out(own.name, None));
        // `--pods` would not make a policy run that has no binding.
        let bound = state.cluster.policies().filter(|id| matches!(state.cluster.bindings(*id), Lookup::Found([_, ..])));
        let bound: HashSet<_> = bound.map(|id| id.name()).collect();
        let all = Vec::from_iter(chosen.chain(mutation::policies(policies)).filter(|own| bound.contains(own.name)));
        let constraints = rego::constrained_kinds(&state.cluster);
        let misses = |workload: Kind, made: Kind| {
            let generated = all.iter().filter(|policy| policy.is_generated() && matches(policy, workload));
            let generated: HashSet<_> = generated.map(|policy| policy.name).collect();
            let covers =
                |own: &Policy| matches(own, workload) || (own.kyverno.is_some() && generated.contains(own.name));
            all.iter().any(|policy| matches(policy, made) && !covers(policy))
                || constraints.iter().any(|kinds| constrains(kinds, made) && !constrains(kinds, workload))
        };
        let unreached = |(workload, chain): (Kind, &[Kind])| {
            let made = chain.iter().find(|made| misses(workload, **made))?;
            Some((workload, if *made == REPLICA_SET { NOTE_FOR_REPLICA_SETS } else { NOTE }))
        };
        Unreached(CHAINS.into_iter().filter_map(unreached).collect())
    }

    pub(super) fn note(&self, record: &mut Record) {
        let Some(subject) = &record.subject else { return };
        let found = self.0.iter().find(|([group, kind, _], _)| {
            subject.kind == *kind && subject.api_version.split_once('/').unwrap_or_default().0 == *group
        });
        record.notes.extend(found.map(|(_, note)| (*note, subject.kind.clone())));
    }
}

fn matches(policy: &Policy, [group, _, resource]: Kind) -> bool {
    let covers = |rule: &Rule<'_>| {
        lists(rule.groups, group)
            && rule.operations.contains(&Operation::Create)
            && rule.resources.iter().any(|&(name, subresource)| lists(&[name], resource) && lists(&[subresource], ""))
    };
    policy.constraints.rules.iter().any(covers)
        && !policy.constraints.exclusions.iter().any(|rule| rule.names.is_empty() && covers(rule))
}

/// An empty list stands for all, at each level.
fn constrains(kinds: Kinds<'_>, [group, kind, _]: Kind) -> bool {
    let has = |names: &[&str], name| names.is_empty() || lists(names, name);
    kinds.is_empty() || kinds.iter().any(|(groups, kinds)| has(groups, group) && has(kinds, kind))
}
