//! PolicyExceptions that are compiled in, and those that are not.

use serde_json::{Value, json};

use super::verdicts::{denial, pod, policy, refusing, stream};
use crate::repository::Repository;

const DENIED: &str = "Policy p failed: no";
const FOR_ANN: &str = "object.metadata.annotations.owner == 'ann'";
const BROKEN: &str = "object.metadata.annotations.absent == 'x'";

fn exception(name: &str, condition: &str, fields: Value) -> Value {
    let mut spec = json!({
        "policyRefs": [{"name": "p", "kind": "ValidatingPolicy"}],
        "matchConditions": [{"name": "c", "expression": condition}],
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let metadata = json!({"name": name, "namespace": "ops"});
    json!({"apiVersion": "policies.kyverno.io/v1", "kind": "PolicyException", "metadata": metadata, "spec": spec})
}

#[test]
fn an_exception_applies_where_its_conditions_hold_until_it_expires() {
    let plain = |name, condition| exception(name, condition, json!({}));
    let of_mutating = json!({"policyRefs": [{"name": "p", "kind": "MutatingPolicy"}]});
    for (exceptions, expected) in [
        (vec![plain("a", FOR_ANN)], ""),
        (vec![plain("a", "request.userInfo.username == 'ann' && namespaceObject.metadata.name == 'shop'")], ""),
        (vec![plain("a", "!has(object.metadata.annotations)")], DENIED),
        (vec![plain("a", "false"), plain("b", FOR_ANN)], ""),
        (vec![plain("a", FOR_ANN), plain("b", BROKEN)], ""),
        (vec![plain("a", BROKEN), plain("b", FOR_ANN)], "Policy p error: failed to load context: no such key: absent"),
        (vec![exception("a", "false", json!({"matchConditions": []}))], ""),
        (vec![exception("a", FOR_ANN, json!({"expiresAt": "2999-01-01T00:00:00Z"}))], ""),
        (vec![exception("a", FOR_ANN, json!({"expiresAt": "2001-01-01T00:00:00+02:00"}))], DENIED),
        (vec![exception("a", FOR_ANN, json!({"images": ["web:1"]}))], DENIED),
        (vec![exception("a", FOR_ANN, of_mutating)], DENIED),
    ] {
        assert_eq!(denial(&[vec![refusing("p")], exceptions.clone()].concat(), &pod()), expected, "{exceptions:?}");
    }
    let mut lenient = refusing("p");
    lenient["spec"]["failurePolicy"] = json!("Ignore");
    assert_eq!(denial(&[lenient, plain("a", BROKEN)], &pod()), DENIED);
}

#[test]
fn a_policy_reads_the_images_and_values_of_the_exceptions_that_match() {
    let message = "(exceptions.allowedImages + exceptions.allowedValues).join(' ') + '.'";
    let listing = policy("p", json!({"validations": [{"expression": "false", "messageExpression": message}]}));
    let all = [
        listing,
        exception("a", FOR_ANN, json!({"images": ["a:1"], "allowedValues": ["x"]})),
        exception("b", "false", json!({"images": ["b:1"]})),
        exception("c", "true", json!({"images": ["c:1"]})),
    ];
    assert_eq!(denial(&all, &pod()), "Policy p failed: a:1 c:1 x.");
    assert_eq!(denial(&all[..1], &pod()), "Policy p failed: .");
}

/// `--explain` decodes an object whole. Each field here is read by one exception or generated rule alone, in a test that
/// would come out the other way without it.
#[test]
fn read_plans_keep_what_exceptions_and_generated_rules_read() {
    let guarded = policy("p", json!({"validations": [{"expression": "!has(object.spec.nodeName)", "message": "no"}]}));
    let policies = [guarded, exception("a", "!has(object.metadata.finalizers)", json!({}))];
    let mut objects = Vec::new();
    for (finalizers, node) in [(true, true), (true, false), (false, true)] {
        let mut metadata = json!({"name": format!("web-{finalizers}-{node}")});
        metadata["finalizers"] = if finalizers { json!(["example.com/keep"]) } else { Value::Null };
        let mut spec = pod()["spec"].take();
        spec["nodeName"] = if node { json!("n") } else { Value::Null };
        objects.push(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}));
        spec["restartPolicy"] = json!("Never");
        let job = json!({"template": {"spec": spec}});
        objects.push(json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": job}));
        let cron = json!({"schedule": "* * * * *", "jobTemplate": {"spec": job}});
        objects.push(json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": cron}));
    }
    let repository = Repository::with(&[("p.yaml", &stream(&policies)), ("m.yaml", &stream(&objects))]);
    for flags in ["", "--explain"] {
        let run = repository.run(&format!("check --policies p.yaml m.yaml {flags}"));
        let denials = Vec::from_iter(run.says(1, &[]).stdout.lines().filter(|line| line.contains(": no [p]")));
        assert_eq!(denials.len(), 3, "{}", run.stdout);
        assert!(denials.iter().all(|line| line.contains("web-true-true")), "{}", run.stdout);
    }
}

#[test]
fn check_names_the_exceptions_that_apply_and_those_that_cannot() {
    let (compiled, other) = (exception("a", FOR_ANN, json!({})), exception("b", FOR_ANN, json!({})));
    let repository = Repository::with(&[
        ("p.yaml", &stream(&[refusing("p")])),
        ("compiled.yaml", &stream(&[compiled])),
        ("other.yaml", &stream(&[other])),
        ("pod.yaml", &stream(&[pod()])),
    ]);
    let check = |rest: &str| repository.run(&format!("check --allow all --policies p.yaml pod.yaml {rest}"));
    check("--policies compiled.yaml --explain")
        .says(0, &["p (the exception ops/a applies)", "an exception took some object (--explain names it): p"])
        .lacks("matched nothing");
    check("--cluster other.yaml").says(1, &["the PolicyException \"ops/b\" is not compiled in, so it does not apply"]);
    check("other.yaml").says(1, &["exceptions in the input that are not compiled in, and so did not apply: ops/b"]);
    check("--policies compiled.yaml compiled.yaml").says(0, &[]).lacks("not compiled in");
}

#[test]
fn mistakes_in_an_exception_are_reported_once() {
    let naming = |name, kind| json!({"policyRefs": [{"name": name, "kind": kind}]});
    for (condition, fields, status, expected) in [
        ("true", naming("q", "ValidatingPolicy"), 0, "names the ValidatingPolicy `q`, which is not here"),
        ("true", naming("p", "ClusterPolicy"), 0, "did you mean `kind: ValidatingPolicy`?"),
        ("true", json!({"policyRefs": []}), 1, "`spec.policyRefs` must have at least one item"),
        ("true", json!({"expiresAt": "tomorrow"}), 1, "`spec.expiresAt` must be a date and time"),
        ("true", json!({"match": {}}), 1, "unknown field `spec.match`"),
        ("1 +", json!({}), 1, "[syntax]"),
        ("object.metadata.nmae == 'web'", json!({}), 1, "[unknown-field]"),
    ] {
        let repository = Repository::with(&[("p.yaml", &stream(&[refusing("p"), exception("a", condition, fields)]))]);
        let run = repository.run("lint p.yaml");
        run.says(status, &[expected]);
        assert_eq!([&run.stdout, &run.stderr].map(|said| said.matches(expected).count()).iter().sum::<usize>(), 1);
    }
}
