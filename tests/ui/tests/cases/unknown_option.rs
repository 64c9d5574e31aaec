fn main() {
    let policies = celadmit_macros::policies!("unbound.yaml", version = "1.34");
    let _ = policies.review(b"{}");
}
