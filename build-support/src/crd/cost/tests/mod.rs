//! Estimates against those of kube-apiserver 1.34, and the help for each cause of a cost that is too high.

use celadmit_manifest::document::{Document, read_text};
use celadmit_manifest::schema::Version;
use serde_json::{Value, json};

use super::schema::{SizedSchema, Trial};
use super::{Costed, EXPRESSION_BUDGET};
use crate::crd;
use crate::diagnostic::{Code, Diagnostics};
use crate::threads::on_large_stack;

const HEAD: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
";

/// A CRD whose schema starts on line 14.
fn definition(schema: &str) -> Vec<Document> {
    let lines: String = schema.lines().map(|line| format!("        {line}\n")).collect();
    read_text("crd.yaml", &format!("{HEAD}{lines}")).documents
}

fn costs(rules: &[&str], kubernetes: &str) -> Vec<u64> {
    let own: String = include_str!("schema.yaml").lines().map(|line| format!("    {line}\n")).collect();
    let written: Value = rules.iter().map(|rule| json!({"rule": rule})).collect();
    let documents =
        definition(&format!("type: object\nproperties:\n  spec:\n{own}    x-kubernetes-validations: {written}"));
    on_large_stack(|| {
        let crds =
            crd::check(&documents, kubernetes.parse().unwrap(), &mut Diagnostics::allowing(&[Code::EstimatedCost]));
        let schema = SizedSchema::new(&crds[0].versions[0].root);
        let cost = |rule| Costed::all_of(rule, &schema).next().map(|it| it.estimate(&Trial::default()).cost);
        crds[0].rules().map(|rule| cost(rule).expect(&rule.test.source.text)).collect()
    })
}

/// The message and the help of each diagnostic.
fn findings(schema: &str) -> Vec<String> {
    let found = on_large_stack(|| {
        let mut diagnostics = Diagnostics::default();
        crd::check(&definition(schema), Version::default(), &mut diagnostics);
        diagnostics.finish()
    });
    found.into_iter().map(|it| format!("{}; {}", it.message, it.help.unwrap_or_default())).collect()
}

/// `tests/tools/record_estimates.py` records the file. The server does not tell a cost that is `over` 100 budgets.
#[test]
fn each_estimate_is_the_recorded_one() {
    let lines = include_str!("estimates.txt").lines();
    let (recorded, rules): (Vec<_>, Vec<_>) = lines.map(|line| line.split_once(' ').unwrap()).unzip();
    let shown = |cost: u64| if cost > 100 * EXPRESSION_BUDGET { "over".to_owned() } else { cost.to_string() };
    let found: Vec<_> = costs(&rules, "1.34").into_iter().map(shown).collect();
    let wrong = (0..rules.len()).filter(|&row| found[row] != recorded[row]);
    let wrong: Vec<_> = wrong.map(|row| format!("{}, not {}: {}", found[row], recorded[row], rules[row])).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Kubernetes 1.34 refuses these in a new CRD, so the costs are worked out from cel-go's formulas.
#[test]
fn the_lists_extension_is_estimated() {
    let (rules, expected): (Vec<_>, Vec<_>) = [
        ("self.ints.slice(2, 5).size() > 0", 2 + 14 + 2),
        ("self.ints.reverse().size() > 0", 2 + 24 + 2),
        ("lists.range(7).all(x, true)", 18 + 7 * 3 + 1),
        ("[self.ints].flatten().size() > 0", 12 + 12 + 2),
        ("self.names.distinct().size() > 0", 2 + 81 * 2 + 11 + 2),
        ("self.names.sort().size() > 0", 2 + 171 + 11 + 2),
        ("self.names.sortBy(x, x.size()).size() > 0", 10 + 2 + 1 + (12 + 9 * 14) + 81 * 2 + 11 + 2),
    ]
    .into_iter()
    .unzip();
    assert_eq!(costs(&rules, "1.35"), expected);
}

#[test]
fn the_help_names_the_cause() {
    let rule = "estimated rule cost exceeds budget by factor of";
    for (spec, expected) in [
        (
            "{type: array, items: {type: integer}, RULES: [{rule: 'self.all(x, self.all(y, x == y))'}]}",
            format!("{rule} more than 100x; add `maxItems` to `spec` (line 16): up to 1413 is within the budget"),
        ),
        (
            "{type: array, maxItems: 1414, items: {type: integer}, RULES: [{rule: 'self.all(x, self.all(y, x == y))'}]}",
            format!("{rule} 1.000405x; lower `maxItems` of `spec` (line 16): up to 1413 is within the budget"),
        ),
        (
            "{type: array, items: {type: string, maxLength: 100, RULES: [{rule: self.contains('a')}]}}",
            format!("{rule} 4.3x; add `maxItems` to `spec` (line 16): up to 243902 is within the budget"),
        ),
        (
            "{type: object, additionalProperties: {type: string, RULES: [{rule: self.contains('a')}]}}",
            format!(
                "{rule} more than 100x; add `maxProperties` to `spec` (line 16), and add `maxLength` to `spec[*]` \
                 (line 16): up to 4997 for each is within the budget"
            ),
        ),
        (
            "{type: object, properties: {note: {type: string}, ids: {type: array, items: {type: integer}}}, \
             RULES: [{rule: \"self.note != '' && self.ids.all(x, x > 0 && x < 9)\"}]}",
            format!("{rule} 1.101005x; add `maxItems` to `spec.ids` (line 16): up to 1428570 is within the budget"),
        ),
        (
            "{type: integer, RULES: [{rule: self > 0, messageExpression: \"'got ' + string(self)\"}]}",
            "estimated messageExpression cost exceeds budget by factor of more than 100x; the API server knows no limit \
             to the size of `string(self)`, whatever the schema says: build the whole text with one `format`, \
             as in `'got %s'.format([self])`"
                .into(),
        ),
        (
            "{type: object, properties: {namespace: {type: string}}, RULES: [{rule: self.namespace.contains('a')}]}",
            format!(
                "{rule} more than 100x; the API server knows no limit to the size of `self.namespace`, whatever the \
                 schema says: write `__namespace__` in place of `namespace`"
            ),
        ),
    ] {
        let spec = spec.replace("RULES", "x-kubernetes-validations");
        assert_eq!(findings(&format!("type: object\nproperties:\n  spec: {spec}")), [expected]);
    }
}

#[test]
fn a_limit_on_the_name_counts_only_beside_the_other_fields_of_an_object() {
    let schema = |others: &str, generate_name: &str| {
        format!(
            "type: object
x-kubernetes-validations: [{{rule: self.metadata.name.contains(self.metadata.name)}}]
properties:
  metadata: {{type: object, properties: {{name: {{type: string, maxLength: 63}}{generate_name}}}}}
{others}"
        )
    };
    let found = findings(&schema("", ""));
    assert!(found.len() == 1 && found[0].ends_with("declares all four as strings"), "{found:?}");
    let found =
        findings(&schema("  kind: {type: string}\n  apiVersion: {type: string}", ", generateName: {type: string}"));
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_schema_has_a_budget_for_all_its_rules() {
    let schema = |rules: usize| {
        let rules = vec![json!({"rule": "self > 0"}); rules];
        let items = json!({"type": "integer", "x-kubernetes-validations": rules});
        format!(
            "type: object\nproperties:\n  spec: {}",
            json!({"type": "array", "maxItems": 2_500_000, "items": items})
        )
    };
    assert_eq!(findings(&schema(20)), [""; 0]);
    assert_eq!(
        findings(&schema(21)),
        ["estimated rule cost total for entire OpenAPIv3 schema exceeds budget by factor of 1.050000x; lower \
          `maxItems` of `spec` (line 16): up to 2380952 is within the budget"]
    );
}
