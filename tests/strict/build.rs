//! Compiles the policies beside it.

fn main() -> Result<(), celadmit_build::BuildError> {
    celadmit_build::Builder::new().path("policies").allow("all").validate_crds(true).compile()
}
