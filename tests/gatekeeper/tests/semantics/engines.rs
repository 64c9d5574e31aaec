//! Templates in CEL, and the choice between CEL and Rego.

use celadmit::host::gatekeeper::EnforcementPoint;
use serde_json::{Value, json};

use crate::support::*;

fn counting(place: &str, count: i64) -> Value {
    widget(place, json!({"count": count}))
}

#[test]
fn cel_wins_unless_rego_is_chosen() {
    let in_rego = crate::policies!("templates/both.yaml", gatekeeper_engine = "rego", allow = ["all"]);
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
    ]);
    for (tier, expected) in [("gold", json!("[gold] in shop")), ("tin", json!("[tin] in shop")), ("lead", Value::Null)]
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
    assert_eq!(messages(&cluster, &create(&counting("a", 1))), ["c allows 0", "too many"]);
    let found = messages(&cluster, &create(&widget("a", json!({}))));
    assert!(matches!(&found[..], [one] if one.starts_with("error: ") && one.contains("no such key")), "{found:?}");
}

#[test]
fn each_constraint_has_a_budget_of_a_million() {
    let cluster = holding(&[constraint("Costly", "a", json!({})), constraint("Costly", "b", json!({}))]);
    let with_items = |count| messages(&cluster, &create(&widget("a", json!({"items": vec![1; count]}))));
    assert_eq!(with_items(240), NONE);
    let error = "error: validation failed due to running out of cost budget, no further validation rules will be run";
    assert_eq!(with_items(280), [error; 2]);
}

#[test]
fn cel_sees_the_request_that_gatekeeper_makes_and_no_namespace_object() {
    let cluster = holding(&[constraint("Sees", "c", json!({})), namespace("shop")]);
    let (widget, shop) = (counting("shop/a", 0), namespace("shop"));
    let converted = r#""requestKind":{"group":"example.com","version":"v2","kind":"Widget"},"uid""#;
    for (point, review, expected) in [
        (EnforcementPoint::Webhook, create(&widget), "<CREATE> <shop> v1 true false"),
        (EnforcementPoint::Webhook, create(&widget).replace(r#""uid""#, converted), "<CREATE> <shop> v1 true false"),
        (
            EnforcementPoint::Webhook,
            review(&widget, &widget).replace("UPDATE", "DELETE"),
            "<DELETE> <shop> v1 true true",
        ),
        (EnforcementPoint::Webhook, create(&shop), "<CREATE> <> v1 true false"),
        (EnforcementPoint::Audit, create(&widget), "<> <shop> v1 true false"),
    ] {
        assert_eq!(messages_at(point, &cluster, &review), [expected], "{review}");
    }
}

#[test]
fn what_gatekeeper_cannot_compile_is_an_error_in_its_words() {
    let expected = [
        "error: compilation error: compilation failed: \
         ERROR: <input>:1:15: undeclared reference to 'params' (in container '')\n \
         | 'é' != 'a' && params.a == 1 ||\n \
         | .．............^\n\
         ERROR: <input>:2:2: undeclared reference to 'authorizer' (in container '')\n \
         |  authorizer.requestResource.check('get').allowed()\n \
         | .^",
        "error: compilation error: must evaluate to bool but got dyn",
        "error: expression 'variables.a == true' resulted in error: composited variable \"a\" fails to compile: \
         compilation failed: ERROR: <input>:1:1: undeclared reference to 'authorizer' (in container '')\n \
         | authorizer.path('/').check('get').allowed()\n \
         | ^",
        "no params",
        "no string",
    ];
    assert_eq!(messages(&holding(&[constraint("Uncompiled", "c", json!({}))]), &create(&counting("a", 0))), expected);
}

#[test]
fn cel_is_not_held_to_the_rules_for_a_new_policy() {
    let cluster = holding(&[constraint("Loose", "c", json!({}))]);
    assert_eq!(messages(&cluster, &create(&counting("a", 0))), ["failed expression: false", "two\nlines"]);
}
