//! The course of Kyverno's MutatingPolicies, which bind themselves.
//!
//! Kyverno is a webhook that asks for no reinvocation. So each runs once, after the first pass of the API server's own
//! policies, on plain JSON that gets no defaults from one mutation to the next.

use bumpalo::collections::Vec;

use super::apply::Merging;
use super::invocations::Subject;
use super::limits::{differs, size_after, size_of};
use super::passes::Passes;
use super::patching::Failure;
use super::{Host, MutationFailure, MutationOutcome, MutationStep};
use crate::engines::kyverno::{Gate, no_string, value};
use crate::engines::validator::explain;
use crate::engines::{Evaluation, Stop};
use crate::program::kyverno::Kyverno;
use crate::program::mutation::Mutation;
use crate::program::{Expression, Policy, SeenBy};
use crate::scheme::{Node, Patched, after_mutation, conversion};
use crate::values::{Admission, Error, Value};

/// That of the Kubernetes whose merge Kyverno is built with.
const MINOR: u8 = 36;
const FAILED: &str = "failed to evaluate policy";

impl<'a> Passes<'_, 'a> {
    /// Runs the policies by name. Each matches the object as the one before has left it.
    pub(super) fn kyverno_pass(&mut self, host: Host<'a>) -> Result<(), Error> {
        if self.denial.is_some() {
            return Ok(());
        }
        for (_, policy) in self.mutator.candidates(self.evaluation.admission.resource) {
            let Some(kyverno) = policy.policy.kyverno else { continue };
            let subject = Subject { policy, binding: None, param: None };
            match self.kyverno_policy(subject, kyverno, host) {
                Ok(()) => {}
                Err(Stop::Undecided(error)) => return Err(error),
                Err(Stop::Skipped(why)) => self.note(subject, MutationOutcome::Skipped(why)),
                Err(Stop::Misconfigured(why)) => self.stop(subject, "failed to execute matching", why),
            }
        }
        Ok(())
    }

    fn kyverno_policy(&mut self, subject: Subject<'a>, kyverno: &Kyverno, host: Host<'a>) -> Result<(), Stop<'a>> {
        let (policy, Admission { resource, object, .. }) = (&subject.policy.policy, *self.evaluation.admission);
        if !SeenBy::of(resource.group, resource.name).includes(false) {
            return Err(Stop::Skipped("it may not see this resource"));
        }
        self.evaluation.require_policy_chosen(policy, true)?;
        let resource = self.evaluation.kyverno_matches(policy, kyverno)?;
        if !self.evaluation.answers_for(resource) {
            return Err(Stop::Skipped("it matches by another version"));
        } else if object.is_null() {
            return Err(Stop::Skipped("the request has no object"));
        }
        self.reset_drafts();
        let draft = self.draft_for(resource)?;
        let (evaluation, admission) = (&mut *self.evaluation, self.drafts[draft].admission);
        evaluation.validator.show(&evaluation.cx, admission);
        evaluation.show_kyverno_inputs(policy, admission)?;
        // A variable keeps its first value, whatever a later mutation does to the object.
        evaluation.cx.reset_variables(policy.variables);
        // Unlike in a ValidatingPolicy, a condition's error is one under either `failurePolicy`.
        match evaluation.kyverno_conditions(&Policy { fails_closed: true, ..policy.clone() }, kyverno) {
            Ok(Gate::Open) => self.all_or_nothing(subject, draft, host)?,
            Ok(Gate::Unmet) => return Err(Stop::Skipped("a match condition is false")),
            Ok(Gate::Excepted { why, .. }) => self.note(subject, MutationOutcome::Skipped(why)),
            Ok(Gate::Error(cause)) => self.stop(subject, FAILED, cause),
            Err(abort) => {
                let cause = explain(&self.evaluation.cx, abort)?;
                self.stop(subject, FAILED, cause);
            }
        }
        Ok(())
    }

    /// Runs its mutations. An error takes back those before it.
    fn all_or_nothing(&mut self, subject: Subject<'a>, draft: usize, host: Host<'a>) -> Result<(), Error> {
        let (start, mut steps) = (self.drafts[draft].admission, Vec::new_in(self.evaluation.cx.arena()));
        let mut outcome = subject.policy.mutations.iter().try_for_each(|mutation| {
            let before = self.drafts[draft].admission.object;
            let outcome = self.patch_plainly(subject, draft, mutation);
            let after = self.drafts[draft].admission.object;
            steps.push(MutationStep { expression: mutation.source(), error: None, before, after });
            outcome
        });
        outcome = outcome.and_then(|()| self.check_annotations(&subject.policy.policy, draft));
        let cause = match outcome.and_then(|()| self.keep_changes(start, draft, host)) {
            Ok(()) => None,
            Err(Failure::Undecided(error)) => return Err(error),
            Err(Failure::Invalid(cause)) => {
                self.deny(subject, FAILED, cause);
                Some(cause)
            }
            Err(Failure::Internal(cause)) => {
                let message = self.evaluation.cx.print(format_args!("Internal error occurred: {cause}"));
                let (policy, binding, reason) = (Some(subject.policy.policy.name), None, "InternalError");
                self.denial.get_or_insert(MutationFailure { policy, binding, code: 500, reason, message, cause });
                Some(cause)
            }
        };
        if cause.is_some() {
            steps.iter_mut().for_each(|step| (step.before, step.after) = (start.object, start.object));
        }
        let outcome = match (steps.last_mut(), cause) {
            (None, Some(cause)) => MutationOutcome::Stopped(cause),
            (last, _) => {
                let end = if cause.is_some() { start } else { self.drafts[draft].admission };
                last.into_iter().for_each(|last| (last.error, last.after) = (cause, end.object));
                MutationOutcome::Ran(steps.into_bump_slice())
            }
        };
        self.note(subject, outcome);
        Ok(())
    }

    fn patch_plainly(&mut self, subject: Subject<'a>, draft: usize, mutation: &Mutation) -> Result<(), Failure<'a>> {
        let node = self.node_of(draft);
        let (Evaluation { cx, validator, .. }, draft) = (&mut *self.evaluation, &mut self.drafts[draft]);
        let before = draft.admission;
        let size = draft.size.map_or_else(|| size_of(before.object), Ok)?;
        validator.show(cx, before);
        let patch = match value(cx, &mutation.expression.1) {
            Ok(patch) => patch.map_err(|fault| Failure::Invalid(cx.print(format_args!("{fault}"))))?,
            Err(abort) => return Err(Failure::Invalid(explain(cx, abort)?)),
        };
        let replaces_atomics = subject.policy.policy.kyverno.is_some_and(|own| own.replaces_atomics);
        let after = draft.patched(cx, node, Merging { minor: MINOR, replaces_atomics }, mutation.patch_type, patch)?;
        if after.str_at("kind").is_empty() {
            return Err(Failure::Invalid("Internal error occurred: Object 'Kind' is missing"));
        }
        draft.size = Some(size_after(size, before.object, &after)?);
        draft.admission = cx.arena().alloc(Admission { object: cx.keep(after), ..*before });
        Ok(())
    }

    /// Their values go only to Kyverno's reports, but an error in one fails the policy.
    fn check_annotations(&mut self, policy: &Policy, draft: usize) -> Result<(), Failure<'a>> {
        let Evaluation { cx, validator, .. } = &mut *self.evaluation;
        validator.show(cx, self.drafts[draft].admission);
        for (whole_key, Expression(_, code)) in policy.annotations {
            let key = whole_key.split_once('/').map_or(*whole_key, |(_, key)| key);
            return Err(Failure::Invalid(match value(cx, code) {
                Ok(Ok(Value::Str(..))) => continue,
                Ok(Ok(other)) => cx.print(format_args!(
                    "failed to convert auditAnnotation {key:?} expression: {}",
                    no_string(cx, other)
                )),
                Ok(Err(fault)) => cx.print(format_args!("failed to evaluate auditAnnotation {key:?}: {fault}")),
                Err(abort) => explain(cx, abort)?,
            }));
        }
        Ok(())
    }

    /// Makes a draft the request's object, as the API server does with a webhook's patch.
    fn keep_changes(&mut self, start: &'a Admission<'a>, draft: usize, host: Host<'a>) -> Result<(), Failure<'a>> {
        let (arena, mut object) = (self.evaluation.cx.arena(), *self.drafts[draft].admission.object);
        if !differs(start.object, &object) {
            return Ok(());
        }
        let decodes = matches!(host, Host::ApiServer(_));
        if let Some(node) = self.node_of(draft).filter(|_| decodes) {
            object = after_mutation(arena, node, start.object, &object, Patched::Webhook)
                .map_err(|why| Failure::Internal(arena.alloc_str(&why)))?;
        }
        let end = &*arena.alloc(Admission { object: arena.alloc(object), ..*start });
        let (kind, mut object) = (self.evaluation.admission.kind, self.in_own_version(end)?);
        if decodes {
            conversion::round_trip(arena, kind.group, kind.version, kind.name, &mut object);
        }
        self.replace_object(object)?;
        self.drafts[draft].admission = end;
        self.reinvoke();
        Ok(())
    }

    fn node_of(&mut self, draft: usize) -> Option<Node<'a>> {
        let draft = &mut self.drafts[draft];
        *draft.node.get_or_insert_with(|| self.mutator.schema(self.evaluation.cluster, draft.admission))
    }

    /// An error before the mutations.
    fn stop(&mut self, subject: Subject<'a>, step: &str, cause: &'a str) {
        self.note(subject, MutationOutcome::Stopped(cause));
        self.deny(subject, step, cause);
    }

    /// Kyverno gives no status code, and the API server makes that 400.
    fn deny(&mut self, subject: Subject<'a>, step: &str, cause: &'a str) {
        let (policy, Admission { namespace, name, kind, .. }) = (&subject.policy.policy, *self.evaluation.admission);
        if policy.fails_closed && self.denial.is_none() {
            let message = self.evaluation.cx.print(format_args!(
                "Resource: {namespace}/{name}, Kind: {}, Errors: [Policy {}: {step}: {cause}]",
                kind.name, policy.name
            ));
            let (policy, binding) = (Some(policy.name), None);
            self.denial = Some(MutationFailure { policy, binding, code: 400, reason: "BadRequest", message, cause });
        }
    }
}
