//! Cost, counted as the API server counts it, and the ways in which an evaluation ends early.
//!
//! The API server tests its limit after every step. Here unit steps are only added up, and the limit is tested where
//! it matters: in each round of a loop, at each larger charge, and at the end. The cost at which the API server would
//! have stopped can still be told, since unit steps cross the limit at exactly one above it.

use std::cell::Cell;
use std::fmt;
use std::time::Instant;

use super::Context;
use crate::values::{Cause, Fault, Need};

/// The most that one expression, or one variable, may cost.
pub(crate) const EXPRESSION_LIMIT: u64 = 1_000_000;
/// Under a deadline or a host's own memory limit, the cost between two looks at them.
const CLOCK_INTERVAL: u64 = 128;

const OVER_LIMIT: Fault<'static> = Fault(&Cause::Text("operation cancelled: actual cost limit exceeded"));

#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    Deadline,
    Memory,
    Pending,
    /// An error of Rego's, such as a conflict.
    Failed(&'static str),
}

impl Halt {
    pub fn text(self) -> &'static str {
        match (self, self.fault().0) {
            (Halt::Failed(text), _) | (_, &Cause::Text(text)) => text,
            _ => "the evaluation was stopped",
        }
    }

    pub fn fault(self) -> Fault<'static> {
        match self {
            Halt::Deadline => Fault(&Cause::Text("operation interrupted: the deadline has passed")),
            Halt::Pending => Fault(&Cause::Text("cluster state is pending")),
            Halt::Failed(_) => Fault(&Cause::Text("a Rego rule failed")),
            Halt::Memory => Fault(&Cause::Text("evaluating the request needs too much memory")),
        }
    }
}

pub(crate) struct Meter {
    /// The cost of the running expression so far.
    cost: Cell<u64>,
    /// The cost above which a loop takes the slow path.
    checkpoint: Cell<u64>,
    /// The cost at which a larger charge crossed the limit, or 0.
    crossed_at: Cell<u64>,
    /// The cost of all expressions and variables that have ended.
    spent: Cell<u64>,
    /// The checkpoint at the start of an expression.
    first_checkpoint: u64,
    /// What will have been spent when the start of a policy next looks at the clock.
    next_look: Cell<u64>,
    pub(super) deadline: Option<Instant>,
}

impl Meter {
    pub fn new(deadline: Option<Instant>) -> Self {
        let meter = Meter {
            cost: Cell::new(0),
            checkpoint: Cell::new(EXPRESSION_LIMIT),
            crossed_at: Cell::new(0),
            spent: Cell::new(0),
            first_checkpoint: EXPRESSION_LIMIT,
            next_look: Cell::new(u64::MAX),
            deadline,
        };
        if deadline.is_some() { meter.watchful() } else { meter }
    }

    /// Looks at the clock and the memory from time to time.
    pub(super) fn watchful(self) -> Self {
        let (checkpoint, next_look) = (Cell::new(CLOCK_INTERVAL), Cell::new(0));
        Meter { checkpoint, first_checkpoint: CLOCK_INTERVAL, next_look, ..self }
    }

    #[inline]
    pub fn spend(&self, cost: u64) {
        self.spent.set(self.spent() + cost);
    }

    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }
}

impl<'a> Context<'a> {
    /// Charges steps that cost one unit each.
    #[inline(always)]
    pub fn steps(&self, count: u64) {
        self.meter.cost.set(self.meter.cost.get().wrapping_add(count));
    }

    /// Charges unit steps that follow the evaluation of `result`.
    #[inline(always)]
    pub fn paid<T>(&self, count: u64, result: T) -> T {
        self.steps(count);
        result
    }

    /// Takes back the unit that the API server deducts for `has`, where no step has been charged for it.
    pub fn refunded<T>(&self, result: T) -> T {
        self.meter.cost.set(self.cost() - u64::from((1..=EXPRESSION_LIMIT).contains(&self.cost())));
        result
    }

    /// Charges one step that may cost more than a unit.
    #[inline]
    pub fn charge(&self, cost: u64) {
        let before = self.meter.cost.get();
        if before.saturating_add(cost) <= EXPRESSION_LIMIT {
            self.meter.cost.set(before + cost);
        } else {
            self.cross(before, cost);
        }
    }

    #[cold]
    fn cross(&self, before: u64, cost: u64) {
        if before <= EXPRESSION_LIMIT {
            self.meter.crossed_at.set(before.saturating_add(cost));
            self.meter.cost.set(EXPRESSION_LIMIT + 1);
        }
    }

    /// Fails if a charge that is about to follow will end the expression, so that the work can be left undone.
    #[inline]
    pub(crate) fn afford(&self, cost: u64) -> Result<(), Fault<'a>> {
        if self.cost().saturating_add(cost) <= EXPRESSION_LIMIT { Ok(()) } else { Err(OVER_LIMIT) }
    }

    /// The cost of the running expression so far.
    #[inline]
    pub fn cost(&self) -> u64 {
        self.meter.cost.get()
    }

    /// Whether the running expression must end. Its result is then replaced, so a loop may return anything.
    #[inline]
    pub fn stopped(&self) -> bool {
        self.meter.cost.get() > self.meter.checkpoint.get() && self.at_checkpoint()
    }

    #[cold]
    fn at_checkpoint(&self) -> bool {
        if self.cost() > EXPRESSION_LIMIT || self.is_out_of_memory() || self.out_of_time() {
            return true;
        }
        self.meter.checkpoint.set(EXPRESSION_LIMIT.min(self.cost() + CLOCK_INTERVAL));
        false
    }

    /// Whether it is too late to start a policy. After cheap policies, the clock is not worth a look.
    #[inline]
    pub(crate) fn is_too_late(&self) -> bool {
        if self.meter.spent() < self.meter.next_look.get() {
            return false;
        }
        self.meter.next_look.set(self.meter.spent() + CLOCK_INTERVAL);
        self.is_out_of_memory() || self.out_of_time()
    }

    /// Looks at the clock, if there is a deadline, and halts if it has passed.
    #[inline]
    pub(crate) fn out_of_time(&self) -> bool {
        let passed = self.meter.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if passed {
            self.meter.next_look.set(0);
            self.stop(Halt::Deadline);
        }
        passed
    }

    /// Ends the evaluation.
    #[cold]
    pub(crate) fn stop(&self, halt: Halt) -> Fault<'static> {
        self.halt.set(self.halt.get().or(Some(halt)));
        self.meter.cost.set(self.cost().max(EXPRESSION_LIMIT + 1));
        halt.fault()
    }

    /// Ends the evaluation until the host has fetched something.
    pub(crate) fn wait_for(&self, need: Need) -> Fault<'static> {
        self.need.set(Some(need));
        self.stop(Halt::Pending)
    }

    /// Ends the running expression as a panic in the API server does: no operator absorbs it, and what it has cost is due.
    #[cold]
    pub(crate) fn abort(&self, panic: fmt::Arguments<'_>) {
        if self.cost() <= EXPRESSION_LIMIT {
            let cost = self.meter.cost.replace(EXPRESSION_LIMIT + 1);
            self.aborted.set(Some((self.fault(format_args!("internal error: {panic}")), cost)));
        }
    }

    /// Runs one expression or variable on a meter of its own, and adds its cost to what was spent.
    #[inline(always)]
    pub(crate) fn metered<T>(&self, run: impl FnOnce(&Self) -> T) -> Result<T, Fault<'a>> {
        let outer = self.meter.cost.replace(0);
        self.meter.checkpoint.set(self.meter.first_checkpoint);
        let result = run(self);
        let cost = self.meter.cost.replace(outer);
        if cost > EXPRESSION_LIMIT {
            return Err(self.ended_early());
        }
        self.meter.spend(cost);
        Ok(result)
    }

    #[cold]
    fn ended_early(&self) -> Fault<'a> {
        if let Some(halt) = self.halt.get() {
            return self.stop(halt);
        }
        let crossed_at = self.meter.crossed_at.take().max(EXPRESSION_LIMIT + 1);
        let (fault, cost) = self.aborted.take().unwrap_or((OVER_LIMIT, crossed_at));
        // Any cost past every budget has one effect, so the sum need not be able to overflow.
        self.meter.spend(cost.min(u32::MAX.into()));
        fault
    }
}
