//! What compiled Rego calls, and the state that Gatekeeper's templates and OPA's rules are evaluated against.

mod access;
pub mod builtins;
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
pub use collect::{Leaf, Tree, Values, agree, array, object, set};
pub(crate) use constraint::Home;
pub use constraint::{CONSTRAINTS, Constraint, Criteria, Point, Read, read_constraint};
pub(crate) use data::Held;
pub use data::RegoData;
pub use env::{Env, RuleFn, Target};
pub use gator::GatorCase;
pub(crate) use gator::as_written;
pub(crate) use inventory::{Identity, without};
pub(crate) use lanes::Lane;
pub use order::{compare, equal};
pub use print::Shown;
pub use program::{ADMISSION, Bundle, CONNECTIONS, Engine, Entry, Module, SUBRESOURCES, Template, digest, reads_under};
pub use refusals::{Unknown, find_refusals, unknown_fields, unknown_parameters, validate};
pub use schema::{Defaults, Schema, matches_pattern};
pub use test_rule::TestRule;

pub use crate::binding::{Slips, find_slips};

/// The circumstances of an evaluation. By default they are those of Gatekeeper's webhook.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occasion {
    /// Picks among scoped actions. Under gator, OPA's rules do not run.
    pub point: Point,
    /// Leaves out what a webhook for the template or the rules alone would not be sent, such as most deletes.
    pub as_registered: bool,
    /// The inventory may hold the object that is being created, which must then not meet itself there.
    pub counts_itself: bool,
}
