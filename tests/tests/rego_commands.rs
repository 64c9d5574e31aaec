//! Gatekeeper's constraints and OPA's rules under `check`.
#![cfg(test)]

mod process;

use process::{GATEKEEPER, run_in};
use serde_json::Value;

const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";

fn constraint(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}"
    )
}

fn ingress(name: &str) -> String {
    format!(
        "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: {name}}}, spec: {{rules: [{{host: h}}]}}}}"
    )
}

/// Checks the objects with the state as `--cluster`. Returns standard output and then standard error.
#[track_caller]
fn check(options: &str, objects: &[&str], state: &[&str], status: i32) -> String {
    let stream = |documents: &[&str]| String::from_iter(documents.iter().map(|document| format!("---\n{document}\n")));
    let files = [("objects.yaml", stream(objects)), ("state.yaml", stream(state))];
    let run = run_in(GATEKEEPER, &format!("check objects.yaml --cluster state.yaml {options}"), &files, "");
    run.assert(status, &[]);
    run.all()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn checked_objects_meet_each_other_but_not_themselves() {
    let (a, b) = (ingress("a"), ingress("b"));
    check("", &[&a], &[], 0);
    assert_has(
        &check("", &[&a, &b], &[], 1),
        &["default/a: h belongs to default/b [onehost, constraint hosts]", "2 denied"],
    );
    check("--isolated", &[&a, &b], &[], 0);
    check("--isolated", &[&a], &[&b], 1);
}

#[test]
fn opas_rules_see_the_checked_objects_of_their_resources() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: main}}";
    assert_has(&check("", &[service], &[], 1), &["the namespace has no quota [kubernetes.admission]"]);
    check("-n shop", &[service, quota], &[], 0);
}

#[test]
fn checked_constraints_and_configs_are_state_unless_isolated() {
    let lenient = constraint("NeedLabels", "owned", "enforcementAction: dryrun, parameters: {labels: [owner]}");
    assert_has(
        &check("", &[SETTINGS, &lenient], &[], 0),
        &["audit: objects.yaml:2: ConfigMap default/settings: no label owner"],
    );
    check("--isolated", &[SETTINGS, &lenient], &[], 1);
    let config = "{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config}, \
        spec: {match: [{processes: ['*'], excludedNamespaces: [default]}]}}";
    assert!(!check("", &[SETTINGS, config], &[], 0).contains("no known schema"));
    check("--delete", &[SETTINGS], &[], 0);
}

#[test]
fn a_constraint_that_enforces_less_than_it_seems_to_is_pointed_out() {
    let (misspelt, foreign) =
        (constraint("NeedLabels", "owned", "parameters: {label: [a]}"), constraint("Other", "c", ""));
    let warnings =
        ["state.yaml:2: the schema of NeedLabels has no `spec.parameters.label`", "no compiled policy uses Other"];
    assert_has(&check("", &[SETTINGS], &[&misspelt, &foreign], 0), &warnings);
    assert_has(
        &check("--strict", &[&misspelt, &foreign], &[], 1),
        &["has no `spec.parameters.label`", "not enforced: other"],
    );
    check("", &[&constraint("NeedLabels", "owned", "parameters: {labels: 1}")], &[], 2);
}

#[test]
fn a_constraint_of_the_cluster_with_a_misspelt_scope_is_enforced_and_pointed_out() {
    let misspelt = constraint("NeedLabels", "owned", "match: {scope: cluster}, parameters: {labels: [team]}");
    let warning = r#"state.yaml:2: `spec.match.scope` is "cluster", which matches every scope"#;
    assert_has(&check("", &[SETTINGS], &[&misspelt], 1), &["no label team", warning]);
}

#[test]
fn each_format_names_the_template() {
    for (options, part) in [
        ("--explain", "policy needlabels, constraint owned: matched\n    fail: violation\n      gave: no label owner"),
        ("--explain=onehost", "policy onehost: skipped: no constraint names the kind"),
        ("--format json", r#""message":"[owned] no label owner""#),
        ("--format junit", r#"<failure type="needlabels" message="no label owner">"#),
        ("--format sarif", r#""ruleId":"needlabels""#),
        ("--format sarif", "breaks a constraint of the template needlabels."),
        ("--format github", "title=needlabels::ConfigMap default/settings: no label owner"),
        ("", "matched nothing (--explain says why): onehost\n"),
        ("", "did not run (--bind-unbound tries them): echo\n"),
    ] {
        assert_has(&check(options, &[SETTINGS], &[], 1), &[part]);
    }
}

#[test]
fn secrets_are_masked_in_each_message_of_a_denial_and_from_the_inventory() {
    let secret = |name, data| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, data: {{{data}}}}}");
    let (own, stored) = (secret("own", "a: Zmlyc3Qgb25l, b: c2Vjb25kIG9uZQ=="), secret("stored", "a: dGhpcmQgb25l"));
    let state = [&*stored, &constraint("Echo", "c", ""), &constraint("Echo", "w", "enforcementAction: warn")];
    for format in ["text", "json", "junit", "sarif", "github"] {
        let text = check(&format!("--explain --format {format}"), &[&own], &state, 1);
        assert_has(&text, &["holds [redacted]", "stored [redacted]"]);
        assert!(["Zmlyc3", "c2Vjb2", "dGhpcm"].iter().all(|value| !text.contains(value)), "{text}");
    }
    let line: Value = serde_json::from_str(check("--format json", &[&own], &state, 1).lines().next().unwrap()).unwrap();
    let message = "[c] holds [redacted]\n[c] holds [redacted]\n[c] namespace <default>\n[c] operation <CREATE>\n[c] stored [redacted]";
    assert_eq!(line["response"]["status"]["message"], message);
    assert_has(&check("--with-object", &[&own], &state, 1), &["stored dGhpcmQgb25l"]);
}
