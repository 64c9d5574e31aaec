fn main() {
    let policies = celadmit_macros::policies!("unbound.yaml", kubernetes = "soon");
    let _ = policies.review(b"{}");
}
