//! One policy with one binding and one param: its match conditions, validations, messages and audit annotations, each
//! group within its cost budget.

#[cfg(feature = "rego")]
mod template;

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::{Evaluation, Stop, shapes};
use crate::admission::{Admission, Qualified};
use crate::binding::Reason;
use crate::cluster::{Object, Param};
use crate::context::{Context, Halt};
use crate::decision::{Failure, Outcome, is_plain};
use crate::error::{Error, ErrorKind};
use crate::program::{Expression, Policy, Validation};
use crate::value::{Cause, Fault, Value};

const CONDITIONS_BUDGET: u64 = 2_500_000;
const BUDGET: u64 = 10_000_000;
const OUT_OF_BUDGET: &str =
    "validation failed due to running out of cost budget, no further validation rules will be run";
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// Why a group of expressions did not run to its end.
enum Cut {
    OutOfBudget,
    Halted,
}

/// What the meter may show at the end of a group.
#[derive(Clone, Copy)]
struct Budget(u64);

impl Budget {
    #[inline(always)]
    fn of(cx: &Context<'_>, cost: u64) -> Self {
        Budget(cx.meter.spent() + cost)
    }

    #[inline(always)]
    fn run<'a, T>(self, cx: &Context<'a>, code: fn(&Context<'a>) -> T) -> Result<Result<T, Fault<'a>>, Cut> {
        match cx.metered(code) {
            Err(_) if cx.halt.get().is_some() => Err(Cut::Halted),
            _ if cx.meter.spent() > self.0 => Err(Cut::OutOfBudget),
            result => Ok(result),
        }
    }
}

/// What one run of a policy has found. It is kept from run to run, and is empty between them.
pub(super) struct Found<'a> {
    failures: Vec<'a, Failure<'a>>,
    annotations: Vec<'a, Annotation<'a>>,
}

impl<'a> Found<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Found { failures: Vec::with_capacity_in(4, arena), annotations: Vec::new_in(arena) }
    }
}

impl<'a> Evaluation<'a> {
    /// `resource` is the version that the policy matched, where that is not the request's.
    #[inline(always)]
    pub(super) fn validate(
        &mut self,
        policy: &'static Policy,
        binding: &'a Object,
        param: Option<&'a Param>,
        resource: Option<&Qualified<'a>>,
    ) -> Result<(), Stop<'a>> {
        self.cx.inputs.params.set(if let Some(param) = param { self.param_for(policy, param)? } else { &Value::Null });
        let is_small = self.is_small && param.is_none_or(|param| param.is_small);
        // Most policies have only validations, of the objects as they came.
        let outcome = if policy.is_plain && resource.is_none() && std::ptr::eq(self.shown, self.admission) {
            if self.cx.is_too_late() { Err(Cut::Halted) } else { self.validations(policy, BUDGET, is_small) }
        } else {
            // A conversion can make a string longer than the request was.
            self.all_groups(policy, resource, is_small && resource.is_none())?
        };
        if outcome.is_err()
            || !self.found.failures.is_empty()
            || !self.found.annotations.is_empty()
            || self.recorder.tracing
        {
            self.record(policy, binding, outcome)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn all_groups(
        &mut self,
        policy: &'static Policy,
        resource: Option<&Qualified<'a>>,
        is_small: bool,
    ) -> Result<Result<bool, Cut>, Stop<'a>> {
        let admission = if let Some(to) = resource { self.converted(*to)? } else { self.admission };
        if !std::ptr::eq(self.shown, admission) {
            self.shown = admission;
            self.cx.replace_objects(admission);
        }
        self.cx.inputs.authorizer.set(Some((self.cluster, admission)));
        let mut outcome = if self.cx.is_too_late() { Err(Cut::Halted) } else { Ok(true) };
        if outcome.is_ok() && !policy.conditions.is_empty() {
            // Match conditions see the converted kind, yet the resource that was asked for, and no namespace.
            self.show_request(policy, admission, admission.request_resource);
            self.cx.inputs.namespace.set(&Value::Null);
            outcome = self.conditions(policy);
        }
        if let Ok(true) = outcome {
            self.show_request(policy, admission, admission.resource);
            self.show_namespace(policy)?;
            outcome = self.validations(policy, BUDGET, is_small);
            if outcome.is_ok() && !policy.annotations.is_empty() {
                outcome = self.annotations(policy);
            }
        }
        Ok(outcome)
    }

    #[inline(never)]
    fn record(&mut self, policy: &'static Policy, object: &'a Object, outcome: Result<bool, Cut>) -> Result<(), Error> {
        let Some(binding) = object.binding() else { return Ok(()) };
        let ran = matches!(outcome, Ok(true));
        if let Err(cut) = outcome {
            let failure = Failure::error(0, None, self.explain(cut)?);
            self.found.annotations.clear();
            self.found.failures.clear();
            self.found.failures.push(failure);
        }
        if self.recorder.tracing {
            let outcome = match &self.found.failures[..] {
                failures if ran => Outcome::ran(self.cx.arena(), policy, failures),
                [] => Outcome::Skipped("a match condition is false"),
                [failure, ..] => Outcome::Stopped(failure.message),
            };
            self.recorder.note(policy, Some(object), outcome);
        }
        for failure in self.found.failures.iter().filter(|failure| policy.fails_closed || !failure.is_error) {
            self.recorder.fail(policy, binding, failure);
        }
        for annotation in &self.found.annotations {
            match *annotation {
                Ok((key, value)) => self.recorder.annotate(key, value),
                Err((source, why)) if policy.fails_closed => {
                    self.recorder.deny(policy, Some(binding.name), Some(source), why)
                }
                Err(_) => {}
            }
        }
        self.found.failures.clear();
        self.found.annotations.clear();
        Ok(())
    }

    #[inline]
    fn show_request(&self, policy: &Policy, admission: &'a Admission<'a>, resource: Qualified<'a>) {
        if policy.reads_request {
            let build = || shapes::request(self.cx.arena(), admission, resource);
            let unconverted = std::ptr::eq(admission, self.admission) && resource == admission.resource;
            self.cx.inputs.request.set(if unconverted { self.request.get_or_init(build) } else { build() });
        }
    }

    #[inline]
    fn show_namespace(&self, policy: &Policy) -> Result<(), Error> {
        if !policy.reads_namespace || self.admission.namespace.is_empty() || self.admission.is_for_namespace() {
            self.cx.inputs.namespace.set(&Value::Null);
            return Ok(());
        }
        match self.namespace() {
            Ok((_, shown)) => self.cx.inputs.namespace.set(shown),
            // Here the API server fails the request, whatever the `failurePolicy`.
            Err(Stop::Misconfigured(why) | Stop::Skipped(why)) => return Err(Error::new(ErrorKind::Cluster, why)),
            Err(Stop::Undecided(error)) => return Err(error),
        }
        Ok(())
    }

    #[cold]
    fn explain(&self, cut: Cut) -> Result<&'a str, Error> {
        if let Some(need) = self.cx.need.take() {
            return Err(Error::pending(need));
        }
        match (cut, self.cx.halt.take()) {
            // The limit is ours and the API server would have an answer, so `failurePolicy: Ignore` must not absorb it.
            (_, Some(halt @ Halt::Memory)) => Err(Error::new(ErrorKind::TooLarge, halt.fault().to_string())),
            (Cut::Halted, Some(halt)) => Ok(self.cx.print(format_args!("{}", halt.fault()))),
            _ => Ok(OUT_OF_BUDGET),
        }
    }

    #[cold]
    fn error_text(&self, source: &str, fault: Fault<'a>) -> &'a str {
        match fault.0 {
            Cause::Uncompiled(why) => self.cx.print(format_args!("compilation error: {why}")),
            _ => self.cx.print(format_args!("expression '{source}' resulted in error: {fault}")),
        }
    }

    /// Whether the policy applies. All conditions run; a false one outweighs the others' errors.
    #[inline(never)]
    fn conditions(&mut self, policy: &'static Policy) -> Result<bool, Cut> {
        let budget = Budget::of(&self.cx, CONDITIONS_BUDGET);
        let mut errors: Vec<'a, (&'static str, Fault<'a>)> = Vec::new_in(self.cx.arena());
        let mut applies = true;
        for Expression(source, code) in policy.conditions {
            match budget.run(&self.cx, *code)?.flatten() {
                Ok(holds) => applies &= holds,
                Err(fault) => errors.push((source, fault)),
            }
        }
        if let (true, Some((source, _))) = (applies, errors.first()) {
            let failure = Failure::error(0, Some(source), self.aggregate(&errors));
            self.found.failures.push(failure);
        }
        Ok(applies && errors.is_empty())
    }

    /// The distinct errors; in brackets if there are several.
    #[cold]
    fn aggregate(&self, errors: &[(&'static str, Fault<'a>)]) -> &'a str {
        let mut texts = Vec::new_in(self.cx.arena());
        let mut joined = String::new_in(self.cx.arena());
        for (source, fault) in errors {
            let text = self.error_text(source, *fault);
            if !texts.contains(&text) {
                joined.push_str(if texts.is_empty() { "[" } else { ", " });
                joined.push_str(text);
                texts.push(text);
            }
        }
        joined.push(']');
        if let [only] = texts[..] { only } else { joined.into_bump_str() }
    }

    #[inline(never)]
    fn validations(&mut self, policy: &'static Policy, budget: u64, is_small: bool) -> Result<bool, Cut> {
        let budget = Budget::of(&self.cx, budget);
        self.cx.reset_variables(policy.variables);
        for (index, validation) in policy.validations.iter().enumerate() {
            if self.cx.passes_by(validation.guard) {
                continue;
            }
            match budget.run(&self.cx, validation.expression.1)?.flatten() {
                Ok(true) => {}
                outcome => self.fail(index, validation, outcome.err()),
            }
        }
        let left = budget.0.checked_sub(self.cx.meter.spent()).ok_or(Cut::OutOfBudget)?;
        let affordable = is_small && policy.message_cost.is_some_and(|cost| cost <= left);
        if affordable && self.found.failures.is_empty() {
            return Ok(true);
        }
        match self.messages(policy, budget, affordable) {
            Err(Cut::OutOfBudget) => self.fail_all_for_messages(policy),
            outcome => outcome?,
        }
        Ok(true)
    }

    #[inline(never)]
    fn fail(&mut self, index: usize, validation: &'static Validation, fault: Option<Fault<'a>>) {
        let Validation { expression: Expression(source, _), message, reason, .. } = *validation;
        let failure = match fault {
            None => {
                Failure { index, expression: Some(source), message, plain: validation.plain, reason, is_error: false }
            }
            Some(fault) => Failure::error(index, Some(source), self.error_text(source, fault)),
        };
        self.found.failures.push(failure);
    }

    /// The API server evaluates every message, with fresh variables, and out of the validations' budget. If that is sure
    /// to be `affordable`, only those that are shown can matter.
    #[inline(never)]
    fn messages(&mut self, policy: &'static Policy, budget: Budget, affordable: bool) -> Result<(), Cut> {
        self.cx.inputs.authorizer.set(None);
        self.cx.reset_variables(policy.variables);
        let mut failures = self.found.failures.iter_mut().filter(|failure| !failure.is_error).peekable();
        for (index, validation) in policy.validations.iter().enumerate() {
            let failure = failures.next_if(|failure| failure.index == index);
            let Some(code) = validation.computed_message.filter(|_| failure.is_some() || !affordable) else {
                continue;
            };
            if let (Ok(Value::Str(text, _)), Some(failure)) = (budget.run(&self.cx, code)?, failure) {
                let is_trimmed = matches!(text.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']);
                let text = if is_trimmed { text } else { text.trim() };
                let plain = is_plain(text);
                if (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && (plain || !text.contains('\n')) {
                    (failure.message, failure.plain) = (text, plain);
                }
            }
        }
        Ok(())
    }

    /// When the messages run out of budget, each validation without an error of its own gets that one.
    #[cold]
    fn fail_all_for_messages(&mut self, policy: &'static Policy) {
        let failures = &mut self.found.failures;
        let message = self.cx.print(format_args!("failed messageExpression: {OUT_OF_BUDGET}"));
        failures.retain(|failure| failure.is_error);
        for (index, validation) in policy.validations.iter().enumerate() {
            if failures.get(index).is_none_or(|failure| failure.index != index) {
                failures.insert(index, Failure::error(index, Some(validation.expression.0), message));
            }
        }
    }

    #[inline(never)]
    fn annotations(&mut self, policy: &'static Policy) -> Result<bool, Cut> {
        let budget = Budget::of(&self.cx, BUDGET);
        self.cx.inputs.authorizer.set(None);
        self.cx.reset_variables(policy.variables);
        for (key, Expression(source, code)) in policy.annotations {
            let annotation: Annotation<'a> = match budget.run(&self.cx, *code)? {
                Ok(&Value::Error(fault)) | Err(fault) => Err((source, self.error_text(source, fault))),
                Ok(Value::Str(text, _)) if !text.trim().is_empty() => Ok((key, text.trim())),
                Ok(Value::Str(..) | Value::Null) => continue,
                Ok(other) => Err((
                    source,
                    self.cx.print(format_args!(
                        "valueExpression '{source}' resulted in unsupported return type: {}. Return type must be either string or null.",
                        other.type_name()
                    )),
                )),
            };
            self.found.annotations.push(annotation);
        }
        Ok(true)
    }
}

/// An annotation's key and value, or its expression and error.
type Annotation<'a> = Result<(&'static str, &'a str), (&'static str, &'a str)>;

impl<'a> Failure<'a> {
    fn error(index: usize, expression: Option<&'static str>, message: &'a str) -> Self {
        Failure { index, expression, message, plain: false, reason: Reason::Invalid, is_error: true }
    }
}
