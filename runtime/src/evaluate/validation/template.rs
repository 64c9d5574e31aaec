//! The CEL of a Gatekeeper template, whose param is the constraint.

use bumpalo::collections::Vec;

use super::Cut;
use crate::admission::Admission;
use crate::evaluate::constraints::Told;
use crate::evaluate::{Evaluation, Stop, shapes};
use crate::program::Policy;
use crate::rego::Constraint;
use crate::rego::input::Shown;
use crate::value::Value;

/// For the validations and messages of one constraint, Gatekeeper allows what the API server allows one expression.
const BUDGET: u64 = 1_000_000;

impl<'a> Evaluation<'a> {
    /// `request` for a template, which cannot tell that the API server converted the object.
    pub(in crate::evaluate) fn template_request(&self, shown: Shown<'a>) -> &'a Value<'a> {
        let (arena, &Admission { kind, resource, operation, .. }) = (self.cx.arena(), shown.admission);
        let unconverted = Admission { request_kind: kind, request_resource: resource, ..*shown.admission };
        let request = shapes::request(arena, &unconverted, resource);
        if shown.operation == operation.as_str() {
            return request;
        }
        arena.alloc(shapes::with_entry(arena, request, "operation", shown.operation.into()))
    }

    /// The caller sets `request`, if the policy reads it.
    pub(in crate::evaluate) fn native_validation(
        &mut self,
        policy: &'static Policy,
        constraint: &Constraint<'a>,
        admission: &'a Admission<'a>,
        told: &mut Vec<'a, Told<'a>>,
    ) -> Result<(), Stop<'a>> {
        if !std::ptr::eq(self.shown, admission) {
            self.shown = admission;
            self.cx.replace_objects(admission);
        }
        self.cx.inputs.params.set(constraint.object);
        self.cx.inputs.namespace.set(&Value::Null);
        let mut outcome = if self.cx.is_too_late() { Err(Cut::Halted) } else { Ok(true) };
        if outcome.is_ok() && !policy.conditions.is_empty() {
            // Unlike a policy's match conditions, a template's may use variables.
            self.cx.reset_variables(policy.variables);
            outcome = self.conditions(policy);
        }
        if let Ok(true) = outcome {
            outcome = self.validations(policy, BUDGET, self.is_small && constraint.is_small);
        }
        let failures = self.found.failures.drain(..).map(|failure| (failure.message, failure.is_error));
        told.extend(failures);
        match outcome {
            Ok(false) if told.is_empty() => return Err(Stop::Skipped("a match condition is false")),
            Ok(_) => {}
            Err(cut) => {
                told.clear();
                told.push((self.explain(cut)?, true));
            }
        }
        told.retain(|(_, is_error)| policy.fails_closed || !is_error);
        Ok(())
    }
}
