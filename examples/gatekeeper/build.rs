//! Compiles the `policies` folder. Cargo runs this again when a file there is edited, added or removed.

fn main() -> Result<(), celadmit_build::BuildError> {
    celadmit_build::Builder::new().path("policies").kubernetes("1.34").compile()
}
