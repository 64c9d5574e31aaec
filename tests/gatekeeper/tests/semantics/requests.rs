//! What a template sees of a request.

use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{Request, Scratch};
use serde_json::{Value, json};

use crate::support::*;

fn gold() -> Value {
    widget("shop/a", json!({"tier": "gold", "zone": "east"}))
}

#[test]
fn a_deleted_object_is_both_object_and_old_object() {
    let cluster = holding(&[constraint("Tier", "c", json!({})), constraint("Was", "c", json!({}))]);
    assert_eq!(messages(&cluster, &create(&gold())), ["CREATE gold"]);
    assert_eq!(messages(&cluster, &review(&widget("shop/a", json!({"tier": "tin"})), &gold())), ["UPDATE tin", "east"]);
    assert_eq!(messages(&cluster, &review(&Value::Null, &gold())), ["DELETE gold", "east"]);
}

#[test]
fn a_template_runs_only_for_the_operations_that_it_declares() {
    let cluster = holding(&[constraint("Deletes", "c", json!({})), constraint("Always", "c", json!({}))]);
    let delete = review(&Value::Null, &gold());
    assert_eq!(messages(&cluster, &create(&gold())), ["matched"]);
    assert_eq!(messages(&cluster, &delete), ["kept", "matched"]);
    let evaluator = TEMPLATES.evaluator(&cluster).gatekeeper_options(ReviewOptions::default().as_registered(true));
    let decision = evaluator.review(delete.as_bytes(), &mut Scratch::new()).unwrap().into_owned();
    assert_eq!(decision.violations().iter().map(|found| found.message).collect::<Vec<_>>(), ["kept"]);
}

#[test]
fn a_namespace_is_in_no_namespace_unless_gators_case_says_so() {
    let cluster = holding(&[constraint("Home", "c", json!({})), namespace("shop")]);
    assert_eq!(messages(&cluster, &create(&gold())), ["shop"]);
    assert_eq!(messages(&cluster, &create(&namespace("shop"))), NONE);
    assert_eq!(messages_at(EnforcementPoint::Audit, &cluster, &create(&namespace("shop"))), NONE);
    assert_eq!(messages_at(EnforcementPoint::Gator, &cluster, &create(&namespace("shop"))), ["shop"]);
}

#[test]
fn an_audit_has_no_operation_and_runs_every_template() {
    let cluster = holding(&[constraint("Tier", "c", json!({})), constraint("Deletes", "c", json!({}))]);
    assert_eq!(messages_at(EnforcementPoint::Audit, &cluster, &create(&gold())), [" gold", "kept"]);
}

#[test]
fn the_order_of_keys_changes_nothing() {
    let only_widgets = json!({"match": {"kinds": [{"kinds": ["Widget"]}]}});
    let cluster = holding(&["Tier", "Was", "Who"].map(|kind| constraint(kind, "c", only_widgets.clone())));
    let parsed: Value = serde_json::from_str(&review(&gold(), &gold())).unwrap();
    let mut members: Vec<_> =
        parsed["request"].as_object().unwrap().iter().map(|(key, value)| format!("{key:?}:{value}")).collect();
    for _ in 0..2 {
        for _ in 0..members.len() {
            members.rotate_left(1);
            let review = format!(r#"{{"request":{{{}}}}}"#, members.join(","));
            assert_eq!(messages(&cluster, &review), ["UPDATE gold", "builder", "east"], "{review}");
        }
        members.reverse();
    }
}

#[test]
fn what_is_read_of_a_request_follows_the_constraints() {
    let of = |kind| json!({"match": {"kinds": [{"kinds": [kind]}]}});
    let (mut cluster, review) = (holding(&[constraint("Tier", "c", of("Pod"))]), create(&gold()));
    assert_eq!(messages(&cluster, &review), NONE);
    let earlier = cluster.clone();
    cluster.apply(&constraint("Tier", "c", of("Widget"))).unwrap();
    assert_eq!(messages(&cluster, &review), ["CREATE gold"]);
    cluster.apply(&constraint("Who", "c", json!({}))).unwrap();
    assert_eq!(messages(&cluster, &review), ["CREATE gold", "builder"]);
    cluster.remove(CONSTRAINTS, "Tier", "", "c");
    assert_eq!(messages(&cluster, &review), ["builder"]);
    assert_eq!(messages(&earlier, &review), NONE);
}

#[test]
fn typed_requests_are_matched_and_shown_like_reviews() {
    let spec = json!({"match": {"namespaces": ["default"]}});
    let cluster = holding(&["Tier", "Who"].map(|kind| constraint(kind, "c", spec.clone())));
    let judge = |request| -> Vec<String> {
        let mut scratch = Scratch::new();
        let decision = TEMPLATES.evaluator(&cluster).validate(&request, &mut scratch).unwrap();
        decision.violations().iter().map(ToString::to_string).collect()
    };
    let deployment = object("apps/v1", "Deployment", "a", json!({"tier": "gold"}));
    assert_eq!(judge(Request::create(&deployment).user("builder", &[])), ["[c] CREATE gold", "[c] builder"]);
    assert_eq!(judge(Request::delete(&deployment)), ["[c] DELETE gold", "[c] admin"]);
    assert_eq!(judge(Request::create(&deployment).namespace("shop")), NONE);
    let custom = widget("default/a", json!({"tier": "tin"}));
    assert_eq!(judge(Request::create(&custom).resource("widgets")), ["[c] CREATE tin", "[c] admin"]);
}

#[test]
fn a_warm_review_allocates_nothing() {
    let selected = json!({"match": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}}});
    let mut objects = ["Tier", "Looks", "Who", "Both"].map(|kind| constraint(kind, "c", selected.clone())).to_vec();
    let printed = json!({"match": {"namespaces": ["shop"]}, "parameters": {"team": "a", "ports": [{}, {}]}});
    objects.push(constraint("Shows", "c", printed));
    objects.extend([widget("lab/b", json!({"tier": "tin"})), config("*", "kube-*")]);
    let (cluster, mut scratch, mut response) = (holding(&objects), Scratch::new(), Vec::new());
    for (review, count) in [(create(&gold()), 5), (create(&widget("lab/a", json!({}))), 0)] {
        let mut judge = || {
            response.clear();
            let decision = TEMPLATES.evaluator(&cluster).review(review.as_bytes(), &mut scratch).unwrap();
            decision.write_review(&mut response);
            assert_eq!(decision.violations().len(), count);
        };
        let cold = allocation_counter::measure(|| (0..4).for_each(|_| judge()));
        assert!(count == 0 || cold.count_total > 0, "the counter sees nothing");
        assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| judge())).count_total, 0);
    }
}
