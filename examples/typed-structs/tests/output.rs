//! Runs the example.

#[test]
fn each_violation_is_listed() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_typed-structs")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "\
create modest: allowed
create greedy: denied
  Deny by memory-limits: set a memory limit of at most 2Gi on: api
  Warn by redundant-replicas: a single replica is down during every node drain
change team: denied
  Deny by team-label: the label `team` cannot change
"
    );
}
