fn main() {
    let policies = celadmit_macros::policies!("absent.yaml");
    let _ = policies.review(b"{}");
}
