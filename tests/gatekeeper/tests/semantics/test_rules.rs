//! Rules whose names start with `test_`.

use std::time::{Duration, Instant, SystemTime};

#[test]
fn each_passes_or_says_why_not() {
    let policies = crate::policies!("templates/tested.rego", allow = ["all"]);
    let deadline = Instant::now() + Duration::from_secs(600);
    let outcomes: Vec<_> = (policies.rego().unwrap().modules[0].tests.iter())
        .map(|test| test.run(deadline, SystemTime::now()).map_or("to do".into(), |faults| faults.join("; ")))
        .collect();
    let conflict = "an evaluation error: \"data.kubernetes.admission.torn: eval_conflict_error: \
                    complete rules must not produce multiple outputs\"";
    let undefined = ["the rule is false or undefined", "the case [\"few\"] is false or undefined"];
    assert_eq!(outcomes, ["", "", "", undefined[0], undefined[1], conflict, "to do"]);
}
