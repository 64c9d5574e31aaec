//! Answers the AdmissionReview in its argument with one policy.

fn main() {
    let policies = celadmit_macros::policies!("../../../examples/admission-binary/policies/no-privileged.yaml");
    let review = std::env::args().nth(1).unwrap_or_default();
    println!("{}", policies.review(review.as_bytes()).is_ok_and(|decision| decision.allowed()));
}
