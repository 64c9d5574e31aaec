//! What a policy says of a resource, in the words of Kyverno's reports.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Pass,
    Fail,
    /// A failure of a policy that is not scored.
    Warn,
    Error,
    /// By a match condition or an exception.
    Skip,
}

impl Status {
    pub(super) const ALL: [Status; 5] = [Status::Pass, Status::Fail, Status::Warn, Status::Error, Status::Skip];

    /// By the reason that a trace gives for a skip. `None` if the policy does not match.
    pub(super) fn of_skip(why: &str) -> Option<Self> {
        match why.starts_with("the exception") {
            true if why.ends_with("reports a pass") => Some(Status::Pass),
            is_excepted => (is_excepted || why == "a match condition is false").then_some(Status::Skip),
        }
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Warn => "warn",
            Status::Error => "error",
            Status::Skip => "skip",
        }
    }
}

/// The answer of one policy that matched.
#[derive(Clone)]
pub(super) struct Answer {
    pub(super) policy: &'static str,
    pub(super) status: Status,
    /// Its message and evidence, as lines that are masked already.
    pub(super) why: Vec<String>,
}
