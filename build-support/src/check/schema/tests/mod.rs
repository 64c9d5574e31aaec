//! Runs policies through the stages up to the schema check.

mod values;

use std::path::PathBuf;

use celadmit_manifest::schema::Version;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::load::{self, Input};

const PODS: &str = "/pods";
const DEPLOYMENTS: &str = "apps/deployments";
const WORKLOADS: &str = "/pods apps/deployments batch/cronjobs";
const ORDERS: &str = "shop.example.com/orders";

const WARNINGS: &[Code] =
    &[Code::MissingBinding, Code::SometimesNull, Code::UnguardedRead, Code::UnguardedNull, Code::NeverFails];

fn lint(input: Input) -> Vec<Diagnostic> {
    lint_allowing(input, WARNINGS)
}

fn lint_allowing(input: Input, allowed: &[Code]) -> Vec<Diagnostic> {
    let mut diagnostics = Diagnostics::allowing(allowed);
    let loaded = load::load(&[input], Version::default(), Default::default(), &mut diagnostics);
    for policy in &loaded.policies {
        let parsed = crate::parse::parse(policy, &mut diagnostics);
        crate::check::check(policy, parsed, &loaded.schemas, Version::default(), &mut diagnostics);
    }
    diagnostics.finish()
}

fn lint_spec(resources: &str, spec: Value) -> Vec<Diagnostic> {
    lint(policy(resources, &["*"], spec))
}

/// `resources` holds `GROUP/RESOURCE` for each rule.
fn policy(resources: &str, operations: &[&str], mut spec: Value) -> Input {
    let rule = |(group, resource)| {
        // A wildcard version takes in alpha and beta kinds too.
        json!({"apiGroups": [group], "apiVersions": ["*"], "operations": operations, "resources": [resource]})
    };
    let rules: Vec<_> = resources.split(' ').map(|name| rule(name.split_once('/').unwrap())).collect();
    spec["matchConstraints"] = json!({"resourceRules": rules});
    let policy = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": "example"}, "spec": spec,
    });
    let order = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {
        "price": {"type": "number"},
        "gift-wrap": {"type": "boolean"},
        "note": {"type": "string", "nullable": true},
        "box": {"type": "object", "nullable": true, "required": ["open"], "properties": {"open": {"type": "boolean"}}},
        "tags": {"type": "array", "nullable": true, "items": {"type": "string", "nullable": true}},
        "tier": {"type": "string", "enum": ["gold", "silver"]},
        "tiers": {"type": "object", "additionalProperties": {"type": "string", "enum": ["gold"]}},
        "sizes": {"type": "array", "items": {"type": "integer", "enum": [1, 2]}},
        "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "orders.shop.example.com"},
        "spec": {
            "group": "shop.example.com", "scope": "Namespaced", "names": {"kind": "Order", "plural": "orders"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": order}}],
        },
    });
    let text = json!({"apiVersion": "v1", "kind": "List", "items": [policy, crd]}).to_string();
    Input::Inline { name: "example.json".to_owned(), text }
}

fn lint_expression(resources: &str, expression: &str) -> Vec<Diagnostic> {
    let param_kind = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    lint_spec(resources, json!({"paramKind": param_kind, "validations": [{"expression": expression}]}))
}

fn only(resources: &str, expression: &str) -> Diagnostic {
    let mut found = lint_expression(resources, expression);
    assert_eq!(found.len(), 1, "{expression}: {found:#?}");
    found.remove(0)
}

#[test]
fn an_unknown_field_is_underlined_once() {
    for (resources, expression) in [
        (PODS, "object.spec.typo.deeper.still == 1"),
        (PODS, "has(oldObject.spec.typo)"),
        (PODS, "params.typo == 1"),
        (PODS, "object.?spec.?typo.orValue(1) == 1"),
        (PODS, "object.?spec.securityContext.orValue({}).typo == 1"),
        (PODS, "object.?spec.optMap(spec, spec.typo).hasValue()"),
        (PODS, "object.spec.containers[0].typo == 1"),
        (PODS, "object.spec.containers.all(i, c, c.typo == i)"),
        (PODS, "object.spec.containers.filter(c, c.tty).map(c, c.resources).all(r, has(r.typo))"),
        (PODS, "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, has(c.typo))"),
        (PODS, "(object.spec.hostPID ? object.spec.containers : []).exists(c, has(c.typo))"),
        (PODS, "[object.spec, oldObject.spec].all(spec, has(spec.typo))"),
        (WORKLOADS, "object.spec.?template.spec.typo.hasValue()"),
        ("*/*", "has(object.metadata.typo)"),
        ("apps/*", "has(object.spec) && has(object.spec.typo)"),
        ("other.example.com/things", "has(object.metadata.typo)"),
        ("/pods extensions/ingresses", "has(object.spec.typo)"),
        (ORDERS, "has(object.spec.typo)"),
    ] {
        let found = only(resources, expression);
        assert_eq!((found.code, found.underlined_text()), (Code::UnknownField, Some("typo")), "{expression}");
    }
}

#[test]
fn an_unknown_field_comes_with_what_was_meant() {
    for (resources, expression, help) in [
        (DEPLOYMENTS, "object.spec.replica <= 5", "did you mean `replicas`?"),
        (PODS, "has(object.spec.hostPid)", "did you mean `hostPID`?"),
        (PODS, "'hostNetwrok' in object.spec", "did you mean `hostNetwork`?"),
        (PODS, "object['spce'] != null", "did you mean `spec`?"),
        (DEPLOYMENTS, "has(object.spec.containers)", "did you mean `template.spec.containers`?"),
        ("apps/deployments/scale", "has(object.spec.template)", "the fields are `replicas`"),
        ("/pods/exec", "has(object.spec)", "`command`"),
        (ORDERS, "has(object.spec.gift__dash__wrap)", "write `['gift-wrap']`"),
        ("storage.k8s.io/csinodes", "has(object.status)", "from 1.37 on"),
    ] {
        let found = only(resources, expression);
        assert!(found.help.as_ref().is_some_and(|text| text.contains(help)), "{expression}: {:?}", found.help);
    }
}

#[test]
fn a_diagnostic_names_the_kinds_that_reach_it() {
    for (expression, kinds) in [
        ("has(object.spec.typo)", &["CronJob", "Deployment", "Pod"][..]),
        ("has(object.spec.template) && has(object.spec.template.typo)", &["Deployment"]),
        ("object.kind != 'Deployment' || has(object.spec.containers)", &["Deployment"]),
        ("['Pod', 'CronJob'].all(k, object.kind != k) || has(object.spec.template)", &["CronJob", "Pod"]),
        ("object.kind in ['Pod'] ? true : has(object.spec.containers)", &["CronJob", "Deployment"]),
    ] {
        assert_eq!(only(WORKLOADS, expression).kinds, kinds, "{expression}");
    }
}

#[test]
fn a_mismatch_says_which_types_meet() {
    for (resources, expression, message) in [
        (DEPLOYMENTS, "object.spec.replicas == '3'", "comparing int with string is always false"),
        (DEPLOYMENTS, "object.spec.?replicas.orValue(1) != '3'", "comparing int with string is always true"),
        (DEPLOYMENTS, "object.spec.replicas == request.name", "comparing int with string is always false"),
        (DEPLOYMENTS, "object.spec.replicas.startsWith('1')", "int has no method `startsWith(string)`"),
        (DEPLOYMENTS, "size(object.spec.replicas) > 0", "`size` does not take (int)"),
        (DEPLOYMENTS, "object.spec.replicas <= params.data.max", "`<=` does not apply to int and string"),
        (DEPLOYMENTS, "'n: ' + object.spec.replicas != ''", "`+` does not apply to string and int"),
        (DEPLOYMENTS, "object.spec.replicas in ['1', '2']", "int is never in list(string)"),
        (DEPLOYMENTS, "object.spec.replicas && true", "a condition must be a bool, not int"),
        (DEPLOYMENTS, "object.spec.replicas.all(n, n > 0)", "cannot iterate over int"),
        (PODS, "object.spec.containers.image != 'x'", "cannot select `image` from list(Container)"),
        (PODS, "object.spec.containers['web'].tty == true", "cannot index list(Container) with string"),
        (PODS, "'web' in object.metadata.name", "`in` needs a list or a map, not string"),
        (PODS, "object.spec.overhead['cpu'] <= 2", "`<=` does not apply to string and int"),
        (PODS, "object.status.startTime > timestamp(0)", "`>` does not apply to string and timestamp"),
        (ORDERS, "object.spec.note == true", "comparing string with bool is always false"),
    ] {
        let found = only(resources, expression);
        assert_eq!((found.code, found.message.as_str()), (Code::TypeMismatch, message));
    }
}

#[test]
fn what_can_work_draws_no_diagnostic() {
    for (resources, expression) in [
        (WORKLOADS, "has(object.spec.containers) || has(object.spec.template) || has(object.spec.schedule)"),
        ("/pods apps/deployments", "object.spec.?template.spec.orValue(object.spec).containers.all(c, c.image != '')"),
        (PODS, "object.kind != 'Deployment' || object.spec.replicas > 1"),
        (PODS, "request.kind.kind != 'Deployment' || object.spec.replicas > 1"),
        (PODS, "request.resource.resource == 'deployments' ? object.spec.replicas > 1 : true"),
        (PODS, "object.spec.containers.all(object, has(object.image))"),
        (PODS, "object.spec.containers.all(c, [c.livenessProbe.httpGet.port].all(p, p in [80] || p == 'http'))"),
        (PODS, "quantity(object.spec.overhead.cpu).isLessThan(quantity('1'))"),
        (PODS, "type(object.spec.overhead.cpu) == int ? object.spec.overhead.cpu < 2 : true"),
        (PODS, "timestamp(object.metadata.creationTimestamp) > timestamp(0)"),
        (PODS, "object.metadata.creationTimestamp == namespaceObject.metadata.creationTimestamp"),
        (PODS, "object.spec.priority == 1.0 && object.spec.priority < 2.5 && object.spec.priority != null"),
        (PODS, "object.spec.securityContext != {} && object.spec.volumes != [] && object.spec == oldObject.spec"),
        (PODS, "object.spec.volumes.all(v, size(v) == 2 && v.all(key, v[key] != null))"),
        (PODS, "['nfs', 'newer'].all(key, object.spec.volumes.all(v, !(key in v)))"),
        (PODS, "object.spec.containers.all(c, c.args.orValue([]).join(' ') != '')"),
        (PODS, "dyn(object.spec).newer == 1"),
        ("/pods/*", "has(object.spec) && has(object.spec.nodeName) || has(object.command)"),
        ("*/*", "object.?spec.anything.orValue(1) == 1"),
        ("/pods other.example.com/things", "object.kind == 'Pod' || object.spec.anything == 1"),
        (ORDERS, "object.spec.price > 1 && object.spec.extra.anything == 1 && object.spec['gift-wrap']"),
    ] {
        assert_eq!(lint_expression(resources, expression), [], "{expression}");
    }
}

#[test]
fn a_match_condition_keeps_a_kind_from_the_rest_of_the_policy() {
    let spec = json!({
        "matchConditions": [{"name": "not-pods", "expression": "object.kind != 'Pod'"}],
        "validations": [{"expression": "has(object.spec.containers)"}],
    });
    let found = lint_spec(WORKLOADS, spec);
    assert_eq!(found.iter().map(|found| &found.kinds).collect::<Vec<_>>(), [&["CronJob", "Deployment"]]);
}

#[test]
fn every_expression_of_a_policy_is_checked() {
    let spec = json!({
        "paramKind": {"apiVersion": "shop.example.com/v1", "kind": "Order"},
        "matchConditions": [{"name": "a", "expression": "has(object.typo)"}],
        "variables": [
            {"name": "all", "expression": "object.spec.containers"},
            {"name": "lost", "expression": "params.spec.typo"},
        ],
        "validations": [
            {"expression": "variables.lost.deeper == 1", "messageExpression": "'' + object.typo"},
            {"expression": "variables.all.all(c, has(c.typo))"},
        ],
        "auditAnnotations": [{"key": "a", "valueExpression": "string(object.typo)"}],
    });
    let mut fields: Vec<_> = lint_spec(PODS, spec).into_iter().map(|found| found.field.unwrap()).collect();
    fields.sort();
    let expected = [
        "spec.auditAnnotations[0].valueExpression",
        "spec.matchConditions[0].expression",
        "spec.validations[0].messageExpression",
        "spec.validations[1].expression",
        "spec.variables[1].expression",
    ];
    assert_eq!(fields, expected);
}

fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap()).join(path)
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn published_policies_draw_errors_only_for_their_bugs() {
    assert_eq!(lint(Input::Path(corpus("kubescape/policies"))), []);

    // Its message applies `string` to the map of labels.
    let found = lint(Input::Path(corpus("kyverno/policies")));
    let (probes, others): (Vec<_>, Vec<_>) =
        found.iter().partition(|found| found.file.as_ref().unwrap().ends_with("require-pod-probes.yaml"));
    assert!(!probes.is_empty() && probes.iter().all(|bug| bug.kinds == ["CronJob"]), "{probes:#?}");
    let [bug] = &others[..] else { panic!("{others:#?}") };
    assert!(bug.file.as_ref().unwrap().ends_with("require-labels.yaml"), "{bug}");
    assert_eq!((bug.code, bug.underlined_text()), (Code::TypeMismatch, Some("string")));
}

#[test]
fn recorded_mistakes_are_errors_at_their_field() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance/corpus/refused/mistakes.jsonl");
    let lines = std::fs::read_to_string(path).unwrap();
    assert_eq!(lines.lines().count(), 30);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = json!({"apiVersion": "v1", "kind": "List", "items": case["objects"]}).to_string();
        let found = lint(Input::Inline { name: "mistake.json".to_owned(), text });
        let fields: Vec<_> = found.iter().map(|found| found.field.as_deref()).collect();
        assert_eq!(fields, [case["field"].as_str()], "{}: {found:#?}", case["name"]);
    }
}

/// Each diagnostic as `CODE UNDERLINE`.
fn summary(resources: &str, operations: &[&str], spec: Value) -> String {
    let found = lint_allowing(policy(resources, operations, spec), &[Code::MissingBinding]);
    Vec::from_iter(found.iter().map(|found| format!("{} {}", found.code, found.underlined_text().unwrap()))).join(", ")
}

#[test]
fn a_read_is_reported_unless_a_guard_covers_it() {
    let mut wrong = Vec::new();
    for (resources, expression, expected) in [
        (PODS, "'k' in object.metadata.annotations", "unguarded-read annotations"),
        (PODS, "object.metadata.labels['a'] == 'b' || object.metadata.labels['a'] == 'c'", "unguarded-read labels"),
        (PODS, "has(object.metadata.labels) && object.metadata.labels.a == 'b'", "unguarded-read a"),
        (PODS, "has(object.metadata.labels) && 'a' in object.metadata.labels && object.metadata.labels.a == ''", ""),
        (PODS, "object.spec.hostPID == false || !has(object.spec.hostPID)", ""),
        (PODS, "has(object.spec.hostPID) || object.spec.hostPID", "unguarded-read hostPID"),
        (PODS, "object.spec.?nodeName.orValue('') == '' || object.spec.nodeName == 'a'", ""),
        (PODS, "object.spec.?nodeName.hasValue() ? object.spec.nodeName == 'a' : true", ""),
        (PODS, "size(object.spec.?volumes.orValue([])) == 0 || object.spec.volumes[0].name == 'a'", ""),
        (PODS, "object.spec.?volumes.orValue([]).filter(v, has(v.nfs)).all(v, v.nfs.path == '/')", ""),
        (PODS, "object.spec.containers.all(c, has(c.args)) && object.spec.containers.all(c, 'a' in c.args)", ""),
        (
            PODS,
            "object.spec.containers.exists(c, has(c.args)) && object.spec.containers.all(c, 'a' in c.args)",
            "unguarded-read args",
        ),
        (PODS, "!has(object.metadata.labels) || object.metadata.labels.all(k, object.metadata.labels[k] != '')", ""),
        (PODS, "['a', 'b'].all(k, k in object.metadata.?labels.orValue({}) && object.metadata.labels[k] != '')", ""),
        (PODS, "request.subResource == 'status'", "unguarded-read subResource"),
        (PODS, "request.namespace != request.userInfo.username", ""),
        (PODS, "oldObject.spec == object.spec", "sometimes-null oldObject"),
        (PODS, "oldObject == null || oldObject.spec == object.spec", ""),
        (PODS, "oldObject.spec == object.spec || request.operation == 'CREATE'", ""),
        (PODS, "request.operation == 'UPDATE' || oldObject.spec == object.spec", "always-null oldObject"),
        ("/pods /nodes", "namespaceObject.metadata.name != 'a'", "sometimes-null namespaceObject"),
        (
            PODS,
            "object.kind != 'Deployment' || object.spec.replicas > 1",
            "never-fails object.kind != 'Deployment' || object.spec.replicas > 1",
        ),
        (WORKLOADS, "object.spec.containers.size() > 1", "unknown-field containers"),
        (WORKLOADS, "object.spec.containers.size() > 1 || object.kind != 'Pod'", ""),
        (WORKLOADS, "!object.kind.matches('^Pod$') || object.spec.containers.size() > 1", "unguarded-read containers"),
        (WORKLOADS, "has(object.spec.containers) || has(object.spec.template.spec)", "unknown-field template"),
        (PODS, "has(object.spec.typo) && has(object.spec.typos)", "unknown-field typo, unknown-field typos"),
    ] {
        let found = summary(resources, &["CREATE", "UPDATE"], json!({"validations": [{"expression": expression}]}));
        if found != expected {
            wrong.push((expression, found));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_guard_counts_across_a_policys_expressions() {
    let variables = json!([
        {"name": "none", "expression": "!has(object.spec.volumes)"},
        {"name": "volumes", "expression": "object.spec.volumes"},
    ]);
    let conditions = json!([{"name": "some", "expression": "has(object.spec.volumes)"}]);
    let (few, guarded) = ("size(variables.volumes) < 3", "variables.none || size(variables.volumes) < 3");
    for (conditions, expression, message, expected) in [
        (&json!([]), few, "'no'", "unguarded-read volumes"),
        (&json!([]), guarded, "'no'", ""),
        (&conditions, few, "'no'", ""),
        (&json!([]), guarded, "'first: ' + object.spec.volumes[0].name", ""),
        (&json!([]), guarded, "'on ' + object.spec.nodeName", "unguarded-read nodeName"),
    ] {
        let validations = json!([{"expression": expression, "messageExpression": message}]);
        let spec = json!({"matchConditions": conditions, "variables": variables, "validations": validations});
        assert_eq!(summary(PODS, &["CREATE"], spec), expected, "{expression}, {message}");
    }
}

#[test]
fn a_refused_expression_leaves_the_others_checked() {
    let variables = |second| json!([{"name": "a", "expression": "1"}, {"name": "a", "expression": second}]);
    for (key, value, code) in [
        ("matchConditions", json!([{"name": "a", "expression": "1 = 1"}]), Code::Syntax),
        ("auditAnnotations", json!([{"key": "a", "valueExpression": "1 + 'a'"}]), Code::Type),
        ("variables", variables("1 +"), Code::Syntax),
        ("variables", variables("variables.a + 1"), Code::Type),
    ] {
        let spec = json!({key: value, "validations": [{"expression": "has(object.spec.typo)"}]});
        let mut codes: Vec<_> = lint_spec(PODS, spec).iter().map(|found| found.code).collect();
        codes.sort();
        assert_eq!(codes, [code, Code::UnknownField], "{value}");
    }
}

#[test]
fn a_refused_match_condition_may_have_been_a_guard() {
    let conditions = json!([{"name": "pods", "expression": "object.kind = 'Pod'"}]);
    let spec = json!({"matchConditions": conditions, "validations": [{"expression": "object.spec.containers == []"}]});
    let codes: Vec<_> = lint_spec(WORKLOADS, spec).iter().map(|found| found.code).collect();
    assert_eq!(codes, [Code::Syntax]);
}

#[test]
fn only_what_a_schema_lets_be_absent_needs_a_guard() {
    let param_kind = json!({"apiVersion": "example.com/v1", "kind": "Limit"});
    for (resources, expression, expected) in [
        ("example.com/widgets", "object.spec.parts.all(p, p.size < oldObject.spec['size'])", ""),
        ("example.com/widgets", "object.metadata.labels.size() > 1", "unguarded-read labels"),
        (PODS, "object.spec.priority < params.spec.max", ""),
        (PODS, "params.metadata.labels.size() > 1", "unguarded-read labels"),
        (ORDERS, "has(object.spec.price)", "unguarded-read spec"),
        (PODS, "oldObject.metadata.resourceVersion != oldObject.metadata.uid", ""),
        ("example.com/widgets", "oldObject.metadata.resourceVersion != oldObject.metadata.uid", ""),
    ] {
        let spec = json!({"paramKind": param_kind, "validations": [{"expression": expression}]});
        assert_eq!(summary(resources, &["UPDATE"], spec), expected, "{expression}");
    }
}

#[test]
fn a_guard_that_can_fail_still_keeps_other_kinds_away() {
    for (expression, is_error) in [
        ("!(object.kind in params.data.kinds.split(',')) || object.spec.replicas > 1", false),
        ("oldObject.kind != 'Deployment' || object.spec.replicas > 1", false),
        ("!has(params.data) || object.spec.replicas > 1", true),
        ("size(params.data) < object.spec.replicas", true),
    ] {
        let spec = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}, "validations": [{"expression": expression}]});
        let found = lint(policy(WORKLOADS, &["CREATE", "UPDATE"], spec));
        assert_eq!(found.iter().any(|found| found.code == Code::UnknownField), is_error, "{expression}");
    }
}
