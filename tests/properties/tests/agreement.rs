//! Read plans, struct input, the back end and evidence change nothing.

use std::cell::Cell;
use std::collections::BTreeMap;

use celadmit::host::Detail;
use celadmit::{Decision, PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use k8s_openapi::api::apps::v1::Deployment;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}

fn tree(depth: u32) -> BoxedStrategy<Value> {
    let leaf = proptest::sample::select(
        json!([null, true, 0, 1, 1.5, "", "a", "b", [], {}]).as_array().cloned().unwrap_or_default(),
    );
    if depth == 0 {
        return leaf.boxed();
    }
    let inner = tree(depth - 1);
    let map = (proptest::array::uniform4(inner.clone()), "[a-h]").prop_map(|(values, absent)| {
        ["a", "b", "c", "d"].into_iter().zip(values).filter(|(key, _)| *key != absent).collect::<Value>()
    });
    prop_oneof![1 => leaf, 2 => proptest::collection::vec(inner, 1..3).prop_map(Value::from), 12 => map].boxed()
}

fn object() -> impl Strategy<Value = Value> {
    (tree(3), tree(3), tree(3)).prop_map(|(a, b, c)| {
        json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "x"}, "a": a, "b": b, "c": c})
    })
}

/// `resource` comes after the objects here, as the keys are sorted, which also tests the decoder's second pass.
fn review(group: &str, resource: &str, object: &Value, old_object: &Value) -> Vec<u8> {
    let request = json!({
        "uid": "",
        "kind": {"group": group, "version": "v1", "kind": object["kind"]},
        "resource": {"group": group, "version": "v1", "resource": resource},
        "name": object["metadata"]["name"],
        "namespace": object["metadata"]["namespace"],
        "operation": "UPDATE",
        "object": object,
        "oldObject": old_object,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string().into_bytes()
}

fn outcome(decision: &Decision<'_>) -> (Vec<String>, u64) {
    (decision.violations().iter().map(ToString::to_string).collect(), decision.cost())
}

fn direct() -> PolicySet {
    let options = Options { allow: vec!["all".into()], ..Options::default() };
    let (report, set) = driver::load(&[Input::Path(concat!(env!("OUT_DIR"), "/random.json").into())], &options);
    assert!(set.is_some(), "{:?}", report.diagnostics);
    set.unwrap_or_else(PolicySet::empty)
}

#[test]
fn neither_read_plans_nor_the_back_end_change_answer_or_cost() {
    let (planned, direct) = (celadmit_properties::policies(), direct());
    let whole = planned.keeping_everything();
    let counts = [Cell::new(0), Cell::new(0), Cell::new(0)];
    let check = |(object, old_object)| {
        for name in planned.names().filter(|name| name.starts_with("random-")) {
            let bytes = review("example.com", name, &object, &old_object);
            let decision = planned.review(&bytes).unwrap();
            prop_assert_eq!(outcome(&decision), outcome(&whole.review(&bytes).unwrap()), "{}", name);
            prop_assert_eq!(outcome(&decision), outcome(&direct.review(&bytes).unwrap()), "{}", name);
            counts[decision.denial().map_or(0, |denial| 1 + usize::from(denial.is_error))].update(|count| count + 1);
        }
        Ok(())
    };
    runner(40).run(&(object(), object()), check).unwrap();
    assert!(counts.iter().all(|count| count.get() > 500), "too few passes, failures or errors: {counts:?}");
}

#[test]
fn evidence_changes_neither_answer_nor_cost_and_its_excerpts_show_the_failure() {
    let (set, with_fields) = (direct(), Cell::new(0));
    let cluster = set.cluster();
    let check = |(object, old_object)| {
        for name in set.names().filter(|name| name.starts_with("random-")) {
            let (bytes, mut scratch) = (review("example.com", name, &object, &old_object), Scratch::new());
            let decision = set.evaluator(&cluster).explained(Detail::Values).review(&bytes, &mut scratch).unwrap();
            prop_assert_eq!(outcome(&decision), outcome(&set.review(&bytes).unwrap()), "{}", name);
            let Some(denial) = decision.denial() else { continue };
            let evidence = decision.evidence(0).unwrap();
            prop_assert_eq!(Some(evidence.excerpts[0].text), denial.expression);
            prop_assert!(evidence.excerpts[0].parts.iter().any(|part| part.decides), "{:?}", evidence);
            for excerpt in evidence.excerpts {
                for part in excerpt.parts {
                    prop_assert!(excerpt.text.get(part.range.clone()).is_some(), "{:?}", excerpt);
                    prop_assert!(part.is_error || serde_json::from_str::<Value>(part.value).is_ok(), "{:?}", part);
                }
            }
            with_fields.update(|count| count + usize::from(!evidence.fields.is_empty()));
        }
        Ok(())
    };
    runner(20).run(&(object(), object()), check).unwrap();
    assert!(with_fields.get() > 500, "too few failures with fields: {with_fields:?}");
}

#[test]
fn neither_pruned_cluster_state_nor_the_back_end_change_answer_or_cost() {
    let planned = celadmit_properties::policies();
    let sets = [planned.keeping_everything(), planned, direct()];
    let counts = [Cell::new(0), Cell::new(0), Cell::new(0)];
    let check = |(mut param, annotations): (Value, BTreeMap<String, String>)| {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "n", "annotations": annotations}});
        let thing = json!({"kind": "Thing", "metadata": {"name": "x", "namespace": "n"}});
        for name in sets[0].names() {
            let Some(number) = name.strip_prefix("state-") else { continue };
            param["kind"] = format!("Param{number}").into();
            let bytes = review("example.com", name, &thing, &thing);
            let [whole, pruned, direct] = sets.each_ref().map(|set| {
                let (mut cluster, mut scratch) = (set.cluster(), Scratch::new());
                assert!(cluster.apply(&param).unwrap() && cluster.apply(&namespace).unwrap());
                let decision = set.evaluator(&cluster).review(&bytes, &mut scratch).unwrap();
                counts[decision.denial().map_or(0, |denial| 1 + usize::from(denial.is_error))].update(|n| n + 1);
                outcome(&decision)
            });
            prop_assert_eq!([&pruned, &direct], [&whole; 2], "{}", name);
        }
        Ok(())
    };
    runner(20).run(&(object(), proptest::collection::btree_map("[a-e]", "[ab]", 0..3)), check).unwrap();
    assert!(counts.iter().all(|count| count.get() > 100), "too few passes, failures or errors: {counts:?}");
}

#[test]
fn neither_read_plans_nor_the_back_end_change_a_mutation_or_its_cost() {
    let planned = celadmit_properties::policies();
    let sets = [planned.keeping_everything(), planned, direct()];
    let counts = [Cell::new(0), Cell::new(0), Cell::new(0)];
    let check = |(mut object, old_object, mut param, annotations): (Value, Value, Value, BTreeMap<String, String>)| {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "n", "annotations": annotations}});
        object["metadata"]["namespace"] = "n".into();
        for name in sets[0].mutating_policies().iter().map(|mutating| mutating.policy.name) {
            param["kind"] = name.replace("mutating-", "MutatingParam").into();
            let bytes = review("example.com", name, &object, &old_object);
            let [whole, pruned, direct] = sets.each_ref().map(|set| {
                let (mut cluster, mut scratch) = (set.cluster(), Scratch::new());
                assert!(cluster.apply(&param).unwrap() && cluster.apply(&namespace).unwrap());
                let mutated = set.evaluator(&cluster).mutate_review(&bytes, &mut scratch).unwrap();
                counts[if mutated.allowed() { usize::from(mutated.is_changed()) } else { 2 }].update(|n| n + 1);
                (mutated.object::<Value>().map_err(|denial| denial.to_string()), mutated.cost())
            });
            prop_assert_eq!([&pruned, &direct], [&whole; 2], "{}", name);
        }
        Ok(())
    };
    let annotations = proptest::collection::btree_map("[a-e]", "[ab]", 0..3);
    runner(20).run(&(object(), object(), object(), annotations), check).unwrap();
    assert!(counts.iter().all(|count| count.get() > 30), "too few passes, changes or denials: {counts:?}");
}

#[test]
fn any_serializable_object_gives_the_answer_of_its_json() {
    let policies = celadmit_properties::policies();
    let check = |(object, old_object)| {
        for name in policies.names().filter(|name| name.starts_with("random-")) {
            let from_bytes = policies.review(&review("example.com", name, &object, &old_object)).unwrap();
            let from_struct = policies.validate(&Request::update(&object, &old_object).resource(name)).unwrap();
            prop_assert_eq!(outcome(&from_struct), outcome(&from_bytes), "{}", name);
        }
        Ok(())
    };
    runner(20).run(&(object(), object()), check).unwrap();
}

#[test]
fn a_k8s_openapi_struct_gives_the_answer_of_its_json() {
    let policies = celadmit_properties::policies();
    let container = ("[a-c]", proptest::option::of("(64Mi|1Gi|64Gi)")).prop_map(
        |(name, memory)| json!({"name": name, "resources": memory.map(|memory| json!({"limits": {"memory": memory}}))}),
    );
    let labels = proptest::collection::btree_map("(team|app)", "[a-z]{0,3}", 0..3);
    let parts = (proptest::option::of(0..4), labels, proptest::collection::vec(container, 0..3));
    let denied = Cell::new(0);
    let check = |(replicas, labels, containers)| {
        let deployment: Deployment = serde_json::from_value(json!({
            "metadata": {"name": "web", "namespace": "shop", "labels": labels},
            "spec": {"replicas": replicas, "selector": {}, "template": {"spec": {"containers": containers}}},
        }))
        .unwrap();
        let object = serde_json::to_value(&deployment).unwrap();
        let from_struct = policies.validate(&Request::update(&deployment, &deployment)).unwrap();
        let from_bytes = policies.review(&review("apps", "deployments", &object, &object)).unwrap();
        prop_assert_eq!(outcome(&from_struct), outcome(&from_bytes));
        denied.update(|count| count + usize::from(!from_struct.allowed()));
        Ok(())
    };
    runner(200).run(&parts, check).unwrap();
    assert!((1..200).contains(&denied.get()), "both verdicts must occur");
}
