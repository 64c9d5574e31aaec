// With no lint level set, the warning is shown as one. The test needs the case to fail, so a later line does.
fn main() {
    let policies = celadmit_macros::policies!("unguarded.yaml");
    let _ = policies.review(b"{}");
}

const _: () = panic!("the policies compiled");
