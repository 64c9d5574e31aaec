//! Compiles the `policies` folder, and checks it against the Rust type that defines the kind.

use kube::CustomResourceExt;

#[path = "src/crd.rs"]
mod crd;

fn main() -> Result<(), celadmit_build::BuildError> {
    celadmit_build::Builder::new().path("policies").crd(&crd::WebApp::crd()).validate_crds(true).compile()
}
