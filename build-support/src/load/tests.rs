//! What loading accepts, warns of and refuses.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::diagnostic::Severity;

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: []}
  matchConditions: [{name: example.com/c, expression: 'true'}]
  variables: [{name: v, expression: '1'}]
  validations:
  - expression: ' a '
    message: m
    messageExpression: ''
    reason: Forbidden
  auditAnnotations: [{key: k, valueExpression: b}]
";
const BINDING: &str = "\
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: bound}
spec: {policyName: replicas}
";

fn object(api_version: &str, kind: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: x}}}}\n")
}

fn run(inputs: &[Input]) -> (Loaded, Vec<Diagnostic>) {
    let mut diagnostics = Diagnostics::default();
    let loaded = load(inputs, Version::default(), Default::default(), &mut diagnostics);
    (loaded, diagnostics.finish())
}

fn inline(texts: &[&str]) -> (Loaded, Vec<Diagnostic>) {
    let input = |(index, text): (usize, &&str)| Input::Inline { name: index.to_string(), text: text.to_string() };
    run(&texts.iter().enumerate().map(input).collect::<Vec<_>>())
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<Code> {
    diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn a_policy_its_binding_and_its_params_may_come_from_different_inputs() {
    let (loaded, diagnostics) = inline(&[&object("v1", "ConfigMap"), BINDING, POLICY, POLICY]);
    assert_eq!(diagnostics, []);
    assert_eq!((loaded.policies.len(), loaded.bindings.len(), loaded.params.len()), (1, 1, 1));
    let policy = &loaded.policies[0];
    assert_eq!(policy.failure_policy, FailurePolicy::Ignore);
    assert_eq!(policy.match_constraints, serde_json::json!({"resourceRules": []}));
    assert_eq!((policy.match_conditions.len(), &*policy.variables[0].name), (1, "v"));
    assert_eq!(policy.audit_annotations[0].value_expression.text, "b");
    let Validation { expression, message, message_expression, reason } = &policy.validations[0];
    assert_eq!((&*expression.text, expression.site.field()), (" a ", "spec.validations[0].expression"));
    assert_eq!((message.as_deref(), message_expression.is_none(), *reason), (Some("m"), true, Some(Reason::Forbidden)));
}

#[test]
fn a_faulty_field_is_one_error_that_names_it() {
    let long = format!("valueExpression: {}", "b".repeat(5121));
    let many: String = (0..65).map(|n| format!("{{name: c{n}, expression: a}}, ")).collect();
    let many = format!("matchConditions: [{many}");
    for (from, to, field, words) in [
        ("validations:", "validation:", "spec.validation", "did you mean `validations`?"),
        ("message: m", "mesage: m", "spec.validations[0].mesage", "did you mean `message`?"),
        ("spec:", "extra: 1\nspec:", "extra", "unknown field"),
        ("Ignore", "ignore", "spec.failurePolicy", "one of `Fail`, `Ignore`"),
        ("Forbidden", "Unauthorized", "spec.validations[0].reason", "not `Unauthorized`"),
        ("' a '", "true", "spec.validations[0].expression", "not a boolean"),
        ("' a '", "!has(a)", "spec.validations[0].expression", "starts with `!`"),
        ("' a '", "' '", "spec.validations[0].expression", "blank"),
        ("' a '", "", "spec.validations[0].expression", "required"),
        ("message: m", "message: \"a\\nb\"", "spec.validations[0].message", "line breaks"),
        ("message: m", "message: m\n    message: o", "spec.validations[0].message", "duplicate"),
        ("  matchConstraints: {resourceRules: []}\n", "", "spec.matchConstraints", "required"),
        ("{resourceRules: []}", "[]", "spec.matchConstraints", "must be an object"),
        (", kind: ConfigMap", "", "spec.paramKind.kind", "required"),
        ("apiVersion: v1,", "apiVersion: a/b/c,", "spec.paramKind.apiVersion", "a group and version"),
        ("name: v,", "name: a-b,", "spec.variables[0].name", "CEL identifier"),
        ("[{name: v, expression: '1'}]", "{}", "spec.variables", "must be a list"),
        ("[{name: v, expression: '1'}]", "[null]", "spec.variables[0]", "must be an object"),
        ("example.com/c", "a b", "spec.matchConditions[0].name", "at most 63"),
        ("matchConditions: [", &many, "spec.matchConditions", "at most 64"),
        ("key: k", "key: a/b", "spec.auditAnnotations[0].key", "at most 63"),
        ("b}]", "b}, {key: k, valueExpression: c}]", "spec.auditAnnotations[1].key", "unique"),
        ("valueExpression: b", &long, "spec.auditAnnotations[0].valueExpression", "5120 bytes"),
        ("k8s.io/v1", "k8s.io/v2", "apiVersion", "use `admissionregistration.k8s.io/v1`"),
        ("kind: Val", "Kind: Val", "kind", "needs `kind`"),
        (&POLICY[POLICY.find("  validations").unwrap()..], "  validations: []", "spec.validations", "at least one"),
    ] {
        let (_, mut diagnostics) = inline(&[&POLICY.replacen(from, to, 1)]);
        diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!(diagnostics.len(), 1, "{to}: {diagnostics:?}");
        assert_eq!(diagnostics[0].field.as_deref(), Some(field));
        assert!(diagnostics[0].render().contains(words), "{}", diagnostics[0].render());
    }
}

#[test]
fn other_objects_never_pass_unseen() {
    let admission = "admissionregistration.k8s.io/v1";
    for (text, code, words) in [
        #[cfg(not(feature = "mutation"))]
        (object(admission, "MutatingAdmissionPolicy"), Code::UnsupportedPolicy, "the feature `mutation`"),
        #[cfg(not(feature = "mutation"))]
        (object(admission, "MutatingAdmissionPolicyBinding"), Code::UnsupportedPolicy, "Binding"),
        (object("kyverno.io/v1", "ClusterPolicy"), Code::UnsupportedPolicy, "Kyverno"),
        #[cfg(not(feature = "kyverno"))]
        (object("policies.kyverno.io/v1", "ValidatingPolicy"), Code::UnsupportedPolicy, "the feature `kyverno`"),
        #[cfg(not(feature = "kyverno"))]
        (object("policies.kyverno.io/v1", "MutatingPolicy"), Code::UnsupportedPolicy, "`kyverno` and `mutation`"),
        (object("mutations.gatekeeper.sh/v1", "Assign"), Code::UnsupportedPolicy, "Gatekeeper"),
        (object(admission, "ValidatingAdmisionPolicy"), Code::UnusedObject, "mean `ValidatingAdmissionPolicy`"),
        (object("v1", "Configmap"), Code::UnusedObject, "mean `ConfigMap`"),
        (object("example.com/v1", "ConfigMap"), Code::UnusedObject, "mean `apiVersion: v1`"),
        (object("v1", "Pod"), Code::UnusedObject, "move it out"),
        (object("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Code::InvalidField, "spec"),
        (POLICY.replace("Ignore", "Fail"), Code::DuplicateObject, "the other is at 0:1"),
        (BINDING.replace("bound", "b").replace("replicas", "replica"), Code::MissingPolicy, "mean `replicas`"),
        (POLICY.replace("replicas", "other"), Code::MissingBinding, "`other` has no binding"),
        ("a: b: c".to_owned(), Code::InvalidDocument, "0:22:5"),
    ] {
        let (_, diagnostics) = inline(&[&format!("{POLICY}---\n{BINDING}---\n{text}")]);
        assert_eq!(codes(&diagnostics), [code], "{text}");
        assert!(diagnostics[0].render().contains(words), "{}", diagnostics[0].render());
    }
}

#[test]
#[cfg(not(feature = "rego"))]
fn without_the_feature_rego_an_error_names_it() {
    for (name, text) in [
        ("a.yaml", object("templates.gatekeeper.sh/v1", "ConstraintTemplate")),
        ("a.yaml", object("constraints.gatekeeper.sh/v1beta1", "Limit")),
        ("a.rego", "package kubernetes.admission".to_owned()),
    ] {
        let (_, diagnostics) = run(&[Input::Inline { name: name.into(), text }]);
        assert_eq!(codes(&diagnostics), [Code::UnsupportedPolicy]);
        assert_eq!(diagnostics[0].severity, Severity::Error);
        assert!(diagnostics[0].render().contains("the feature `rego`"), "{}", diagnostics[0].render());
    }
}

#[test]
fn another_engines_object_may_be_a_param() {
    let policy = POLICY.replace("v1, kind: ConfigMap", "constraints.gatekeeper.sh/v1, kind: Limit");
    let (loaded, diagnostics) = inline(&[&policy, BINDING, &object("constraints.gatekeeper.sh/v1", "Limit")]);
    assert_eq!((loaded.params.len(), diagnostics), (1, vec![]));
}

#[test]
fn an_input_with_nothing_to_compile_is_an_error() {
    let cases: [(&[&str], &[Code]); 5] = [
        (&[], &[]),
        (&[BINDING], &[Code::NoPolicy, Code::MissingPolicy]),
        (&[POLICY, BINDING, "# nothing"], &[Code::NoPolicy]),
        (&[POLICY, BINDING, &object("v1", "Pod")], &[Code::NoPolicy, Code::UnusedObject]),
        (&["a: [", BINDING], &[Code::InvalidDocument]),
    ];
    for (texts, expected) in cases {
        assert_eq!(codes(&inline(texts).1), expected, "{texts:?}");
    }
}

#[test]
fn paths_are_read_once_and_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    for name in ["good", "empty", "rego"] {
        fs::create_dir(path(name)).unwrap();
    }
    fs::write(path("good/a.yaml"), format!("{POLICY}---\n{BINDING}")).unwrap();
    fs::write(path("rego/a.rego"), "package a").unwrap();
    for (other, expected) in [
        ("empty/../good/a.yaml", &[][..]),
        ("empty", &[Code::NoPolicy]),
        ("absent", &[Code::Unreadable]),
        #[cfg(not(feature = "rego"))]
        ("rego", &[Code::UnsupportedPolicy]),
        #[cfg(not(feature = "rego"))]
        ("rego/a.rego", &[Code::UnsupportedPolicy]),
    ] {
        let (loaded, diagnostics) = run(&[Input::Path(path("good")), Input::Path(path(other))]);
        assert_eq!(codes(&diagnostics), expected, "{other}");
        if expected.is_empty() {
            assert_eq!((loaded.files, loaded.folders), (vec![path("good/a.yaml")], vec![path("good")]));
        }
    }
}

#[test]
fn suites_and_the_objects_that_they_name_may_lie_among_policies() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("policy.yaml"), format!("{POLICY}---\n{BINDING}")).unwrap();
    fs::write(path("suite.yaml"), "{apiVersion: celadmit.dev/v1, kind: Suite, cases: [{object: pod.yaml}]}").unwrap();
    fs::write(path("pod.yaml"), object("v1", "Pod")).unwrap();
    for (names, expected) in [
        (&["."][..], &[][..]),
        (&["policy.yaml", "suite.yaml"], &[]),
        (&["policy.yaml", "suite.yaml", "."], &[]),
        (&["suite.yaml"], &[Code::NoPolicy]),
    ] {
        let inputs: Vec<_> = names.iter().map(|name| Input::Path(path(name))).collect();
        assert_eq!(codes(&run(&inputs).1), expected, "{names:?}");
    }
    fs::write(path("stray.yaml"), object("v1", "Pod")).unwrap();
    assert_eq!(codes(&run(&[Input::Path(path("."))]).1), [Code::UnusedObject]);
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn the_corpora_load_and_each_expression_is_found_in_its_file() {
    let corpus = PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap());
    for name in ["kubescape", "kyverno", "semantics", "language"] {
        let (loaded, mut diagnostics) = run(&[Input::Path(corpus.join(name).join("policies"))]);
        diagnostics.retain(|diagnostic| diagnostic.code != Code::MissingBinding);
        assert_eq!(diagnostics, [], "{name}");
        assert!(loaded.policies.is_sorted_by_key(|policy| &policy.name));
        for Validation { expression, .. } in loaded.policies.iter().flat_map(|policy| &policy.validations) {
            let Some(at) =
                expression.text.rfind(|character: char| character.is_ascii_graphic() && !"'\"\\".contains(character))
            else {
                panic!("{expression:?}")
            };
            let diagnostic = expression.site.diagnostic_at(Code::Syntax, at..at + 1, "");
            assert_eq!(diagnostic.underlined_text(), expression.text.get(at..at + 1), "{diagnostic}");
        }
    }
}
