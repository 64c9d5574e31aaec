//! The `optimise` stage: works out what each policy can read, and which of its variables it can reach.

mod reads;

pub(crate) use reads::{Needs, Reads};

use crate::lower::ir::{Policy, Program};

pub(crate) struct Optimised<'a> {
    pub program: Program<'a>,
    /// One for each policy.
    pub needs: Vec<Needs>,
}

pub(crate) fn optimise(program: Program<'_>) -> Optimised<'_> {
    let needs: Vec<Needs> = program.policies.iter().map(|policy: &Policy<'_>| reads::analyse(&policy.code)).collect();
    Optimised { program, needs }
}
