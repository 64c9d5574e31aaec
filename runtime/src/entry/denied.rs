//! A denial as an error that owns all that it tells.

use std::fmt;
use std::sync::Arc;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use crate::engines::Violation;

/// A request was denied: by a validating or a mutating policy, by Pod Security, or by a stock admission plugin.
///
/// It displays as the API server's message. It borrows nothing and is cheap to clone, so it goes into an `anyhow::Error` or
/// a `thiserror` enum with `?`. It serializes as `code`, `reason`, `message` and `violations`.
///
/// ```
/// use celadmit::{Denied, PolicySet, Request};
///
/// fn check(policies: &PolicySet, pod: &serde_json::Value) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
///     for warning in policies.validate(&Request::create(pod))?.into_result()?.warnings() {
///         println!("{warning}");
///     }
///     Ok(())
/// }
///
/// fn fields_at_fault(denied: &Denied) -> Vec<&str> {
///     denied.violations().iter().flat_map(|violation| violation.fields()).collect()
/// }
/// # let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// # assert!(check(&PolicySet::empty(), &pod).is_ok());
/// ```
#[derive(Clone)]
pub struct Denied(Arc<Owned>);

self_cell!(
    struct Owned {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Parts,
    }
);

#[derive(PartialEq, Eq)]
struct Parts<'a> {
    code: u16,
    reason: &'a str,
    message: &'a str,
    violations: &'a [Violation<'a>],
}

impl Denied {
    /// A copy of these parts. A stock plugin's denial has no violations.
    pub(crate) fn new(code: u16, reason: &str, message: &str, violations: &[Violation<'_>]) -> Self {
        Denied(Arc::new(Owned::new(MutBorrow::new(Bump::new()), |arena| {
            let arena = &*arena.borrow_mut();
            Parts {
                code,
                reason: arena.alloc_str(reason),
                message: arena.alloc_str(message),
                violations: arena.alloc_slice_fill_iter(violations.iter().map(|violation| violation.copy_into(arena))),
            }
        })))
    }

    /// The HTTP status, such as 422.
    pub fn code(&self) -> u16 {
        self.0.borrow_dependent().code
    }

    /// The `reason` of the API server's `Status`, such as `Invalid` or `Forbidden`.
    pub fn reason(&self) -> &str {
        self.0.borrow_dependent().reason
    }

    /// The `message` of that `Status`. Of several validating policies that deny, it names only the first.
    pub fn message(&self) -> &str {
        self.0.borrow_dependent().message
    }

    /// Every violation, also those whose `action` only warns or audits. A mutating policy that failed gives one, and a
    /// stock plugin none.
    pub fn violations(&self) -> &[Violation<'_>] {
        self.0.borrow_dependent().violations
    }

    /// The warnings that the client sees beside the denial. Each displays as its whole text.
    pub fn warnings(&self) -> impl Iterator<Item = &Violation<'_>> {
        self.violations().iter().filter(|violation| violation.warns)
    }
}

impl PartialEq for Denied {
    fn eq(&self, other: &Self) -> bool {
        self.0.borrow_dependent() == other.0.borrow_dependent()
    }
}

impl Eq for Denied {}

impl fmt::Display for Denied {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl fmt::Debug for Denied {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Denied")
            .field("code", &self.code())
            .field("reason", &self.reason())
            .field("message", &self.message())
            .field("violations", &self.violations())
            .finish()
    }
}

impl std::error::Error for Denied {}
