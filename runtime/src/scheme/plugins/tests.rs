//! The plugins' second run. Their first is held to `tests/conformance`.

use bumpalo::Bump;
use serde_json::{Value as Json, json};

use super::StockPlugins;
use crate::decoding::decode_struct;
use crate::values::{self, identical};

fn plugins() -> StockPlugins {
    let (mut plugins, arena) = (StockPlugins::default(), Bump::new());
    let scheduling =
        json!({"nodeSelector": {"sandbox": "yes"}, "tolerations": [{"key": "sandbox", "operator": "Exists"}]});
    for object in [
        json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "urgent"}, "value": 1000}),
        json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "kata"},
               "overhead": {"podFixed": {"cpu": "250m"}}, "scheduling": scheduling}),
        json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "small"},
               "spec": {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}}),
    ] {
        plugins.learn(&decode_struct(&object, &arena).unwrap());
    }
    plugins
}

fn pod() -> Json {
    let metadata = json!({"name": "web", "namespace": "default"});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [{"name": "app"}]}})
}

fn run(object: &Json, is_reinvocation: bool) -> Result<Json, String> {
    let (plugins, arena) = (plugins(), Bump::new());
    let result = plugins.run(&arena, "default", &decode_struct(object, &arena).unwrap(), None, is_reinvocation)?;
    if is_reinvocation {
        plugins.validate_pod(&result, false)?;
    }
    Ok(serde_json::from_str(&values::Json(&result).to_string()).unwrap())
}

#[test]
fn a_mutation_cannot_name_an_unknown_priority_class_and_keep_the_priority() {
    let arena = Bump::new();
    let require = |spec| {
        let [given, mutated] = [pod(), json!({"spec": spec})].map(|pod| decode_struct(&pod, &arena).unwrap());
        plugins().require_new_priority_class(&given, &mutated)
    };
    let refusal = require(json!({"priorityClassName": "gold", "priority": 0}));
    assert_eq!(refusal.unwrap_err(), "no PriorityClass with name gold was found");
    assert_eq!(require(json!({"priorityClassName": "gold"})), Ok(()));
}

#[test]
fn a_second_run_with_nothing_to_add_gives_the_very_same_value() {
    let (plugins, arena, mut pod) = (plugins(), Bump::new(), pod());
    pod["spec"]["runtimeClassName"] = "kata".into();
    let first = plugins.run(&arena, "default", &decode_struct(&pod, &arena).unwrap(), None, false).unwrap();
    assert_eq!(first.at("spec").at("tolerations").items().len(), 3);
    assert!(identical(&first, &plugins.run(&arena, "default", &first, None, true).unwrap()));
}

#[test]
fn a_pod_that_has_lost_its_namespace_gets_the_limits_of_the_request() {
    let mut pod = pod();
    pod["metadata"] = json!({"name": "web"});
    assert_eq!(run(&pod, true).unwrap()["spec"]["containers"][0]["resources"]["limits"], json!({"cpu": "1"}));
}

#[test]
fn an_empty_overhead_counts_as_set() {
    let (plugins, arena, pod) = (plugins(), Bump::new(), pod());
    let pod = decode_struct(&pod, &arena).unwrap();
    assert_eq!(plugins.validate_pod(&pod, false), Ok(()));
    assert!(plugins.validate_pod(&pod, true).unwrap_err().starts_with("pod rejected: Pod Overhead set without"));
}

#[test]
fn a_sidecar_gets_the_token_and_the_limits_in_the_second_run() {
    let mut pod = run(&pod(), false).unwrap();
    pod["spec"]["containers"].as_array_mut().unwrap().push(json!({"name": "log"}));
    let pod = run(&pod, true).unwrap();
    let (app, log) = (&pod["spec"]["containers"][0], &pod["spec"]["containers"][1]);
    assert_eq!(log["volumeMounts"], app["volumeMounts"]);
    assert_eq!(log["resources"], json!({"requests": {"cpu": "1"}, "limits": {"cpu": "1"}}));
    assert_eq!(pod["spec"]["volumes"].as_array().unwrap().len(), 1);
    assert_eq!(
        pod["metadata"]["annotations"]["kubernetes.io/limit-ranger"],
        "LimitRanger plugin set: cpu request for container log; cpu limit for container log"
    );
}

#[test]
fn only_the_second_run_denies() {
    let computed = "must not be provided in pod spec; priority admission controller computed";
    for (part, fields, denial) in [
        (
            "spec",
            json!({"priorityClassName": "urgent"}),
            format!("the integer value of priority (0) {computed} 1000 from"),
        ),
        ("spec", json!({"priority": 5}), format!("the integer value of priority (5) {computed} 0 from")),
        (
            "spec",
            json!({"preemptionPolicy": "Never"}),
            format!("the string value of PreemptionPolicy (Never) {computed} PreemptLowerPriority from"),
        ),
        (
            "spec",
            json!({"runtimeClassName": "kata", "overhead": {"cpu": "1"}}),
            "pod rejected: Pod's Overhead".to_owned(),
        ),
        (
            "spec",
            json!({"runtimeClassName": "kata", "nodeSelector": {"sandbox": "no"}}),
            "conflict: runtimeClass.scheduling.nodeSelector[sandbox] = yes; pod.spec.nodeSelector[sandbox] = no"
                .to_owned(),
        ),
        ("spec", json!({"overhead": {"cpu": "1"}}), "pod rejected: Pod Overhead set without".to_owned()),
        ("metadata", json!({"annotations": {"kubernetes.io/config.mirror": ""}}), "a mirror pod may not".to_owned()),
    ] {
        let mut pod = run(&pod(), false).unwrap();
        pod[part].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        assert!(run(&pod, false).is_ok(), "{fields}");
        let message = run(&pod, true).unwrap_err();
        assert!(message.starts_with(&denial), "{message}");
    }
}
