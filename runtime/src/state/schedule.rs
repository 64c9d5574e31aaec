//! What is left to do for a request, once its route and the cluster's bindings and params are known.
//!
//! Following a pointer costs more here than most validations do, since each is a miss in the processor's cache. So a
//! turn holds copies of what it needs.

use std::ops::Range;
use std::sync::Arc;

use super::{Object, PolicyId};
use crate::decoding::{PerRoute, RequestPlan};
use crate::languages::context::TestCode;
use crate::program::binding::Binding;
use crate::program::{Policy, Validation};
use crate::values::Action;

/// Each is made at the first request that needs it. Clones of the state share them until they change.
#[derive(Clone, Default)]
pub(crate) struct Prepared {
    /// What the policies that are bound read. It depends on the bindings alone.
    pub plans: Arc<PerRoute<RequestPlan>>,
    pub schedules: Arc<PerRoute<Schedule>>,
}

/// The bound policies of a route, in the order in which they run.
pub(crate) struct Schedule {
    /// The `object.kind` that the route's resource has, if it is known.
    pub kind: Option<&'static str>,
    pub turns: Box<[Turn]>,
}

/// A policy under one of its bindings, or under all of them.
pub(crate) struct Turn {
    pub id: PolicyId,
    /// A bit for each operation that the policy matches with no further test.
    pub certain: u8,
    /// Whether the turn before is another policy's.
    pub is_first: bool,
    /// For an object of the schedule's kind.
    pub checks: Checks,
    /// `None` if the request decides which bindings and params apply.
    pub bound: Option<Bound>,
}

/// The validations of a policy that an object's kind does not settle.
#[derive(Clone)]
pub(crate) struct Checks {
    /// Most policies have no other.
    pub first: Option<Check>,
    pub more: Box<[Check]>,
    pub group: Group,
}

impl Checks {
    #[inline]
    pub fn open(&self) -> impl Iterator<Item = Check> {
        self.first.iter().chain(&self.more).copied()
    }
}

/// What running a policy's validations takes of the policy.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub variables: usize,
    pub message_cost: Option<u64>,
    /// What the settled validations after the last open one cost.
    pub settled_after: u64,
}

impl Group {
    #[inline]
    pub fn of(policy: &Policy) -> Self {
        Group { variables: policy.variables, message_cost: policy.message_cost, settled_after: 0 }
    }
}

/// A validation, with what running it takes at hand.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub code: TestCode,
    pub guard: u32,
    pub index: usize,
    /// What the settled validations just before it cost.
    pub settled_before: u64,
}

impl Check {
    #[inline]
    pub fn of(index: usize, validation: &Validation) -> Self {
        Check { code: validation.expression.1, guard: validation.guard, index, settled_before: 0 }
    }
}

/// A binding that takes every request of its policy, with the same param.
pub(crate) struct Bound {
    /// In the version that the policy reads.
    pub param: Option<Object>,
    /// What stands before the message in a warning.
    pub introduction: Box<str>,
    /// Where the binding's name is in that.
    pub name: Range<usize>,
    /// The binding's actions, and their number.
    pub actions: ([Action; 3], usize),
}

impl Bound {
    /// All of the binding that a violation takes.
    #[inline]
    pub fn binding(&self, policy: &'static Policy) -> Binding<'_> {
        let (name, actions) = (&self.introduction[self.name.clone()], &self.actions.0[..self.actions.1]);
        Binding { name, policy: policy.name, actions, resources: None, params: None }
    }
}
