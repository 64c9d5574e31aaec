//! Compiles the policies of the corpus `mutation`'s suite `realistic`, or else the example's.

use std::env;
use std::error::Error;

use celadmit_build::Builder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CELADMIT_CORPUS");
    let path = match env::var("CELADMIT_CORPUS") {
        Ok(corpus) => format!("{corpus}/mutation/policies/realistic.yaml"),
        Err(_) => "../../examples/sidecar/policies".to_owned(),
    };
    Ok(Builder::new().path(path).kubernetes("1.34").allow("all").compile()?)
}
