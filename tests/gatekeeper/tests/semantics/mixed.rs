//! Embedded constraints, beside CEL policies and Pod Security.

use celadmit::Cluster;
use celadmit::pod_security::Configuration;
use serde_json::{Value, json};

use crate::support::*;

const PINNED: &str = "[unpinned] is pinned to n";

fn pod(place: &str, spec: Value) -> String {
    create(&object("v1", "Pod", place, spec))
}

fn message(cluster: &dyn Cluster, place: &str) -> Value {
    answer(&MIXED, cluster, &pod(place, json!({"nodeName": "n"})))["status"]["message"].take()
}

#[test]
fn an_override_hides_an_embedded_constraint_until_it_is_removed() {
    let mut cluster = MIXED.cluster();
    assert_eq!(message(&cluster, "shop/a"), PINNED);
    cluster.apply(&constraint("Nodes", "unpinned", json!({"match": {"kinds": [{"kinds": ["Node"]}]}}))).unwrap();
    assert!(message(&cluster, "shop/a").is_null());
    for _ in 0..2 {
        cluster.remove(CONSTRAINTS, "Nodes", "", "unpinned");
        assert_eq!(message(&cluster, "shop/a"), PINNED);
    }
}

#[test]
fn an_override_hides_the_embedded_config_until_it_is_removed() {
    let mut cluster = MIXED.cluster();
    let denied = |cluster: &dyn Cluster| ["kube-system/a", "shop/a"].map(|place| message(cluster, place) == PINNED);
    assert_eq!(denied(&cluster), [false, true]);
    cluster.apply(&config("webhook", "shop")).unwrap();
    assert_eq!(denied(&cluster), [true, false]);
    cluster.remove("config.gatekeeper.sh/v1alpha1", "Config", "gatekeeper-system", "config");
    assert_eq!(denied(&cluster), [false, true]);
}

#[test]
fn pod_security_comes_first_then_policies_then_constraints_then_rules() {
    let policies = MIXED.with_pod_security(Configuration::default());
    assert_eq!(policies.names().collect::<Vec<_>>(), ["kubernetes.admission", "no-host", "nodes"]);
    let mut cluster = policies.cluster();
    cluster.apply(&labelled(namespace("shop"), json!({"pod-security.kubernetes.io/enforce": "baseline"}))).unwrap();
    cluster.apply(&object("v1", "Node", "n", json!({"unschedulable": true}))).unwrap();
    for (spec, start) in [
        (json!({"nodeName": "n", "hostname": "h", "hostPID": true}), "violates PodSecurity \"baseline:latest\""),
        (json!({"nodeName": "n", "hostname": "h"}), "ValidatingAdmissionPolicy 'no-host'"),
        (json!({"nodeName": "n"}), "[unpinned] is pinned to n\nthe node is cordoned"),
    ] {
        let response = answer(&policies, &cluster, &pod("shop/a", spec));
        let message = response["status"]["message"].as_str().unwrap();
        assert!(message.contains(start) && message.contains("pinned") == start.contains("pinned"), "{message}");
    }
    assert_eq!(answer(&policies, &cluster, &pod("shop/a", json!({})))["allowed"], true);
}

#[test]
fn two_sets_that_share_a_cluster_each_read_what_they_need() {
    let (strict, mut cluster) = (MIXED.with_pod_security(Configuration::default()), MIXED.cluster());
    cluster.apply(&labelled(namespace("shop"), json!({"pod-security.kubernetes.io/enforce": "baseline"}))).unwrap();
    let review = pod("shop/a", json!({"hostPID": true}));
    assert_eq!(answer(&MIXED, &cluster, &review)["allowed"], true);
    assert_eq!(answer(&strict, &cluster, &review)["allowed"], false);
}
