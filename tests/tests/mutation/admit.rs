//! One call takes a typed object through all stages.

use std::sync::LazyLock;

use celadmit::{PolicySet, Refusal, Request, Scratch};
use celadmit_manifest::document::read_text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{POLICIES, object, pod};

static GEESE: LazyLock<PolicySet> =
    LazyLock::new(|| celadmit_macros::policies!("tests/mutation/admit.yaml", allow = ["all"], validate_crds = true));

/// As kube derives it: `None` is written as null.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Goose {
    api_version: String,
    kind: String,
    metadata: Value,
    spec: Spec,
    status: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Spec {
    eggs: Option<i32>,
    pond: Option<String>,
}

fn goose(eggs: Option<i32>, pond: Option<&str>) -> Goose {
    serde_json::from_value(object("example.com/v1", "Goose", json!({"spec": {"eggs": eggs, "pond": pond}}))).unwrap()
}

fn refusal<T: std::fmt::Debug>(outcome: Result<T, Refusal>) -> String {
    let refusal = outcome.unwrap_err();
    format!("{} {}: {refusal}", refusal.code(), refusal.reason())
}

#[test]
fn defaults_come_before_mutation_and_then_rules_and_policies() {
    let admitted = GEESE.admit(&Request::create(&goose(None, None))).unwrap();
    assert_eq!((admitted.object.spec.eggs, admitted.warnings.len()), (Some(4), 0));
    assert_eq!(admitted.object.metadata, json!({"name": "x", "namespace": "shop"}));

    let invalid = GEESE.admit(&Request::create(&goose(Some(4), Some("dry"))));
    assert!(matches!(&invalid, Err(Refusal::Invalid(report)) if report.causes()[0].field == "spec"));
    let message = r#"422 Invalid: Goose.example.com "x" is invalid: spec: Invalid value: "object": too many eggs"#;
    assert_eq!(refusal(invalid), message);
    assert_eq!(
        refusal(GEESE.admit(&Request::create(&goose(None, Some("dry"))))),
        "422 Invalid: ValidatingAdmissionPolicy 'ponds' with binding 'ponds' denied request: dry"
    );
}

#[test]
fn a_deletion_is_judged_with_the_old_objects_defaults() {
    assert!(refusal(GEESE.admit(&Request::delete(&goose(None, None)))).ends_with("it has eggs"));
    assert_eq!(GEESE.admit(&Request::delete(&goose(Some(0), None))).unwrap().object.spec.eggs, Some(0));
}

#[test]
fn only_a_write_to_status_changes_the_status_and_it_changes_nothing_else() {
    let (old, hatched) = (goose(Some(1), None), |count: i32| Some(json!({"hatched": count})));
    let new = Goose { status: hatched(1), ..goose(Some(5), None) };
    let updated = GEESE.admit(&Request::update(&new, &old)).unwrap().object;
    assert_eq!((updated.spec.eggs, updated.status), (Some(5), None));
    let updated = GEESE.admit(&Request::update(&new, &old).subresource("status")).unwrap().object;
    assert_eq!((updated.spec.eggs, updated.status), (Some(1), hatched(1)));

    let negative = Goose { status: hatched(-1), ..new };
    let message = refusal(GEESE.admit(&Request::update(&negative, &old).subresource("status")));
    assert!(
        message.ends_with("status.hatched: Invalid value: -1: hatched in body should be greater than or equal to 0")
    );
    assert!(matches!(GEESE.admit(&Request::update(&old, &old).subresource("scale")), Err(Refusal::Failed(_))));
}

#[test]
fn an_update_is_judged_in_the_old_objects_namespace() {
    let set = PolicySet::empty().with_pod_security(Default::default());
    let (mut cluster, labels) = (set.cluster(), json!({"pod-security.kubernetes.io/enforce": "restricted"}));
    cluster
        .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}}))
        .unwrap();
    let (old, mut new, mut scratch) = (pod(), pod(), Scratch::new());
    new["metadata"] = json!({"name": "x"});
    new["spec"]["containers"][0]["image"] = "app:2".into();
    assert!(!set.evaluator(&cluster).validate(&Request::update(&new, &old), &mut scratch).unwrap().allowed());
    assert!(refusal(set.evaluator(&cluster).admit(&Request::update(&new, &old), &mut scratch)).starts_with("403"));
    assert_eq!(set.admit(&Request::update(&new, &old)).unwrap().object["metadata"]["namespace"], "shop");

    new["metadata"]["namespace"] = "bank".into();
    assert_eq!(
        refusal(set.evaluator(&cluster).admit(&Request::update(&new, &old), &mut scratch)),
        "400 BadRequest: the namespace of the provided object does not match the namespace sent on the request"
    );
}

#[test]
fn a_rule_that_was_not_compiled_lets_nothing_pass() {
    let without_rules = celadmit_macros::policies!("tests/mutation/admit.yaml", allow = ["all"]);
    let (empty, goose) = (PolicySet::empty(), goose(None, None));
    let mut cluster = empty.cluster();
    cluster.apply(&read_text("admit.yaml", include_str!("admit.yaml")).documents[0].value).unwrap();
    let request = Request::create(&goose);
    for outcome in [without_rules.admit(&request), empty.evaluator(&cluster).admit(&request, &mut Scratch::new())] {
        let Err(Refusal::Failed(error)) = outcome else { panic!("{outcome:?}") };
        assert!(["self.eggs <= 6", "validate_crds"].iter().all(|part| error.to_string().contains(part)), "{error}");
    }
    assert!(empty.admit(&request).unwrap().warnings[0].contains("was not validated"));
}

#[test]
fn the_stock_plugins_read_what_was_applied_and_run_again_for_a_sidecar() {
    let limits = json!({"spec": {"limits": [{"type": "Container", "default": {"cpu": 0.5}, "max": null}]}});
    let mut cluster = POLICIES.cluster();
    cluster.apply(&object("v1", "LimitRange", limits)).unwrap();
    let limit = |cluster: &celadmit::MemoryCluster| {
        let pod = POLICIES.evaluator(cluster).admit(&Request::create(&pod()), &mut Scratch::new()).unwrap().object;
        assert_eq!(pod["spec"]["containers"][1]["name"], "proxy");
        pod["spec"]["containers"][1]["resources"]["limits"]["cpu"].clone()
    };
    assert_eq!(limit(&cluster), "500m");
    cluster.remove("v1", "LimitRange", "shop", "x");
    assert_eq!(limit(&cluster), Value::Null);
}

#[test]
fn the_result_has_no_stand_in_for_what_the_server_assigns() {
    let service = object("v1", "Service", json!({"spec": {"type": "NodePort", "ports": [{"port": 80}]}}));
    let job = object("batch/v1", "Job", json!({"spec": {"template": {"spec": pod()["spec"]}}}));
    for (mut given, default, assigned) in [
        (service, "/spec/sessionAffinity", ["/spec/clusterIP", "/spec/ports/0/nodePort"]),
        (job, "/spec/backoffLimit", ["/spec/selector", "/spec/template/metadata/labels"]),
        (pod(), "/spec/dnsPolicy", ["/spec/priority", "/spec/preemptionPolicy"]),
    ] {
        given["metadata"] = json!({"generateName": "x-"});
        let admitted = PolicySet::empty().admit(&Request::create(&given)).unwrap().object;
        assert!(admitted.pointer(default).is_some(), "{admitted}");
        for pointer in assigned.into_iter().chain(["/metadata/uid", "/metadata/name", "/metadata/generation"]) {
            assert_eq!(admitted.pointer(pointer), None, "{pointer}");
        }
    }
}

#[test]
fn what_the_api_server_cannot_decode_or_does_not_serve_is_refused() {
    let admit = |version, kind, rest| PolicySet::empty().admit(&Request::create(&object(version, kind, rest)));
    assert_eq!(
        refusal(admit("v1", "Pod", json!({"spec": {"hostPID": "yes"}}))),
        "400 BadRequest: Pod in version \"v1\" cannot be handled as a Pod: json: cannot unmarshal string into Go struct \
         field PodSpec.spec.hostPID of type bool"
    );
    assert_eq!(admit("apps/v1beta1", "Deployment", json!({})).unwrap_err().code(), 404);
    let misspelt = admit("v1", "Pod", json!({"spec": {"hostPid": true}})).unwrap();
    assert_eq!(misspelt.warnings, [r#"unknown field "spec.hostPid""#]);
}

#[test]
fn pod_security_judges_the_pod() {
    let set = PolicySet::empty().with_pod_security(Default::default());
    let (mut cluster, labels) = (set.cluster(), json!({"pod-security.kubernetes.io/enforce": "restricted"}));
    cluster
        .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}}))
        .unwrap();
    let message = refusal(set.evaluator(&cluster).admit(&Request::create(&pod()), &mut Scratch::new()));
    assert!(message.starts_with("403 Forbidden: ") && message.contains("violates PodSecurity"), "{message}");
}
