//! `check` on large and deep input, in an address space that holding it parsed would overflow.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod process;

use std::process::Command;

use process::{EXAMPLE, Run, folder};

const POD: &str = "- apiVersion: v1\n  kind: Pod\n  metadata: {name: pNUMBER}\n  spec:\n    containers:\n    - name: c\n      \
                   image: registry.k8s.io/pause:3.10\n      env:\n";

/// Each core's thread has a stack of 16 MiB besides.
fn check_within(mebibytes: usize, arguments: &str, input: &str) -> Run {
    let small = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    let folder = folder(&[("large.yaml", input), ("small.yaml", small)]);
    let limit = (mebibytes + 24 * std::thread::available_parallelism().unwrap().get()) << 10;
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -v {limit} && exec \"$0\" check {arguments}")]);
    // glibc would reserve 64 MiB of addresses for each thread.
    Run::of(command.arg(EXAMPLE).env("MALLOC_ARENA_MAX", "1").current_dir(&folder), "")
}

#[test]
fn each_way_to_nest_is_refused_at_the_limit() {
    for size in [4 << 20, 20_000_000] {
        let repeated = |opening, step: &str| format!("{opening}{}a", step.repeat(size / step.len()));
        let indented: String = (0..size.isqrt()).map(|depth| " ".repeat(2 * depth) + "a:\n").collect();
        for input in [
            repeated("x:\n", "- "),
            repeated("x:\n", "? "),
            repeated("items:\n", "- ? "),
            repeated("x: ", "["),
            repeated("x: ", "{a: "),
            repeated("", "{\"a\":"),
            indented,
        ] {
            check_within(200, "large.yaml", &input).assert(2, &["nest more than 120 deep"]);
        }
    }
}

#[test]
fn an_oversized_object_is_refused_before_it_is_parsed() {
    let entries: String = (0..1_500_000).map(|number| format!("  k{number}: value\n")).collect();
    let input = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n{entries}");
    for arguments in ["large.yaml", "small.yaml --cluster large.yaml", "small.yaml --old large.yaml"] {
        check_within(150, arguments, &input).assert(2, &["large.yaml:1:", "larger than 8 MiB"]);
    }
}

#[test]
fn a_list_is_read_item_by_item() {
    // Each of these 120,000 small maps takes over 600 bytes once it is parsed.
    let pod = POD.to_owned() + &"      - name: a\n".repeat(200);
    let items: String = (0..600).map(|number| pod.replace("NUMBER", &number.to_string())).collect();
    let yaml = format!("apiVersion: v1\nitems:\n{items}kind: List\n");
    let container = serde_json::json!({
        "name": "c", "image": "registry.k8s.io/pause:3.10", "env": vec![serde_json::json!({"name": "a"}); 200],
    });
    let item = |number| format!(r#"{{"metadata": {{"name": "p{number}"}}, "spec": {{"containers": [{container}]}}}}"#);
    let json = format!(
        r#"{{"apiVersion": "v1", "items": [{}], "kind": "PodList"}}"#,
        Vec::from_iter((0..600).map(item)).join(",")
    );
    for input in [yaml, json] {
        for (arguments, summary) in [
            ("large.yaml", "600 objects checked: 600 passed"),
            ("small.yaml --cluster large.yaml --old large.yaml", "1 object checked: 1 passed"),
        ] {
            check_within(70, arguments, &input).assert(0, &[summary]);
        }
    }
}
