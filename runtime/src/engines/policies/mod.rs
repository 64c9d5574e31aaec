//! Validating policies in CEL: which of them can match a resource, and what they say of a request.

#[cfg(feature = "kyverno")]
mod kyverno;
mod run;
mod schedule;

use self::run::Run;
use super::matching::{moves_fields, reaches};
use super::{Engine, Evaluation, RouteKey, Stop};
use crate::decoding::RequestReads;
use crate::program::binding::{MatchResources, Rule, Scope, names_resource};
use crate::program::{Program, SeenBy};
use crate::state::convert::{AUTOSCALERS, EVENT_GROUPS};
use crate::state::{MemoryCluster, PolicyId};
use crate::values::{Admission, Error, Operation, Qualified};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Policies(pub &'static Program);

/// The policies that can match a resource.
#[derive(Debug)]
pub(crate) struct Candidates {
    /// In the order of their names. Each has a bit for each operation that matches with no further test.
    policies: Vec<(PolicyId, u8)>,
    /// Kyverno's, in the same order. The API server calls its webhook after its own policies.
    #[cfg(feature = "kyverno")]
    kyverno: Vec<PolicyId>,
    /// The version that those bits speak of.
    version: &'static str,
    /// The kind of the resource, if it is known.
    kind: Option<&'static str>,
}

impl Engine for Policies {
    type Route = Candidates;
    type Details<'a> = ();

    fn names(&self) -> Vec<&'static str> {
        self.0.policies.iter().filter(|policy| !policy.is_generated()).map(|policy| policy.name).collect()
    }

    fn resources(&self) -> Vec<RouteKey> {
        let mut keys = Vec::from(EVENT_GROUPS.map(|group| ("events", group)));
        keys.push(AUTOSCALERS);
        for rule in self.0.policies.iter().flat_map(|policy| policy.constraints.rules) {
            for (resource, _) in rule.resources {
                keys.extend(rule.groups.iter().map(|group| (*resource, *group)));
            }
        }
        keys
    }

    fn route(&self, (resource, group): RouteKey, wants: &mut RequestReads) -> Candidates {
        let reaches = |rule: &Rule<'_>| reaches(rule, resource, group);
        let reached: Vec<_> = ((0..).zip(self.0.policies))
            .filter(|(_, policy)| policy.constraints.rules.iter().any(reaches))
            .map(|(position, &policy)| PolicyId { position, is_mutating: false, policy })
            .collect();
        let version = (reached.iter().flat_map(|id| id.policy.constraints.rules))
            .filter(|rule| reaches(rule))
            .flat_map(|rule| rule.versions.iter().copied())
            .find(|version| *version != "*")
            .unwrap_or("v1");
        wants.whole |= moves_fields(resource, group) && !reached.is_empty();
        let certain =
            |id: PolicyId| certain_operations(&id.policy.constraints, Qualified { group, version, name: resource });
        let kind =
            self.0.kinds().find(|known| (known.resource, known.group) == (resource, group)).map(|known| known.kind);
        Candidates {
            policies: reached.iter().filter(|id| id.policy.kyverno.is_none()).map(|&id| (id, certain(id))).collect(),
            #[cfg(feature = "kyverno")]
            kyverno: reached.iter().copied().filter(|id| id.policy.kyverno.is_some()).collect(),
            version,
            kind,
        }
    }

    #[inline]
    fn admit<'a>(&self, route: &Candidates, evaluation: &mut Evaluation<'a>) -> Result<Option<&'a ()>, Error> {
        if !route.policies.is_empty() {
            route.admit(evaluation)?;
        }
        #[cfg(feature = "kyverno")]
        if !route.kyverno.is_empty() {
            kyverno::admit(&route.kyverno, evaluation)?;
        }
        Ok(None)
    }
}

impl Candidates {
    /// Runs the ValidatingAdmissionPolicies.
    #[inline]
    fn admit(&self, evaluation: &mut Evaluation<'_>) -> Result<(), Error> {
        let (admission, skip_reason) = (evaluation.admission, evaluation.skip_reason);
        let bit = self.certainty_bit(admission);
        let seen_by = SeenBy::of(admission.resource.group, admission.resource.name);
        let is_ordinary = skip_reason.is_none() && seen_by.includes(true) && seen_by.includes(false);
        let schedule = evaluation.schedule.filter(|_| is_ordinary && evaluation.answers_for(admission.resource));
        let mut run = Run::new(evaluation);
        if let Some(schedule) = schedule {
            return run.schedule(schedule, bit);
        }
        for &(id, certain) in &self.policies {
            let outcome = match skip_reason {
                Some(why) => Err(Stop::Skipped(why)),
                None if !seen_by.includes(id.policy.is_static) => Err(Stop::Skipped("it may not see this resource")),
                None => run.policy(id, certain & bit != 0),
            };
            if let Err(stop) = outcome {
                run.settle(stop, id.policy, None)?;
            }
        }
        Ok(())
    }

    /// Adds what they read of a request: all of them, or those that are bound in a cluster.
    pub fn add_reads(&self, cluster: Option<&MemoryCluster>, wants: &mut RequestReads) {
        #[cfg(feature = "kyverno")]
        kyverno::add_reads(&self.kyverno, wants);
        match cluster {
            Some(cluster) => self.bound(cluster).for_each(|(id, _)| id.policy.add_reads(wants)),
            None => self.policies.iter().for_each(|(id, _)| id.policy.add_reads(wants)),
        }
    }

    /// The request's bit among a policy's, or none if those do not speak of such a request.
    fn certainty_bit(&self, admission: &Admission<'_>) -> u8 {
        let plain = admission.subresource.is_empty()
            && admission.resource.version == self.version
            && admission.resource == admission.request_resource;
        if plain { bit(admission.operation) } else { 0 }
    }
}

fn bit(operation: Operation) -> u8 {
    1 << operation as u8
}

fn certain_operations(constraints: &MatchResources<'_>, resource: Qualified<'_>) -> u8 {
    if !(constraints.exclusions.is_empty() && constraints.namespaces.is_empty() && constraints.objects.is_empty()) {
        return 0;
    }
    (constraints.rules.iter())
        .filter(|rule| rule.names.is_empty() && rule.scope == Scope::Any && names_resource(rule, resource, ""))
        .flat_map(|rule| rule.operations)
        .fold(0, |bits, operation| bits | bit(*operation))
}
