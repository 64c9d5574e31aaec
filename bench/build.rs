//! Compiles the Kubescape policies of the corpus, or without it the example's.

use std::env;

use celadmit_build::{BuildError, Builder};

fn main() -> Result<(), BuildError> {
    println!("cargo::rerun-if-env-changed=CELADMIT_CORPUS");
    let policies = env::var("CELADMIT_CORPUS")
        .map_or("../examples/admission-binary/policies".into(), |corpus| format!("{corpus}/kubescape/policies"));
    Builder::new().path(policies).allow("all").compile()
}
