fn main() {
    let policies = celadmit_macros::policies!("unguarded.yaml", deny = ["unguarded-read"]);
    let _ = policies.review(b"{}");
}
