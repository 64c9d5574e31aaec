//! The bindings, params, namespaces and CRDs of mutating policies are data of the cluster.

use celadmit::{
    AccessCheck, Authorization, Cluster, Error, ErrorKind, Lookup, MemoryCluster, Need, Object, Params, PolicyId,
    Request, Scratch,
};
use serde_json::{Value, json};

use super::{POLICIES, object, pod};

const REGISTRATION: &str = "admissionregistration.k8s.io/v1beta1";
const BINDING: &str = "MutatingAdmissionPolicyBinding";

fn mutate(cluster: &dyn Cluster, object: &Value) -> Result<Value, Error> {
    POLICIES.evaluator(cluster).mutate(&Request::create(object), &mut Scratch::new())?.object()
}

#[test]
fn a_binding_overrides_only_the_embedded_one_of_its_own_kind() {
    let (base, mut cluster) = (POLICIES.cluster(), POLICIES.cluster());
    let containers = |cluster: &MemoryCluster| {
        let decision =
            POLICIES.evaluator(cluster).validate(&Request::create(&pod()), &mut Scratch::new()).map(|it| it.allowed());
        assert!(!decision.unwrap(), "the validating binding of that name is gone");
        mutate(cluster, &pod()).unwrap()["spec"]["containers"].as_array().unwrap().len()
    };
    let spec = json!({"policyName": "sidecar", "matchResources": {"objectSelector": {"matchLabels": {"mesh": "on"}}}});
    let mut binding =
        json!({"apiVersion": REGISTRATION, "kind": BINDING, "metadata": {"name": "sidecar"}, "spec": spec});
    assert!(cluster.apply(&binding).unwrap());
    assert_eq!(containers(&cluster), 1);
    let narrowed = cluster.clone();
    cluster.remove(REGISTRATION, BINDING, "", "sidecar");
    assert_eq!(containers(&cluster), 2);
    cluster.revert(&narrowed, REGISTRATION, BINDING, "", "sidecar");
    assert_eq!(containers(&cluster), 1);
    cluster.revert(&base, REGISTRATION, BINDING, "", "sidecar");
    assert_eq!(containers(&cluster), 2);
    binding["spec"]["validationActions"] = json!(["Deny"]);
    assert_eq!(cluster.apply(&binding).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_param_that_only_a_mutating_policy_reads_is_kept() {
    let mut cluster = POLICIES.cluster();
    let site = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "site"}, "data": {"region": "eu"}});
    assert!(cluster.apply(&site).unwrap());
    let secret = mutate(&cluster, &object("v1", "Secret", json!({}))).unwrap();
    assert_eq!(secret["metadata"]["labels"], json!({"region": "eu"}));
}

struct Fetching(MemoryCluster);

impl Cluster for Fetching {
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        assert!(policy.is_mutating());
        self.0.bindings(policy)
    }
    fn params(&self, _: PolicyId) -> Lookup<&Params> {
        Lookup::Pending
    }
    fn namespace(&self, name: &str) -> Lookup<&Object> {
        self.0.listed_namespace(name).map_or(Lookup::Pending, Lookup::Found)
    }
    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        self.0.authorize(check)
    }
}

#[test]
fn a_pending_lookup_says_what_it_needs_even_under_ignore() {
    let (mut cluster, service) = (Fetching(POLICIES.cluster()), object("v1", "Service", json!({})));
    assert!(cluster.0.reads_namespaces());
    let error = mutate(&cluster, &object("v1", "Secret", json!({}))).unwrap_err();
    assert_eq!(error.need(), Some(&Need::Params { api_version: "v1", kind: "ConfigMap" }));
    assert_eq!(mutate(&cluster, &service).unwrap_err().need(), Some(&Need::Namespace("shop".into())));
    let metadata = json!({"name": "shop", "annotations": {"team": "sales"}});
    cluster.0.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).unwrap();
    assert_eq!(mutate(&cluster, &service).unwrap()["metadata"]["labels"], json!({"team": "sales"}));
}

#[test]
fn a_merge_takes_its_schema_from_the_cluster_and_is_no_silent_pass_without_one() {
    let (mut cluster, gadget) = (POLICIES.cluster(), object("example.com/v1", "Gadget", json!({})));
    assert!(mutate(&cluster, &gadget).unwrap_err().to_string().ends_with("give its CustomResourceDefinition"));
    let properties = json!({"size": {"type": "integer"}, "colour": {"type": "string", "default": "red"}});
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
    let spec = json!({
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Gadget", "plural": "gadgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
    });
    let (api_version, metadata) = ("apiextensions.k8s.io/v1", json!({"name": "gadgets.example.com"}));
    let crd =
        json!({"apiVersion": api_version, "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec});
    cluster.apply(&crd).unwrap();
    assert_eq!(mutate(&cluster, &gadget).unwrap()["spec"], json!({"size": 3, "colour": "red"}));
}
