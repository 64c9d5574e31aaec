#![deny(deprecated)]

fn main() {
    let policies = celadmit_macros::policies!("unbound.yaml");
    let _ = policies.review(b"{}");
}
