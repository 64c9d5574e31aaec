//! The compiler refuses the CRDs that the API server refuses, and no others.
#![cfg(test)]

use std::path::PathBuf;
use std::{env, fs};

use celadmit_build::driver::{self, Input, Options};
use celadmit_build::{Code, Diagnostic, Severity};
use serde_json::Value;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: <name>, <metadata>}
spec: {group: <group>, scope: Namespaced, names: {kind: Widget, plural: widgets, <names>}, versions: [
    {name: v1, served: true, storage: true, schema: {openAPIV3Schema: <root>}, <version>}, <other>], <spec>}
";
/// For each place, what it holds in a case about another.
const USUAL: [(&str, &str); 9] = [
    ("<name>", "widgets.<group>"),
    ("<group>", "example.com"),
    ("<root>", "{type: object, properties: {spec: <field>}}"),
    ("<field>", "{type: object, properties: {colour: {type: string}}}"),
    ("<metadata>", ""),
    ("<names>", ""),
    ("<version>", ""),
    ("<other>", ""),
    ("<spec>", ""),
];
/// Places that lie within another, or need more around them.
const WITHIN: [(&str, &str, &str); 6] = [
    ("client", "<spec>", "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: @}}"),
    ("other", "<other>", "{served: true, schema: {openAPIV3Schema: {type: object}}, @}"),
    ("status", "<version>", "subresources: {status: {}}"),
    ("status", "<root>", "{type: object, @}"),
    (
        "keys",
        "<field>",
        "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: @, items: {type: object, \
         required: [name, nullable, object], properties: {name: {type: string}, optional: {type: string}, \
         nullable: {type: string, nullable: true}, object: {type: object}, defaulted: {type: integer, default: 0}}}}",
    ),
    (
        "rule",
        "<field>",
        "{type: object, x-kubernetes-validations: [@], properties: {list: {type: array, items: {type: string}}, \
         map: {type: object, additionalProperties: {type: string}}}}",
    ),
];

fn crd_with(place: &str, text: &str) -> String {
    let within = WITHIN.iter().filter(|(name, ..)| *name == place);
    let mut given: Vec<_> = within.map(|(_, outer, around)| ((*outer).to_owned(), around.replace('@', text))).collect();
    given.push((format!("<{place}>"), text.to_owned()));
    USUAL.iter().fold(CRD.to_owned(), |crd, (place, usual)| {
        crd.replace(place, given.iter().find(|(name, _)| name == place).map_or(usual, |(_, text)| text))
    })
}

fn lint(text: &str, allow: &[&str]) -> Vec<Diagnostic> {
    let options = Options { allow: allow.iter().map(ToString::to_string).collect(), ..Options::default() };
    driver::lint(&[Input::Inline { name: "crd.yaml".into(), text: text.into() }], &options).diagnostics
}

fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|found| format!("  {found} at {:?}\n", found.underlined_text())).collect()
}

fn cases() -> impl Iterator<Item = Vec<&'static str>> {
    let lines = include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split(" | ").collect())
}

#[test]
fn each_fault_draws_one_diagnostic_at_its_place() {
    let mut wrong = Vec::new();
    for case in cases() {
        let found = lint(&crd_with(case[0], case[1]), &[]);
        let is_right = match (&case[2..], &found[..]) {
            ([], []) => true,
            ([code, marked, words], [only]) => {
                let said = format!("{} {}", only.message, only.help.as_deref().unwrap());
                let underlined = only.underlined_text().unwrap().trim_matches(['\'', '"']);
                only.code.name() == *code && underlined == marked.trim_matches('\'') && said.contains(words)
            }
            _ => false,
        };
        if !is_right {
            wrong.push(format!("{}\n{}", case.join(" | "), render(&found)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_fault_can_be_allowed() {
    for case in cases().filter(|case| case.len() > 2) {
        assert_eq!(render(&lint(&crd_with(case[0], case[1]), &[case[2]])), "", "{case:?}");
    }
}

#[test]
fn a_crd_that_cannot_be_read_is_reported_once() {
    for field in ["{type: array}", "{description: a}", "{type: text}"] {
        let found = lint(&crd_with("field", field), &[]);
        assert_eq!(found.iter().map(|found| found.code.name()).collect::<Vec<_>>(), ["invalid-field"], "{field}");
    }
}

fn corpus() -> PathBuf {
    env::var_os("CELADMIT_CORPUS").unwrap().into()
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn the_recorded_crds_are_refused_as_the_api_server_refuses_them() {
    let (mut wrong, mut counts) = (Vec::new(), [0, 0]);
    for line in fs::read_to_string(corpus().join("crd/refused.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (found, is_allowed) = (lint(&case["manifest"].to_string(), &[]), case["expect"]["allowed"] == true);
        counts[usize::from(is_allowed)] += 1;
        let is_refused = found.iter().any(|found| found.severity == Severity::Error);
        if if is_allowed { !found.is_empty() } else { !is_refused } {
            wrong.push(format!("{}\n{}", case["name"], render(&found)));
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join(""));
    assert!(counts[0] >= 80 && counts[1] >= 18, "{counts:?}");
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn no_crd_that_the_api_server_took_is_refused() {
    const CODES: [Code; 4] = [Code::InvalidCrd, Code::InvalidDefault, Code::InvalidRule, Code::EstimatedCost];
    let folders = fs::read_dir(corpus()).unwrap().flat_map(|it| fs::read_dir(it.unwrap().path().join("policies")));
    let has_crd = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| text.contains("openAPIV3Schema"));
    let files: Vec<_> = folders.flatten().map(|file| file.unwrap().path()).filter(has_crd).collect();
    assert!(files.len() > 30, "{}", files.len());
    let mut refusals = Vec::new();
    for file in files {
        let found = driver::lint(&[Input::Path(file)], &Options::default()).diagnostics;
        refusals.extend(found.into_iter().filter(|found| CODES.contains(&found.code)));
    }
    assert_eq!(render(&refusals), "");
}
