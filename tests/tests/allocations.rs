//! A warm evaluation takes nothing from the heap.

use celadmit::Scratch;

#[test]
fn a_warm_review_allocates_nothing_whatever_its_answer() {
    let policies = celadmit_macros::policies!("../examples/admission-binary/policies");
    let cluster = policies.cluster();
    let (mut scratch, mut response) = (Scratch::new(), Vec::new());
    for (name, allowed, warned) in [("allowed", true, false), ("warned", true, true), ("denied", false, false)] {
        let path = format!("{}/../examples/admission-binary/reviews/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let review = std::fs::read(path).unwrap();
        let mut answer = || {
            response.clear();
            let decision = policies.evaluator(&cluster).review(&review, &mut scratch).unwrap();
            decision.write_review(&mut response);
            assert_eq!(decision.allowed(), allowed, "{name}");
            assert!(!warned || decision.warnings().next().is_some(), "{name} has no warning");
        };
        // The arena keeps only its largest block, so it takes a few requests to settle.
        let cold = allocation_counter::measure(|| (0..4).for_each(|_| answer()));
        assert!(name != "allowed" || cold.count_total > 0, "the counter sees nothing");
        assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| answer())).count_total, 0, "{name}");
    }
}
