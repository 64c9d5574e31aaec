//! The `optimise` stage: what each policy can read, what its messages can cost, and what policies have in common.

mod bounds;
mod fields;
mod places;
mod reads;
mod sharing;

pub(crate) use places::Reads;
#[cfg(feature = "rego")]
pub(crate) use places::{Origin, Places};
pub(crate) use reads::Needs;
pub(crate) use sharing::{Shared, share_within_rounds};

use crate::lower::ir::{Policy, Program};

pub(crate) struct Optimised<'a> {
    pub program: Program<'a>,
    /// One for each policy.
    pub analyses: Vec<Analysis>,
    pub shared: Vec<Shared<'a>>,
}

pub(crate) struct Analysis {
    pub needs: Needs,
    pub message_cost: Option<u64>,
    /// For each validation, the fields that it is about, a line for each.
    pub fields: Vec<String>,
}

pub(crate) fn optimise(mut program: Program<'_>) -> Optimised<'_> {
    let analyse = |policy: &Policy<'_>| Analysis {
        needs: reads::analyse(&policy.code),
        fields: fields::analyse(&policy.code),
        message_cost: bounds::messages(&policy.code),
    };
    // Before sharing, which takes parts out of the policies.
    let analyses: Vec<_> = program.policies.iter().map(analyse).collect();
    let shared = sharing::share(&mut program.policies);
    Optimised { program, analyses, shared }
}
