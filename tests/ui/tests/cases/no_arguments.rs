fn main() {
    let policies = celadmit_macros::policies!();
    let _ = policies.review(b"{}");
}
