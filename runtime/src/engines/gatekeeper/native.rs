//! The CEL of a Gatekeeper template, whose param is the constraint.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::review::Message;
use crate::engines::validator::{Abort, explain};
use crate::engines::{Evaluation, Failure, Stop, variables};
use crate::program::Policy;
use crate::program::rego::Constraint;
use crate::program::rego::input::RequestView;
use crate::values::{Admission, Value, with_entry};

/// For the validations and messages of one constraint, Gatekeeper allows what the API server allows one expression.
const BUDGET: u64 = 1_000_000;

/// `request` for a template, which cannot tell that the API server converted the object.
pub(super) fn request<'a>(arena: &'a Bump, view: RequestView<'a>) -> &'a Value<'a> {
    let Admission { kind, resource, operation, .. } = *view.admission;
    let unconverted = Admission { request_kind: kind, request_resource: resource, ..*view.admission };
    let request = variables::request(arena, &unconverted, resource);
    if view.operation == operation.as_str() {
        return request;
    }
    arena.alloc(with_entry(arena, request, "operation", view.operation.into()))
}

/// The caller sets `request`, if the policy reads it.
pub(super) fn validate<'a>(
    evaluation: &mut Evaluation<'a>,
    policy: &'static Policy,
    constraint: &Constraint<'a>,
    admission: &'a Admission<'a>,
    messages: &mut Vec<'a, Message<'a>>,
) -> Result<(), Stop<'a>> {
    let Evaluation { cx, validator, is_small, .. } = evaluation;
    validator.show(cx, admission);
    cx.inputs.params.set(constraint.object);
    cx.inputs.namespace.set(&Value::Null);
    let mut outcome = if cx.is_too_late() { Err(Abort::Halted) } else { Ok(true) };
    if outcome.is_ok() && !policy.conditions.is_empty() {
        // Unlike a policy's match conditions, a template's may use variables.
        cx.reset_variables(policy.variables);
        outcome = validator.conditions(cx, policy);
    }
    if let Ok(true) = outcome {
        outcome = validator.validations(cx, policy, None, BUDGET, *is_small && constraint.is_small);
    }
    let message = |failure @ Failure { message, is_error, evidence, .. }| Message {
        text: message,
        is_error,
        evidence,
        validation: failure.validation(policy),
    };
    messages.extend(validator.failures.drain(..).map(message));
    match outcome {
        Ok(false) if messages.is_empty() => return Err(Stop::Skipped("a match condition is false")),
        Ok(_) => {}
        Err(abort) => {
            messages.clear();
            messages.push(Message::error(explain(cx, abort)?));
        }
    }
    messages.retain(|message| policy.fails_closed || !message.is_error);
    Ok(())
}
