use serde_json::{Value, json};

use super::Program;
use super::expression::Expr;
use crate::driver::{Input, Options, linked};

/// Links a policy with these fields of its spec, and hands the program to `inspect`.
fn inspect(fields: Value, inspect: impl Fn(&Program<'_>) + Sync) {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let mut spec = json!({"matchConstraints": {"resourceRules": [rule]}});
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let policy = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": "p"}, "spec": spec,
    });
    let inputs = [Input::Inline { name: "p.json".into(), text: policy.to_string() }];
    // The first version that has `flatten`.
    let options = Options { kubernetes: "1.35".parse().unwrap(), ..Options::default() };
    let (report, result) = linked(&inputs, &options, inspect);
    assert!(result.is_some(), "{:?}", report.diagnostics);
}

#[test]
fn messages_keys_and_guards_are_settled() {
    let fields = json!({
        "validations": [
            {"expression": " object.kind != 'Pod' || has(object.spec.nodeName) || false "},
            {"expression": "object.kind != 'Pod' && true", "message": " say \"no\" "},
        ],
        "auditAnnotations": [{"key": "why", "valueExpression": "'because'"}],
    });
    inspect(fields, |program| {
        let policy = &program.policies[0];
        let settled: Vec<_> = policy.validations.iter().map(|it| (it.guard, it.message.as_str(), it.plain)).collect();
        let default = "failed expression: object.kind != 'Pod' || has(object.spec.nodeName) || false";
        assert_eq!(settled, [(Some(0), default, true), (Some(1), "say \"no\"", false)]);
        assert!(matches!(&policy.validations[0].expression.function.body, Expr::Any(operands) if operands.len() == 3));
        assert_eq!((policy.annotations[0].0.as_str(), policy.is_plain), ("p/why", false));
        assert_eq!(program.texts.fields.iter().filter(|name| *name == "kind").count(), 1);
    });
}

#[test]
fn a_name_that_is_bound_twice_has_two_slots() {
    inspect(
        json!({"validations": [{"expression": "[[1]].all(x, x.all(x, x > object.metadata.generation))"}]}),
        |program| {
            let function = &program.policies[0].validations[0].expression.function;
            assert_eq!(function.locals.iter().map(|local| &local.name).collect::<Vec<_>>(), ["x", "x"]);
            let Expr::Loop(outer) = &function.body else { panic!() };
            let Expr::Loop(inner) = &outer.body else { panic!() };
            let Expr::Charged(range, 1) = &inner.range else { panic!() };
            assert!(matches!(**range, Expr::Local(slot) if slot.0 == outer.member.0 && slot.0 != inner.member.0));
        },
    );
}

#[test]
fn what_only_an_unused_variable_holds_is_left_out() {
    let unused = json!({"name": "unused", "expression": "[1, 2].all(x, object.metadata.name.size() > x)"});
    inspect(json!({"variables": [unused], "validations": [{"expression": "false"}]}), |program| {
        assert!(program.policies[0].variables[0].expression.is_none());
        assert!(matches!(&program.shared[..], [only] if only.function.is_none()));
        assert!(program.texts.fields.is_empty());
    });
}

#[test]
fn a_validation_names_the_fields_that_it_tests() {
    let variables = json!([
        {"name": "all", "expression": "object.spec.containers + object.spec.?initContainers.orValue([])"},
        {"name": "bad", "expression": "object.spec.containers.filter(c, c.image == 'x').map(c, c.name)"},
        {"name": "spec", "expression": "object.kind == 'Pod' ? object.spec : object.spec"},
    ]);
    let image = "spec.containers[*].image";
    let cases = [
        ("object.kind != 'Pod' || object.spec.containers.all(c, c.image != 'x')", image),
        ("variables.all.all(c, c.image != 'x')", "spec.containers[*].image\nspec.initContainers[*].image"),
        ("size(variables.bad) == 0", image),
        ("variables.bad == []", image),
        ("object.spec.containers.filter(c, c.name != 'proxy').all(c, c.image != 'x')", image),
        ("object.spec.containers.map(c, c.image).all(image, image != 'x')", image),
        ("object.metadata.namespace == 'kube-system' || !has(variables.spec.nodeName)", "spec.nodeName"),
        (
            "has(object.spec.securityContext) && has(object.spec.securityContext.fsGroup)",
            "spec.securityContext.fsGroup",
        ),
        ("has(object.spec.nodeName) ? has(object.spec.hostname) : true", "spec.hostname"),
        ("has(object.spec.nodeName) ? false : has(object.spec.hostname)", "spec.nodeName\nspec.hostname"),
        ("'example.com/team' in object.metadata.labels", "metadata.labels[example.com/team]"),
        ("object.metadata.labels['app'] != ''", "metadata.labels.app"),
        ("object.metadata.labels[request.name] != ''", "metadata.labels[*]"),
        ("object.metadata.labels.all(key, value, key != 'a')", "metadata.labels"),
        ("'a' in object.metadata.finalizers", "metadata.finalizers"),
        ("object.spec.containers[0].image != 'x'", "spec.containers[0].image"),
        ("[object.spec.containers].all(c, c.all(c, c.image != 'x'))", image),
        ("object.spec.containers.map(c, c.ports).flatten().all(p, p.name != '')", "spec.containers[*].ports[*].name"),
        ("object.metadata.name.startsWith('a') || request.name == 'b'", "metadata.name"),
        ("object.kind != 'Pod'", "kind"),
        ("object == oldObject && request.name != 'a'", ""),
    ];
    let validations: Vec<_> = cases.iter().map(|case| json!({"expression": case.0})).collect();
    inspect(json!({"variables": variables, "validations": validations}), |program| {
        let found = program.policies[0].validations.iter().map(|it| (it.expression.source, it.fields.as_str()));
        let wrong: Vec<_> = found.zip(cases).filter(|(found, expected)| found != expected).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}
