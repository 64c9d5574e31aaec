//! Asks the mutating policies, and records what they did.

use std::time::Instant;

use celadmit::{Action, Error, Mutated};
use celadmit_kube::host::{Answer, Question, Unanswered};

use super::{Server, decisions, verdict};

pub(super) async fn of_policies(
    server: &'static Server,
    question: Question,
    began: Instant,
) -> Result<Answer, Unanswered> {
    let read = move |result: Result<&Mutated<'_>, &Error>| match result {
        Ok(mutated) => recorded(server, mutated, began),
        Err(error) => verdict::undecided(server, error, began),
    };
    verdict::batched(server, server.live.mutate(question, read)).await
}

fn recorded(server: &Server, mutated: &Mutated<'_>, began: Instant) -> Answer {
    let answer = Answer::of_mutated(mutated, Mutated::write_review);
    let is_patched = mutated.allowed() && mutated.is_changed();
    let denial = mutated.denial().and_then(|denial| Some((denial.policy?, denial.binding)));
    if let Some(metrics) = &server.metrics.mutation {
        metrics.patches.inc_by(is_patched.into());
    }
    if let Some((policy, binding)) = denial {
        server.metrics.violations.count_each(std::iter::once((policy, binding, Action::Deny, true)));
    }
    if let Some(log) = &server.decisions {
        let mut fields = decisions::request(mutated.request_info());
        fields["patched"] = is_patched.into();
        let failure = |(policy, binding)| decisions::violation(policy, binding, Action::Deny, true);
        fields["violations"] = denial.into_iter().map(failure).collect();
        log.push(decisions::line(fields, answer.outcome, began));
    }
    answer
}
