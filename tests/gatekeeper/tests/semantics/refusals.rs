//! What Gatekeeper refuses, though it can be compiled. gator v3.21.1 agrees with each row about a template or a constraint.

use celadmit_build::driver::{self, Input, Options};
use celadmit_build::{Code, Severity};

const TEMPLATE: &str = "\
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: limit}
spec:
  crd: {spec: {names: {kind: Limit}, validation: {openAPIV3Schema: SCHEMA}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code: [{engine: Rego, source: {SOURCE}}]
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Limit
metadata: {name: few}
spec: {parameters: PARAMETERS}
";
const SOURCE: &str = "rego: 'package a violation[input.review] { true }'";

fn pair(schema: &str, parameters: &str, source: &str) -> String {
    TEMPLATE.replace("SCHEMA", schema).replace("PARAMETERS", parameters).replace("SOURCE", source)
}

fn config(spec: &str) -> String {
    let head = "apiVersion: config.gatekeeper.sh/v1alpha1\nkind: Config\nmetadata: {name: config}";
    format!("{}---\n{head}\nspec: {spec}\n", pair("{type: object}", "{}", SOURCE))
}

/// Expects one diagnostic, which underlines `marked` and has `words` in its text; or none, if `marked` is empty.
#[track_caller]
fn assert_draws(code: Code, text: &str, marked: &str, words: &str) {
    let inputs = [Input::Inline { name: "pair.yaml".into(), text: text.into() }];
    let found = driver::lint(&inputs, &Options::default()).diagnostics;
    if marked.is_empty() {
        return assert_eq!(found, [], "{text}");
    }
    let [found] = &found[..] else { panic!("{text}\n{found:#?}") };
    assert_eq!((found.code, found.underlined_text()), (code, Some(marked)), "{text}");
    assert_eq!(found.severity == Severity::Error, code == Code::GatekeeperRefuses);
    assert!(found.render().contains(words), "{}", found.render());
    let (report, compiled) = driver::compile(&inputs, &Options { allow: vec![code.to_string()], ..Options::default() });
    assert!(report.diagnostics.is_empty() && compiled.is_some(), "{text}");
}

#[test]
fn parameters_must_fit_the_schema() {
    for (of_a, a, marked, words) in [
        ("{type: object, properties: {labels: {type: string}}}", "{lables: x}", "lables", "did you mean `labels`?"),
        ("{type: array, items: {type: object}}", "[{b: 1}]", "b", "no `spec.parameters.a[0].b`"),
        ("{type: object, additionalProperties: true}", "{b: 1}", "", ""),
        ("{type: object, additionalProperties: true}", "{b: {c: 1}}", "c", "no `spec.parameters.a.b.c`"),
        ("{type: object, additionalProperties: false}", "{b: 1}", "a", "`additionalProperties: false` forbids"),
        ("{x-kubernetes-preserve-unknown-fields: true}", "{b: {c: 1}}", "", ""),
        ("{type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}", "[{b: 1}]", "", ""),
        ("{x-kubernetes-preserve-unknown-fields: true, properties: {b: {type: object}}}", "{b: {c: 1}}", "c", "a.b.c"),
        ("{type: number, multipleOf: 0.1}", "0.3", "", ""),
        ("{type: integer, multipleOf: 2}", "3", "3", "a multiple of 2"),
        ("{type: string, format: date-time}", "soon", "soon", "the format `date-time`"),
        ("{type: string, format: ipv4}", "10.0.0.256", "10.0.0.256", "the format `ipv4`"),
        ("{type: string, format: cidr}", "10.0.0.0/8", "", ""),
        ("{type: string, format: colour}", "red", "", ""),
    ] {
        let text = pair(&format!("{{type: object, properties: {{a: {of_a}}}}}"), &format!("{{a: {a}}}"), SOURCE);
        assert_draws(Code::GatekeeperRefuses, &text, marked, words);
    }
    assert_draws(Code::GatekeeperRefuses, &pair("null", "{a: 1}", SOURCE), "parameters", "has no `spec.parameters`");
}

#[test]
fn a_schema_must_be_structural() {
    for (of_a, marked, words, is_legacy_refused) in [
        ("{type: strng}", "strng", "did you mean `string`?", true),
        ("{type: [string]}", "type", "must be a string, not a list", true),
        ("string", "string", "must be a schema", true),
        ("{description: text}", "a", "needs a `type`", false),
        ("{type: array}", "a", "items` must be a schema", false),
        ("{type: array, items: string}", "string", "items` must be a schema", false),
        ("{type: array, items: [{type: string}]}", "items", "one schema", true),
        ("{type: array, items: {type: string}, uniqueItems: true}", "true", "cannot be true", true),
        ("{type: string, required: true}", "true", "a list of strings", true),
        ("{type: string, maxLength: five}", "five", "must be an integer", true),
        ("{type: string, pattern: a(}", "a(", "a regular expression", true),
        ("{type: string, $ref: b}", "$ref", "cannot have `$ref`", true),
        ("{type: string, default: 1}", "1", "default` must be a string", true),
        ("{type: object, default: {b: 1}}", "1", "default.b` is not in", false),
        ("{type: object, properties: {b: {type: string}}, additionalProperties: false}", "false", "beside", true),
        ("{type: object, x-kubernetes-preserve-unknown-fields: false}", "false", "must be true", false),
        ("{type: string, oneOf: [{nullable: true}]}", "true", "cannot stand under", true),
        ("{type: string, x-kubernetes-list-type: set}", "set", "needs `type: array`", true),
        ("{type: object, x-kubernetes-map-type: atomc}", "atomc", "did you mean `atomic`?", true),
        ("{type: string, oneOf: [{minLength: 1}, {enum: [b]}]}", "", "", false),
        ("{type: object, properties: {type: {type: string}, id: {type: string}}}", "", "", false),
    ] {
        let text = pair(&format!("{{type: object, properties: {{a: {of_a}}}}}"), "null", SOURCE);
        assert_draws(Code::GatekeeperRefuses, &text, marked, words);
        let legacy = text.replace("gatekeeper.sh/v1\n", "gatekeeper.sh/v1beta1\n");
        assert_draws(Code::GatekeeperRefuses, &legacy, if is_legacy_refused { marked } else { "" }, words);
    }
    let either = "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}";
    assert_draws(Code::GatekeeperRefuses, &pair(either, "1", SOURCE), "", "");
    let misspelt = pair("{type: object, requierd: [a]}", "{}", SOURCE);
    assert_draws(Code::GatekeeperPitfall, &misspelt, "requierd", "did you mean `required`?");
}

#[test]
fn rego_must_keep_to_its_syntax_and_to_its_part_of_data() {
    for (rego, rest, marked, words) in [
        ("violation contains input.review if true", "version: v1", "", ""),
        ("import future.keywords violation contains input.review if true", "", "", ""),
        ("violation contains input.review if true", "", "contains", "reads this template as Rego v0"),
        ("violation[input.review] { true }", "version: v1", "violation[input.review]", "as Rego v1"),
        ("violation contains input.review if any([true])", "version: v1", "any([true])", "has no `any`"),
        ("import rego.v1 violation contains input.review if true", "", "rego.v1", "refuses `import rego.v1`"),
        ("import input.review violation[review] { true }", "", "input.review", "can import only"),
        ("b := 1 violation[input.review] { data.a.b }", "", "data.a.b", "only `data.lib`"),
        ("import data.lib.b violation[input.review] { b.c }", "libs: ['package lib.b c := 1']", "", ""),
        ("violation[input.review] { true }", "libs: ['package other c := 1']", "other", "must start with `lib.`"),
    ] {
        let text = pair("{type: object}", "{}", &format!("rego: 'package a {rego}', {rest}"));
        assert_draws(Code::GatekeeperRefuses, &text, marked, words);
    }
}

#[test]
fn versions_and_names_must_be_gatekeepers() {
    let text = pair("{type: object}", "{}", SOURCE);
    for (from, to, marked, words) in [
        ("sh/v1beta1", "sh/v1alpha1", "", ""),
        ("sh/v1beta1", "sh/v1", "constraints.gatekeeper.sh/v1", "use `constraints.gatekeeper.sh/v1beta1`"),
        ("sh/v1\n", "sh/v2\n", "templates.gatekeeper.sh/v2", "did you mean `templates.gatekeeper.sh/v1`?"),
        ("{kind: Limit}", "{kind: Limit, shortNames: [Lim]}", "Lim", "lower-case"),
    ] {
        assert_draws(Code::GatekeeperRefuses, &text.replace(from, to), marked, words);
    }
    let long = "t".repeat(56);
    let text = text.replace("imit", &format!("imi{long}"));
    assert_draws(Code::GatekeeperRefuses, &text, &format!("Limi{long}"), "at most 59 characters");
}

#[test]
fn a_config_and_a_sync_set_must_fit_their_crds() {
    for (spec, marked, words) in [
        ("{sync: {syncOnly: [{group: '', version: v1, kind: Pod}]}, match: null}", "", ""),
        ("{sync: {synconly: []}}", "synconly", "did you mean `syncOnly`?"),
        ("{sync: {syncOnly: [{kinds: Pod}]}}", "kinds", "did you mean `kind`?"),
        ("{match: {processes: [audit]}}", "match", "must be a list, not an object"),
        ("{match: [{excludedNamespaces: [a*b]}]}", "a*b", "a `*` at each end"),
    ] {
        assert_draws(Code::GatekeeperRefuses, &config(spec), marked, words);
    }
    assert_draws(Code::GatekeeperPitfall, &config("{match: [{processes: [webhok]}]}"), "webhok", "`webhook`?");
    let newer = config("{}").replace("v1alpha1", "v1");
    assert_draws(Code::GatekeeperRefuses, &newer, "config.gatekeeper.sh/v1", "config.gatekeeper.sh/v1alpha1");
    let sync_set = config("{gvk: []}").replace("config.", "syncset.").replace("kind: Config", "kind: SyncSet");
    assert_draws(Code::GatekeeperRefuses, &sync_set, "gvk", "did you mean `gvks`?");
}
