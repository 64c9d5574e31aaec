//! Stands for `mutation` without that feature.

use std::time::Instant;

use celadmit_kube::host::{Answer, Question, RequestOutcome, Unanswered};

use super::Server;

pub(super) async fn of_policies(_: &Server, _: Question, _: Instant) -> Result<Answer, Unanswered> {
    Ok(RequestOutcome::NotFound.into())
}
