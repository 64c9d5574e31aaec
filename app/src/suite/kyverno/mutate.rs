//! Runs one mutating policy of a suite.

use celadmit::host::{MutationOutcome, PolicyName};
use celadmit::{Evaluator, Scratch};
use serde_json::Value;

use super::policies::Tested;
use super::status::{Answer, Status};
use crate::report::secrets::Censor;
use crate::suite::coverage::Coverage;

/// Changes `object`, which is that of the review. A policy that fails changes nothing, and the others still run.
pub(super) fn run(
    tested: &Tested,
    (evaluator, review): (Evaluator<'_>, &[u8]),
    object: &mut Value,
    censor: &Censor,
    coverage: &mut Coverage,
) -> Result<Vec<Answer>, Box<dyn std::error::Error>> {
    let (policy, mut scratch) = (tested.name, Scratch::default());
    let chosen = |own: PolicyName<'_>| own.policy == policy;
    let mutated = evaluator.only_policies(&chosen).mutate_review(review, &mut scratch)?;
    let mut answers = Vec::new();
    for traced in mutated.trace().iter().filter(|traced| traced.policy == policy && traced.pass == 1) {
        let (status, message) = match traced.outcome {
            MutationOutcome::Skipped(why) if let Some(status) = Status::of_skip(why) => (status, Some(why)),
            MutationOutcome::Skipped(_) => continue,
            MutationOutcome::Stopped(error) => (Status::Error, Some(error)),
            MutationOutcome::Ran(steps) => {
                let changing = steps.iter().enumerate().filter(|(_, step)| step.is_changed());
                changing.for_each(|(index, _)| coverage.record_change(policy, index));
                let error = steps.iter().find_map(|step| step.error);
                (if error.is_some() { Status::Error } else { Status::Pass }, error)
            }
        };
        let why = tested.parts.first().zip(message).map(|(part, text)| format!("  {:?}", censor.of_policy(part, text)));
        answers.push(Answer { policy, status, why: why.into_iter().collect() });
    }
    if mutated.is_changed() {
        let mut json = Vec::new();
        mutated.write_object(&mut json);
        *object = serde_json::from_slice(&json)?;
    }
    Ok(answers)
}
