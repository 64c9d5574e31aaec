//! Compiles the CRDs of the corpus `crd-gateway`, with their rules.

use std::env;
use std::error::Error;

use celadmit_build::Builder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CELADMIT_CORPUS");
    let corpus = env::var("CELADMIT_CORPUS").map_err(|_| "CELADMIT_CORPUS is not set")?;
    Ok(Builder::new().path(format!("{corpus}/crd-gateway/policies")).validate_crds(true).compile()?)
}
