//! What cannot be evaluated is never allowed.

use std::time::Instant;

use celadmit::{
    AccessCheck, Authorization, Cluster, ErrorKind, Lookup, MemoryCluster, Need, Object, Params, PolicyId, RegoData,
    Scratch,
};
use serde_json::json;

use crate::support::*;

/// A host that has one answer for every Namespace, and may not pass on its constraints.
struct Host {
    memory: MemoryCluster,
    namespace: Lookup<&'static Object>,
    has_rego: bool,
}

impl Cluster for Host {
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        self.memory.bindings(policy)
    }
    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        self.memory.params(policy)
    }
    fn namespace(&self, _name: &str) -> Lookup<&Object> {
        self.namespace.clone()
    }
    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        self.memory.authorize(check)
    }
    fn rego(&self) -> Option<&RegoData> {
        self.memory.rego().filter(|_| self.has_rego)
    }
}

fn request() -> String {
    create(&widget("shop/a", json!({"tier": "gold", "zone": "east"})))
}

fn refusal(cluster: &dyn Cluster, review: &str) -> celadmit::Error {
    TEMPLATES.evaluator(cluster).review(review.as_bytes(), &mut Scratch::new()).unwrap_err()
}

fn is_error(found: &[String], words: &str) -> bool {
    matches!(found, [one] if one.starts_with("error: ") && one.contains(words))
}

#[test]
fn a_conflict_denies_and_leaves_other_constraints_alone() {
    let cluster = holding(&[constraint("Torn", "c", json!({})), constraint("Who", "c", json!({}))]);
    assert_eq!(messages(&cluster, &create(&widget("a", json!({"tier": "gold"})))), ["builder"]);
    let found = messages(&cluster, &request());
    assert!(found[0] == "builder" && is_error(&found[1..], "multiple outputs"), "{found:?}");
    assert_eq!(answer(&TEMPLATES, &holding(&[constraint("Torn", "c", json!({}))]), &request())["allowed"], false);
}

#[test]
fn a_deadline_that_has_passed_denies() {
    let review = create(&widget("a", json!({"count": 0})));
    for kind in ["Tier", "Limit"] {
        let (cluster, mut scratch) = (holding(&[constraint(kind, "c", json!({}))]), Scratch::new());
        assert_eq!(messages(&cluster, &review), NONE);
        let evaluator = TEMPLATES.evaluator(&cluster).deadline(Instant::now());
        let decision = evaluator.review(review.as_bytes(), &mut scratch).unwrap();
        assert!(decision.denial().is_some_and(|denial| denial.is_error), "{kind}: {decision:?}");
    }
}

#[test]
fn a_cluster_without_the_sets_constraints_decides_nothing() {
    let host = Host { memory: TEMPLATES.cluster(), namespace: Lookup::Absent, has_rego: false };
    for error in [refusal(&host, &request()), refusal(&MIXED.cluster(), &request())] {
        assert_eq!(error.kind(), ErrorKind::Cluster);
        assert!(error.to_string().contains("Cluster::rego"), "{error}");
    }
}

#[test]
fn a_namespace_that_cannot_be_read_is_never_taken_as_unselected() {
    let selecting = json!({"match": {"namespaceSelector": {"matchLabels": {"stage": "live"}}}});
    let host = |namespace| Host {
        memory: holding(&[constraint("Always", "c", selecting.clone())]),
        namespace,
        has_rego: true,
    };
    assert_eq!(refusal(&host(Lookup::Pending), &request()).need(), Some(&Need::Namespace("shop".into())));
    assert!(is_error(&messages(&host(Lookup::Absent), &request()), "not found"));
    assert!(is_error(&messages(&host(Lookup::Failed("timed out".into())), &request()), "timed out"));
}

#[test]
fn a_request_that_lacks_what_matching_needs_is_not_allowed() {
    let cluster = holding(&[constraint("Tier", "c", json!({"match": {"kinds": [{"kinds": ["Widget"]}]}}))]);
    assert_eq!(refusal(&cluster, &request().replace(r#""kind":{"#, r#""other":{"#)).kind(), ErrorKind::Invalid);
    assert!(is_error(&messages(&cluster, &request().replace("CREATE", "DELETE")), "no oldObject"));
}

#[test]
fn an_invalid_constraint_that_a_cluster_holds_fails_its_kinds_outside_excluded_namespaces() {
    let mut cluster = holding(&[config("webhook", "kube-*")]);
    let invalid = constraint("Shows", "c", json!({"parameters": {"team": 1}}));
    cluster.apply_stored(invalid.to_string().as_bytes()).unwrap();
    assert!(is_error(&messages(&cluster, &request()), "spec.parameters.team must be a string"));
    assert_eq!(messages(&cluster, &create(&widget("kube-system/a", json!({})))), NONE);
    assert_eq!(messages(&cluster, &review(&constraint("Shows", "c", json!({})), &invalid)), NONE);
}
