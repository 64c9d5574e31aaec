//! One policy with one binding and one param: its match conditions, validations, messages and audit annotations, each
//! group within its cost budget.

use bumpalo::collections::{String, Vec};

use super::{Evaluation, Stop, shapes};
use crate::admission::{Admission, Qualified};
use crate::binding::{Binding, Reason};
use crate::context::{Context, Halt};
use crate::decision::Failure;
use crate::error::{Error, ErrorKind};
use crate::program::{Expression, Policy, Validation};
use crate::value::{Fault, Value};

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

/// What is left of a group's budget.
struct Budget(u64);

impl Budget {
    #[inline(always)]
    fn run<'a, T>(&mut self, cx: &Context<'a>, code: fn(&Context<'a>) -> T) -> Result<Result<T, Fault<'a>>, Cut> {
        let result: Result<T, Fault<'a>> = cx.metered(code);
        let spent: u64 = cx.meter.take_spent();
        if result.is_err() && cx.halt.get().is_some() {
            return Err(Cut::Halted);
        }
        self.0 = self.0.checked_sub(spent).ok_or(Cut::OutOfBudget)?;
        Ok(result)
    }
}

impl<'a> Evaluation<'a> {
    /// `resource` is the version that the policy matched, where that is not the request's.
    pub(super) fn validate(
        &mut self,
        policy: &'static Policy,
        binding: &'a Binding<'a>,
        param: &'a Value<'a>,
        resource: Option<&Qualified<'a>>,
    ) -> Result<(), Stop<'a>> {
        let admission: &'a Admission<'a> =
            resource.map_or(Ok(self.admission), |to: &Qualified<'a>| self.converted(*to))?;
        self.cx.inputs.object.set(admission.object);
        self.cx.inputs.old_object.set(admission.old_object);
        self.cx.inputs.params.set(param);
        self.cx.inputs.authorizer.set(Some((self.cluster, admission)));
        let mut failures: Vec<'a, Failure<'a>> = Vec::new_in(self.cx.arena());
        let mut annotations: Vec<'a, Annotation<'a>> = Vec::new_in(self.cx.arena());
        let mut outcome: Result<bool, Cut> = if self.cx.out_of_time() { Err(Cut::Halted) } else { Ok(true) };
        if outcome.is_ok() && !policy.conditions.is_empty() {
            // Match conditions see the converted kind, yet the resource that was asked for, and no namespace.
            self.show_request(policy, admission, admission.request_resource);
            self.cx.inputs.namespace.set(&Value::Null);
            outcome = self.conditions(policy, &mut failures);
        }
        if let Ok(true) = outcome {
            self.show_request(policy, admission, admission.resource);
            self.show_namespace(policy)?;
            outcome = self.validations(policy, &mut failures).and_then(|()| self.annotations(policy, &mut annotations));
        }
        if let Err(cut) = outcome {
            failures.clear();
            annotations.clear();
            failures.push(Failure::error(0, None, self.explain(cut)?));
        }
        for failure in failures.iter().filter(|failure: &&Failure<'a>| policy.fails_closed || !failure.is_error) {
            self.recorder.fail(policy, binding, failure);
        }
        for annotation in annotations {
            match annotation {
                Ok((key, value)) => self.recorder.annotate(key, value),
                Err((source, why)) if policy.fails_closed => {
                    self.recorder.deny(policy, Some(binding.name), Some(source), why)
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn show_request(&self, policy: &Policy, admission: &'a Admission<'a>, resource: Qualified<'a>) {
        if policy.reads_request {
            let build = || -> &'a Value<'a> { shapes::request(self.cx.arena(), admission, resource) };
            let unconverted: bool = std::ptr::eq(admission, self.admission) && resource == admission.resource;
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
            Err(Stop::Misconfigured(why)) => return Err(Error::new(ErrorKind::Cluster, why)),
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
        self.cx.print(format_args!("expression '{source}' resulted in error: {fault}"))
    }

    /// Whether the policy applies. All conditions run; a false one outweighs the others' errors.
    fn conditions(&self, policy: &'static Policy, failures: &mut Vec<'a, Failure<'a>>) -> Result<bool, Cut> {
        let mut budget: Budget = Budget(CONDITIONS_BUDGET);
        let mut errors: Vec<'a, (&'static str, Fault<'a>)> = Vec::new_in(self.cx.arena());
        let mut applies: bool = true;
        for Expression(source, code) in policy.conditions {
            match budget.run(&self.cx, *code)?.flatten() {
                Ok(holds) => applies &= holds,
                Err(fault) => errors.push((source, fault)),
            }
        }
        if let (true, Some((source, _))) = (applies, errors.first()) {
            failures.push(Failure::error(0, Some(source), self.aggregate(&errors)));
        }
        Ok(applies && errors.is_empty())
    }

    /// The distinct errors; in brackets if there are several.
    #[cold]
    fn aggregate(&self, errors: &[(&'static str, Fault<'a>)]) -> &'a str {
        let mut texts: Vec<'a, &'a str> = Vec::new_in(self.cx.arena());
        let mut joined: String<'a> = String::new_in(self.cx.arena());
        for (source, fault) in errors {
            let text: &'a str = self.error_text(source, *fault);
            if !texts.contains(&text) {
                joined.push_str(if texts.is_empty() { "[" } else { ", " });
                joined.push_str(text);
                texts.push(text);
            }
        }
        joined.push(']');
        if let [only] = texts[..] { only } else { joined.into_bump_str() }
    }

    #[inline]
    fn validations(&self, policy: &'static Policy, failures: &mut Vec<'a, Failure<'a>>) -> Result<(), Cut> {
        let mut budget: Budget = Budget(BUDGET);
        self.cx.reset_variables(policy.variables);
        for (index, validation) in policy.validations.iter().enumerate() {
            let Validation { expression: Expression(source, code), message, reason, .. }: Validation = *validation;
            match budget.run(&self.cx, code)?.flatten() {
                Ok(true) => {}
                Ok(false) => {
                    failures.push(Failure { index, expression: Some(source), message, reason, is_error: false })
                }
                Err(fault) => failures.push(Failure::error(index, Some(source), self.error_text(source, fault))),
            }
        }
        self.cx.inputs.authorizer.set(None);
        match self.messages(policy, budget, failures) {
            Err(Cut::OutOfBudget) => self.fail_all_for_messages(policy, failures),
            outcome => return outcome,
        }
        Ok(())
    }

    /// Every message is evaluated, with fresh variables, and spends the validations' budget even if those pass.
    #[inline]
    fn messages(&self, policy: &'static Policy, mut budget: Budget, failures: &mut [Failure<'a>]) -> Result<(), Cut> {
        self.cx.reset_variables(policy.variables);
        for (index, validation) in policy.validations.iter().enumerate() {
            let Some(code) = validation.computed_message else { continue };
            let computed: Result<&'a Value<'a>, Fault<'a>> = budget.run(&self.cx, code)?;
            if let Ok(position) = failures.binary_search_by_key(&index, |failure: &Failure<'a>| failure.index)
                && !failures[position].is_error
                && let Ok(Value::Str(text, _)) = computed
                && let text = text.trim()
                && (1..=MAX_MESSAGE_BYTES).contains(&text.len())
                && !text.contains('\n')
            {
                failures[position].message = text;
            }
        }
        Ok(())
    }

    /// When the messages run out of budget, each validation without an error of its own gets that one.
    #[cold]
    fn fail_all_for_messages(&self, policy: &'static Policy, failures: &mut Vec<'a, Failure<'a>>) {
        let message: &'a str = self.cx.print(format_args!("failed messageExpression: {OUT_OF_BUDGET}"));
        failures.retain(|failure: &Failure<'a>| failure.is_error);
        for (index, validation) in policy.validations.iter().enumerate() {
            if failures.get(index).is_none_or(|failure: &Failure<'a>| failure.index != index) {
                failures.insert(index, Failure::error(index, Some(validation.expression.0), message));
            }
        }
    }

    #[inline]
    fn annotations(&self, policy: &'static Policy, annotations: &mut Vec<'a, Annotation<'a>>) -> Result<bool, Cut> {
        let mut budget: Budget = Budget(BUDGET);
        if !policy.annotations.is_empty() {
            self.cx.reset_variables(policy.variables);
        }
        for (key, Expression(source, code)) in policy.annotations {
            annotations.push(match budget.run(&self.cx, *code)? {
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
            });
        }
        Ok(true)
    }
}

/// An annotation's key and value, or its expression and error.
type Annotation<'a> = Result<(&'static str, &'a str), (&'static str, &'a str)>;

impl<'a> Failure<'a> {
    fn error(index: usize, expression: Option<&'static str>, message: &'a str) -> Self {
        Failure { index, expression, message, reason: Reason::Invalid, is_error: true }
    }
}
