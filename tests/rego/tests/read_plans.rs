//! Neither read plans nor the back end change an answer of a random rule.

use std::cell::Cell;

use celadmit_rego_tests::{answer, cluster, sets};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

fn tree(depth: u32) -> BoxedStrategy<Value> {
    let leaves = json!([null, true, false, 0, 1, 1, "a", "b", [], {}]);
    let leaf = proptest::sample::select(leaves.as_array().cloned().unwrap_or_default());
    if depth == 0 {
        return leaf.boxed();
    }
    let inner = tree(depth - 1);
    let map = (proptest::array::uniform4(inner.clone()), "[a-h]").prop_map(|(values, absent)| {
        ["a", "b", "c", "d"].into_iter().zip(values).filter(|(key, _)| *key != absent).collect::<Value>()
    });
    prop_oneof![1 => leaf, 2 => proptest::collection::vec(inner, 1..3).prop_map(Value::from), 8 => map].boxed()
}

fn object() -> impl Strategy<Value = Value> {
    (tree(3), tree(3), tree(2)).prop_map(|(a, b, c)| {
        json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "x"}, "a": a, "b": b, "c": c})
    })
}

#[test]
fn neither_read_plans_nor_the_back_end_change_an_answer() {
    let sets = sets();
    let (silent, spoken) = (Cell::new(0), Cell::new(0));
    let check = |(object, old_object)| {
        let request = json!({
            "uid": "",
            "kind": {"group": "example.com", "version": "v1", "kind": "Thing"},
            "resource": {"group": "example.com", "version": "v1", "resource": "things"},
            "name": "x",
            "operation": "UPDATE",
            "object": object,
            "oldObject": old_object,
        });
        for forms @ [set, ..] in &sets {
            for number in set.names().filter_map(|name| name.strip_prefix("random")) {
                let [whole, planned, direct] = forms.each_ref().map(|set| {
                    let inventory = std::slice::from_ref(&old_object);
                    let cluster = cluster(set, &format!("Random{number}"), &json!({}), inventory).unwrap();
                    answer(set, &cluster, &request).unwrap()
                });
                prop_assert_eq!([&planned, &direct], [&whole; 2], "random{}", number);
                (if whole == json!([]) { &silent } else { &spoken }).update(|count| count + 1);
            }
        }
        Ok(())
    };
    let config = Config {
        cases: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    TestRunner::new(config).run(&(object(), object()), check).unwrap();
    assert!(silent.get() > 300 && spoken.get() > 300, "too one-sided: {silent:?} without messages, {spoken:?} with");
}
