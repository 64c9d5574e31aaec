//! Tells the `celadmit` command's build script where this crate's sources are, so that the command can carry them.

fn main() -> Result<(), std::env::VarError> {
    let root = std::env::var("CARGO_MANIFEST_DIR")?;
    // With the whole path, Cargo also runs this again when the checkout moves.
    println!("cargo::rerun-if-changed={root}/build.rs");
    println!("cargo::metadata=root={root}");
    Ok(())
}
