//! Users' names and text stay text in what the commands print.
#![cfg(test)]
#![cfg(unix)]

mod process;

const BINARY: &str = env!("CARGO_BIN_EXE_celadmit-tests-assumptions");
const FILE: &str = "::error::a\u{1b}[31m\n::error::b.yaml";
const TEXT: &str = r#""::error::c\e[31m\n::error::d\n       ::error::e""#;

#[test]
fn no_name_becomes_a_command() {
    let object = |rest: &str| format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, {rest}}}");
    let suite = |rest: &str| format!("{{apiVersion: celadmit.dev/v1, kind: Suite, {rest}}}");
    let case = |rest: &str| format!("cases: [{{name: {TEXT}, object: {}, expect: deny}}]", object(rest));
    let unused = format!("{{apiVersion: a.io/v1, kind: {TEXT}, metadata: {{name: a}}}}");
    for (arguments, text) in [
        ("check empty.yaml --cluster", "a: [".into()),
        ("check empty.yaml --old", "a: [".into()),
        ("check empty.yaml --cluster", unused.clone()),
        ("review --cluster", unused),
        ("test", suite(&case(&format!("{TEXT}: 1")))),
        ("test", suite(&format!("name: {TEXT}, {}", case("spec: {hostPID: 1, hostIPC: 1}")))),
        ("test", suite(&format!("{TEXT}: 1"))),
    ] {
        let all =
            process::run_in(BINARY, &format!("{arguments} {FILE}"), &[("empty.yaml", ""), (FILE, &text)], "").all();
        let has_command = all.contains('\u{1b}') || all.lines().any(|line| line.trim_start().starts_with("::"));
        assert!(!has_command && all.contains(r"a\u{1b}[31m\n::error::b.yaml"), "{arguments} {text}: {all}");
    }
}
