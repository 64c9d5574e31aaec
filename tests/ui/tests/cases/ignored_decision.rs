#![deny(unused_must_use)]

fn main() -> Result<(), celadmit::Error> {
    celadmit::PolicySet::empty().review(b"{}")?;
    Ok(())
}
