//! What [`PolicySet::admit`](crate::PolicySet::admit) gives: the object, or why there is none.

use std::fmt;

use crate::entry::Denied;
use crate::values::Error;
use crate::values::validation::Report;

/// An object that a cluster would accept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Admitted<T> {
    /// The object with its defaults and mutations. For a deletion, it is the old object.
    ///
    /// It can be sent to a cluster, since it lacks what only the API server can assign: a new `uid`, `creationTimestamp`
    /// or `generation`, a generated name, a Service's addresses and node ports, a Job's selector, and the `priority` of
    /// a Pod whose class is not known. The policies saw stand-ins for those.
    pub object: T,
    /// The warnings that a client would get. There is one too if the object's kind has no known CRD.
    pub warnings: Vec<String>,
    /// The audit annotations, under the API server's own keys.
    pub audit_annotations: Vec<(String, String)>,
}

/// Why an object was not admitted. It displays as the API server's message.
///
/// ```
/// use celadmit::{Refusal, Request};
///
/// # let policies = celadmit::PolicySet::empty();
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "spec": {"hostPID": "yes"}});
/// match policies.admit(&Request::create(&pod)) {
///     Ok(_) => println!("admitted"),
///     Err(Refusal::Failed(error)) => println!("no verdict: {error}"),
///     Err(refusal) => println!("refused with {}: {refusal}", refusal.code()),
/// }
/// # assert_eq!(policies.admit(&Request::create(&pod)).unwrap_err().code(), 400);
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Refusal {
    /// A custom resource breaks the schema or the rules of its CRD.
    Invalid(Report),
    /// Pod Security, a policy, a constraint or a stock plugin denies the request. So does the API server itself, with no
    /// violation, if it does not serve the version, cannot decode the object, or will not store a mutation's result.
    Denied(Denied),
    /// There is no verdict, and a cluster might accept the object. For example, a lookup is pending, or a rule of its CRD
    /// was not compiled.
    Failed(Error),
}

impl Refusal {
    /// An answer of the API server itself.
    pub(super) fn status(code: u16, reason: &str, message: &str) -> Self {
        Refusal::Denied(Denied::new(code, reason, message, &[]))
    }

    pub(super) fn not_found() -> Self {
        Self::status(404, "NotFound", "the server could not find the requested resource")
    }

    /// The HTTP status. It is 500 where there is no verdict.
    pub fn code(&self) -> u16 {
        match self {
            Refusal::Invalid(_) => 422,
            Refusal::Denied(denied) => denied.code(),
            Refusal::Failed(_) => 500,
        }
    }

    /// The `reason` of the API server's status, such as `Invalid` or `Forbidden`.
    pub fn reason(&self) -> &str {
        match self {
            Refusal::Invalid(_) => "Invalid",
            Refusal::Denied(denied) => denied.reason(),
            Refusal::Failed(_) => "InternalError",
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Invalid(report) => out.write_str(&report.message()),
            Refusal::Denied(denied) => fmt::Display::fmt(denied, out),
            Refusal::Failed(error) => fmt::Display::fmt(error, out),
        }
    }
}

// It has no `source`: its text is that of what it holds, which a chain of causes would print twice.
impl std::error::Error for Refusal {}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Refusal::Failed(error)
    }
}

impl From<Denied> for Refusal {
    fn from(denied: Denied) -> Self {
        Refusal::Denied(denied)
    }
}
