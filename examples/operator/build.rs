//! Compiles the `policies` folder, and checks it against the Rust type that defines the kind.

use kube::CustomResourceExt;

#[path = "src/crd.rs"]
mod crd;

fn main() -> Result<(), celadmit_build::BuildError> {
    let builder = celadmit_build::Builder::new().path("policies").deny("warnings");
    builder.crd(&crd::WebApp::crd()).validate_crds(true).compile()
}
