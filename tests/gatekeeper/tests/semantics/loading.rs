//! The forms of templates and constraints that compile, and where a mistake is reported.

use celadmit_build::driver::{self, Input, Options};
use celadmit_build::{Code, Diagnostic, Severity};

const PAIR: &str = "\
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: limit}
spec:
  crd:
    spec:
      names: {kind: Limit}
      validation:
        openAPIV3Schema: {type: object, properties: {most: {type: integer}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package limit
        violation[{\"msg\": \"over\"}] { # a comment
          input.review.object.spec.replicas > input.parameters.most
        }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Limit
metadata: {name: few}
spec:
  match: {kinds: [{apiGroups: [apps], kinds: [Deployment]}]}
  parameters:
    most: 5
";

fn lint(text: &str) -> Vec<Diagnostic> {
    driver::lint(&[Input::Inline { name: "pair.yaml".into(), text: text.into() }], &Options::default()).diagnostics
}

fn changed(from: &str, to: &str) -> String {
    assert!(PAIR.contains(from), "{from}");
    PAIR.replace(from, to)
}

#[test]
fn the_forms_that_people_write_compile() {
    let (template, constraint) = PAIR.split_once("---\n").unwrap();
    let item = |text: &str| format!("- {}\n", text.trim_end().replace('\n', "\n  "));
    let schema = "{type: object, properties: {most: {type: integer}}}";
    let parameters = "  parameters:\n    most: 5\n";
    let bare = constraint.split_once("spec:").unwrap().0;
    for text in [
        PAIR.to_owned(),
        changed("\n", "\r\n"),
        format!("\u{feff}---\n{constraint}---\n{template}---\n"),
        format!("apiVersion: v1\nkind: List\nitems:\n{}{}", item(template), item(constraint)),
        changed("gatekeeper.sh/v1\n", "gatekeeper.sh/v1beta1\n").replace(schema, "{properties: {a: {items: string}}}"),
        changed("gatekeeper.sh/v1\n", "gatekeeper.sh/v1alpha1\n"),
        changed(schema, "{properties: {}}\n        legacySchema: true"),
        changed(schema, "null").replace(parameters, ""),
        changed(&format!("        openAPIV3Schema: {schema}\n"), "").replace(parameters, ""),
        changed("{kind: Limit}", "{kind: Limit, listKind: LimitList, plural: limit, singular: limit}"),
        changed("metadata: {", "status: {created: true}\nmetadata: {namespace: a, creationTimestamp: null, "),
        changed(
            "      rego: |",
            "      libs: []\n      code: [{engine: Rego, source: {rego: package a}}]\n      rego: |",
        ),
        changed("    most: 5\n", ""),
        changed("{kinds: [{apiGroups: [apps], kinds: [Deployment]}]}", "null"),
        format!("{template}---\n{bare}"),
        format!("{template}---\n{bare}spec:\n"),
    ] {
        assert_eq!(lint(&text), [], "{text}");
    }
}

#[test]
fn a_mistake_is_an_error_at_its_place() {
    let config = "5\n---\napiVersion: config.gatekeeper.sh/v1alpha1\nkind: Config\nmetadata: {name: other}";
    for (from, to, place, words) in [
        ("most: 5", "most: five", (24, 11), "`spec.parameters.most` must be an integer"),
        ("[apps]", "apps", (22, 31), "must be a list"),
        ("  parameters:", "  enforcementAction: block\n  parameters:", (23, 22), "deny, warn, dryrun, scoped"),
        ("{name: limit}", "{name: other}", (7, 21), "must be the template's name"),
        ("      rego: |", "      operations: [GET]\n      rego: |", (12, 7), "CREATE, UPDATE, DELETE and CONNECT"),
        ("5", config, (28, 18), "must be named `config`"),
        ("5", &config.replace("other", "config, namespace: a"), (28, 37), "must be in `gatekeeper-system`"),
    ] {
        let found = lint(&changed(from, to));
        let [error] = &found[..] else { panic!("{to}: {found:?}") };
        assert_eq!((error.severity, error.line.zip(error.column)), (Severity::Error, Some(place)), "{error}");
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn what_would_have_no_effect_is_reported() {
    for (from, to, codes) in [
        ("most: 5", "mots: 5", &[Code::GatekeeperRefuses][..]),
        (", properties: {most: {type: integer}}", "", &[Code::GatekeeperRefuses]),
        ("kind: Limit\n", "kind: Limits\n", &[Code::MissingBinding, Code::MissingPolicy]),
    ] {
        assert_eq!(lint(&changed(from, to)).iter().map(|found| found.code).collect::<Vec<_>>(), codes);
    }
}

#[test]
fn a_repositorys_other_files_are_not_compiled_in() {
    let folder = tempfile::tempdir().unwrap();
    let suite = "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{cases: [{object: judged.yaml}]}]}";
    // It would be an error if it were compiled in.
    let judged = "{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: other}}";
    for (name, text) in
        [("pair", PAIR), ("suite", suite), ("judged", judged), ("kustomization", "resources: [pair.yaml]")]
    {
        std::fs::write(folder.path().join(format!("{name}.yaml")), text).unwrap();
    }
    let found = driver::lint(&[Input::Path(folder.path().into())], &Options::default()).diagnostics;
    let [warning] = &found[..] else { panic!("{found:?}") };
    assert_eq!((warning.severity, warning.code), (Severity::Warning, Code::UnusedObject), "{warning}");
}

#[test]
fn the_templates_of_gators_suites_are_read_as_gator_reads_them() {
    let folder = tempfile::tempdir().unwrap();
    let template = PAIR.split_once("---\n").unwrap().0;
    let other =
        template.replace("{type: integer}", "{type: string, default: off}").replace("  crd:", "  note: a\n  crd:");
    let tests = "[{template: a.yaml}, {template: b.yaml}, {template: a.yaml}]";
    let suite = format!("{{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: {tests}}}");
    for (name, text) in [("a.yaml", template), ("b.yaml", &other), ("suite.yaml", &suite)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let (report, code) = driver::compile(&[Input::Tests(folder.path().into())], &Options::default());
    assert_eq!(report.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), [Code::GatekeeperPitfall]);
    assert_eq!(code.unwrap().matches("digest").count(), 2);
}
