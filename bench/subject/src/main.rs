//! Answers the review on standard input, so that every policy is compiled and linked.

use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let policies = celadmit::include_policies!();
    println!("{}", policies.review(io::read_to_string(io::stdin())?.as_bytes())?.allowed());
    Ok(())
}
