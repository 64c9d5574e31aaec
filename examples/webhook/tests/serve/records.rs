//! The metrics, the log and the decision log.

use serde_json::{Value, json};

use crate::{TRUSTED, UNTRUSTED, body, plain, review};

#[test]
fn metrics_count_by_outcome_policy_binding_and_action() {
    let server = plain(&[]);
    let mut client = server.client();
    for body in [body(TRUSTED), body("registry.example.com/web"), body(UNTRUSTED), "{".into()] {
        client.post("/validate", &body);
    }
    for (series, value) in [
        (r#"requests_total{outcome="allowed"}"#, 2.0),
        (r#"requests_total{outcome="denied"}"#, 1.0),
        (r#"requests_total{outcome="bad_request"}"#, 1.0),
        (r#"violations_total{policy="trusted-registries",binding="trusted-registries",action="Deny"}"#, 1.0),
        (r#"violations_total{policy="pinned-images",binding="pinned-images",action="Warn"}"#, 1.0),
        ("request_duration_seconds_count", 3.0),
        ("requests_in_flight", 0.0),
        ("connections", 1.0),
        ("ready", 1.0),
    ] {
        assert_eq!(client.metric(series), Some(value), "{series}");
    }
}

#[test]
fn nothing_that_is_recorded_holds_an_objects_contents() {
    const SECRET: &str = "confidential";
    let server = plain(&["--decision-log", "--log-level", "trace", "--shutdown-grace", "0"]);
    let mut client = server.client();
    let denial = client.post("/validate", &body(&format!("{SECRET}/web:1")));
    assert!(!denial.allowed() && denial.body.contains(SECRET));
    let mut failing = review(TRUSTED);
    failing["request"]["object"]["spec"]["containers"] = SECRET.into();
    assert!(!client.post("/validate", &failing.to_string()).allowed());
    assert_eq!(client.post("/validate", &format!(r#"{{"kind":"{SECRET}"}}"#)).status, 400);
    let metrics = client.get("/metrics").body;
    drop(client);
    server.terminate();
    let (log, decisions) = server.finish();

    for text in [&metrics, &log, &decisions] {
        assert!(!text.contains(SECRET), "{text}");
    }
    let parse = |text: &str| -> Vec<Value> { text.lines().map(|line| serde_json::from_str(line).unwrap()).collect() };
    assert!(parse(&log).iter().any(|event| event["outcome"] == "bad_request" && event["level"] == "DEBUG"));
    let [denied, failed] = parse(&decisions).try_into().unwrap();
    let named = ["uid", "operation", "resource", "namespace", "name", "outcome"].map(|key| &denied[key]);
    assert_eq!(named, ["the-uid", "CREATE", "pods", "shop", "web", "denied"]);
    assert_eq!(
        denied["violations"],
        json!([{ "policy": "trusted-registries", "binding": "trusted-registries", "action": "Deny", "error": false }])
    );
    assert_eq!(failed["violations"][0]["error"], true);
}

#[test]
fn there_is_no_decision_log_unless_it_is_asked_for() {
    let server = plain(&["--shutdown-grace", "0"]);
    assert!(server.client().post("/validate", &body(TRUSTED)).allowed());
    server.terminate();
    assert_eq!(server.finish().1, "");
}
