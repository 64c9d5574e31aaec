//! What the compiler and the state work out beforehand changes neither an answer nor its cost.

use celadmit::{MemoryCluster, PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

fn registration(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn policy(name: &str, mut spec: Value) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    spec["matchConstraints"] = json!({"resourceRules": [rule]});
    registration("ValidatingAdmissionPolicy", name, spec)
}

fn binding(name: &str, policy: &str, mut spec: Value) -> Value {
    (spec["policyName"], spec["validationActions"]) = (policy.into(), json!(["Warn", "Audit"]));
    registration("ValidatingAdmissionPolicyBinding", name, spec)
}

fn load(items: &[Value]) -> PolicySet {
    let text = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let options = Options { allow: vec!["all".into()], ..Options::default() };
    let (report, set) = driver::load(&[Input::Inline { name: "p.json".into(), text }], &options);
    assert!(set.is_some(), "{:?}", report.diagnostics);
    set.unwrap_or_else(PolicySet::empty)
}

/// The messages and the cost. A traced evaluation, which follows no schedule, must give the same.
fn answer(set: &PolicySet, cluster: &MemoryCluster, kind: &str, spec: &Value) -> (Vec<String>, u64) {
    let pod = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "x", "namespace": "n"}, "spec": spec});
    let [scheduled, traced] = [set.evaluator(cluster), set.evaluator(cluster).traced()].map(|evaluator| {
        let (mut scratch, mut response) = (Scratch::new(), Vec::new());
        let decision = evaluator.validate(&Request::create(&pod).resource("pods"), &mut scratch).ok()?;
        decision.write_review(&mut response);
        let messages = decision.warnings().map(|warning| warning.message.to_owned());
        Some((response, (messages.collect(), decision.cost())))
    });
    assert!(scheduled.is_some() && scheduled == traced, "{kind} {spec}");
    scheduled.unwrap_or_default().1
}

#[test]
fn a_run_of_has_gives_what_its_tests_give_one_by_one() {
    let mut specs = vec![json!(null), json!(1), json!([]), json!({}), json!({"z": 1})];
    for key in ["c", "b", "a"] {
        specs.extend(specs.clone().into_iter().map(|inner| json!({key: inner})));
    }
    for (operator, not, neutral) in [(" && ", "", "true"), (" || ", "!", "false")] {
        for paths in [&["a", "a.b", "a.b.c"][..], &["a.b", "a.b.c"], &["a", "b", "b.c"]] {
            let tests: Vec<_> = paths.iter().map(|path| format!("{not}has(x.{path})")).collect();
            // A constant costs nothing, and keeps the tests apart.
            let [joined, apart] = [operator.to_owned(), format!("{operator}{neutral}{operator}")].map(|between| {
                let expression = format!("[object.spec].all(x, {})", tests.join(&between));
                let validations = json!({"validations": [{"expression": expression, "message": "no"}]});
                load(&[policy("p", validations), binding("p", "p", json!({}))])
            });
            for spec in &specs {
                let [joined, apart] = [&joined, &apart].map(|set| {
                    let (messages, cost) = answer(set, &set.cluster(), "Pod", spec);
                    (Vec::from_iter(messages.iter().map(|it| it.rsplit("error: ").next().unwrap().to_owned())), cost)
                });
                assert_eq!(joined, apart, "{tests:?} on {spec}");
            }
        }
    }
}

#[test]
fn validations_for_other_kinds_are_settled_only_for_the_resources_own_kind() {
    let validations = json!({"validations": [
        {"expression": "object.kind != 'Job' || has(object.spec.a) || has(object.spec.b)", "message": "job"},
        {"expression": "['Pod'].all(kind, object.kind != kind) || has(object.spec.a)", "message": "pod"},
        {"expression": "object.kind != 'Job'", "message": "no jobs"},
    ]});
    let set = load(&[policy("p", validations), binding("p", "p", json!({})), binding("q", "p", json!({}))]);
    for (kind, messages) in [("Pod", &["pod"][..]), ("Job", &["job", "no jobs"]), ("Other", &[])] {
        assert_eq!(answer(&set, &set.cluster(), kind, &json!({})).0, messages.repeat(2));
    }
}

#[test]
fn a_schedule_and_its_read_plan_follow_the_bindings_and_params() {
    let spec = json!({
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "validations": [{"expression": "!has(object.spec.a)", "messageExpression": "'of ' + params.data.by"}],
    });
    let param = |by| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c", "namespace": "m"}, "data": {"by": by}});
    let reference = json!({"paramRef": {"name": "c", "namespace": "m", "parameterNotFoundAction": "Allow"}});
    let set = load(&[policy("p", spec)]);
    let messages = |cluster: &MemoryCluster| answer(&set, cluster, "Pod", &json!({"a": 1})).0;

    let mut cluster = set.cluster();
    cluster.apply(&param("one")).unwrap();
    assert!(messages(&cluster).is_empty());
    cluster.apply(&binding("b", "p", reference)).unwrap();
    assert_eq!(messages(&cluster), ["of one"]);
    let earlier = cluster.clone();
    cluster.apply(&param("two")).unwrap();
    assert_eq!([messages(&cluster), messages(&earlier)], [["of two"], ["of one"]]);
    cluster.remove("v1", "ConfigMap", "m", "c");
    assert!(messages(&cluster).is_empty());
    cluster.revert(&earlier, "v1", "ConfigMap", "m", "c");
    assert_eq!(messages(&cluster), ["of one"]);
    cluster.remove("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "", "b");
    assert!(messages(&cluster).is_empty());
}
