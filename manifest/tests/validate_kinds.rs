//! The rules of Services, Ingresses, configuration, scaling and access, where they differ by kind, version or old object.
#![cfg(test)]

use celadmit::validation::Cause;
use celadmit_manifest::admit::{Admitter, Context};
use celadmit_manifest::schema::{Schemas, Version};
use celadmit_manifest::validate::validate;
use serde_json::{Value, json};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

fn object(api_version: &str, kind: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = api_version.into();
    fields["kind"] = kind.into();
    fields["metadata"]["name"] = "web".into();
    fields
}

fn causes(version: Version, manifest: &Value, old: Option<&Value>) -> Vec<Cause> {
    let admitter = Admitter::new(&Schemas::new(version));
    let old = old.map(|old| admitter.admit_value(old, &Context::default()).unwrap().object);
    validate(&admitter.admit_value(manifest, &Context { namespace: None, old: old.as_ref() }).unwrap(), old.as_ref())
}

fn fields(manifest: &Value, old: Option<&Value>) -> Vec<String> {
    causes(Version::default(), manifest, old).into_iter().map(|cause| cause.field).collect()
}

#[test]
fn a_service_may_name_the_address_that_was_allocated_but_not_another() {
    let service = |address| object("v1", "Service", json!({"spec": {"clusterIP": address, "ports": [{"port": 80}]}}));
    for (old, new, is_refused) in [
        ("", "10.96.0.7", false),
        ("10.96.0.7", "", false),
        ("None", "", false),
        ("", "None", true),
        ("10.96.0.7", "10.96.0.8", true),
    ] {
        let expected = if is_refused { &["spec.clusterIPs[0]"][..] } else { &[] };
        assert_eq!(fields(&service(new), Some(&service(old))), expected, "from {old:?} to {new:?}");
    }
}

#[test]
fn node_ports_that_the_cluster_allocates_never_collide() {
    let service = |ports| object("v1", "Service", json!({"spec": {"type": "NodePort", "ports": ports}}));
    let old = service(json!([{"name": "a", "port": 80}]));
    assert_eq!(fields(&service(json!([{"name": "a", "port": 80}, {"name": "b", "port": 81}])), Some(&old)), [""; 0]);
    let written = json!([{"name": "a", "port": 80, "nodePort": 30080}, {"name": "b", "port": 81, "nodePort": 30080}]);
    assert_eq!(fields(&service(written), None), ["spec.ports[1].nodePort"]);
}

#[test]
fn the_class_annotation_of_an_ingress_may_differ_in_an_update() {
    let ingress = |class| {
        let spec =
            json!({"ingressClassName": class, "defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}});
        let metadata = json!({"annotations": {"kubernetes.io/ingress.class": "nginx"}});
        object("networking.k8s.io/v1", "Ingress", json!({"metadata": metadata, "spec": spec}))
    };
    assert_eq!(fields(&ingress("other"), None), ["annotations.kubernetes.io/ingress.class"]);
    assert_eq!(fields(&ingress("other"), Some(&ingress("nginx"))), [""; 0]);
}

#[test]
fn an_exception_is_a_smaller_range_inside_its_block() {
    for (cidr, except, is_valid) in [
        ("0.0.0.0/0", "10.0.0.0/8", true),
        ("010.1.2.3/08", "10.200.0.1/32", true),
        ("2001:db8::/32", "2001:00db8:1::/48", true),
        ("10.0.0.0/8", "10.0.0.0/8", false),
        ("10.0.0.0/8", "11.0.0.0/16", false),
        ("10.0.0.0/8", "10.0.0.0/33", false),
        ("10.0.0.0/8", "10.0.0.0/+16", false),
        ("0.0.0.0/0", "2001:db8::/32", false),
    ] {
        let spec = json!({"egress": [{"to": [{"ipBlock": {"cidr": cidr, "except": [except]}}]}]});
        let policy = object("networking.k8s.io/v1", "NetworkPolicy", json!({"spec": spec}));
        assert_eq!(fields(&policy, None).is_empty(), is_valid, "{except} in {cidr}");
    }
}

#[test]
fn no_cause_quotes_a_secrets_data() {
    let secret = |text: &str| {
        let data = json!({".dockerconfigjson": text, "bad key": text});
        object("v1", "Secret", json!({"type": "kubernetes.io/dockerconfigjson", "immutable": true, "stringData": data}))
    };
    let created = causes(Version::default(), &secret("hunter2"), None);
    let updated = causes(Version::default(), &secret("hunter2"), Some(&secret("{}")));
    assert_eq!((created.len(), updated.len()), (2, 2));
    let joined = object("v1", "Secret", json!({"stringData": {"password:hunter2": ""}}));
    assert_eq!(fields(&joined, None), ["data[password]"]);
    for cause in created.iter().chain(&updated).chain(&causes(Version::default(), &joined, None)) {
        assert!(!cause.message.contains("hunter") && !cause.message.contains("aHVudGVy"), "{}", cause.message);
    }
}

#[test]
fn an_autoscaler_follows_its_api_version_and_the_clusters() {
    let autoscaler = |api_version, mut spec: Value| {
        spec["maxReplicas"] = 3.into();
        spec["scaleTargetRef"]["name"] = "web".into();
        object(api_version, "HorizontalPodAutoscaler", json!({"spec": spec}))
    };
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment"});
    let idle = autoscaler("autoscaling/v1", json!({"scaleTargetRef": target, "targetCPUUtilizationPercentage": 0}));
    assert_eq!(fields(&idle, None), ["spec.metrics[0].resource.target.averageUtilization"]);

    let no_group = |kind| autoscaler("autoscaling/v2", json!({"scaleTargetRef": {"kind": kind}}));
    assert_eq!(fields(&no_group("Deployment"), None), ["spec.scaleTargetRef.apiVersion"]);
    assert_eq!(fields(&no_group("ReplicationController"), None), [""; 0]);
    assert_eq!(fields(&no_group("Deployment"), Some(&no_group("Deployment"))), [""; 0]);
    assert!(causes(Version::OLDEST, &no_group("Deployment"), None).is_empty());

    let queue =
        json!({"type": "External", "external": {"metric": {"name": "queue"}, "target": {"type": "Value", "value": 1}}});
    let to_zero = autoscaler("autoscaling/v2", json!({"scaleTargetRef": target, "minReplicas": 0, "metrics": [queue]}));
    assert_eq!(fields(&to_zero, None), ["spec.minReplicas"]);
    assert!(causes(Version::NEWEST, &to_zero, None).is_empty());
}

#[test]
fn roles_and_bindings_differ_by_scope() {
    let urls = json!({"rules": [{"verbs": ["get"], "nonResourceURLs": ["/healthz"]}]});
    assert_eq!(fields(&object(RBAC, "ClusterRole", urls.clone()), None), [""; 0]);
    assert_eq!(fields(&object(RBAC, "Role", urls), None), ["rules[0].nonResourceURLs"]);

    let local =
        json!({"roleRef": {"kind": "Role", "name": "reader"}, "subjects": [{"kind": "ServiceAccount", "name": "web"}]});
    assert_eq!(fields(&object(RBAC, "RoleBinding", local.clone()), None), [""; 0]);
    assert_eq!(fields(&object(RBAC, "ClusterRoleBinding", local), None), ["roleRef.kind", "subjects[0].namespace"]);
}

#[test]
fn a_prefix_is_free_once_the_object_has_its_name() {
    let service = |prefix| {
        object("v1", "Service", json!({"metadata": {"generateName": prefix}, "spec": {"ports": [{"port": 80}]}}))
    };
    assert_eq!(fields(&service("Web "), None), ["metadata.generateName"]);
    assert_eq!(fields(&service("Web "), Some(&service(""))), [""; 0]);
}
