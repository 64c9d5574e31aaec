//! What Kyverno does before a policy of either kind runs: it matches the request, and asks the exceptions and conditions.

use std::time::UNIX_EPOCH;

use bumpalo::collections::{String, Vec};

use super::matching::Matcher;
use super::trace::EXCEPTED;
use super::validator::Abort;
use super::{Evaluation, KyvernoMode, Stop, variables};
use crate::languages::context::{Context, TestCode, ValueCode};
use crate::program::binding::{MatchResources, Rule};
use crate::program::kyverno::{Exception, Kyverno};
use crate::program::{Expression, Policy};
use crate::values::{
    Admission, Cause, Error, ErrorKind, Fault, Lookup, Operation, Qualified, Value, exactly, with_entry,
};

/// What a policy's exceptions and match conditions say of a request.
pub(super) enum Gate<'a> {
    /// The policy applies.
    Open,
    /// A condition is false, or has an error that `failurePolicy` ignores.
    Unmet,
    /// An exception takes the request out of the policy. `passes` is its `reportResult`.
    Excepted { why: &'a str, passes: bool },
    /// Conditions have these errors, and none is false.
    Error(&'a str),
}

impl<'a> Evaluation<'a> {
    /// The resource, in the version by which it matched; or why it did not.
    pub(super) fn kyverno_matches(&self, policy: &Policy, kyverno: &Kyverno) -> Result<Qualified<'a>, Stop<'a>> {
        match self.options.kyverno {
            KyvernoMode::Admission if !kyverno.admission => Err(Stop::Skipped("evaluation.admission is disabled")),
            KyvernoMode::Background if !kyverno.background => Err(Stop::Skipped("evaluation.background is disabled")),
            mode if mode != KyvernoMode::Test && !["", self.admission.namespace].contains(&kyverno.namespace) => {
                Err(Stop::Skipped("it is for another namespace"))
            }
            mode => Matcher { evaluation: self }.matches(&MatchResources {
                rules: self.with_generated_name(policy.constraints.rules),
                exclusions: self.with_generated_name(policy.constraints.exclusions),
                // Kyverno leaves this to the API server, which converts a request for its webhook.
                equivalent: policy.constraints.equivalent && mode != KyvernoMode::Test,
                ..policy.constraints
            }),
        }
    }

    /// An object that has no name yet matches each of `resourceNames` with which its `generateName` begins.
    fn with_generated_name(&self, rules: &'a [Rule<'a>]) -> &'a [Rule<'a>] {
        if !self.admission.name.is_empty() {
            return rules;
        }
        let prefix = self.admission.object.at("metadata").str_at("generateName");
        let widened = |rule: &Rule<'a>| match rule.names.iter().any(|name| prefix.starts_with(name)) {
            true => Rule { names: &[], ..*rule },
            false => *rule,
        };
        self.cx.arena().alloc_slice_fill_iter(rules.iter().map(widened))
    }

    /// Sets `request` and `namespaceObject`. Unlike the API server, Kyverno shows the request's `uid` and all of a
    /// Namespace's metadata, and shows a Namespace that exists to a request for that Namespace itself.
    pub(super) fn show_kyverno_inputs(&self, policy: &Policy, admission: &Admission<'a>) -> Result<(), Error> {
        let Evaluation { cx, .. } = self;
        if policy.reads_request {
            let request = variables::request(cx.arena(), admission, admission.resource);
            cx.inputs.request.set(cx.keep(with_entry(cx.arena(), request, "uid", admission.uid.into())));
        }
        let is_new = admission.is_for_namespace() && admission.operation == Operation::Create;
        let is_unlisted = || {
            self.options.kyverno == KyvernoMode::Test
                && matches!(self.cluster.namespace(admission.namespace), Lookup::Found(own) if own.value().is_null())
        };
        if !policy.reads_namespace || admission.namespace.is_empty() || is_new || is_unlisted() {
            cx.inputs.namespace.set(&Value::Null);
            return Ok(());
        }
        match self.namespace() {
            Ok((stored, shown)) => {
                cx.inputs.namespace.set(cx.keep(with_entry(cx.arena(), shown, "metadata", *stored.at("metadata"))));
            }
            Err(Stop::Misconfigured(why) | Stop::Skipped(why)) => return Err(Error::new(ErrorKind::Cluster, why)),
            Err(Stop::Undecided(error)) => return Err(error),
        }
        Ok(())
    }

    /// Asks the exceptions, sets the variable `exceptions` from those that only list images or values, and then asks the
    /// policy's own conditions.
    pub(super) fn kyverno_conditions(&self, policy: &Policy, kyverno: &Kyverno) -> Result<Gate<'a>, Abort> {
        let Evaluation { cx, .. } = self;
        // Kyverno's policies have no params, so `exceptions` takes their place.
        cx.inputs.params.set(&Value::Null);
        let mut matched: Vec<'a, &'static Exception> = Vec::new_in(cx.arena());
        let mut is_exempt = false;
        for exception in kyverno.exceptions.iter().filter(|exception| !self.has_expired(exception)) {
            let conditions = policy.conditions.get(exception.conditions.clone()).unwrap_or_default();
            match all_hold(cx, conditions, policy.fails_closed)? {
                Gate::Open => {
                    is_exempt |= exception.images.is_empty() && exception.values.is_empty();
                    matched.push(exception);
                }
                // A broken exception does not take back what an earlier one has granted.
                Gate::Error(errors) if !is_exempt => return Ok(Gate::Error(errors)),
                _ => {}
            }
        }
        if is_exempt {
            return Ok(excepted(cx, &matched));
        }
        let list = |of: fn(&Exception) -> &'static [&'static str]| {
            let items = matched.iter().flat_map(|exception| of(exception)).map(|text| Value::from(*text));
            Value::List(Vec::from_iter_in(items, cx.arena()).into_bump_slice())
        };
        let allowed = [("allowedImages", list(|it| it.images)), ("allowedValues", list(|it| it.values))];
        cx.inputs.params.set(cx.keep(exactly(cx.arena(), allowed)));
        let own = kyverno.exceptions.first().map_or(policy.conditions.len(), |first| first.conditions.start);
        all_hold(cx, policy.conditions.get(..own).unwrap_or_default(), policy.fails_closed)
    }

    /// Kyverno's own tests do not look at the time.
    fn has_expired(&self, exception: &Exception) -> bool {
        let Some(end) = exception.expires.filter(|_| self.options.kyverno != KyvernoMode::Test) else { return false };
        self.cx.time().duration_since(UNIX_EPOCH).is_ok_and(|since| i128::from(since.as_secs()) >= i128::from(end))
    }
}

/// The first false condition ends it, and outweighs the errors before it.
fn all_hold<'a>(cx: &Context<'a>, conditions: &[Expression<TestCode>], fails_closed: bool) -> Result<Gate<'a>, Abort> {
    let mut errors: Option<String<'a>> = None;
    for Expression(_, code) in conditions {
        match evaluate(cx, |cx| code.run(cx))? {
            Ok(true) => {}
            Ok(false) => return Ok(Gate::Unmet),
            Err(fault) => {
                let separator = if errors.is_some() { "; " } else { "" };
                let text = cx.print(format_args!("{fault}"));
                errors.get_or_insert_with(|| String::new_in(cx.arena())).extend([separator, text]);
            }
        }
    }
    Ok(match errors {
        None => Gate::Open,
        Some(errors) if fails_closed => Gate::Error(errors.into_bump_str()),
        Some(_) => Gate::Unmet,
    })
}

/// The first of those with the highest priority says what is reported.
fn excepted<'a>(cx: &Context<'a>, matched: &[&Exception]) -> Gate<'a> {
    let passes = matched.iter().rev().max_by_key(|exception| exception.priority).is_some_and(|it| it.reports_pass);
    let mut why = String::from_str_in(EXCEPTED, cx.arena());
    for (position, exception) in matched.iter().enumerate() {
        why.extend([if position == 0 { "" } else { " and " }, exception.name]);
    }
    why.push_str(if passes { " applies, and reports a pass" } else { " applies" });
    Gate::Excepted { why: why.into_bump_str(), passes }
}

/// Runs one expression. It has the usual limit on its cost, but shares no budget with others. A variable's error comes
/// as it is, without the API server's words around it.
pub(super) fn evaluate<'a, T>(
    cx: &Context<'a>,
    code: impl FnOnce(&Context<'a>) -> Result<T, Fault<'a>>,
) -> Result<Result<T, Fault<'a>>, Abort> {
    if cx.is_too_late() {
        return Err(Abort::Halted);
    }
    match cx.metered(code).flatten() {
        _ if cx.halt.get().is_some() => Err(Abort::Halted),
        Ok(value) => Ok(Ok(value)),
        Err(mut fault) => {
            while let Cause::Variable(_, inner) = fault.0 {
                fault = *inner;
            }
            Ok(Err(fault))
        }
    }
}

/// The same for an expression that gives a value.
pub(super) fn value<'a>(cx: &Context<'a>, code: &ValueCode) -> Result<Result<&'a Value<'a>, Fault<'a>>, Abort> {
    evaluate(cx, |cx| match code.run(cx) {
        Value::Error(fault) => Err(*fault),
        value => Ok(value),
    })
}

/// Go's error for a value that should be a string.
pub(super) fn no_string<'a>(cx: &Context<'a>, value: &Value<'a>) -> &'a str {
    cx.print(format_args!("type conversion error from '{}' to 'string'", value.type_name()))
}
