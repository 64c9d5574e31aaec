//! The course of a Kyverno ValidatingPolicy: it binds itself, and ends at the first validation that does not pass.

use crate::decoding::{Reads, RequestReads, parts};
use crate::engines::kyverno::{Gate, evaluate, no_string, value};
use crate::engines::validator::{Abort, explain};
use crate::engines::versions::Versions;
use crate::engines::{Evaluation, Failure, KyvernoResult, Outcome, Stop, Trace, Wording};
use crate::languages::context::Context;
use crate::program::kyverno::Kyverno;
use crate::program::{Expression, Policy, SeenBy, Validation};
use crate::state::PolicyId;
use crate::values::{Error, Reason, Value};

/// What `resourceNames` are held against while an object has no name.
static GENERATE_NAME: Reads = parts!("metadata": parts!("generateName": Reads::SURFACE));

/// These are always bound, so what they read does not depend on the cluster.
pub(super) fn add_reads(policies: &[PolicyId], wants: &mut RequestReads) {
    for id in policies {
        id.policy.add_reads(wants);
        wants.add([&GENERATE_NAME, &Reads::SURFACE], false);
    }
}

/// Runs each policy, and records what follows.
#[inline(never)]
pub(super) fn admit(policies: &[PolicyId], evaluation: &mut Evaluation<'_>) -> Result<(), Error> {
    for &PolicyId { policy, .. } in policies {
        let Some(kyverno) = policy.kyverno else { continue };
        let mut run = Run { evaluation, policy, kyverno };
        match run.policy() {
            Ok(()) => {}
            Err(Stop::Undecided(error)) => return Err(error),
            Err(Stop::Skipped(why)) => run.note(Outcome::Skipped(why), None),
            // The API server would not have reached the webhook, which is a matter for `failurePolicy`.
            Err(Stop::Misconfigured(why)) => {
                let message = run.evaluation.cx.print(format_args!("failed to execute matching: {why}"));
                run.stop(message, policy.fails_closed);
            }
        }
    }
    let Evaluation { cx, validator, admission, .. } = evaluation;
    validator.show(cx, admission);
    Ok(())
}

/// One request on its way through one policy.
struct Run<'e, 'a> {
    evaluation: &'e mut Evaluation<'a>,
    policy: &'static Policy,
    kyverno: &'static Kyverno,
}

impl<'a> Run<'_, 'a> {
    fn policy(&mut self) -> Result<(), Stop<'a>> {
        let (policy, mut admission) = (self.policy, self.evaluation.admission);
        if let Some(why) = self.evaluation.skip_reason {
            return Err(Stop::Skipped(why));
        }
        if !SeenBy::of(admission.resource.group, admission.resource.name).includes(false) {
            return Err(Stop::Skipped("it may not see this resource"));
        }
        self.evaluation.require_policy_chosen(policy, false)?;
        let resource = self.evaluation.kyverno_matches(policy, self.kyverno)?;
        if !self.evaluation.answers_for(resource) {
            return Err(Stop::Skipped("it matches by another version"));
        }
        if resource != admission.resource {
            admission = Versions { evaluation: self.evaluation }.converted(admission, resource)?;
        }
        self.evaluation.validator.show(&self.evaluation.cx, admission);
        self.evaluation.show_kyverno_inputs(policy, admission)?;
        if let Err(abort) = self.expressions() {
            // Out of time, Kyverno's webhook would not have answered. That is all that `failurePolicy` absorbs here.
            let message = explain(&self.evaluation.cx, abort)?;
            self.stop(message, policy.fails_closed);
        }
        Ok(())
    }

    fn expressions(&mut self) -> Result<(), Abort> {
        match self.evaluation.kyverno_conditions(self.policy, self.kyverno)? {
            Gate::Open => self.validations()?,
            Gate::Unmet => self.note(Outcome::Skipped("a match condition is false"), Some(KyvernoResult::Skip)),
            Gate::Excepted { why, passes } => {
                self.note(Outcome::Skipped(why), Some(if passes { KyvernoResult::Pass } else { KyvernoResult::Skip }));
            }
            Gate::Error(errors) => {
                let message = self.evaluation.cx.print(format_args!("failed to load context: {errors}"));
                self.stop(message, true);
            }
        }
        Ok(())
    }

    fn validations(&mut self) -> Result<(), Abort> {
        self.evaluation.cx.reset_variables(self.policy.variables);
        let mut failure = self.first_failure()?;
        if !failure.is_some_and(|failure| failure.is_error)
            && let Err(why) = self.annotations()?
        {
            let Evaluation { cx, .. } = &*self.evaluation;
            let Some(failure) = &mut failure else {
                let message = cx.print(format_args!("failed to load context: {why}"));
                self.stop(message, true);
                return Ok(());
            };
            (failure.message, failure.is_error) = (cx.print(format_args!("error: {why}")), true);
        }
        if self.evaluation.recorder.tracing {
            let (outcome, result) = match failure {
                None => (Outcome::ran(self.evaluation.cx.arena(), self.policy, &[]), KyvernoResult::Pass),
                Some(failure) => (
                    Outcome::ran(self.evaluation.cx.arena(), self.policy, &[failure]).up_to(failure.index),
                    if failure.is_error { KyvernoResult::Error } else { KyvernoResult::Fail },
                ),
            };
            self.note(outcome, Some(result));
        }
        failure.iter().for_each(|failure| self.fail(failure));
        Ok(())
    }

    fn first_failure(&self) -> Result<Option<Failure<'a>>, Abort> {
        let Evaluation { cx, options, .. } = &*self.evaluation;
        for (index, validation) in self.policy.validations.iter().enumerate() {
            let Expression(source, code) = &validation.expression;
            let (message, is_error) = match evaluate(cx, |cx| code.run(cx))? {
                Ok(true) => continue,
                Ok(false) => (message(cx, index, validation)?, false),
                Err(fault) => (cx.print(format_args!("error: {fault}")), true),
            };
            let (failure, evidence) = (Failure::error(index, Some(source), message), code.explain(cx, options.detail));
            return Ok(Some(Failure { is_validation: true, is_error, evidence, ..failure }));
        }
        Ok(None)
    }

    /// Kyverno puts them in its reports. Here they go to the audit log, unless one has this error.
    fn annotations(&mut self) -> Result<Result<(), &'a str>, Abort> {
        let Evaluation { cx, recorder, .. } = &mut *self.evaluation;
        let mut values = bumpalo::collections::Vec::new_in(cx.arena());
        for (whole_key, Expression(_, code)) in self.policy.annotations {
            let key = whole_key.rsplit('/').next().unwrap_or(whole_key);
            match value(cx, code)? {
                Ok(Value::Str("", _)) => {}
                Ok(Value::Str(text, _)) => values.push((*whole_key, *text)),
                Ok(other) => {
                    let why = no_string(cx, other);
                    return Ok(Err(
                        cx.print(format_args!("failed to convert auditAnnotation '{key}' expression: {why}"))
                    ));
                }
                Err(fault) => {
                    return Ok(Err(cx.print(format_args!("failed to evaluate auditAnnotation '{key}': {fault}"))));
                }
            }
        }
        values.into_iter().for_each(|(key, text)| recorder.annotate(key, text));
        Ok(Ok(()))
    }

    /// An error outside the validations.
    fn stop(&mut self, message: &'a str, counts: bool) {
        self.note(Outcome::Stopped(message), Some(KyvernoResult::Error));
        if counts {
            self.fail(&Failure::error(0, None, message));
        }
    }

    /// Kyverno gives no status code, whatever a validation's `reason` is, and the API server makes that 400.
    fn fail(&mut self, failure: &Failure<'a>) {
        let (recorder, Failure { message, is_error, .. }) = (&mut self.evaluation.recorder, *failure);
        for &action in self.kyverno.actions {
            recorder.add(Wording::Kyverno, self.policy.name, None, (action, Reason::BadRequest), message, is_error);
            recorder.locate_last(failure.validation(self.policy));
            recorder.blame_last(failure.expression);
            recorder.explain_last(failure.evidence);
        }
    }

    fn note(&mut self, outcome: Outcome<'a>, result: Option<KyvernoResult>) {
        let trace = Trace::new(self.policy.name, None, outcome);
        self.evaluation.recorder.note_trace(Trace { namespace: self.kyverno.namespace, result, ..trace });
    }
}

/// A computed message takes the place of the written one, even where it fails or is empty.
fn message<'a>(cx: &Context<'a>, index: usize, validation: &Validation) -> Result<&'a str, Abort> {
    let Some(code) = &validation.computed_message else { return Ok(validation.message) };
    Ok(match value(cx, code)? {
        Ok(Value::Str("", _)) => cx.print(format_args!("CEL expression validation failed at index {index}")),
        Ok(Value::Str(text, _)) => text,
        Ok(other) => cx.print(format_args!("failed to convert message expression to string: {}", no_string(cx, other))),
        Err(fault) => cx.print(format_args!("failed to evaluate message expression: {fault}")),
    })
}
