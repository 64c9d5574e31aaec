//! Why there is no decision, or why cluster state was refused.

use std::fmt;

use super::{Admission, Need, REVIEW_V1, REVIEW_V1BETA1};

/// A request that could not be decided, or an object that could not be taken as cluster state. Never an allow.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let error = policies.review(b"{").unwrap_err();
/// assert_eq!(error.kind(), celadmit::ErrorKind::Malformed);
/// let mut denial = Vec::new();
/// error.write_review(&mut denial);
/// ```
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    uid: String,
    /// Whether the review that it answers is of v1beta1.
    is_beta: bool,
    need: Option<Need>,
    is_out_of_memory: bool,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is no valid JSON, or a struct could not be serialized.
    Malformed,
    /// The input is past a limit: on size, on nesting, or on the memory that evaluating it takes.
    TooLarge,
    /// The input is well formed, but no admission request or no valid object.
    Invalid,
    /// A lookup of cluster state failed.
    Cluster,
    /// A lookup of cluster state is pending: fetch what [`Error::need`] names, and evaluate again.
    Pending,
    /// The host ran out of time or was overloaded. Trying again may help.
    Unavailable,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            uid: String::new(),
            is_beta: false,
            need: None,
            is_out_of_memory: false,
        }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Invalid, message)
    }

    #[cold]
    pub(crate) fn out_of_memory(message: String) -> Self {
        let mut error = Error::new(ErrorKind::TooLarge, message);
        error.0.is_out_of_memory = true;
        error
    }

    /// Whether the limit of its [`Scratch`](crate::Scratch) ended the evaluation.
    pub fn is_out_of_memory(&self) -> bool {
        self.0.is_out_of_memory
    }

    /// Replaces the message with the host's, which can name a setting.
    pub fn set_message(&mut self, message: String) {
        self.0.message = message;
    }

    #[cold]
    pub(crate) fn pending(need: Need) -> Self {
        let mut error = Error::new(ErrorKind::Pending, format!("the decision waits for {need}"));
        error.0.need = Some(need);
        error
    }

    #[cold]
    pub(crate) fn answering(mut self, admission: &Admission<'_>) -> Self {
        admission.uid.clone_into(&mut self.0.uid);
        self.0.is_beta = admission.api_version == REVIEW_V1BETA1;
        self
    }

    /// Turns a pending error into one of the kind [`ErrorKind::Cluster`], once its host has failed to fetch what it needs.
    #[must_use]
    pub fn fetch_failed(mut self, why: &str) -> Self {
        if let Some(need) = self.0.need.take() {
            (self.0.kind, self.0.message) = (ErrorKind::Cluster, format!("cannot get {need}: {why}"));
        }
        self
    }

    /// The `apiVersion` and the `uid` of the review that it answers.
    pub(crate) fn review(&self) -> (&'static str, &str) {
        (if self.0.is_beta { REVIEW_V1BETA1 } else { REVIEW_V1 }, &self.0.uid)
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What a pending evaluation waits for.
    pub fn need(&self) -> Option<&Need> {
        self.0.need.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
