//! Collecting and rendering.

use celadmit_manifest::document::read_text;
use serde_json::{Value, json};

use super::*;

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

#[test]
fn each_code_has_a_kebab_case_name_of_its_own() {
    for code in Code::ALL {
        assert_eq!(Code::from_name(code.name()), Some(*code));
        assert!(code.name().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'));
    }
}
