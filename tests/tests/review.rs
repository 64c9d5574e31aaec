//! The `review` command of an admission binary, run as a process.
#![cfg(test)]

mod process;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use process::{EXAMPLE, Run, run_in};
use serde_json::Value;

const ALLOWED: &str = include_str!("../../examples/admission-binary/reviews/allowed.json");
const WARNED: &str = include_str!("../../examples/admission-binary/reviews/warned.json");
const DENIED: &str = include_str!("../../examples/admission-binary/reviews/denied.json");

impl Run {
    fn responses(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["response"].take()).collect()
    }

    fn verdicts(&self) -> Vec<bool> {
        self.responses().iter().map(|response| response["allowed"].as_bool().unwrap()).collect()
    }
}

fn review(input: impl Into<Vec<u8>>) -> Run {
    Run::of(Command::new(EXAMPLE).arg("review"), input)
}

fn one_line(review: &str) -> String {
    review.replace('\n', "")
}

#[test]
fn each_review_gets_one_answer_in_any_layout() {
    let reviews = [ALLOWED, WARNED, DENIED];
    for input in [reviews.concat(), reviews.map(one_line).join("\n"), reviews.map(one_line).concat()] {
        let run = review(input);
        assert_eq!((run.status, run.verdicts()), (0, vec![true, true, false]), "{}", run.errors);
        assert!(
            run.responses()[1]["warnings"][0].as_str().unwrap().ends_with("pin each image to a version or a digest")
        );
        assert_eq!(run.responses()[2]["uid"], "00000000-0000-4000-8000-000000000003");
        assert_eq!(
            run.responses()[2]["status"]["message"],
            "ValidatingAdmissionPolicy 'trusted-registries' with binding 'trusted-registries' denied request: \
             untrusted images: docker.io/library/nginx:1.27"
        );
    }
}

#[test]
fn an_answer_comes_before_the_input_ends() {
    let mut child = Command::new(EXAMPLE).arg("review").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(ALLOWED.trim_end().as_bytes()).unwrap();
    let mut answer = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
    assert!(answer.contains(r#""allowed":true"#), "{answer}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn bad_input_is_denied_and_later_reviews_are_answered() {
    let line = one_line(ALLOWED);
    let with_old = |value| line.replace("null", value).into_bytes();
    let cases: [(Vec<u8>, &str); 6] = [
        ("not json".into(), "JSON"),
        (line[..line.len() / 2].into(), "JSON"),
        (line.bytes().map(|byte| if byte == b'w' { 0xff } else { byte }).collect(), "UTF-8"),
        (r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}"#.into(), "request"),
        (with_old(&format!(r#"{{"a":"{}"}}"#, "a".repeat(celadmit::MAX_REQUEST_BYTES))), "16 MiB"),
        (with_old(&format!(r#"{{"a":{}{}}}"#, "[".repeat(10_001), "]".repeat(10_001))), "000"),
    ];
    for (bad, cause) in cases {
        let run = review([line.as_bytes(), &bad, line.as_bytes()].join(&b'\n'));
        assert_eq!((run.status, run.verdicts()), (2, vec![true, false, true]), "{cause}: {}", run.errors);
        assert!(run.responses()[1]["status"]["message"].as_str().unwrap().contains(cause), "{}", run.responses()[1]);
        assert!(run.errors.contains("line 2"), "{}", run.errors);
    }
}

#[test]
fn cluster_files_override_embedded_params() {
    let params = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: trusted-registries, namespace: policy}\n\
                  data: {registries: docker.io}\n";
    let files = [("README.md", "not: [yaml"), ("nested/params.yaml", params)];
    let run = run_in(EXAMPLE, "review --cluster .", &files, &[ALLOWED, DENIED].concat());
    assert_eq!((run.status, run.verdicts()), (0, vec![false, true]), "{}", run.errors);
}

#[test]
fn a_bad_cluster_file_stops_start_up() {
    let binding = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n---\n\
                   apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n\
                   metadata: {name: b}\nspec: {policyName: no-privileged, validationActions: [Dney]}\n";
    let cases = [(Some(binding), "state.yaml:5"), (Some("a: b\nc: [\n"), "state.yaml:"), (None, "state.yaml")];
    for (text, place) in cases {
        let files = text.map(|text| ("state.yaml", text));
        let run = run_in(EXAMPLE, "review --cluster state.yaml", files.as_slice(), ALLOWED);
        assert_eq!((run.status, run.verdicts()), (2, vec![]), "{}", run.errors);
        assert!(run.errors.contains(place), "{}", run.errors);
    }
}

#[test]
fn an_object_that_no_policy_uses_draws_a_warning() {
    let misspelt = "apiVersion: v1\nkind: ConfigMpa\nmetadata: {name: trusted-registries}\n";
    let run = run_in(EXAMPLE, "review --cluster state", &[("state", misspelt)], ALLOWED);
    assert_eq!((run.status, run.verdicts()), (0, vec![true]));
    assert!(run.errors.contains(":1: no compiled policy uses ConfigMpa"), "{}", run.errors);
}
