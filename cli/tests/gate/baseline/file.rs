//! The baseline as a file.

use serde_json::json;

use super::{CHECK, WRITE, adopted};
use crate::samples::{pinned, pod, policy, yaml};

const WRITTEN: &str = "\
# Known violations, which `celadmit check --baseline` lets pass. Written by --write-baseline.
apiVersion: celadmit.dev/v1
kind: Baseline
objects:
  - kind: Pod
    namespace: default
    name: '123'
    violations:
      - policy: pinned
        message: pin each image
        fields:
          - spec.containers[name=a].image
          - spec.containers[name=b].image
  - kind: Pod
    namespace: default
    name: 'yes'
    violations:
      - policy: pinned
        message: pin each image
        count: 2
        fields:
          - spec.containers[name=a].image
";

fn manifests() -> String {
    pod("yes", "a:latest").repeat(2) + &pod("123", "b:latest a:latest")
}

#[test]
fn it_is_sorted_and_is_read_however_an_editor_saves_it() {
    let repository = adopted(&pinned("Deny"), &manifests(), "");
    assert_eq!(repository.read("baseline.yaml"), WRITTEN);
    let windows = format!("\u{feff}{}", WRITTEN.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [windows.into(), utf16, WRITTEN.trim_end().into(), format!("---\n{WRITTEN}---\n").into()] {
        repository.write("baseline.yaml", bytes);
        repository.run(CHECK).says(0, &["3 known violations"]);
        repository.run(WRITE).says(0, &["0 added, 0 taken out"]);
    }
}

#[test]
fn a_mistake_in_it_is_named() {
    let repository = adopted(&pinned("Deny"), &manifests(), "");
    for (old, new, cause) in [
        ("  - kind", "<<<<<<< HEAD\n  - kind", "markers of a merge conflict"),
        ("dev/v1", "dev/v2", "baseline.yaml:2: unknown apiVersion \"celadmit.dev/v2\""),
        ("kind: Baseline", "kind: Pod", "this is no baseline"),
        ("fields:", "field:", "baseline.yaml:11: unknown field \"field\""),
        ("'123'", "123", "baseline.yaml:7: objects[0].name must be a string"),
        ("count: 2", "count: -1", "count must be a whole number"),
        ("        message: pin each image\n", "", "message is missing"),
        ("    name: '123'\n", "    name: a\n    name: b\n", "duplicate field"),
        (WRITTEN, "", "is empty"),
    ] {
        repository.write("baseline.yaml", WRITTEN.replacen(old, new, 1));
        repository.run(CHECK).says(2, &[cause]);
    }
    repository.run(&CHECK.replace("baseline.yaml", "lost.yaml")).says(2, &["the baseline lost.yaml does not exist"]);
}

#[test]
fn no_other_file_is_overwritten() {
    let repository = adopted(&pinned("Deny"), &manifests(), "");
    repository.run(&WRITE.replace("baseline.yaml", "apps/all.yaml")).says(2, &["exists and is no baseline"]);
    assert_eq!(repository.read("apps/all.yaml"), manifests());
}

#[test]
fn any_message_is_read_back_and_no_secret_is_written() {
    let echo = json!([{"expression": "false", "messageExpression": "string(object.data.text)"}]);
    let texts = [
        "null",
        "1e3",
        "a: b #c",
        "it's \"so\" \\n",
        "- a",
        "a\u{85}b\u{2028}\u{202e}\u{7f}\tc é 😀",
        "a:",
        "{}",
        "*a",
    ];
    let map = |(number, text)| {
        yaml(
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("m{number}")}, "data": {"text": text}}),
        )
    };
    let manifests = String::from_iter(texts.iter().enumerate().map(map))
        .replace('\u{85}', "\\u0085")
        .replace('\u{7f}', "\\u007f")
        .replace('\u{2028}', "\\u2028");
    let lines = policy(
        "lines",
        "configmaps",
        &["Deny"],
        json!([{"expression": "1 ==\n 2 + int(object.data.missing)", "message": "m"}]),
    );
    let repository = adopted(&(policy("echo", "configmaps", &["Deny"], echo) + &lines), &manifests, "");
    assert!(repository.read("baseline.yaml").contains("1 ==\\n 2"));
    repository.run(WRITE).says(0, &["wrote 18 entries to baseline.yaml: 0 added, 0 taken out"]);

    let echo = json!([{"expression": "false", "messageExpression": "'holds ' + object.data.text"}]);
    let secret = yaml(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"text": "hunter2"}}),
    );
    let repository = adopted(&policy("echo", "secrets", &["Deny"], echo), &secret, "");
    assert!(repository.read("baseline.yaml").contains("message: holds [redacted]\n"));
    repository.run(&format!("{WRITE} --with-object")).says(2, &["cannot be used with"]);
}
