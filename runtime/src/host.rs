//! What a host needs beyond a verdict. A host is a program that serves, checks or installs a policy set, as
//! `celadmit-app` does.
//!
//! | to | call |
//! |---|---|
//! | see why each policy did or did not apply | [`Evaluator::traced`], then [`Decision::trace`] |
//! | see which fields and values made a policy fail | [`Evaluator::explained`], then [`Decision::evidence`] or [`Step::evidence`] |
//! | log a request and its cost | [`Decision::request_info`], [`Decision::cost`] |
//! | learn which requests and which state the policies need | [`PolicySet::program`] |
//! | run only some of the policies | [`Evaluator::only_policies`] |
//! | limit the memory of a request | [`Scratch::limited`] |
//!
//! ```
//! use celadmit::host::Outcome;
//! use celadmit::{PolicySet, Request, Scratch};
//!
//! # let policies = PolicySet::empty();
//! let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
//! let (cluster, mut scratch) = (policies.cluster(), Scratch::new());
//! let decision = policies.evaluator(&cluster).traced().validate(&Request::create(&pod), &mut scratch)?;
//! for trace in decision.trace() {
//!     if let Outcome::Skipped(why) = trace.outcome {
//!         println!("{} was skipped: {why}", trace.policy);
//!     }
//! }
//! assert_eq!(decision.request_info().map(|request| request.resource), Some("pods"));
//! # Ok::<(), celadmit::Error>(())
//! ```
//!
//! The outline of a program is for reading. Its structs may gain fields, so match them with `..` and construct none.
//!
//! [`Evaluator::traced`]: crate::Evaluator::traced
//! [`Evaluator::explained`]: crate::Evaluator::explained
//! [`Evaluator::only_policies`]: crate::Evaluator::only_policies
//! [`Decision::evidence`]: crate::Decision::evidence
//! [`Decision::trace`]: crate::Decision::trace
//! [`Decision::request_info`]: crate::Decision::request_info
//! [`Decision::cost`]: crate::Decision::cost
//! [`PolicySet::program`]: crate::PolicySet::program
//! [`Scratch::limited`]: crate::Scratch::limited

pub use crate::decoding::Reads;
#[cfg(feature = "mutation")]
pub use crate::engines::mutation::{MutationFailure, MutationOutcome, MutationStep, MutationTrace};
pub use crate::engines::{KyvernoMode, KyvernoResult, Outcome, PolicyName, Step, Trace};
pub use crate::entry::{OwnedRequest, RequestInfo};
pub use crate::program::LookedUp;
pub use crate::program::binding::{MatchResources, Operator, Problem, Requirement, Rule, Scope, Selector, lists};
pub use crate::program::kyverno::{Exception, Kyverno};
#[cfg(feature = "mutation")]
pub use crate::program::mutation::{MutatingPolicy, Mutation, PatchType};
pub use crate::program::{Kind, POLICY_RESOURCES, Policy, Program, REVIEW_RESOURCES, Resources, SeenBy, Validation};
#[cfg(feature = "defaults")]
pub use crate::scheme::StockPlugins;
pub use crate::state::convert::normalized;
pub use crate::values::{
    Detail, Evidence, Excerpt, Field, Operation, Part, is_dns_label, is_dns_subdomain, is_label_value,
};

/// The error of a request that a host could not take to a decision, such as for want of time.
pub fn undecided(kind: crate::ErrorKind, message: impl Into<String>) -> crate::Error {
    crate::Error::new(kind, message)
}

/// Server-side apply, for a host that has no API server to ask.
#[cfg(all(feature = "crd", feature = "defaults"))]
pub mod apply {
    pub use crate::entry::apply::{Applied, Applier};
    pub use crate::scheme::apply::{Guess, Refused};
}

/// Gatekeeper's own objects, and the ways in which its constraints are asked.
pub mod gatekeeper {
    pub use crate::program::gatekeeper::{
        CONFIG_KIND, CONFIG_NAME, CONFIG_NAMESPACE, CONSTRAINTS, EnforcementPoint, ReviewOptions,
    };
}

/// The resources that Pod Security judges, and what it did with a request.
#[cfg(feature = "pod-security")]
pub mod pod_security {
    pub use crate::engines::pod_security::details::{Details, Event, Finding, Mode};
    pub use crate::engines::pod_security::reads::{POD_RESOURCES, PodResource};
}

/// The outline of Gatekeeper's templates and OPA's rules, their tests, and the checks of a constraint.
#[cfg(feature = "rego")]
pub mod rego {
    pub use crate::decoding::reads_under;
    pub use crate::program::rego::{
        ADMISSION, Bundle, CONNECTIONS, Conftest, ConftestPackage, Constraint, ConstraintProblems, Criteria,
        Entrypoint, Module, RuleResult, SUBRESOURCES, Slips, Template, TemplateEngine, TestRule, digest,
        matches_pattern, slips,
    };
    pub use crate::state::rego::GatorCase;
}
