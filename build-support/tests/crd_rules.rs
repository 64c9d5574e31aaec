//! The types that a CRD's rules see, the mistakes reported in them, and the code that they become.
#![cfg(test)]

use celadmit_build::driver::{self, Input, Options};
use celadmit_build::{Code, Diagnostic};
use serde_json::{Value, json};

/// A CRD with two versions, whose `spec` has these rules.
fn crd(rules: Value) -> Value {
    let text = json!({"type": "string", "maxLength": 9});
    let formatted = |format| json!({"type": "string", "format": format});
    let point = json!({"type": "object", "properties": {"x": {"type": "integer"}}});
    let spec = json!({"type": "object", "x-kubernetes-validations": rules, "properties": {
        "replicas": {"type": "integer"},
        "ratio": {"type": "number"},
        "port": {"x-kubernetes-int-or-string": true},
        "since": formatted("date-time"),
        "timeout": formatted("duration"),
        "key": formatted("byte"),
        "max-age": {"type": "integer"},
        "namespace": text,
        "while": text,
        "labels": {"type": "object", "maxProperties": 9, "additionalProperties": text},
        "from": point,
        "to": point,
        "raw": {"x-kubernetes-preserve-unknown-fields": true},
        "template": {"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true},
    }});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let version = |name, storage| json!({"name": name, "served": true, "storage": storage, "schema": schema});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [version("v1", true), version("v2", false)],
        },
    })
}

fn inputs(crd: &Value) -> [Input; 1] {
    [Input::Inline { name: "crd.json".into(), text: format!("{crd:#}") }]
}

fn mistakes(rule: Value) -> Vec<Diagnostic> {
    driver::lint(&inputs(&crd(json!([rule]))), &Options::default()).diagnostics
}

#[test]
fn self_has_the_types_of_its_schema() {
    for rule in [
        "self.replicas + 1 > 0 && self.ratio + 1.0 > 0.0",
        "self.port == 80 || self.port == 'http'",
        "self.since + self.timeout > timestamp('2020-01-01T00:00:00Z') && self.key != b''",
        "self.max__dash__age > 0 && self.namespace == self.__namespace__",
        "self.while == self.__while__",
        "self.labels.anything == self.labels['any-thing']",
        "self.from == oldSelf.from",
        "self.template.kind == 'Pod' && has(self.template.metadata.generateName)",
    ] {
        assert_eq!(mistakes(json!({"rule": rule})), [], "{rule}");
    }
    assert_eq!(mistakes(json!({"rule": "oldSelf.?replicas.orValue(0) <= self.replicas", "optionalOldSelf": true})), []);
}

#[test]
fn a_mistake_is_underlined_in_each_version_with_advice() {
    let cases = [
        (json!({"rule": "self.replicsa > 0"}), "replicsa", "did you mean `replicas`?"),
        (json!({"rule": "self.noSuchField > 0"}), "noSuchField", "its fields are `from`, `key`"),
        (json!({"rule": "self.max-age > 0"}), "max", "as `max__dash__age`"),
        (json!({"rule": "replicas > 0"}), "replicas", "did you mean `self.replicas`?"),
        (json!({"rule": "object.replicas > 0"}), "object", "the value is `self`"),
        (json!({"rule": "has(self.raw)"}), "raw", "give a `type`"),
        (json!({"rule": "has(self.template.spec)"}), "spec", "only the fields that `properties` declares"),
        (json!({"rule": "has(self.template.metadata.labels)"}), "labels", "only `name` and `generateName`"),
        (json!({"rule": "self.from == self.to"}), "==", "`object(self.from)` and `object(self.to)`"),
        (json!({"rule": "self.ratio + 1 > 0.0"}), "+", "convert one side"),
        (json!({"rule": "self.port"}), "self.port", "a rule must have type `bool`"),
        (json!({"rule": "self.namespace.matches('(')"}), "'('", "no valid regular expression"),
        (json!({"rule": "true", "messageExpression": "self.replicas"}), "self.replicas", "must have type `string`"),
        (json!({"rule": "oldSelf.replicas > 0", "optionalOldSelf": true}), ">", "`.orValue(...)`"),
    ];
    for (rule, underlined, advice) in cases {
        let found = mistakes(rule.clone());
        assert_eq!(found.len(), 2, "{rule}: {found:?}");
        for mistake in found {
            assert_eq!((mistake.code, mistake.underlined_text()), (Code::InvalidRule, Some(underlined)), "{rule}");
            assert!(mistake.render().contains(advice), "{}", mistake.render());
        }
    }
}

#[test]
fn rules_become_code_only_if_asked_and_equal_ones_once() {
    let inputs = inputs(&crd(json!([{"rule": "self.replicas > 0"}])));
    let compile = |validates_crds| {
        let (report, code) = driver::compile(&inputs, &Options { validates_crds, ..Options::default() });
        let code = code.unwrap();
        (report.needs_crd, code.matches("/// `self.replicas > 0`").count(), code.matches("CompiledRule {").count())
    };
    assert_eq!([false, true].map(compile), [(false, 0, 0), (true, 1, 2)]);
}

#[cfg(feature = "direct")]
mod direct {
    use celadmit::validation::Report;
    use celadmit_manifest::document::read_text;

    use super::*;

    fn check(crd: &Value, spec: Value) -> Report {
        let document = read_text("crd.json", &crd.to_string()).documents.remove(0);
        let object = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
        driver::definition(&document, &Options::default()).1.unwrap().check(&object, None).unwrap()
    }

    #[test]
    fn only_the_properties_of_objects_are_unescaped() {
        let rule = "self.max__dash__age == 1 && dyn(self).max__dash__age == 1 && self.?__namespace__.hasValue() \
                    && has(self.max__dash__age) && self.labels.a__dash__b == 'plain'";
        let spec = json!({"max-age": 1, "namespace": "a", "labels": {"a__dash__b": "plain", "a-b": "escaped"}});
        let report = check(&crd(json!([{"rule": rule}])), spec);
        assert!(report.is_valid() && report.not_evaluated().is_empty(), "{report:?}");
    }

    #[test]
    fn a_missing_field_is_quoted_as_the_rule_writes_it() {
        for name in ["namespace", "__namespace__"] {
            let message = check(&crd(json!([{"rule": format!("self.{name} != ''")}])), json!({})).message();
            assert!(message.contains(&format!("no such key: {name} ")), "{message}");
        }
    }

    #[test]
    fn a_rule_that_does_not_compile_is_reported_and_the_others_run() {
        let report = check(&crd(json!([{"rule": "self.replicsa > 0"}, {"rule": "has(self.replicas)"}])), json!({}));
        assert_eq!((report.not_evaluated().len(), report.causes().len()), (1, 1), "{report:?}");
    }

    #[test]
    fn a_rule_on_hidden_metadata_never_runs() {
        let mut crd = crd(json!([]));
        let failing = |kind| json!({"type": kind, "x-kubernetes-validations": [{"rule": "false"}]});
        let metadata =
            json!({"type": "object", "properties": {"name": failing("string"), "namespace": failing("string")}});
        let template = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/template";
        crd.pointer_mut(template).unwrap()["properties"] = json!({"metadata": metadata});
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "b"}});
        let report = check(&crd, json!({"template": pod}));
        let fields: Vec<_> = report.causes().iter().map(|cause| cause.field.as_str()).collect();
        assert_eq!((&fields[..], report.not_evaluated().len()), (&["spec.template.metadata.name"][..], 0));
    }
}
