//! What a ValidatingPolicy answers, in the words of Kyverno's webhook.

use std::fs::File;

use serde_json::{Value, json};

use crate::repository::{Repository, Run};

/// A policy for Pods that denies, with these fields in its spec besides.
pub fn policy(name: &str, fields: Value) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let mut spec = json!({"matchConstraints": {"resourceRules": [rule]}});
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"apiVersion": "policies.kyverno.io/v1", "kind": "ValidatingPolicy", "metadata": {"name": name}, "spec": spec})
}

pub fn refusing(name: &str) -> Value {
    policy(name, json!({"validations": [{"expression": "object.metadata.name == ''", "message": "no"}]}))
}

pub fn pod() -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "web", "namespace": "shop", "annotations": {"owner": "ann"}},
        "spec": {"containers": [{"name": "web", "image": "web:1"}]},
    })
}

pub fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

/// What `review` answers to the creation of a Pod. It decodes only what the read plans keep.
pub fn answer(policies: &[Value], pod: &Value) -> Value {
    let request = json!({
        "uid": "u-1",
        "operation": "CREATE",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "name": pod["metadata"]["name"].as_str().unwrap_or_default(),
        "namespace": pod["metadata"]["namespace"],
        "userInfo": {"username": "ann"},
        "object": pod,
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let repository = Repository::with(&[("p.yaml", &stream(policies)), ("review.json", &review.to_string())]);
    let input = File::open(repository.path().join("review.json")).unwrap();
    let run = Run::of(repository.command("review --policies p.yaml --allow all").stdin(input));
    run.says(0, &[]).json_lines()[0]["response"].take()
}

/// Empty if the request is allowed.
pub fn denial(policies: &[Value], pod: &Value) -> String {
    let response = answer(policies, pod);
    assert_eq!(response["allowed"], response["status"]["message"].is_null());
    response["status"]["message"].as_str().unwrap_or_default().into()
}

const BROKEN: &str = "object.metadata.annotations.absent == 'x'";

#[test]
fn messages_and_errors_have_kyvernos_words() {
    let computed =
        |text: &str| json!({"validations": [{"expression": "false", "message": "m", "messageExpression": text}]});
    let conditions = |failure_policy: &str, all: &[&str]| {
        let all =
            Vec::from_iter(all.iter().enumerate().map(|(at, it)| json!({"name": format!("c{at}"), "expression": it})));
        json!({"failurePolicy": failure_policy, "matchConditions": all, "validations": [{"expression": "false", "message": "m"}]})
    };
    let annotated = |test: &str| {
        let annotation = json!({"key": "k", "valueExpression": "string(object.metadata.annotations.absent)"});
        json!({"validations": [{"expression": test}], "auditAnnotations": [annotation]})
    };
    for (fields, expected) in [
        (
            json!({"validations": [{"expression": "true"}, {"expression": "false"}, {"expression": BROKEN}]}),
            "Policy p failed: CEL expression validation failed at index 1",
        ),
        (json!({"validations": [{"expression": "false", "message": " a\nb\n"}]}), "Policy p failed:  a\nb\n"),
        (computed("'a\\n' + string(dyn(request).uid)"), "Policy p failed: a\nu-1"),
        (computed("''"), "Policy p failed: CEL expression validation failed at index 0"),
        (
            computed("string(object.metadata.annotations.absent)"),
            "Policy p failed: failed to evaluate message expression: no such key: absent",
        ),
        (
            json!({"failurePolicy": "Ignore", "variables": [{"name": "v", "expression": BROKEN}], "validations": [{"expression": "variables.v"}]}),
            "Policy p error: error: no such key: absent",
        ),
        (
            conditions("Fail", &[BROKEN, BROKEN]),
            "Policy p error: failed to load context: no such key: absent; no such key: absent",
        ),
        (conditions("Fail", &[BROKEN, "false"]), ""),
        (conditions("Ignore", &[BROKEN]), ""),
        (conditions("Fail", &["namespaceObject.metadata.name == 'shop'"]), "Policy p failed: m"),
        (
            annotated("true"),
            "Policy p error: failed to load context: failed to evaluate auditAnnotation 'k': no such key: absent",
        ),
        (annotated("false"), "Policy p error: error: failed to evaluate auditAnnotation 'k': no such key: absent"),
    ] {
        assert_eq!(denial(&[policy("p", fields.clone())], &pod()), expected, "{fields}");
    }
}

#[test]
fn an_expression_has_a_cost_limit_and_a_policy_has_no_budget() {
    let mut pod = pod();
    pod["spec"]["containers"][0]["args"] = json!(vec!["a"; 350]);
    let pairs = "object.spec.containers[0].args.all(a, object.spec.containers[0].args.all(b, true))";
    let many = policy("p", json!({"validations": vec![json!({"expression": pairs}); 40]}));
    assert_eq!(denial(std::slice::from_ref(&many), &pod), "");
    pod["spec"]["containers"][0]["args"] = json!(vec!["a"; 1000]);
    assert_eq!(denial(&[many], &pod), "Policy p error: error: operation cancelled: actual cost limit exceeded");
}

#[test]
fn a_denial_lists_every_policy_and_actions_choose_what_follows() {
    let acting = |name, actions| {
        let mut policy = refusing(name);
        policy["spec"]["validationActions"] = actions;
        policy["spec"]["auditAnnotations"] =
            json!([{"key": "owner", "valueExpression": "string(object.metadata.annotations.owner)"}]);
        policy
    };
    let all = [refusing("a"), acting("b", json!(["Warn", "Deny"])), acting("c", json!(["Audit"]))];
    let response = answer(&all, &pod());
    assert_eq!(response["status"]["message"], "Policy a failed: no; Policy b failed: no");
    assert_eq!(response["status"]["code"], 400);
    assert_eq!(response["warnings"], json!(["Policy b failed: no"]));
    assert_eq!(["b/owner", "c/owner"].map(|key| &response["auditAnnotations"][key]), [&json!("ann"); 2]);
    assert_eq!(denial(&all[2..], &pod()), "");
}

#[test]
fn the_api_servers_policies_come_first_and_a_binding_is_only_for_them() {
    let mut native = refusing("z");
    (native["apiVersion"], native["kind"]) =
        (json!("admissionregistration.k8s.io/v1"), json!("ValidatingAdmissionPolicy"));
    let binding = |action| {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": "z"},
            "spec": {"policyName": "z", "validationActions": [action]},
        })
    };
    assert_eq!(
        denial(&[refusing("a"), refusing("z"), native.clone(), binding("Deny")], &pod()),
        "ValidatingAdmissionPolicy 'z' with binding 'z' denied request: no"
    );
    let response = answer(&[refusing("z"), native, binding("Warn")], &pod());
    assert_eq!(response["status"]["message"], "Policy z failed: no");
    assert_eq!(response["warnings"].as_array().map(Vec::len), Some(1));
}

#[test]
fn a_policy_keeps_to_its_namespace_its_names_and_its_evaluation() {
    let within = |namespace| {
        let mut policy = refusing("p");
        (policy["kind"], policy["metadata"]["namespace"]) = (json!("NamespacedValidatingPolicy"), json!(namespace));
        policy
    };
    assert_eq!(denial(&[within("bank")], &pod()), "");
    assert_eq!(denial(&[within("bank"), within("shop")], &pod()), "Policy p failed: no");

    let mut disabled = refusing("p");
    disabled["spec"]["evaluation"] = json!({"admission": {"enabled": false}});
    assert_eq!(denial(&[disabled], &pod()), "");

    let mut named = policy("p", json!({"validations": [{"expression": "false", "message": "no"}]}));
    named["spec"]["matchConstraints"]["resourceRules"][0]["resourceNames"] = json!(["web"]);
    for (prefix, expected) in [("web-", "Policy p failed: no"), ("db-", "")] {
        let mut pod = pod();
        pod["metadata"] = json!({"generateName": prefix, "namespace": "shop"});
        assert_eq!(denial(std::slice::from_ref(&named), &pod), expected);
    }
}

fn tenant() -> Value {
    let owner = json!({"apiVersion": "example.com/v1", "kind": "Tenant", "name": "blue", "uid": "1"});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "ownerReferences": [owner]}})
}

#[test]
fn a_namespace_has_all_its_metadata() {
    let unowned = "!has(dyn(namespaceObject).metadata.ownerReferences)";
    let policies = stream(&[policy("p", json!({"validations": [{"expression": unowned, "message": "owned"}]}))]);
    Repository::with(&[("p.yaml", &policies), ("pod.yaml", &stream(&[pod()])), ("ns.yaml", &stream(&[tenant()]))])
        .run("check --policies p.yaml --cluster ns.yaml pod.yaml")
        .says(1, &["Pod shop/web: owned"]);
}

#[test]
fn a_request_for_a_namespace_sees_it_unless_it_is_new() {
    let with = |operation: &str| {
        let validation = json!({"expression": "namespaceObject.metadata.name != 'shop'", "message": "kept"});
        let rule =
            json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": [operation], "resources": ["namespaces"]});
        let guard = policy("p", json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}));
        Repository::with(&[("p.yaml", &stream(&[guard])), ("ns.yaml", &stream(&[tenant()]))])
    };
    with("DELETE").run("check --delete --policies p.yaml ns.yaml").says(1, &["Namespace shop: kept"]);
    with("CREATE").run("lint p.yaml").says(1, &["[always-null]"]);
}

#[test]
fn a_secret_that_is_encoded_again_is_withheld() {
    let message = "base64.encode(bytes('x' + resource.Get('v1', 'secrets', 'shop', 'key').data.token))";
    let telling = policy("p", json!({"validations": [{"expression": "false", "messageExpression": message}]}));
    let metadata = json!({"name": "key", "namespace": "shop"});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": "horse"}});
    Repository::with(&[("p.yaml", &stream(&[telling, secret])), ("pod.yaml", &stream(&[pod()]))])
        .run("check --policies p.yaml pod.yaml")
        .says(1, &["Pod shop/web: [redacted: "]);
}
