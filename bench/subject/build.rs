//! Compiles the folder that `SUBJECT_POLICIES` names, or the example's.

use std::env;

use celadmit_build::{BuildError, Builder};

fn main() -> Result<(), BuildError> {
    println!("cargo::rerun-if-env-changed=SUBJECT_POLICIES");
    let policies = env::var("SUBJECT_POLICIES").unwrap_or("../../examples/admission-binary/policies".into());
    Builder::new().path(policies).allow("all").compile()
}
