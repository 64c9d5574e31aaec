//! Tells whether any policy matched a request, and if none did, why. A case that no policy saw is allowed whatever they say.

use std::collections::BTreeSet;

use celadmit::host::Outcome;
use celadmit::host::pod_security::{Event, POD_RESOURCES};
use celadmit::{Decision, PolicySet, Scratch, pod_security};
use serde_json::{Value, json};

use super::model::{Case, Verdict};
use super::request::Request;
use super::results::Results;
use crate::offline::submission::Submission;
use crate::offline::{ClusterState, mutation};

/// The most policies that a message names.
const SHOWN: usize = 5;

#[derive(Default)]
pub(super) struct Matching {
    pub(super) matched: BTreeSet<String>,
    /// For each policy that has a rule for the resource, why it did not apply.
    skipped: BTreeSet<String>,
}

impl Matching {
    pub(super) fn of(decision: &Decision<'_>, request: &Request, state: &ClusterState) -> Self {
        let mut matching = Matching::default();
        let mut note = |policy: &str, skip_reason: Option<&str>| match skip_reason {
            Some(why) => matching.skipped.insert(format!("{policy} was skipped: {why}")),
            None => matching.matched.insert(policy.into()),
        };
        for traced in decision.trace() {
            // A case about an exception has reached its policy.
            let why = if let Outcome::Skipped(why) = traced.outcome { Some(why) } else { None };
            note(traced.policy, why.filter(|_| !traced.is_excepted()));
        }
        for turn in request.new.iter().flat_map(|new| &new.mutations.turns) {
            note(turn.policy.name, if let mutation::Outcome::Skipped(why) = &turn.outcome { Some(why) } else { None });
        }
        if has_pod_security(decision, request, state) {
            matching.matched.insert(pod_security::NAME.into());
        }
        matching
    }

    fn why_none(&self, policies: &PolicySet, request: &Request) -> String {
        match self.skipped.is_empty() {
            true if mutation::and_others(policies).next().is_none() => "there is no policy".into(),
            true => format!("none has a rule for {}", request.description),
            false => listed(&self.skipped, "; "),
        }
    }
}

impl Results {
    /// The lines of a failure if the case says otherwise than what matched. If it says nothing and should, it is warned.
    pub(super) fn hold_matching(
        &mut self,
        policies: &PolicySet,
        (case, name): (&Case, &str),
        request: &Request,
        matching: &Matching,
    ) -> Option<String> {
        let expectation = &case.expectation;
        let (place, is_matched) = (&expectation.location, !matching.matched.is_empty());
        // With no policy at all, such a case is a test of validation.
        let tests_validation = case.validates && mutation::and_others(policies).next().is_none();
        match (expectation.is_matched, is_matched) {
            (Some(false), true) => Some(format!(
                "expected ({place}) no policy to match, and these did: {}",
                listed(&matching.matched, ", ")
            )),
            (Some(true), false) => Some(format!(
                "expected ({place}) a policy to match, and none did: {}",
                matching.why_none(policies, request)
            )),
            (None, false) if expectation.verdict == Some(Verdict::Allow) && !tests_validation => {
                self.warnings.push(case.location.says(format_args!(
                    "{name:?} expects `allow`, but no policy matched it ({}); if that is meant, say `expect: {{matched: false}}`",
                    matching.why_none(policies, request)
                )));
                None
            }
            _ => None,
        }
    }
}

/// Whether Pod Security held the request to anything. A pass under `warn` or `audit` leaves no trace, so this asks whether
/// a pod that meets no level would draw a violation in the same namespace.
fn has_pod_security(decision: &Decision<'_>, request: &Request, state: &ClusterState) -> bool {
    let (Some(info), Some(new)) = (decision.request_info(), &request.new) else { return false };
    if (info.group, info.resource, info.subresource) == ("", "namespaces", "") {
        let mut labels = new.admitted.object["metadata"]["labels"].as_object().into_iter().flatten();
        return labels.any(|(key, _)| key.starts_with("pod-security.kubernetes.io/"));
    }
    if !POD_RESOURCES.iter().any(|own| (own.group, own.resource) == (info.group, info.resource))
        || !matches!(info.subresource, "" | "ephemeralcontainers" | "resize")
        || decision.pod_security().events.iter().any(|event| matches!(event, Event::Exemption))
    {
        return false;
    }
    let (name, namespace) = (info.name, info.namespace);
    let metadata = json!({"name": name, "namespace": namespace});
    let pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"hostPID": true, "containers": []}});
    let (kind, resource, old) = (["", "v1", "Pod"], ["", "v1", "pods"], Some(&Value::Null));
    let review =
        Submission { operation: "CREATE", kind, resource, name, namespace, object: &pod, old, user: &request.user }
            .review();
    let mut scratch = Scratch::default();
    let answer = state.evaluator(false).review(&review, &mut scratch);
    answer.is_ok_and(|answer| answer.violations().iter().any(|violation| violation.policy == pod_security::NAME))
}

fn listed(texts: &BTreeSet<String>, separator: &str) -> String {
    let more = (texts.len() > SHOWN).then(|| format!("and {} more", texts.len() - SHOWN));
    Vec::from_iter(texts.iter().take(SHOWN).cloned().chain(more)).join(separator)
}
