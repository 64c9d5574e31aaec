//! `celadmit.yaml`: where it is found, how it is read, and how it meets the command line.

use crate::repository::{Repository, Run};

const HEADER: &str = "apiVersion: celadmit.dev/v1\nkind: Configuration\n";
const BARE: &str = "policies: policies\ncheck:\n  paths: [apps]\ntest:\n  paths: [tests]\n";
const POLICY: &str = "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: named}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations: [{expression: \"object.metadata.name != 'bad'\", message: a bad name}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: named}
spec: {policyName: named, validationActions: [Deny]}
";
const SUITE: &str = "apiVersion: celadmit.dev/v1
kind: Suite
cases:
- {name: bad, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: bad}}, expect: deny}
";
const GOOD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: good}\nmisspelt: 1\n";
const BAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bad}\n";

fn repository(keys: &str) -> Repository {
    Repository::with(&[
        (".git/HEAD", ""),
        ("celadmit.yaml", &format!("{HEADER}{keys}")),
        ("policies/named.yaml", POLICY),
        ("tests/named.yaml", SUITE),
        ("apps/web/good.yaml", GOOD),
        ("apps/old/bad.yaml", BAD),
    ])
}

fn run_in(repository: &Repository, folder: &str, arguments: &str) -> Run {
    Run::of(repository.command(arguments).current_dir(repository.path().join(folder)))
}

#[test]
fn bare_commands_give_the_same_from_any_folder() {
    let repository = repository(BARE);
    for (command, status, text) in
        [("check", 1, "denied: apps/old/bad.yaml:"), ("test", 0, "1 passed"), ("lint", 0, "")]
    {
        let (root, below) = (repository.run(command), run_in(&repository, "apps/web", command));
        root.says(status, &[text, "note: using celadmit.yaml\n"]);
        below.says(status, &["note: using ../../celadmit.yaml; paths are shown from "]);
        assert_eq!(root.stdout, below.stdout);
    }
    let lines = "celadmit lint -- policies\nceladmit test --policies=policies -- tests\n";
    repository.run("config").says(0, &[lines, "celadmit check --policies=policies -- apps\n"]);
}

#[test]
fn typed_paths_start_at_the_working_folder_and_those_of_the_file_at_its_own() {
    let repository = repository(BARE);
    run_in(&repository, "apps/web", "check ../old/bad.yaml").says(1, &["denied: apps/old/bad.yaml:", "1 object"]);
    run_in(&repository, "apps", "check --exclude /old").says(0, &["1 object checked"]);
    run_in(&repository, "apps", "check --policies ../policies old").says(1, &["a bad name"]);
    repository.write("apps/gate.yaml", format!("{HEADER}policies: ..\\policies\ncheck: {{paths: ., exclude: /web}}"));
    repository.run("check --config apps/gate.yaml").says(1, &["denied: apps/old/bad.yaml:", "1 object checked"]);
    run_in(&repository, "tests", "check --config ../apps/gate.yaml").says(1, &[": ../apps/old/bad.yaml:", "1 object"]);
    run_in(&repository, "apps", "check --config gate.yaml --format github").says(1, &["file=apps/old/bad.yaml,"]);
}

#[test]
fn paths_may_have_wildcards() {
    repository("policies: policies\ncheck: {paths: ['apps/*/g*.yaml']}").run("check").says(0, &["1 object checked"]);
}

#[test]
fn the_command_line_wins() {
    let repository = repository("policies: policies\ncheck: {paths: apps/web, strict: yes, pods: true, format: json}");
    assert_eq!(repository.run("check").says(1, &[]).json_lines().len(), 1);
    repository.run("check --unset strict --format text").says(0, &["warning: apps/web/good.yaml"]);
    repository.run("check --unset strict apps/old").says(1, &["a bad name"]).lacks("good");
    repository.run("check --delete --unset strict").says(0, &["without its `pods`, which the command line rules out"]);
    repository.run("check --unset strcit").says(2, &["did you mean `strict`?"]);
    repository.run("check --strict=false").says(2, &["--unset KEY"]);
    repository.run("check --no-config apps").says(0, &["no --policies"]).lacks("using");
    repository.run("check --config none.yaml").says(2, &["none.yaml: cannot be read"]);
}

#[test]
fn values_are_read_as_they_are_spelt() {
    let repository = repository("kubernetes: 1.35 # ours\npolicies: []\ncheck: {paths: apps, namespace: no, as: 1.30}");
    repository.run("config").says(0, &["--kubernetes=1.35 ", "--namespace=no ", "--as=1.30 "]);
    repository.run("check").says(0, &["ConfigMap no/good"]);
}

#[test]
fn the_file_is_read_however_it_is_saved() {
    let (repository, text) = (repository(BARE), format!("{HEADER}kubernetes: 1.35\n{BARE}"));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), format!("# ours\n---\n{text}---\n# end")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        repository.write("celadmit.yaml", bytes);
        repository.run("config").says(0, &["celadmit check --policies=policies --kubernetes=1.35 -- apps\n"]);
    }
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    let repository = repository(BARE);
    for (keys, message) in [
        ("polices: policies", ":3: unknown key `polices`; did you mean `policies`?"),
        ("check:\n  podSecurity: baseline", ":4: unknown key `check.podSecurity`; did you mean `pod-security`?"),
        ("test:\n  strict: true", ":4: unknown key `test.strict`; put it at the top, or under `check`"),
        ("paths: [apps]", ":3: unknown key `paths`; write `paths` under `check`"),
        ("check: [apps]", ":3: `check` is a list"),
        ("strict: maybe", ":3: `strict` is a switch"),
        ("namespace: [a, b]", ":3: `namespace` takes one value"),
        ("policies:", ":3: `policies` has no value"),
        ("policies:\n- policies\n- ''", ":5: `policies[1]` is empty"),
        ("policies:\n- {path: policies}", ":4: `policies[0]` is an object"),
        ("policies:\n- policies\n- more/*", ":5: there is no `more/*`"),
        ("policies: \"policies\\named.yaml\"", ":3: `policies` holds a line break"),
        ("kubernetes: 1.30", ":3: `kubernetes` cannot be `1.30`"),
        ("check: {format: xml}", ":3: `check.format` cannot be `xml`: `check` takes text, json"),
        ("strict: true\nstrict: false", ":4: `strict` is written twice"),
        ("---\nstrict: true", ":4: a second document"),
        ("check:\n  write-baseline: known.yaml", ":4: `write-baseline` cannot be in a configuration file"),
        ("check: {paths: apps}", ": `policies` is missing"),
    ] {
        repository.write("celadmit.yaml", format!("{HEADER}{keys}\n"));
        repository.run("check apps").says(2, &[&format!("error: celadmit.yaml{message}")]);
    }
    for (text, message) in [
        ("# soon\n", ":1: the file is empty"),
        (BARE, ":1: `apiVersion` is missing"),
        ("kind: Configuration\napiVersion: celadmit.dev/v2", ":2: unknown `apiVersion`"),
        ("apiVersion: celadmit.dev/v1\nkind: Config", ":2: unknown `kind`"),
    ] {
        repository.write("celadmit.yaml", text);
        repository.run("check apps").says(2, &[&format!("error: celadmit.yaml{message}")]);
    }
}

#[test]
fn the_search_takes_either_extension_and_ends_at_the_repository() {
    let repository = repository(BARE);
    repository.write("apps/.git", "gitdir: elsewhere");
    run_in(&repository, "apps/web", "check")
        .says(2, &["<PATH>", "name the paths after", "list them in a celadmit.yaml"]);
    repository.write("apps/celadmit.yml", format!("{HEADER}policies: ../policies\ncheck: {{paths: old}}"));
    run_in(&repository, "apps", "check").says(1, &["using celadmit.yml", "denied: old/bad.yaml"]);
    repository.write("apps/celadmit.yaml", HEADER);
    run_in(&repository, "apps", "check").says(2, &["both celadmit.yaml and celadmit.yml"]);
}

#[test]
fn manifests_of_that_name_are_still_manifests() {
    let repository = repository(BARE);
    repository.write("celadmit.yaml", BAD);
    repository.run("check --policies policies celadmit.yaml").says(1, &["a bad name", "so it is no configuration"]);
}

#[test]
fn the_hooks_have_their_default_paths_only_with_no_file() {
    let repository = repository(BARE);
    repository.write("manifests/bad.yaml", BAD);
    repository.run("check --or-default-paths").says(1, &["apps/old/bad.yaml"]).lacks("manifests/");
    std::fs::remove_file(repository.path().join("celadmit.yaml")).unwrap();
    repository.run("check --or-default-paths").says(1, &["manifests/bad.yaml"]).lacks("apps/");
    repository.run("test --or-default-paths").says(0, &["1 passed"]);
    std::fs::remove_dir_all(repository.path().join("policies")).unwrap();
    repository.run("check --or-default-paths").says(2, &["policies"]);
}

#[test]
fn every_walk_passes_over_configurations_and_baselines() {
    let repository = repository(&format!("cluster: state\ndeny: warnings\n{BARE}"));
    for folder in ["policies", "tests", "apps", "state"] {
        repository.write(&format!("{folder}/celadmit.yaml"), HEADER);
        repository.write(&format!("{folder}/known.yaml"), "apiVersion: celadmit.dev/v1\nkind: Baseline\n");
    }
    for (command, status) in [("lint", 0), ("test", 0), ("check --old state", 1)] {
        repository.run(command).says(status, &[]).lacks("known.yaml").lacks("/celadmit.yaml").lacks("Baseline");
    }
}

#[test]
fn the_baseline_that_the_file_names_is_written_and_then_used_from_any_folder() {
    let repository = repository("policies: policies\ncheck:\n  paths: .\n  exclude: /policies\n  baseline: known.yaml");
    repository.run("check").says(2, &["celadmit.yaml:7: there is no `known.yaml`", "--write-baseline"]);
    run_in(&repository, "apps", "check --write-baseline ../known.yaml").says(0, &[]);
    for folder in ["", "apps/web"] {
        run_in(&repository, folder, "check").says(0, &["1 known"]);
    }
    repository.run("check --unset baseline").says(1, &["a bad name"]);
}

#[test]
fn impact_takes_the_manifests_and_options_of_check() {
    let repository = repository("policies: policies\ncheck: {paths: apps, format: sarif, explain: true}");
    repository.write("before/named.yaml", POLICY.replace("'bad'", "'worse'"));
    run_in(&repository, "apps", "impact --before ../before").says(1, &["apps/old/bad.yaml"]);
    let keys = "policies: policies\ncheck: {paths: apps, exclude: old}\nimpact: {before: before}";
    repository.write("celadmit.yaml", format!("{HEADER}{keys}"));
    repository.run("impact").says(0, &[]).lacks("bad.yaml");
}

#[test]
#[ignore = "runs helm"]
fn charts_and_values_start_at_the_folder_of_the_file() {
    let repository = repository(BARE);
    let keys = "policies: ../policies\ncheck:\n  paths: web\n  render: true\n  values: web@prod=prod.yaml\n";
    repository.write("charts/celadmit.yaml", format!("{HEADER}{keys}  release-name: web=ba\n"));
    repository.write("charts/prod.yaml", "end: d\n");
    repository.write("charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n");
    repository.write("charts/web/templates/map.yaml", BAD.replace("bad", "'{{ .Release.Name }}{{ .Values.end }}'"));
    let run = repository.run_with_tools("check --config charts/celadmit.yaml");
    run.says(1, &["charts/web/templates/map.yaml", "a bad name"]);
}
