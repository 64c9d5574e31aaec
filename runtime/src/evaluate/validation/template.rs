//! The CEL of a Gatekeeper template, whose param is the constraint.

use bumpalo::collections::Vec;

use super::Cut;
use crate::decision::Failure;
use crate::evaluate::constraints::Told;
use crate::evaluate::{Evaluation, Stop};
use crate::program::Policy;
use crate::rego::Constraint;

impl<'a> Evaluation<'a> {
    pub(in crate::evaluate) fn native_validation(
        &mut self,
        policy: &'static Policy,
        constraint: &Constraint<'a>,
        told: &mut Vec<'a, Told<'a>>,
    ) -> Result<(), Stop<'a>> {
        self.cx.inputs.params.set(constraint.object);
        // Unlike a policy's match conditions, a template's may use variables.
        self.cx.reset_variables(policy.variables);
        let outcome: Result<bool, Cut> = self.all_groups(policy, None, self.is_small && constraint.is_small)?;
        let failures = self.found.failures.drain(..).map(|failure: Failure<'a>| (failure.message, failure.is_error));
        told.extend(failures);
        match outcome {
            Ok(false) if told.is_empty() => return Err(Stop::Skipped("a match condition is false")),
            Ok(_) => {}
            Err(cut) => {
                told.clear();
                told.push((self.explain(cut)?, true));
            }
        }
        told.retain(|(_, is_error): &(&str, bool)| policy.fails_closed || !is_error);
        told.sort_unstable();
        Ok(())
    }
}
