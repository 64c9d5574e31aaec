//! `--baseline` and `--write-baseline`.

mod file;
mod identity;

use serde_json::Value;

use crate::repository::Repository;
use crate::samples::{pinned, pod};

const CHECK: &str = "check --policies policies.yaml apps --baseline baseline.yaml";
const WRITE: &str = "check --policies policies.yaml apps --write-baseline baseline.yaml";

/// A repository whose baseline has been written with these further flags, and passes.
#[track_caller]
fn adopted(policies: &str, manifests: &str, flags: &str) -> Repository {
    let repository = Repository::with(&[("policies.yaml", policies), ("apps/all.yaml", manifests)]);
    repository.run(&format!("check --policies policies.yaml apps {flags}")).says(1, &[]);
    repository.run(&format!("{WRITE} {flags}")).says(0, &["wrote "]);
    repository.run(&format!("{CHECK} {flags}")).says(0, &["known violation"]).lacks("mended");
    repository
}

#[test]
fn mended_entries_are_told_from_those_that_were_not_in_the_run() {
    let repository = adopted(&pinned("Deny"), &["a", "b", "c"].map(|name| pod(name, "app:latest")).concat(), "");
    repository.write("apps/all.yaml", pod("a", "app:latest") + &pod("b", "app:1"));
    repository.run(CHECK).says(
        0,
        &[
            "takes them out): Pod default/b: pin each image [pinned]\n",
            "the object was not in this run: Pod default/c: pin each image [pinned]\n",
            "; 1 known violation; 1 mended",
        ],
    );
    repository
        .run(&format!("{CHECK} --skip-policy pinned --pod-security baseline"))
        .says(0, &["did not judge"])
        .lacks("mended");
    repository.run(WRITE).says(0, &["wrote 1 entry to baseline.yaml: 0 added, 2 taken out"]);
}

#[test]
fn writing_keeps_the_entries_of_policies_that_are_left_out() {
    // The binding's name must not count as the name of its policy.
    let other = pinned("Deny").replace("pinned", "other");
    let (policy, binding) = other.rsplit_once("---").unwrap();
    let other = format!("{policy}---{}", binding.replace(r#""name":"other""#, r#""name":"pinned-too""#));
    let repository = adopted(&(pinned("Deny") + &other), &pod("a", "app:latest"), "");
    let written = repository.read("baseline.yaml");
    for flags in ["--policy pinned*", "--skip-policy pinned*"] {
        repository.run(&format!("{WRITE} {flags}")).says(0, &["0 added, 0 taken out, 1 kept"]);
        assert_eq!(repository.read("baseline.yaml"), written);
    }
    repository.write("apps/new.yaml", pod("new", "app:latest"));
    repository.run(&format!("{WRITE} --policy pinned")).says(0, &["1 added"]);
    repository.run(CHECK).says(1, &["3 known violations"]);
    repository.write("baseline.yaml", format!("<<<<<<< ours\n{written}"));
    repository.run(&format!("{WRITE} --policy pinned")).says(2, &["would be lost"]);
}

#[test]
fn each_format_keeps_known_violations_out_of_the_way() {
    let repository = adopted(&pinned("Deny"), &pod("old", "app:latest"), "");
    repository.write("apps/new.yaml", pod("new", "app:latest"));
    let run = |format: &str| repository.run(&format!("{CHECK} --format {format}"));
    for format in ["text", "github"] {
        run(format).says(1, &["default/new"]).lacks("default/old");
    }
    run("junit").says(1, &[r#"tests="2" failures="1""#]).lacks("default/old: pin");
    run("text --verbose").says(1, &["audited   known  policy"]);
    let lines = run("json").json_lines();
    assert_eq!(
        [&lines[0]["passed"], &lines[0]["violations"][0]["known"], &lines[0]["response"]["allowed"]],
        [true, true, false]
    );
    assert_eq!((&lines[1]["passed"], lines[1]["violations"][0].get("known")), (&false.into(), None));
    let log: Value = serde_json::from_str(&run("sarif").stdout).unwrap();
    let results = &log["runs"][0]["results"];
    assert_eq!(results[0]["suppressions"][0]["kind"], "external");
    assert_eq!((&results[1]["level"], results[1].get("suppressions")), (&"error".into(), None));
}

#[test]
fn a_warning_that_fails_can_be_known_and_is_not_mended_when_it_only_warns() {
    let repository = adopted(&pinned("Warn"), &pod("a", "app:latest"), "--fail-on warn");
    repository.run(CHECK).says(0, &["warning: "]).lacks("mended");
}

#[test]
fn a_run_with_errors_writes_nothing_and_errors_are_never_known() {
    let repository = adopted(&pinned("Deny"), &pod("a", "app:latest"), "");
    let written = repository.read("baseline.yaml");
    repository.write("apps/all.yaml", pod("b", "app:latest") + "---\napiVersion: v1\nkind: Pod\nspec: [\n");
    repository.run(WRITE).says(2, &["the baseline baseline.yaml was not written"]);
    assert_eq!(repository.read("baseline.yaml"), written);
    repository.run(CHECK).says(2, &["could not be checked"]);
}

#[test]
fn writing_wins_over_the_configurations_baseline() {
    let configuration = "apiVersion: celadmit.dev/v1\nkind: Configuration\npolicies: [policies.yaml]\n\
                         check: {paths: [.], baseline: baseline.yaml}\n";
    let (policies, manifest) = (pinned("Deny"), pod("a", "app:latest"));
    let repository =
        Repository::with(&[("celadmit.yaml", configuration), ("policies.yaml", &policies), ("a.yaml", &manifest)]);
    repository.run("check").says(2, &["baseline.yaml", "--write-baseline"]);
    repository.run("check --write-baseline baseline.yaml").says(0, &[]);
    repository.run("check").says(0, &["1 known violation"]);
    let written = repository.read("baseline.yaml");
    repository.write("baseline.yaml", format!("<<<<<<< ours\n{written}=======\n>>>>>>> theirs\n"));
    repository.run("check --write-baseline baseline.yaml").says(0, &[]);
    assert_eq!(repository.read("baseline.yaml"), written);
}

#[test]
#[ignore = "needs kustomize"]
fn one_overlays_entry_does_not_excuse_another() {
    let (policies, bad, good) = (pinned("Deny"), pod("a", "app:latest"), pod("a", "app:1"));
    let repository = Repository::with(&[("policies.yaml", &policies)]);
    let write = |staging: &str, production: &str| {
        for (overlay, manifest) in [("staging", staging), ("production", production)] {
            repository.write(&format!("apps/{overlay}/web/kustomization.yaml"), "resources: [pod.yaml]\n");
            repository.write(&format!("apps/{overlay}/web/pod.yaml"), manifest);
        }
    };
    write(&bad, &good);
    repository.run_with_tools(&format!("{WRITE} --render")).says(0, &[]);
    assert!(repository.read("baseline.yaml").contains("    overlay: staging/web\n"));
    std::fs::rename(repository.path().join("apps"), repository.path().join("moved")).unwrap();
    repository.run_with_tools(&format!("{} --render", CHECK.replace("apps", "./moved"))).says(0, &["1 known"]);
    write(&good, &bad);
    repository.run_with_tools(&format!("{CHECK} --render")).says(1, &["production", "1 mended"]);
}
