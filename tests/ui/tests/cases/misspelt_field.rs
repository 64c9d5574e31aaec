fn main() {
    let policies = celadmit_macros::policies!("misspelt.yaml");
    let _ = policies.review(b"{}");
}
