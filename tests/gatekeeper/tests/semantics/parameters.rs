//! Constraints that are given at run time: their checks and defaults.

use celadmit::ErrorKind;
use serde_json::{Value, json};

use crate::support::*;

fn shown(spec: Value) -> String {
    messages(&holding(&[constraint("Shows", "c", spec)]), &create(&widget("shop/a", json!({})))).concat()
}

#[test]
fn defaults_apply_only_where_parameters_exist() {
    for spec in [Value::Null, json!({}), json!({"parameters": null})] {
        assert_eq!(shown(spec), "{}");
    }
    for (parameters, expected) in [
        (json!({"team": "a"}), r#"{"level": 3, "team": "a"}"#),
        (json!({"team": "a", "level": null, "mode": null}), r#"{"level": 3, "team": "a"}"#),
        (json!({"team": "a", "level": 1, "size": "5%"}), r#"{"level": 1, "size": "5%", "team": "a"}"#),
        (
            json!({"team": "a", "ports": [{}, {"protocol": "UDP"}]}),
            r#"{"level": 3, "ports": [{"protocol": "TCP"}, {"protocol": "UDP"}], "team": "a"}"#,
        ),
    ] {
        assert_eq!(shown(json!({"parameters": parameters})), expected);
    }
}

#[test]
fn a_legacy_schema_takes_what_it_does_not_describe() {
    let cluster = holding(&[constraint("Legacy", "c", json!({"parameters": {"labels": ["a"], "more": 1}}))]);
    assert_eq!(messages(&cluster, &create(&widget("a", json!({})))), ["a"]);
}

#[test]
fn an_invalid_constraint_is_refused_and_changes_nothing() {
    let mut cluster = holding(&[constraint("Shows", "c", json!({}))]);
    for (spec, words) in [
        (json!({"parameters": {}}), r#"spec.parameters lacks the required field "team""#),
        (json!({"parameters": []}), "spec.parameters must be an object"),
        (json!({"parameters": {"team": 1}}), "spec.parameters.team must be a string"),
        (json!({"parameters": {"team": "A"}}), "spec.parameters.team must match the pattern"),
        (json!({"parameters": {"team": "abcdefghi"}}), "`maxLength` of 8"),
        (json!({"parameters": {"team": "a", "level": 0}}), "`minimum` of 1"),
        (json!({"parameters": {"team": "a", "level": 1.5}}), "level must be an integer"),
        (json!({"parameters": {"team": "a", "mode": "firm"}}), "mode must be one of"),
        (json!({"parameters": {"team": "a", "size": true}}), "size must be an integer or a string"),
        (json!({"parameters": {"team": "a", "ports": [{"protocol": 6}]}}), "ports[0].protocol must be a string"),
        (json!({"enforcementAction": "Deny"}), "spec.enforcementAction"),
        (json!({"enforcementAction": "scoped"}), "spec.scopedEnforcementActions is required"),
        (json!({"match": {"namespace": ["a"]}}), "spec.match.namespace is an unknown field"),
        (json!({"match": {"namespaces": ["a*b"]}}), "spec.match.namespaces[0]"),
        (json!({"match": {"kinds": ["Pod"]}}), "spec.match.kinds[0] must be an object"),
        (json!({"match": {"source": "original"}}), "spec.match.source"),
        (json!({"match": {"labelSelector": {"app": "web"}}}), "spec.match.labelSelector.app"),
    ] {
        let error = cluster.apply(&constraint("Shows", "c", spec)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(messages(&cluster, &create(&widget("a", json!({})))), ["{}"]);
    }
}

#[test]
fn a_constraint_as_a_cluster_prints_it_is_taken() {
    let mut printed = constraint("Always", "c", json!({"enforcementAction": "deny"}));
    printed["metadata"] = json!({"name": "c", "namespace": "ignored", "generation": 2, "creationTimestamp": null});
    printed["status"] = json!({"totalViolations": 0, "byPod": []});
    let mut cluster = holding(&[printed]);
    assert_eq!(messages(&cluster, &create(&widget("shop/a", json!({})))), ["matched"]);
    cluster.remove("constraints.gatekeeper.sh/v1", "Always", "", "c");
    assert_eq!(messages(&cluster, &create(&widget("shop/a", json!({})))), NONE);
}
