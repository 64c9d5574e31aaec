fn main() {
    let policies = celadmit_macros::policies!("mismatched.yaml");
    let _ = policies.review(b"{}");
}
