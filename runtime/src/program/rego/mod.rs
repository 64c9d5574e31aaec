//! Gatekeeper's templates and OPA's rules as the compiler emits them, and the constraints that are read by them.

mod bundle;
mod check;
mod conftest;
pub(crate) mod constraint;
pub(crate) mod input;
mod read;
mod refusals;
pub(crate) mod schema;
mod slips;
mod test_rule;

pub use bundle::{ADMISSION, Bundle, CONNECTIONS, Entrypoint, Module, SUBRESOURCES, Template, TemplateEngine, digest};
pub use check::{ConstraintProblems, slips};
pub use conftest::{Conftest, ConftestPackage, RuleResult};
pub(crate) use constraint::Home;
pub use constraint::{Constraint, Criteria, Read, read_constraint};
pub use refusals::{Unknown, find_refusals, unknown_fields, unknown_parameters, validate};
pub use schema::{Defaults, Schema, matches_pattern};
pub use slips::{Slips, find_slips};
pub use test_rule::TestRule;
