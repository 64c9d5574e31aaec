//! Collecting and rendering.

use celadmit_manifest::document::read_text;
use serde_json::{Value, json};

use super::*;
use crate::driver::{self, Input, Options};

fn site(field: &str) -> Site {
    let text = "kind: P\nspec:\n  validations:\n  - expression: >-\n      'é' == 'é' &&\n      object.spce\n";
    Site::new(&read_text("p.yaml", text).documents[0], field)
}

fn misspelt() -> Diagnostic {
    let expression = site("spec").child("validations").item(0).child("expression");
    expression.diagnostic_at(Code::UnknownField, 23..27, "no field `spce`").with_help("did you mean `spec`?")
}

#[test]
fn a_diagnostic_renders_as_rustcs_do() {
    let expected = "\
error[unknown-field]: no field `spce`
 --> p.yaml:6:14
  |
6 |       object.spce
  |              ^^^^
  |
  = note: in `spec.validations[0].expression`
  = note: for Pod
  = help: did you mean `spec`?";
    assert_eq!(misspelt().with_kinds(["Pod"]).render(), expected);
    assert!(misspelt().render_colored().contains("\u{1b}["));
    assert_eq!(misspelt().to_string(), "p.yaml:6:14: error[unknown-field]: no field `spce`");
    assert_eq!(Diagnostic::new(Code::NoPolicy, "m").in_file("f").render(), "error[no-policy]: m\n--> f");
}

#[test]
fn an_excerpt_that_is_cut_or_escaped_keeps_its_column_and_underline() {
    for before in ["é".repeat(5000), "\u{9b}##[".to_owned()] {
        let source = Arc::new(SourceFile::new("f", format!("first\n{before}typo{}\n", " z".repeat(5000))));
        let start = 6 + before.len();
        let rendered = Diagnostic::new(Code::Syntax, "m").underlining(&source, start..start + 4).render();
        let column_of = |part| rendered.lines().find_map(|line| Some(line.split_once(part)?.0.chars().count()));
        assert!(rendered.contains(&format!("--> f:2:{}\n", before.chars().count() + 1)), "{rendered}");
        assert_eq!(column_of("typo").unwrap(), column_of("^^^^").unwrap(), "{rendered}");
    }
}

#[test]
fn any_range_renders() {
    for text in ["", "é", "a\r\n\tb😀\n", "\n\n"] {
        let source = Arc::new(SourceFile::new("f", text));
        for (start, end) in (0..12).flat_map(|start| (0..12).map(move |end| (start, end))) {
            let rendered = Diagnostic::new(Code::Syntax, "m").underlining(&source, start..end).render();
            assert!(rendered.starts_with("error[syntax]: m"));
        }
    }
}

#[test]
fn the_json_line_locates_the_mistake() {
    let expected = json!({
        "severity": "error", "code": "unknown-field", "message": "no field `spce`", "file": "p.yaml", "line": 6,
        "column": 14, "field": "spec.validations[0].expression", "help": "did you mean `spec`?", "kinds": [],
    });
    assert_eq!(serde_json::from_str::<Value>(&misspelt().to_json()).unwrap(), expected);
}

#[test]
fn the_collector_sorts_and_merges_kinds() {
    let first = site("kind").diagnostic(Code::UnusedObject, "m");
    let mut diagnostics = Diagnostics::default();
    for diagnostic in [misspelt().with_kinds(["Pod"]), first.clone(), misspelt().with_kinds(["Job"]), first.clone()] {
        diagnostics.push(diagnostic);
    }
    assert_eq!(diagnostics.finish(), [first, misspelt().with_kinds(["Job", "Pod"])]);
}

#[test]
fn what_the_api_server_refuses_cannot_be_allowed() {
    let mut diagnostics = Diagnostics::allowing(Code::ALL);
    diagnostics.push(misspelt());
    assert!(!diagnostics.has_errors());
    for code in [Code::Syntax, Code::Type, Code::Unsupported, Code::InvalidField] {
        diagnostics.push(Diagnostic::new(code, "m"));
    }
    assert!(diagnostics.has_errors());
    assert_eq!(diagnostics.finish().len(), 4);
}

/// Lints a policy with no binding. `options` is the build's allowed and denied names.
fn lint(annotations: &str, expression: &str, [allow, deny]: [&str; 2]) -> Vec<Diagnostic> {
    let text = format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p, annotations: {{{annotations}}}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}}]
  validations:
  - expression: {expression}
"
    );
    let options = Options { allow: vec![allow.into()], deny: vec![deny.into()], ..Options::default() };
    driver::lint(&[Input::Inline { name: "p.yaml".into(), text }], &options).diagnostics
}

#[test]
fn the_nearer_and_then_the_more_exact_setting_wins() {
    let (warning, error) = (Some(Severity::Warning), Some(Severity::Error));
    let cases = [
        ("", ["", ""], warning),
        ("", ["", "warnings"], error),
        ("", ["all", "warnings"], None),
        ("", ["missing-binding", "warnings"], None),
        ("", ["all", "missing-binding"], error),
        ("", ["missing-binding", "missing-binding"], error),
        ("celadmit.dev/allow: 'never-fails , missing-binding,'", ["", "missing-binding"], None),
        ("celadmit.dev/allow: never-fails", ["", ""], warning),
        ("celadmit.dev/allow: all", ["", "warnings"], None),
        ("celadmit.dev/deny: missing-binding", ["all", ""], error),
        ("celadmit.dev/deny: warnings", ["missing-binding", ""], error),
        ("celadmit.dev/deny: warnings, celadmit.dev/allow: missing-binding", ["", ""], None),
    ];
    for (annotations, options, expected) in cases {
        let found: Vec<_> =
            lint(annotations, "object.spec.replicas < 5", options).iter().map(|found| found.severity).collect();
        assert_eq!(found, Vec::from_iter(expected), "{annotations} {options:?}");
    }
}

#[test]
fn an_annotation_that_sets_nothing_is_underlined() {
    let found = lint("celadmit.dev/allow: 'é, missing-binding,  syntax'", "a b", ["", ""]);
    let found: Vec<_> = found.iter().map(|found| (found.code, found.underlined_text().unwrap())).collect();
    assert_eq!(found, [(Code::InvalidAnnotation, "é"), (Code::InvalidAnnotation, "syntax"), (Code::Syntax, "b")]);
}

#[test]
fn the_underline_follows_every_style_of_scalar() {
    let cases = [
        ("|\n      object.spec.replicas > 1 &&\n\n        object.spec.replicsa < 5", 11, 21),
        (">-  # replicsa\n      object.spec.replicas > 1 &&\n      object.spec.replicsa < 5", 10, 19),
        (">2+\r\n       object.metadata.name != 'é' &&\r\n      object.spec.replicsa < 5\r\n", 10, 19),
        ("object.spec.replicas > 1 &&\n      object.spec.replicsa < 5", 9, 19),
        ("'object.metadata.name != ''a'' &&\n      object.spec.replicsa < 5'", 9, 19),
        ("\"object.metadata.name != \\\"\\u00e9\\\" &&\\n\\\n      object.spec.replicsa < 5\"", 9, 19),
    ];
    for (scalar, line, column) in cases {
        let mut found = lint("", scalar, ["", ""]);
        found.retain(|found| found.severity == Severity::Error);
        let found: Vec<_> = found.iter().map(|found| (found.underlined_text(), found.line, found.column)).collect();
        assert_eq!(found, [(Some("replicsa"), Some(line), Some(column))], "{scalar}");
    }
}

#[test]
fn each_code_has_a_kebab_case_name_of_its_own() {
    for code in Code::ALL {
        assert_eq!(Code::from_name(code.name()), Some(*code));
        assert!(code.name().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'));
    }
}
