//! How work that has no cost ends early: Rego, and some of Kyverno's functions. Rounds of loops and calls are counted.

use super::{Context, Halt};

/// The rounds between two looks at the clock. Memory is looked at in each, since one round can copy a whole request.
const INTERVAL: u32 = 64;

impl Context<'_> {
    /// Counts a round. `None` if the evaluation must end: its result is then replaced, so the code may return anything.
    #[inline]
    pub fn round(&self) -> Option<()> {
        match self.rounds_left.get().checked_sub(1) {
            Some(left) if self.scratch.fits(0) => self.rounds_left.set(left),
            _ => return self.look_around(),
        }
        Some(())
    }

    /// The same, for a function of CEL's.
    #[cfg(feature = "kyverno")]
    pub(crate) fn go_on(&self) -> Result<(), crate::values::Fault<'static>> {
        self.round().ok_or_else(|| self.halt.get().unwrap_or(Halt::Memory).fault())
    }

    #[cold]
    fn look_around(&self) -> Option<()> {
        if self.halt.get().is_some() || self.is_out_of_memory() || self.out_of_time() {
            return None;
        }
        self.rounds_left.set(INTERVAL);
        Some(())
    }

    /// Ends the evaluation with an error, which `not` does not absorb.
    #[cold]
    pub fn fail<T>(&self, error: &'static str) -> Option<T> {
        self.stop(Halt::Failed(error));
        self.rounds_left.set(0);
        None
    }
}
