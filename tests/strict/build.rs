//! Compiles the policies beside it, and leaves a CRD in `OUT_DIR` for the macro.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    fs::copy("policies/awkward-crd.yaml", Path::new(&env::var("OUT_DIR")?).join("crd.yaml"))?;
    Ok(celadmit_build::Builder::new().path("policies").allow("all").validate_crds(true).compile()?)
}
