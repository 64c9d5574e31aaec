//! Stands for `mutation` without that feature.

use std::time::Instant;

use super::Server;
use super::outcome::{Answer, RequestOutcome};
use crate::server::live::{Question, Unanswered};

pub(super) async fn of_policies(_: &Server, _: Question, _: Instant) -> Result<Answer, Unanswered> {
    Ok(RequestOutcome::NotFound.into())
}
