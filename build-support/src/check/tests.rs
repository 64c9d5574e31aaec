//! The `parse` and `check` stages on whole policies.

use celadmit_manifest::schema::Version;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostics, Severity};
use crate::load::{Input, load};

/// Whether the policy is accepted, and the code, field and underlined text of each error.
fn outcome(variables: &[(&str, &str)], validations: Value) -> (bool, Vec<(Code, String, String)>) {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let variables: Vec<_> = variables.iter().map(|(name, text)| json!({"name": name, "expression": text})).collect();
    let policy = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": "example"},
        "spec": {"matchConstraints": {"resourceRules": [rule]}, "variables": variables, "validations": validations},
    });
    let mut diagnostics = Diagnostics::default();
    let input = Input::Inline { name: "policy.json".to_owned(), text: policy.to_string() };
    let loaded = load(&[input], Version::default(), Default::default(), &mut diagnostics);
    let parsed = crate::parse::parse(&loaded.policies[0], &mut diagnostics);
    let checked = super::check(&loaded.policies[0], parsed, &loaded.schemas, Version::default(), &mut diagnostics);
    let errors = diagnostics.finish().into_iter().filter(|found| found.severity == Severity::Error);
    let errors = errors.map(|it| (it.code, it.field.clone().unwrap(), it.underlined_text().unwrap().to_owned()));
    (checked.is_some(), errors.collect())
}

fn refused(errors: &[(Code, &str, &str)]) -> (bool, Vec<(Code, String, String)>) {
    (false, errors.iter().map(|&(code, field, text)| (code, field.to_owned(), text.to_owned())).collect())
}

#[test]
fn each_faulty_expression_gives_one_error() {
    let validations = json!([{"expression": "variables.a"}, {"expression": "true", "messageExpression": "1 + 2"}]);
    let expected = refused(&[
        (Code::Type, "spec.validations[1].messageExpression", "1 + 2"),
        (Code::Syntax, "spec.variables[0].expression", "="),
    ]);
    assert_eq!(outcome(&[("a", "1 = 1")], validations), expected);
}

#[test]
fn the_last_of_two_variables_gives_the_type() {
    assert_eq!(outcome(&[("a", "1"), ("a", "true")], json!([{"expression": "variables.a"}])), (true, vec![]));
}

#[test]
fn a_variable_redefined_in_terms_of_itself_is_refused() {
    let variables = [("a", "1"), ("b", "variables.a"), ("a", "1 + variables.b")];
    let expected = refused(&[(Code::Type, "spec.variables[2].expression", "variables.b")]);
    assert_eq!(outcome(&variables, json!([{"expression": "true"}])), expected);
}
