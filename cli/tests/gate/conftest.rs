//! `--conftest` and `--data`, on the library in `tests/conftest`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::repository::{Repository, Run};

const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conftest");
const ALL: &str = "--policies policy --conftest all --data data";
const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: c, image: c}]\n  hostPID: true\n";
const HOST_PID: &str = "package main\ndeny contains \"no hostPID\" if input.spec.hostPID\n";

fn in_library(arguments: &str) -> Run {
    Run::of(Repository::with(&[]).command(arguments).current_dir(LIBRARY))
}

fn with_rules(rules: &str) -> Repository {
    Repository::with(&[("policy/a.rego", rules), ("pod.yaml", POD)])
}

#[test]
fn rules_see_each_document_as_it_was_written() {
    in_library(&format!("check {ALL} manifests"))
        .says(1, &[
            "web.yaml:18: Deployment default/web: agent in the Deployment web is privileged [main, rule deny] at spec.template.spec.containers[1].securityContext.privileged",
            "web in web.yaml has neither replicas nor a namespace",
            "P1: Pod/Invalid_Name/c uses latest [rules.latest_tag, rule violation]",
            r#""red" is none of {"known": ["blue", "green"]}"#,
            "List manifests/list.yaml: a List of 1",
            r#"warning: manifests/values.yaml:2: document manifests/values.yaml: ["database", "password"] is example"#,
            r#"["password"] is null"#,
            "2 exceptions",
            "main.deny at manifests/web.yaml:20",
            "gave no message, and so failed nothing, as in conftest: main.warn_silent",
        ])
        .lacks("Pod/item")
        .lacks("Pod exempt is privileged");
}

#[test]
fn findings_stay_out_of_the_response_and_reach_each_format() {
    let (repository, check) = (with_rules(HOST_PID), "check --policies policy --conftest main pod.yaml --format");
    let record = &repository.run(&format!("{check} json")).says(1, &[]).json_lines()[0];
    assert_eq!((&record["passed"], &record["response"]["allowed"]), (&json!(false), &json!(true)));
    assert_eq!(
        (&record["violations"][0]["line"], &record["violations"][0]["fields"]),
        (&json!(6), &json!(["spec.hostPID"]))
    );
    repository.run(&format!("{check} text --explain")).says(1, &["policy main"]).lacks("skipped");
    for (format, text) in [("sarif", "one of conftest's rules"), ("junit", "<failure"), ("github", "line=6")] {
        repository.run(&format!("{check} {format}")).says(1, &["no hostPID", text]);
    }
}

#[test]
fn what_is_not_enforced_is_said() {
    in_library("check --policies policy --conftest rules.owner --data data manifests")
        .says(1, &["did not choose, and so were not enforced: main, rules.latest_tag"])
        .lacks("is privileged");
    in_library(&format!("check {ALL} --policy rules.* manifests"))
        .says(1, &["left out", "uses latest"])
        .lacks("is privileged");
    in_library("lint policy --conftest mian").says(1, &["no .rego file has `package mian`", "main"]);
    in_library("lint policy --conftest lib.kubernetes").says(1, &["has no `deny`, `violation` or `warn` rule"]);
    in_library("lint policy --conftest all").says(0, &["nothing defines `data.limits`", "`--data` gives"]);
    in_library("lint policy --conftest all --data data").says(0, &[]).lacks("warning");
    let repository = with_rules(HOST_PID);
    repository.run("check --policies policy pod.yaml").says(2, &["would not be enforced", "`--conftest main`"]);
    let suffixed = with_rules(&HOST_PID.replace("deny", "deny_host"));
    suffixed
        .run("check --policies policy pod.yaml")
        .says(2, &["deny_host would not be enforced without `--conftest main`"]);
    for command in ["build policy -o out", "expand policy", "review --policies policy"] {
        repository.run(&format!("{command} --conftest main")).says(2, &["which no cluster sends"]);
    }
}

#[test]
fn a_rule_that_cannot_give_a_message_is_no_pass() {
    for (rules, status, text) in [
        ("deny_map[key] := 1 if key := \"a\"\nwarn contains \"b\" if deny_map.a", 0, "unused-object"),
        ("f := http.send({})\ndeny contains \"a\" if f", 2, "`http.send` is a built-in that celadmit lacks"),
        ("f := http.send({})\nwarn contains \"b\" if true", 0, "b [main, rule warn]"),
        ("f := io.jwt.verify_rs256(\"\", \"\")\nwarn contains \"b\" if true", 0, "b [main, rule warn]"),
        ("deny[msg] if msg := \"a\"", 2, "write `deny contains msg if`"),
        ("warn contains {\"message\": 1} if true", 1, "\"msg\" field must be present"),
        ("a := 1\na := 2 if input.kind\nwarn contains \"b\" if a", 1, "could not be evaluated"),
        ("deny contains \"a\" if parse_config(\"toml\", \"\")", 1, "only `yaml` and `json`"),
    ] {
        with_rules(&format!("package main\n{rules}"))
            .run("check --policies policy --conftest main pod.yaml")
            .says(status, &[text]);
    }
}

#[test]
fn all_asks_the_admission_package_about_the_document_and_the_request() {
    let rules = "package kubernetes.admission\ndeny contains \"as written\" if input.spec.hostPID\n\
                 deny contains \"as sent\" if input.request.object.spec.hostPID\nwarn contains \"a warning\" if true\n";
    with_rules(rules)
        .run("check --policies policy --conftest all pod.yaml")
        .says(1, &["Pod default/a: as written", "Pod default/a: as sent", "a warning"])
        .lacks("would not be enforced");
}

#[test]
fn data_is_placed_as_by_conftest() {
    let repository =
        with_rules("package main\ndeny contains json.marshal([data.a, data.b, data.p, data.main.c]) if true");
    [
        ("d/a/x.json", "[1]"),
        ("d/b/x.yml", "x: 1"),
        ("e/f.yaml", "b: {z: 2}\nmain: {c: 3}\n---\nb: 0"),
        ("again.yaml", "a: 1"),
    ]
    .iter()
    .for_each(|(name, text)| repository.write(name, text));
    let check = "check --policies policy --conftest main pod.yaml --data d --data e/f.yaml --data p.q:again.yaml";
    repository.run(check).says(1, &[r#"[[1],{"x":1,"z":2},{"q":{"a":1}},3]"#]);
    repository.run(&format!("{check} --data again.yaml")).says(2, &["another file gives `data.a` too"]);
    repository.run(&format!("{check} --data absent.yaml")).says(2, &["absent.yaml"]);
}

#[test]
fn the_metadata_of_an_entrypoint_is_that_of_all_its_definitions() {
    let rules = "package main\n# METADATA\n# title: shared\n# entrypoint: true\ndeny contains \"a\" if input.never\n\
                 deny contains json.marshal([rego.metadata.rule(), rego.metadata.chain()[1].annotations.title]) if true\n";
    with_rules(rules).run("check --policies policy --conftest main pod.yaml").says(1, &[r#"[{},"shared"]"#]);
}

#[test]
fn secrets_are_masked_also_in_a_list() {
    let repository = with_rules("package main\ndeny contains sprintf(\"saw %v\", [input]) if true");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: correct-horse}}";
    repository.write("all.yaml", format!("---\n{secret}\n---\napiVersion: v1\nkind: List\nitems: [{secret}]\n"));
    let run = repository.run("check --policies policy --conftest main all.yaml");
    assert_eq!(run.says(1, &[]).lacks("correct-horse").stdout.matches("[redacted]").count(), 2);
    repository.write("m/review.yaml", format!("review: {{object: {secret}}}\n"));
    repository.run("check --policies policy --conftest main m").says(1, &["[redacted]"]).lacks("correct-horse");
}

#[test]
fn baselines_impact_and_the_configuration_take_the_rules() {
    let repository = with_rules(HOST_PID);
    repository.write("m/pod.yaml", POD);
    repository.write("m/values.yaml", "spec: {hostPID: true}");
    repository.write("old/a.rego", "package main\ndeny contains \"a\" if input.never");
    repository.write("data.yaml", "a: 1");
    let configuration =
        "apiVersion: celadmit.dev/v1\nkind: Configuration\npolicies: [policy]\nconftest: [main]\ndata: [data.yaml]\n";
    repository.write("celadmit.yaml", configuration);
    repository.run("check m").says(1, &["2 denied"]);
    repository.run("check m --write-baseline known.yaml").says(0, &[]);
    repository.run("check m --baseline known.yaml").says(0, &["2 known violations"]);
    repository.run("impact m --before old").says(1, &["m/pod.yaml:6", "m/values.yaml:1"]);
    repository.run("impact m --before policy").says(0, &[]);
}

#[test]
fn test_runs_the_rules_own_tests_and_suites() {
    in_library("test policy --conftest all --data data")
        .says(1, &["test_that_fails", "7 passed", "1 failed", "1 skipped"]);
    let repository = with_rules(HOST_PID);
    let suite = |expect| {
        format!("apiVersion: celadmit.dev/v1\nkind: Suite\ncases: [{{name: a, object: pod.yaml, expect: {expect}}}]\n")
    };
    repository.write("good.yaml", suite("{verdict: deny, policy: main, message: no hostPID}"));
    repository.write("bad.yaml", suite("allow"));
    repository.run("test --policies policy --conftest main good.yaml").says(0, &["1 passed"]);
    repository.run("test --policies policy --conftest main bad.yaml").says(1, &["Deny by main: \"no hostPID\""]);
}

fn conftest(arguments: &str) -> Vec<Value> {
    let tools = std::env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS names a folder with conftest");
    let mut command = Command::new(Path::new(&tools).join("conftest"));
    command.args(arguments.split(' ')).args(["--data=data", "--rego-version=v0", "--output=json"]).current_dir(LIBRARY);
    let run = Run::of(&mut command);
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
#[ignore = "needs conftest in KUBEBUILDER_ASSETS"]
fn the_real_conftest_gives_the_same_results() {
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for result in conftest("test --all-namespaces manifests") {
        let (file, package) = (&result["filename"], &result["namespace"]);
        for (key, action) in [("failures", "Deny"), ("warnings", "Warn")] {
            theirs.extend(list(&result[key]).iter().map(|own| format!("{file} {package} \"{action}\" {}", own["msg"])));
        }
        theirs.extend(list(&result["exceptions"]).iter().map(|_| format!("{file} {package} exception")));
    }
    for record in in_library(&format!("check {ALL} manifests --format json")).json_lines() {
        let file = &record["file"];
        let line = |own: &Value| format!("{file} {} {} {}", own["policy"], own["action"], own["message"]);
        ours.extend(list(&record["violations"]).iter().map(line));
        ours.extend(list(&record["exceptions"]).iter().map(|own| format!("{file} {} exception", own["policy"])));
    }
    theirs.sort();
    ours.sort();
    let [own, other] = [&ours, &theirs].map(BTreeSet::from_iter);
    assert!(ours == theirs && ours.len() > 25, "{:#?}", Vec::from_iter(own.symmetric_difference(&other)));

    let verified = conftest("verify");
    let passed: u64 = verified.iter().filter_map(|result| result["successes"].as_u64()).sum();
    let run = in_library("test policy --conftest all --data data");
    run.says(1, &[&format!("{passed} passed")]);
    for failure in verified.iter().flat_map(|result| list(&result["failures"])) {
        run.says(1, &[failure["msg"].as_str().unwrap()]);
    }
}
