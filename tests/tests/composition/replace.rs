//! `MemoryCluster::replace`.

use std::sync::Arc;

use super::*;

const NONE: &[Value] = &[];

fn set() -> PolicySet {
    compile(&[policy("a", "object.metadata.name != params.data.a"), binding("a", "a"), limits(json!({"a": "web"}))])
}

#[test]
fn embedded_objects_come_back() {
    let set = set();
    let mut cluster = set.cluster();
    let counts = |cluster: &dyn Cluster| ["web", "db"].map(|name| objectors(&set, cluster, &service(name)).len());
    assert_eq!(counts(&cluster), [1, 0]);
    cluster.replace("v1", "ConfigMap", vec![Arc::new(limits(json!({"a": "db"})))]).unwrap();
    assert_eq!(counts(&cluster), [0, 1]);
    cluster.replace("v1", "ConfigMap", NONE).unwrap();
    assert_eq!(counts(&cluster), [1, 0]);

    let (api_version, kind) = ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding");
    for (bindings, count) in [(&[binding("c", "a"), binding("b", "a")][..], 3), (&[binding("a", "x")], 0), (NONE, 1)] {
        cluster.replace(api_version, kind, bindings).unwrap();
        assert_eq!(counts(&cluster), [count, 0]);
    }
}

#[test]
fn an_error_changes_nothing() {
    let set = set();
    let mut cluster = set.cluster();
    cluster.apply(&limits(json!({"a": "db"}))).unwrap();
    for wrong in [service("a"), json!({"metadata": {"namespace": "last"}}), json!(7)] {
        assert!(cluster.replace("v1", "ConfigMap", &[limits(json!({"a": "other"})), wrong]).is_err());
        assert_eq!(objectors(&set, &cluster, &service("db")), ["a"]);
    }
}

#[test]
fn constraints_and_the_inventory_are_replaced() {
    let taken = r#"data.inventory.namespace[_][_].Service[input.review.object.metadata.name]"#;
    let set = compile(&[template("Unique", taken), constraint("Unique", "a", "Service")]);
    let mut cluster = set.cluster();
    let counts = |cluster: &dyn Cluster| ["web", "db"].map(|name| objectors(&set, cluster, &service(name)).len());
    cluster.replace("v1", "Service", &[service("web")]).unwrap();
    cluster.replace("v1", "Secret", NONE).unwrap();
    assert_eq!(counts(&cluster), [1, 0]);
    cluster.replace("v1", "Service", &[service("db")]).unwrap();
    assert_eq!(counts(&cluster), [0, 1]);
    for (constraints, count) in [(&[constraint("Unique", "b", "Service")][..], 2), (NONE, 1)] {
        cluster.replace("constraints.gatekeeper.sh/v1beta1", "Unique", constraints).unwrap();
        assert_eq!(counts(&cluster), [0, count]);
    }
}
