//! Runs a policy's CEL: its match conditions, validations, messages and audit annotations, each group within its cost
//! budget.

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::Failure;
use crate::languages::context::{Context, Halt, ValueCode};
use crate::program::{Expression, Policy, Validation};
use crate::state::schedule::{Check, Checks, Group};
use crate::values::{Admission, Cause, Detail, Error, ErrorKind, Fault, Reason, Value, is_plain};

const CONDITIONS_BUDGET: u64 = 2_500_000;
pub(super) const BUDGET: u64 = 10_000_000;
const OUT_OF_BUDGET: &str =
    "validation failed due to running out of cost budget, no further validation rules will be run";
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// Why a group of expressions did not run to its end.
pub(super) enum Abort {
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
    fn run<'a, T>(self, cx: &Context<'a>, code: impl FnOnce(&Context<'a>) -> T) -> Result<Result<T, Fault<'a>>, Abort> {
        match cx.metered(code) {
            Err(_) if cx.halt.get().is_some() => Err(Abort::Halted),
            _ if cx.meter.spent() > self.0 => Err(Abort::OutOfBudget),
            result => Ok(result),
        }
    }
}

/// It is kept from one run of a policy to the next. Whoever runs one empties its lists afterwards.
pub(super) struct Validator<'a> {
    /// The request in the version that expressions see.
    pub shown: &'a Admission<'a>,
    pub failures: Vec<'a, Failure<'a>>,
    pub annotations: Vec<'a, Annotation<'a>>,
    detail: Option<Detail>,
}

impl<'a> Validator<'a> {
    pub fn new(arena: &'a Bump, shown: &'a Admission<'a>, detail: Option<Detail>) -> Self {
        Validator { shown, failures: Vec::with_capacity_in(4, arena), annotations: Vec::new_in(arena), detail }
    }

    /// Makes expressions see the objects of this form of the request.
    #[inline]
    pub fn show(&mut self, cx: &Context<'a>, admission: &'a Admission<'a>) {
        if !std::ptr::eq(self.shown, admission) {
            self.shown = admission;
            cx.replace_objects(admission);
        }
    }

    /// Whether the policy applies. All conditions run; a false one outweighs the others' errors.
    #[inline(never)]
    pub fn conditions(&mut self, cx: &Context<'a>, policy: &'static Policy) -> Result<bool, Abort> {
        let budget = Budget::of(cx, CONDITIONS_BUDGET);
        let mut errors: Vec<'a, (&'static str, Fault<'a>)> = Vec::new_in(cx.arena());
        let mut applies = true;
        for Expression(source, code) in policy.conditions {
            match budget.run(cx, |cx| code.run(cx))?.flatten() {
                Ok(holds) => applies &= holds,
                Err(fault) => errors.push((source, fault)),
            }
        }
        if let (true, Some((source, _))) = (applies, errors.first()) {
            let first = policy.conditions.iter().find(|condition| condition.0 == *source);
            let evidence = first.and_then(|condition| condition.1.explain(cx, self.detail));
            self.failures.push(Failure { evidence, ..Failure::error(0, Some(source), aggregate(cx, &errors)) });
        }
        Ok(applies && errors.is_empty())
    }

    /// The value of a mutation's expression, or the text of its error. Each has its own variables and budget.
    pub fn mutation(
        cx: &Context<'a>,
        policy: &Policy,
        Expression(source, code): &Expression<ValueCode>,
    ) -> Result<Result<&'a Value<'a>, &'a str>, Abort> {
        cx.reset_variables(policy.variables);
        Ok(match Budget::of(cx, BUDGET).run(cx, |cx| code.run(cx))? {
            Ok(&Value::Error(fault)) | Err(fault) => Err(error_text(cx, source, fault)),
            Ok(value) => Ok(value),
        })
    }

    /// `checks` are what a schedule has left of the validations.
    #[inline(never)]
    pub fn validations(
        &mut self,
        cx: &Context<'a>,
        policy: &'static Policy,
        checks: Option<&Checks>,
        budget: u64,
        is_small: bool,
    ) -> Result<bool, Abort> {
        let all = policy.validations.iter().enumerate().map(|(index, validation)| Check::of(index, validation));
        match checks {
            Some(checks) => self.run(cx, policy, checks.open(), checks.group, budget, is_small),
            None => self.run(cx, policy, all, Group::of(policy), budget, is_small),
        }
    }

    #[inline(always)]
    pub fn run(
        &mut self,
        cx: &Context<'a>,
        policy: &'static Policy,
        checks: impl Iterator<Item = Check>,
        group: Group,
        budget: u64,
        is_small: bool,
    ) -> Result<bool, Abort> {
        let budget = Budget::of(cx, budget);
        cx.reset_variables(group.variables);
        for check in checks {
            cx.meter.spend(check.settled_before);
            if check.guard != 0 && cx.passes_by(check.guard) {
                continue;
            }
            match budget.run(cx, |cx| check.code.run(cx))?.flatten() {
                Ok(true) => {}
                outcome => self.fail(cx, policy, check.index, outcome.err()),
            }
        }
        cx.meter.spend(group.settled_after);
        let left = budget.0.checked_sub(cx.meter.spent()).ok_or(Abort::OutOfBudget)?;
        let affordable = is_small && group.message_cost.is_some_and(|cost| cost <= left);
        if affordable && self.failures.is_empty() {
            return Ok(true);
        }
        match self.messages(cx, policy, budget, affordable) {
            Err(Abort::OutOfBudget) => self.fail_all_for_messages(cx, policy),
            outcome => outcome?,
        }
        Ok(true)
    }

    #[inline(never)]
    fn fail(&mut self, cx: &Context<'a>, policy: &'static Policy, index: usize, fault: Option<Fault<'a>>) {
        let Some(validation) = policy.validations.get(index) else { return };
        let Validation { expression: Expression(source, code), message, reason, .. } = *validation;
        let failure = match fault {
            None => Failure {
                index,
                is_validation: true,
                expression: Some(source),
                message,
                plain: validation.plain,
                reason,
                is_error: false,
                evidence: None,
            },
            Some(fault) => Failure::error(index, Some(source), error_text(cx, source, fault)),
        };
        self.failures.push(Failure { is_validation: true, evidence: code.explain(cx, self.detail), ..failure });
    }

    /// The API server evaluates every message, with fresh variables, and out of the validations' budget. If that is sure
    /// to be `affordable`, only those that are shown can matter.
    #[inline(never)]
    fn messages(
        &mut self,
        cx: &Context<'a>,
        policy: &'static Policy,
        budget: Budget,
        affordable: bool,
    ) -> Result<(), Abort> {
        cx.inputs.authorizer.set(None);
        cx.reset_variables(policy.variables);
        let mut failures = self.failures.iter_mut().filter(|failure| !failure.is_error).peekable();
        for (index, validation) in policy.validations.iter().enumerate() {
            let failure = failures.next_if(|failure| failure.index == index);
            let Some(code) = validation.computed_message.filter(|_| failure.is_some() || !affordable) else {
                continue;
            };
            if let (Ok(Value::Str(text, _)), Some(failure)) = (budget.run(cx, |cx| code.run(cx))?, failure) {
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
    fn fail_all_for_messages(&mut self, cx: &Context<'a>, policy: &'static Policy) {
        let failures = &mut self.failures;
        let message = cx.print(format_args!("failed messageExpression: {OUT_OF_BUDGET}"));
        failures.retain(|failure| failure.is_error);
        for (index, validation) in policy.validations.iter().enumerate() {
            if failures.get(index).is_none_or(|failure| failure.index != index) {
                let failure = Failure::error(index, Some(validation.expression.0), message);
                failures.insert(index, Failure { is_validation: true, ..failure });
            }
        }
    }

    #[inline(never)]
    pub fn annotations(&mut self, cx: &Context<'a>, policy: &'static Policy) -> Result<bool, Abort> {
        let budget = Budget::of(cx, BUDGET);
        cx.inputs.authorizer.set(None);
        cx.reset_variables(policy.variables);
        for (key, Expression(source, code)) in policy.annotations {
            let annotation: Annotation<'a> = match budget.run(cx, |cx| code.run(cx))? {
                Ok(&Value::Error(fault)) | Err(fault) => Err((source, error_text(cx, source, fault))),
                Ok(Value::Str(text, _)) if !text.trim().is_empty() => Ok((key, text.trim())),
                Ok(Value::Str(..) | Value::Null) => continue,
                Ok(other) => Err((
                    source,
                    cx.print(format_args!(
                        "valueExpression '{source}' resulted in unsupported return type: {}. Return type must be either string or null.",
                        other.type_name()
                    )),
                )),
            };
            self.annotations.push(annotation);
        }
        Ok(true)
    }
}

/// An annotation's key and value, or its expression and error.
pub(super) type Annotation<'a> = Result<(&'static str, &'a str), (&'static str, &'a str)>;

impl<'a> Failure<'a> {
    pub(super) fn error(index: usize, expression: Option<&'static str>, message: &'a str) -> Self {
        Failure {
            index,
            is_validation: false,
            expression,
            message,
            plain: false,
            reason: Reason::Invalid,
            is_error: true,
            evidence: None,
        }
    }
}

#[cold]
pub(super) fn explain<'a>(cx: &Context<'a>, abort: Abort) -> Result<&'a str, Error> {
    if let Some(need) = cx.need.take() {
        #[cfg(feature = "kyverno")]
        if let Some(why) = cx.inputs.fetch_failure.take() {
            return Err(Error::pending(need).fetch_failed(why));
        }
        return Err(Error::pending(need));
    }
    match (abort, cx.halt.take()) {
        // The limit is ours and the API server would have an answer, so `failurePolicy: Ignore` must not absorb it.
        (_, Some(halt @ Halt::Memory)) => Err(Error::new(ErrorKind::TooLarge, halt.fault().to_string())),
        (Abort::Halted, Some(halt)) => Ok(cx.print(format_args!("{}", halt.fault()))),
        _ => Ok(OUT_OF_BUDGET),
    }
}

#[cold]
fn error_text<'a>(cx: &Context<'a>, source: &str, fault: Fault<'a>) -> &'a str {
    match fault.0 {
        Cause::Uncompiled(why) => cx.print(format_args!("compilation error: {why}")),
        _ => cx.print(format_args!("expression '{source}' resulted in error: {fault}")),
    }
}

/// The distinct errors; in brackets if there are several.
#[cold]
fn aggregate<'a>(cx: &Context<'a>, errors: &[(&'static str, Fault<'a>)]) -> &'a str {
    let mut texts = Vec::new_in(cx.arena());
    let mut joined = String::new_in(cx.arena());
    for (source, fault) in errors {
        let text = error_text(cx, source, *fault);
        if !texts.contains(&text) {
            joined.push_str(if texts.is_empty() { "[" } else { ", " });
            joined.push_str(text);
            texts.push(text);
        }
    }
    joined.push(']');
    if let [only] = texts[..] { only } else { joined.into_bump_str() }
}
