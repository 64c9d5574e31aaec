//! What compiled Rego calls, and the state that Gatekeeper's templates and OPA's rules are evaluated against.

mod access;
pub mod builtins;
mod check;
mod collect;
mod config;
mod constraint;
mod data;
mod env;
mod gator;
pub(crate) mod input;
mod inventory;
mod lanes;
mod limits;
pub mod number;
mod order;
mod print;
mod program;
mod refusals;
mod schema;
mod test_rule;

pub use access::{Members, field, get, is_array_of, is_collection, is_object_of, is_truthy, members, members_in_order};
pub use check::{ConstraintProblems, slips};
pub use collect::{Leaf, Tree, Values, agree, array, object, set};
pub(crate) use constraint::Home;
pub use constraint::{Constraint, Criteria, Read, read_constraint};
pub(crate) use data::Held;
pub use data::RegoData;
pub use env::{Env, RuleFn, Target};
pub use gator::GatorCase;
pub(crate) use gator::as_written;
pub(crate) use inventory::{Identity, without};
pub(crate) use lanes::Lane;
pub use order::{compare, equal};
pub use print::Shown;
pub use program::{
    ADMISSION, Bundle, CONNECTIONS, Entrypoint, Module, SUBRESOURCES, Template, TemplateEngine, digest, reads_under,
};
pub use refusals::{Unknown, find_refusals, unknown_fields, unknown_parameters, validate};
pub use schema::{Defaults, Schema, matches_pattern};
pub use test_rule::TestRule;

pub use crate::binding::{Slips, find_slips};

pub use crate::gatekeeper::{
    CONSTRAINTS, EnforcementPoint, EnforcementPoint as Point, ReviewOptions, ReviewOptions as Occasion,
};
pub use program::{Entrypoint as Entry, TemplateEngine as Engine};
