//! Compiles Kubescape's policies, and the Rego of Gatekeeper's library.

use std::env;
use std::error::Error;

use celadmit_build::Builder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CELADMIT_CORPUS");
    for name in ["kubescape", "gatekeeper"] {
        let builder = Builder::new().gatekeeper_engine("rego").allow("all").output(name);
        match env::var("CELADMIT_CORPUS") {
            Ok(corpus) => builder.path(format!("{corpus}/{name}/policies")).compile()?,
            Err(_) => builder.path("../../examples/admission-binary/policies").compile()?,
        }
    }
    Ok(())
}
