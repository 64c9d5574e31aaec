//! Asks the mutating policies, and records what they did.

use std::time::Instant;

use celadmit::{Action, Error, Evaluator, Mutated, Scratch};

use super::outcome::{Answer, RequestOutcome};
use super::{Server, decisions, verdict};
use crate::server::live::{Question, Reader, Unanswered};

/// About what an answer with a sidecar takes.
const ANSWER_BYTES: usize = 2 << 10;

pub(super) async fn of_policies(
    server: &'static Server,
    question: Question,
    began: Instant,
) -> Result<Answer, Unanswered> {
    verdict::batched(server, server.live.ask(question, Mutator { server, began })).await
}

struct Mutator {
    server: &'static Server,
    began: Instant,
}

impl Reader<Answer> for Mutator {
    type Answer<'a> = Mutated<'a>;

    /// Both passes, with no stock plugin between them: the API server runs those again once it has the patch.
    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a [u8],
        scratch: &'a mut Scratch,
    ) -> Result<Mutated<'a>, Error> {
        evaluator.mutate_review(review, scratch)
    }

    fn allows(mutated: &Mutated<'_>) -> bool {
        mutated.allowed()
    }

    fn read(self, mutated: Result<&Mutated<'_>, &Error>) -> Answer {
        let Mutator { server, began } = self;
        let mutated = match mutated {
            Ok(mutated) => mutated,
            Err(error) => return verdict::undecided(server, error, began),
        };
        let outcome = RequestOutcome::of_verdict(mutated.allowed());
        let is_patched = mutated.allowed() && mutated.is_changed();
        let denial = mutated.denial().and_then(|denial| Some((denial.policy?, denial.binding)));
        let mut review = Vec::with_capacity(ANSWER_BYTES);
        mutated.write_review(&mut review);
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
            log.push(decisions::line(fields, outcome, began));
        }
        Answer { outcome, body: review.into() }
    }
}
