//! Templates in CEL, and the choice between CEL and Rego.

use serde_json::{Value, json};

use crate::support::*;

fn counting(place: &str, count: i64) -> Value {
    widget(place, json!({"count": count}))
}

#[test]
fn cel_wins_unless_rego_is_chosen() {
    let in_rego = celadmit_macros::policies!("templates/both.yaml", gatekeeper_engine = "rego", allow = ["all"]);
    for (policies, expected) in [(&*TEMPLATES, "[c] from CEL"), (&in_rego, "[c] from Rego")] {
        let mut cluster = policies.cluster();
        cluster.apply(&constraint("Both", "c", json!({}))).unwrap();
        let status = answer(policies, &cluster, &create(&counting("a", 0)))["status"].take();
        assert_eq!((&status["message"], &status["code"]), (&json!(expected), &json!(403)));
    }
}

#[test]
fn each_constraint_has_its_own_params() {
    let cluster = holding(&[
        constraint("Limit", "bare", Value::Null),
        constraint("Limit", "defaulted", json!({"parameters": {}})),
        constraint("Limit", "given", json!({"parameters": {"most": 2}})),
    ]);
    assert_eq!(messages(&cluster, &create(&counting("a", 0))), NONE);
    assert_eq!(messages(&cluster, &create(&counting("a", 3))), ["bare allows 0", "given allows 2"]);
    assert_eq!(messages(&cluster, &create(&counting("a", 6))).len(), 3);
}

#[test]
fn any_object_is_the_old_one_only_on_delete() {
    let cluster = holding(&[constraint("Limit", "c", json!({}))]);
    assert_eq!(messages(&cluster, &review(&counting("a", 0), &counting("a", 1))), NONE);
    assert_eq!(messages(&cluster, &review(&Value::Null, &counting("a", 1))), ["c allows 0"]);
}

#[test]
fn match_conditions_see_the_request_and_the_variables() {
    let cluster = holding(&[constraint("Limit", "c", json!({}))]);
    assert_eq!(messages(&cluster, &create(&counting("spared", 1))), NONE);
    let cluster = holding(&[
        constraint("Gated", "gold", json!({"parameters": {"tier": "gold"}})),
        constraint("Gated", "tin", json!({"parameters": {"tier": "tin"}})),
        labelled(namespace("shop"), json!({"stage": "live"})),
    ]);
    for (tier, expected) in [("gold", json!("[gold] in live")), ("tin", json!("[tin] in live")), ("lead", Value::Null)]
    {
        let review = create(&widget("shop/a", json!({"tier": tier})));
        assert_eq!(answer(&TEMPLATES, &cluster, &review)["status"]["message"], expected);
    }
    let found = messages(&cluster, &create(&widget("shop/a", json!({}))));
    assert!(found.len() == 2 && found.iter().all(|text| text.contains("no such key: tier")), "{found:?}");
}

#[test]
fn an_error_follows_the_failure_policy() {
    let cluster = holding(&[constraint("Limit", "c", json!({})), constraint("Lenient", "c", json!({}))]);
    assert_eq!(messages(&cluster, &create(&counting("a", 1))), ["too many", "c allows 0"]);
    let found = messages(&cluster, &create(&widget("a", json!({}))));
    assert!(matches!(&found[..], [one] if one.starts_with("error: ") && one.contains("no such key")), "{found:?}");
}
