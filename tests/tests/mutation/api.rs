//! One call gives the object, the patch or the webhook's answer.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use celadmit::host::MutationOutcome;
use celadmit::{PolicySet, Request, Scratch};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{POLICIES, object, patched, pod, review};

#[test]
fn a_struct_comes_back_with_its_defaults_and_both_passes() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Pod {
        api_version: String,
        kind: String,
        metadata: Value,
        spec: Value,
    }
    let mut given = pod();
    given["metadata"] = json!({"name": "x"});
    let mutated = POLICIES.mutate(&Request::create(&Pod::deserialize(&given).unwrap())).unwrap();
    assert_eq!((mutated.allowed(), mutated.is_changed(), mutated.code()), (true, true, 200));
    let Pod { metadata, spec, .. } = mutated.object().unwrap();
    assert_eq!(metadata, json!({"name": "x", "namespace": "default", "labels": {"containers": "2"}}));
    assert_eq!([&spec["restartPolicy"], &spec["containers"][1]["imagePullPolicy"]], ["Always", "IfNotPresent"]);
    assert_eq!(patched(&given, &mutated.patch()), mutated.object::<Value>().unwrap());
    assert!(mutated.cost() > 0);
}

#[test]
fn validation_does_not_mutate() {
    assert!(POLICIES.has_mutations() && !PolicySet::empty().has_mutations());
    assert_eq!(Vec::from_iter(POLICIES.names()), ["sidecar"]);
    assert!(!POLICIES.validate(&Request::create(&pod())).unwrap().allowed());
    assert!(!POLICIES.review(&review(&pod())).unwrap().allowed());
    let mutated: Value = POLICIES.mutate(&Request::create(&pod())).unwrap().object().unwrap();
    assert!(POLICIES.validate(&Request::create(&mutated)).unwrap().allowed());
}

#[test]
fn a_webhooks_answer_has_a_patch_that_leaves_unknown_fields_alone() {
    let mut given = pod();
    given["spec"]["fromTheFuture"] = json!({"a": [1]});
    let (mutated, mut answer) = (POLICIES.mutate_review(&review(&given)).unwrap(), b"kept".to_vec());
    mutated.write_review(&mut answer);
    let response = serde_json::from_slice::<Value>(answer.strip_prefix(b"kept").unwrap()).unwrap()["response"].take();
    let patch = STANDARD.encode(mutated.patch());
    assert_eq!(response, json!({"uid": "7", "status": {}, "allowed": true, "patchType": "JSONPatch", "patch": patch}));
    let object = patched(&given, &mutated.patch());
    assert_eq!(object, mutated.object::<Value>().unwrap());
    assert_eq!(object["spec"]["fromTheFuture"], given["spec"]["fromTheFuture"]);
    assert_eq!(object["spec"]["containers"][1]["name"], "proxy");
}

#[test]
fn an_object_that_no_policy_changes_comes_back_whole_with_no_patch() {
    for given in [object("v1", "ConfigMap", json!({"data": {"a": "1"}})), object("v1", "Service", json!({"spec": {}}))]
    {
        let (mutated, mut answer) = (POLICIES.mutate_review(&review(&given)).unwrap(), Vec::new());
        assert_eq!((mutated.is_changed(), mutated.patch()), (false, "[]".into()));
        assert_eq!(mutated.object::<Value>().unwrap(), given);
        mutated.write_review(&mut answer);
        assert!(answer.ends_with(br#"{"uid":"7","status":{},"allowed":true}}"#));
    }
}

#[test]
fn a_denial_gives_no_object() {
    let secret = object("v1", "Secret", json!({"data": {"password": "aHVudGVyMg=="}}));
    let (mutated, mut answer) = (POLICIES.mutate_review(&review(&secret)).unwrap(), Vec::new());
    let cause = "failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction";
    let message = format!("policy 'region' with binding 'region' denied request: {cause}");
    let denial = mutated.denial().unwrap();
    assert_eq!((denial.policy, denial.binding, denial.cause), (Some("region"), Some("region"), cause));
    assert_eq!(mutated.object::<Value>().unwrap_err().to_string(), message);
    assert!(!format!("{mutated:?}").contains("aHVudGVyMg"));
    mutated.write_review(&mut answer);
    let status = json!({"status": "Failure", "code": 403, "reason": "Forbidden", "message": message});
    let response = serde_json::from_slice::<Value>(&answer).unwrap()["response"].take();
    assert_eq!(response, json!({"uid": "7", "allowed": false, "status": status}));
}

#[test]
fn a_trace_tells_each_pass() {
    let (cluster, mut scratch) = (POLICIES.cluster(), Scratch::new());
    let mutated = POLICIES.evaluator(&cluster).traced().mutate(&Request::create(&pod()), &mut scratch).unwrap();
    let outcome = |outcome| match outcome {
        MutationOutcome::Skipped(why) | MutationOutcome::Stopped(why) => why,
        MutationOutcome::Ran([step]) if step.is_changed() => "changed",
        MutationOutcome::Ran(_) => "unchanged",
    };
    let trace = Vec::from_iter(mutated.trace().iter().map(|trace| (trace.pass, trace.policy, outcome(trace.outcome))));
    let skipped = (2, "sidecar", "a match condition is false");
    assert_eq!(trace, [(1, "count", "changed"), (1, "sidecar", "changed"), (2, "count", "changed"), skipped]);
    assert_eq!(mutated.request_info().unwrap().resource, "pods");
}

#[test]
fn a_warm_review_allocates_nothing() {
    let (cluster, mut scratch, mut answer) = (POLICIES.cluster(), Scratch::new(), Vec::new());
    for review in [review(&pod()), review(&object("v1", "ConfigMap", json!({})))] {
        let mut run = || {
            answer.clear();
            let mutated = POLICIES.evaluator(&cluster).mutate_review(&review, &mut scratch).unwrap();
            assert!(mutated.allowed());
            mutated.write_review(&mut answer);
        };
        // The arena keeps only its largest block, so it takes a few requests to settle.
        (0..4).for_each(|_| run());
        assert_eq!(allocation_counter::measure(|| (0..20).for_each(|_| run())).count_total, 0);
    }
}
