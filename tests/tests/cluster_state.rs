//! Bindings, params and namespaces as data: overrides, lookups, and limits that no `failurePolicy` absorbs.

#![cfg(test)]

mod composition;

use std::sync::LazyLock;
use std::time::Instant;

use celadmit::{
    AccessCheck, Authorization, Cluster, ErrorKind, Lookup, MemoryCluster, Need, Object, Params, PolicyId, PolicySet,
    Request, Scratch,
};
use serde_json::{Value, json};

static POLICIES: LazyLock<PolicySet> =
    LazyLock::new(|| celadmit_macros::policies!("policies/cluster-state.yaml", allow = ["all"]));

fn object(kind: &str, namespace: &str, extra: Value) -> Value {
    let mut object = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "x", "namespace": namespace}});
    for (key, value) in extra.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    object
}

fn binding(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding",
           "metadata": {"name": name}, "spec": spec})
}

/// Each violation as `Action: message`, or the error's kind.
fn judge(cluster: &dyn Cluster, object: &Value) -> Result<Vec<String>, ErrorKind> {
    let mut scratch = Scratch::new();
    let decision =
        POLICIES.evaluator(cluster).validate(&Request::create(object), &mut scratch).map_err(|error| error.kind())?;
    Ok(decision.violations().iter().map(|violation| format!("{}: {}", violation.action, violation.message)).collect())
}

#[test]
fn a_policy_set_is_shared_between_threads() {
    let service = object("Service", "default", json!({"n": 3}));
    let verdict = std::thread::scope(|scope| scope.spawn(|| POLICIES.validate(&Request::create(&service))).join());
    assert_eq!(verdict.unwrap().unwrap().denial().unwrap().message, "over 2");
}

#[test]
fn an_override_hides_the_embedded_object_until_it_is_removed() {
    let (mut cluster, service) = (POLICIES.cluster(), object("Service", "default", json!({"n": 3})));
    let reference = json!({"name": "x", "parameterNotFoundAction": "Deny"});
    cluster
        .apply(&binding("limit", json!({"policyName": "limit", "validationActions": ["Warn"], "paramRef": reference})))
        .unwrap();
    cluster.apply(&object("ConfigMap", "default", json!({"data": {"max": "1"}}))).unwrap();
    assert_eq!(judge(&cluster, &service).unwrap(), ["Warn: over 1"]);
    cluster.remove("v1", "ConfigMap", "default", "x");
    assert_eq!(judge(&cluster, &service).unwrap(), ["Warn: over 2"]);
    cluster.remove("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "", "limit");
    assert_eq!(judge(&cluster, &service).unwrap(), ["Deny: over 2"]);
}

#[test]
fn an_embedded_param_keeps_its_types_and_text() {
    let policies = celadmit_macros::policies!("policies/embedded.yaml", allow = ["all"]);
    let decision = policies.validate(&Request::create(&object("Service", "default", json!({})))).unwrap();
    assert_eq!(Vec::from_iter(decision.violations().iter().map(|it| it.message.to_string())), ["evaluated"]);
}

#[test]
fn an_invalid_binding_is_refused_and_changes_nothing() {
    let mut cluster = POLICIES.cluster();
    let error =
        cluster.apply(&binding("limit", json!({"policyName": "limit", "validationAction": ["Warn"]}))).unwrap_err();
    assert!(error.to_string().contains("spec.validationAction is an unknown field"), "{error}");
    assert_eq!(judge(&cluster, &object("Service", "default", json!({"n": 3}))).unwrap(), ["Deny: over 2"]);
}

#[test]
fn params_of_a_kind_without_a_crd_stay_in_their_namespaces() {
    let mut cluster = POLICIES.cluster();
    for (namespace, max) in [("", 1), ("dev", 9)] {
        cluster.apply(&object("Limit", namespace, json!({"apiVersion": "example.com/v1", "max": max}))).unwrap();
    }
    let claim = |namespace| object("PersistentVolumeClaim", namespace, json!({"n": 5}));
    assert_eq!(judge(&cluster, &claim("default")).unwrap(), ["Deny: failed expression: object.n <= params.max"]);
    assert_eq!(judge(&cluster, &claim("dev")).unwrap(), [""; 0]);
    let other_version = object("Limit", "dev", json!({"apiVersion": "example.com/v2"}));
    cluster.apply(&other_version).unwrap();
    assert!(judge(&cluster, &claim("dev")).unwrap()[0].ends_with("from example.com/v2 to example.com/v1"));
}

struct Fetching(MemoryCluster, Lookup<()>);

impl Cluster for Fetching {
    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        if let Lookup::Pending = self.1 { Lookup::Pending } else { self.0.authorize(check) }
    }
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        self.0.bindings(policy)
    }
    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        self.0.params(policy)
    }
    fn namespace(&self, name: &str) -> Lookup<&Object> {
        match (self.0.listed_namespace(name), &self.1) {
            (Some(namespace), _) => Lookup::Found(namespace),
            (None, Lookup::Pending) => Lookup::Pending,
            (None, _) => Lookup::Absent,
        }
    }
}

#[test]
fn a_pending_lookup_says_what_it_needs_even_under_ignore() {
    let (mut cluster, secret) = (Fetching(POLICIES.cluster(), Lookup::Pending), object("Secret", "prod", json!({})));
    let error = POLICIES.evaluator(&cluster).validate(&Request::create(&secret), &mut Scratch::new()).unwrap_err();
    assert_eq!(error.need(), Some(&Need::Namespace("prod".into())));
    cluster
        .0
        .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "prod", "labels": {"a": "b"}}}))
        .unwrap();
    assert_eq!(judge(&cluster, &secret).unwrap(), ["Deny: locked"]);
}

#[test]
fn an_absent_namespace_gives_no_decision() {
    let cluster = Fetching(POLICIES.cluster(), Lookup::Absent);
    assert_eq!(judge(&cluster, &object("Secret", "prod", json!({}))), Err(ErrorKind::Cluster));
}

#[test]
fn a_passed_deadline_is_an_error_under_the_failure_policy() {
    let (cluster, mut scratch) = (POLICIES.cluster(), Scratch::new());
    let evaluator = POLICIES.evaluator(&cluster).deadline(Instant::now());
    let decision =
        evaluator.validate(&Request::create(&object("Service", "default", json!({"n": 0}))), &mut scratch).unwrap();
    assert_eq!(decision.denial().unwrap().message, "operation interrupted: the deadline has passed");
}

#[test]
fn running_out_of_memory_gives_no_decision_even_under_ignore() {
    let pod = object("Pod", "default", json!({"items": vec![0; 8000]}));
    assert_eq!(judge(&POLICIES.cluster(), &pod), Err(ErrorKind::TooLarge));
}

#[test]
fn an_exclusion_of_a_version_that_may_not_exist_excludes_nothing() {
    let widget = object("Widget", "default", json!({"apiVersion": "example.com/v1"}));
    assert_eq!(judge(&POLICIES.cluster(), &widget).unwrap(), ["Deny: failed expression: false"]);
}

#[test]
fn a_pending_access_check_is_not_absorbed_by_or() {
    let (cluster, account) =
        (Fetching(POLICIES.cluster(), Lookup::Pending), object("ServiceAccount", "a", json!({"anyway": true})));
    let error = POLICIES.evaluator(&cluster).validate(&Request::create(&account), &mut Scratch::new()).unwrap_err();
    let Some(Need::Authorization(check)) = error.need() else { panic!("{error}") };
    assert_eq!((&*check.user, &*check.verb, &*check.resource), ("system:serviceaccount:ci:bot", "get", "pods"));
}

#[test]
fn an_aggregated_role_grants_what_the_roles_that_it_selects_grant() {
    let (mut cluster, account) = (POLICIES.cluster(), object("ServiceAccount", "a", json!({"anyway": false})));
    let rbac = |kind, name, part_of, rest| {
        let mut object = object(kind, "", rest);
        object["apiVersion"] = json!("rbac.authorization.k8s.io/v1");
        object["metadata"] = json!({"name": name, "labels": {"part-of": part_of}});
        object
    };
    let gathers = |name| json!({"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"part-of": name}}]}});
    let subjects = json!([{"kind": "Group", "name": "system:serviceaccounts:ci"}]);
    for object in [
        rbac(
            "ClusterRoleBinding",
            "b",
            "",
            json!({"roleRef": {"kind": "ClusterRole", "name": "top"}, "subjects": subjects}),
        ),
        rbac("ClusterRole", "top", "middle", gathers("top")),
        rbac("ClusterRole", "middle", "top", gathers("middle")),
        rbac(
            "ClusterRole",
            "leaf",
            "middle",
            json!({"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}),
        ),
    ] {
        assert_eq!(judge(&cluster, &account).unwrap().len(), 1);
        assert!(cluster.apply(&object).unwrap());
    }
    assert_eq!(judge(&cluster, &account).unwrap().len(), 0);
    cluster.remove("rbac.authorization.k8s.io/v1", "ClusterRole", "", "middle");
    assert_eq!(judge(&cluster, &account).unwrap().len(), 1);
}
