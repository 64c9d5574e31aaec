//! What follows from violations, and how the answer words them.

use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{Action, Scratch};
use serde_json::{Value, json};

use crate::support::*;

fn says(name: &str, action: &str, results: Value) -> Value {
    constraint("Says", name, json!({"enforcementAction": action, "parameters": {"results": results}}))
}

fn request() -> String {
    create(&widget("shop/a", json!({})))
}

#[test]
fn a_denial_has_a_line_for_each_violation_by_enforcement_action_and_message() {
    let everywhere = json!({"action": "deny", "enforcementPoints": [{"name": "*"}]});
    let cluster = holding(&[
        says("second", "deny", json!([{"msg": "z"}, {"msg": "a \"quoted\" é"}])),
        says("first", "", json!([{"msg": "m"}])),
        says("mild", "warn", json!([{"msg": "two"}, {"msg": "one"}])),
        says("silent", "dryrun", json!([{"msg": "unseen"}])),
        constraint("Always", "third", Value::Null),
        constraint("Always", "last", json!({"enforcementAction": "scoped", "scopedEnforcementActions": [everywhere]})),
    ]);
    let message = "[second] a \"quoted\" é\n[first] m\n[third] matched\n[second] z\n[last] matched";
    let status = json!({"status": "Failure", "code": 403, "reason": "Forbidden", "message": message});
    assert_eq!(
        answer(&TEMPLATES, &cluster, &request()),
        json!({"uid": "1", "allowed": false, "status": status, "warnings": ["[mild] one", "[mild] two"]})
    );
}

#[test]
fn warn_and_dryrun_allow() {
    let cluster = holding(&[says("a", "warn", json!([{"msg": "m"}])), says("b", "dryrun", json!([{"msg": "n"}]))]);
    let (review, mut scratch) = (request(), Scratch::new());
    assert_eq!(answer(&TEMPLATES, &cluster, &review), json!({"uid": "1", "allowed": true, "warnings": ["[a] m"]}));
    let decision = TEMPLATES.evaluator(&cluster).review(review.as_bytes(), &mut scratch).unwrap();
    let found: Vec<_> = decision.violations().iter().map(|of| (of.policy, of.binding, of.action)).collect();
    assert_eq!(found, [("says", Some("b"), Action::Audit), ("says", Some("a"), Action::Warn)]);
}

#[test]
fn scoped_actions_follow_the_enforcement_point() {
    let at = |action: &str, point: &str| json!({"action": action, "enforcementPoints": [{"name": point}]});
    let (deny, warn) = (vec![Action::Deny], vec![Action::Warn]);
    for (action, scoped, expected) in [
        (
            "scoped",
            json!([at("deny", "validation.gatekeeper.sh"), at("warn", "audit.gatekeeper.sh")]),
            [deny.clone(), warn.clone(), vec![]],
        ),
        (
            "scoped",
            json!([at("warn", "*"), at("deny", "gator.gatekeeper.sh")]),
            [warn.clone(), warn.clone(), vec![Action::Deny, Action::Warn]],
        ),
        ("scoped", json!([at("deny", "vap.k8s.io")]), [vec![], vec![], vec![]]),
        ("scoped", json!([]), [vec![], vec![], vec![]]),
        ("deny", json!([at("warn", "*")]), [deny.clone(), deny.clone(), deny.clone()]),
    ] {
        let spec = json!({"enforcementAction": action, "scopedEnforcementActions": scoped});
        let (cluster, review) = (holding(&[constraint("Always", "c", spec)]), request());
        let found =
            [EnforcementPoint::Webhook, EnforcementPoint::Audit, EnforcementPoint::Gator].map(|point| -> Vec<Action> {
                let evaluator = TEMPLATES.evaluator(&cluster).gatekeeper_options(ReviewOptions::new(point));
                let decision = evaluator.review(review.as_bytes(), &mut Scratch::new()).unwrap().into_owned();
                decision.violations().iter().map(|violation| violation.action).collect()
            });
        assert_eq!(found, expected, "{scoped}");
    }
}

#[test]
fn results_merge_on_message_and_details() {
    for (results, count) in [
        (json!([{"msg": "m", "other": 1}, {"msg": "m", "other": 2}]), 1),
        (json!([{"msg": "m"}, {"msg": "m", "details": {}}]), 1),
        (json!([{"msg": "m", "details": {"n": 1}}, {"msg": "m", "details": {"n": 1}, "other": 1}]), 1),
        (json!([{"msg": "m", "details": {"n": 1}}, {"msg": "m", "details": {"n": 2}}]), 2),
    ] {
        assert_eq!(messages(&holding(&[says("c", "deny", results)]), &request()), vec!["m"; count]);
    }
}

#[test]
fn a_result_without_a_message_is_an_error() {
    for result in [json!({"message": "m"}), json!({"msg": 1}), json!("m")] {
        let found = messages(&holding(&[says("c", "deny", json!([result]))]), &request());
        assert_eq!(found, ["error: a violation has no `msg` that is a string"]);
    }
}
