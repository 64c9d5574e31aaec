//! Generated code stays short enough to read.

use std::path::PathBuf;

use celadmit_build::driver::{self, Input, Options};

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn three_validations_over_containers_take_at_most_300_lines() {
    let policy = PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap()).join("kubescape/policies/c-0017.yaml");
    let code = driver::compile(&[Input::Path(policy)], &Options::default()).1.unwrap();
    assert!(code.contains("fn validation_2") && code.lines().count() <= 300, "{code}");
}
