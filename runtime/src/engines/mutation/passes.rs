//! The two passes over the policies, and which of their errors the request is denied with.

use bumpalo::collections::Vec;

use super::invocations::{Draft, Invocation, Subject};
use super::limits::{differs, size_after, size_of};
use super::patching::Failure;
use super::{Host, MutationFailure, MutationOutcome, MutationStep, MutationTrace, Mutator, Report};
use crate::engines::validator::{Abort, explain};
use crate::engines::versions::Versions;
use crate::engines::{Evaluation, Stop, variables};
use crate::languages::context::Authorize;
use crate::scheme::conversion;
use crate::values::{AccessCheck, Admission, Error, Operation, Qualified, Value};

/// One request on its way through the mutating policies.
pub(super) struct Passes<'e, 'a> {
    pub mutator: &'a Mutator,
    /// Its request has the object as the pass began.
    pub evaluation: &'e mut Evaluation<'a>,
    /// The first is in the request's own version.
    pub drafts: Vec<'a, Draft<'a>>,
    authorize: Authorize<'a>,
    /// The last `request` that was built, with its kind and resource.
    request: Option<([Qualified<'a>; 2], &'a Value<'a>)>,
    pass: u8,
    /// The `IfNeeded` invocations that ran in the first pass, by the names of policy, binding and param. They are sorted.
    invoked: Vec<'a, (&'static str, Option<&'a str>, Option<&'a str>)>,
    /// How many of those the object has changed after.
    due: usize,
    wants_second_pass: bool,
    /// Whether the last mutation that succeeded wrote `overhead: {}`. The decoded object does not show it.
    pub has_empty_overhead: bool,
    pub denial: Option<MutationFailure<'a>>,
    trace: Vec<'a, MutationTrace<'a>>,
}

impl Mutator {
    /// Runs both passes on a request whose object is decoded whole. Unless it is denied, the evaluation then holds the
    /// mutated object, so that validation can follow.
    pub fn run<'a>(&'a self, evaluation: &mut Evaluation<'a>, host: Host<'a>) -> Result<Report<'a>, Error> {
        let (given, arena, cluster) = (evaluation.admission, evaluation.cx.arena(), evaluation.cluster);
        let mut passes = Passes {
            mutator: self,
            evaluation,
            drafts: bumpalo::vec![in arena; Draft::of(given)],
            authorize: arena.alloc(move |check: &AccessCheck| cluster.authorize(check)),
            request: None,
            pass: 1,
            invoked: Vec::new_in(arena),
            due: 0,
            wants_second_pass: false,
            has_empty_overhead: false,
            denial: None,
            trace: Vec::new_in(arena),
        };
        // A rule's `*` does not include DELETE.
        if given.operation != Operation::Delete {
            passes.both(host)?;
        }
        let Passes { evaluation, drafts, denial, trace, .. } = passes;
        let (size, cost) = (drafts[0].size.unwrap_or(0), evaluation.cx.meter.spent());
        let admission = if denial.is_some() { given } else { evaluation.admission };
        let is_changed = differs(given.object, admission.object);
        evaluation.admission = admission;
        evaluation.is_small &= !is_changed;
        evaluation.validator.show(&evaluation.cx, admission);
        Ok(Report { admission, is_changed, size, denial, cost, trace: trace.into_bump_slice() })
    }
}

impl<'a> Passes<'_, 'a> {
    fn both(&mut self, host: Host<'a>) -> Result<(), Error> {
        let given = self.evaluation.admission.object;
        self.pass()?;
        #[cfg(feature = "kyverno")]
        self.kyverno_pass(host)?;
        if self.denial.is_some() || !self.wants_second_pass {
            return Ok(());
        }
        self.pass = 2;
        let admission = self.evaluation.admission;
        let Some(plugins) = host.plugins().filter(|_| admission.subresource.is_empty()) else { return self.pass() };
        let old = Some(admission.old_object).filter(|old| !old.is_null());
        let is_new_pod = old.is_none() && (admission.kind.group, admission.kind.name) == ("", "Pod");
        let known = if is_new_pod { plugins.require_new_priority_class(given, admission.object) } else { Ok(()) };
        let arena = self.evaluation.cx.arena();
        match known.and_then(|()| plugins.run(arena, admission.namespace, admission.object, old, true)) {
            Ok(object) if differs(admission.object, &object) => {
                self.due = self.invoked.len();
                self.replace_object(object)?;
            }
            Ok(_) => {}
            Err(why) => {
                self.forbid(&why);
                return Ok(());
            }
        }
        self.pass()?;
        if is_new_pod
            && self.denial.is_none()
            && let Err(why) = plugins.validate_pod(self.evaluation.admission.object, self.has_empty_overhead)
        {
            self.forbid(&why);
        }
        Ok(())
    }

    /// A stock plugin denies the request.
    fn forbid(&mut self, why: &str) {
        let cause = self.evaluation.cx.arena().alloc_str(why);
        let (policy, binding) = (None, None);
        self.denial = Some(MutationFailure { policy, binding, code: 403, reason: "Forbidden", message: cause, cause });
    }

    fn pass(&mut self) -> Result<(), Error> {
        self.reset_drafts();
        let mut last = None;
        for invocation in &self.invocations()? {
            if self.applies(invocation)? {
                last = Some(invocation.draft);
                if !self.invoke(invocation)? {
                    return Ok(());
                }
            }
        }
        match last.map(|position| self.drafts[position]).filter(|draft| draft.is_dirty && self.denial.is_none()) {
            Some(draft) => self.take(draft),
            None => Ok(()),
        }
    }

    /// Leaves one draft, of the request's object.
    pub(super) fn reset_drafts(&mut self) {
        self.drafts.truncate(1);
        let own = &mut self.drafts[0];
        // The first pass may have mutated this draft, and then taken none.
        let size = own.size.filter(|_| std::ptr::eq(own.admission, self.evaluation.admission));
        *own = Draft { admission: self.evaluation.admission, is_dirty: false, size, ..*own };
    }

    /// Asks for a second pass, in which each `IfNeeded` policy that has run so far runs again.
    pub(super) fn reinvoke(&mut self) {
        (self.due, self.wants_second_pass) = (self.invoked.len(), true);
    }

    /// Makes a draft the request's object.
    fn take(&mut self, draft: Draft<'a>) -> Result<(), Error> {
        self.reinvoke();
        let (kind, mut object) = (self.evaluation.admission.kind, self.in_own_version(draft.admission)?);
        conversion::round_trip(self.evaluation.cx.arena(), kind.group, kind.version, kind.name, &mut object);
        self.replace_object(object)
    }

    /// A draft's object in the version of the request.
    pub(super) fn in_own_version(&self, draft: &'a Admission<'a>) -> Result<Value<'a>, Error> {
        let Admission { resource, kind, .. } = *self.evaluation.admission;
        if draft.kind == kind {
            return Ok(*draft.object);
        }
        match (Versions { evaluation: self.evaluation }).converted(draft, resource) {
            Ok(converted) => Ok(*converted.object),
            Err(Stop::Misconfigured(why) | Stop::Skipped(why)) => Err(Error::invalid(why)),
            Err(Stop::Undecided(error)) => Err(error),
        }
    }

    pub(super) fn replace_object(&mut self, object: Value<'a>) -> Result<(), Error> {
        let (cx, own) = (&self.evaluation.cx, &mut self.drafts[0]);
        own.size = Some(match own.size {
            Some(size) => size_after(size, own.admission.object, &object)?,
            None => size_of(&object)?,
        });
        own.admission = cx.arena().alloc(Admission { object: cx.keep(object), ..*self.evaluation.admission });
        self.evaluation.admission = own.admission;
        Ok(())
    }

    /// Whether its mutations run. The second pass evaluates the match conditions even of what it will not run.
    fn applies(&mut self, invocation: &Invocation<'a>) -> Result<bool, Error> {
        let (subject, admission) = (invocation.subject, self.drafts[invocation.draft].admission);
        let policy = &subject.policy.policy;
        self.evaluation.cx.inputs.params.set(invocation.params);
        self.evaluation.cx.inputs.authorizer.set(Some((self.authorize, admission)));
        if !policy.conditions.is_empty() {
            // Match conditions see the converted kind, yet the resource that was asked for, and no namespace.
            self.show_request(invocation, admission.request_resource);
            let Evaluation { cx, validator, .. } = &mut *self.evaluation;
            validator.show(cx, admission);
            cx.inputs.namespace.set(&Value::Null);
            cx.reset_variables(policy.variables);
            let outcome = if cx.is_too_late() { Err(Abort::Halted) } else { validator.conditions(cx, policy) };
            let holds = matches!(outcome, Ok(true));
            let error = match outcome {
                Err(abort) => Some(explain(cx, abort)?),
                Ok(_) => validator.failures.pop().map(|failure| failure.message),
            };
            if let Some(cause) = error {
                self.note(subject, MutationOutcome::Stopped(cause));
                self.fail(subject, "Invalid", cause);
                return Ok(false);
            } else if !holds {
                self.note(subject, MutationOutcome::Skipped("a match condition is false"));
                return Ok(false);
            }
        }
        let why = match subject.policy.reinvokes {
            _ if self.pass == 1 => return Ok(true),
            false => "its reinvocationPolicy is Never",
            true => match self.invoked.binary_search(&(policy.name, subject.binding, subject.param_name())) {
                Ok(position) if position < self.due => return Ok(true),
                Ok(_) => "the object has not changed since it ran",
                Err(_) => "it did not run in the first pass",
            },
        };
        self.note(subject, MutationOutcome::Skipped(why));
        Ok(false)
    }

    /// Runs its mutations, and says whether the pass goes on. An error skips only the mutation that has it.
    fn invoke(&mut self, invocation: &Invocation<'a>) -> Result<bool, Error> {
        let (subject, start) = (invocation.subject, self.drafts[invocation.draft].admission.object);
        if start.is_null() {
            self.note(subject, MutationOutcome::Skipped("the request has no object"));
            return Ok(true);
        }
        self.show_request(invocation, invocation.resource);
        self.evaluation.show_namespace(&subject.policy.policy)?;
        let (mut steps, mut goes_on) = (Vec::new_in(self.evaluation.cx.arena()), true);
        for mutation in subject.policy.mutations {
            let before = self.drafts[invocation.draft].admission.object;
            let error = match self.mutate(invocation, mutation) {
                Ok(()) => None,
                Err(Failure::Undecided(error)) => return Err(error),
                Err(Failure::Invalid(cause)) => {
                    self.fail(subject, "Invalid", cause);
                    Some(cause)
                }
                Err(Failure::Internal(cause)) => {
                    // Neither `failurePolicy` nor an earlier error has a say.
                    let message = self.evaluation.cx.print(format_args!("Internal error occurred: {cause}"));
                    let (policy, binding) = (Some(subject.policy.policy.name), subject.binding);
                    self.denial =
                        Some(MutationFailure { policy, binding, code: 500, reason: "InternalError", message, cause });
                    goes_on = false;
                    Some(cause)
                }
            };
            if self.evaluation.options.traced {
                let after = self.drafts[invocation.draft].admission.object;
                steps.push(MutationStep { expression: mutation.source(), error, before, after });
            }
            if !goes_on {
                break;
            }
        }
        self.note(subject, MutationOutcome::Ran(steps.into_bump_slice()));
        if differs(start, self.drafts[invocation.draft].admission.object) {
            self.reinvoke();
        }
        if subject.policy.reinvokes && self.pass == 1 {
            let names = (subject.policy.policy.name, subject.binding, subject.param_name());
            self.evaluation.cx.scratch.push(&mut self.invoked, names);
        }
        Ok(goes_on)
    }

    fn show_request(&mut self, invocation: &Invocation<'a>, resource: Qualified<'a>) {
        if !invocation.subject.policy.policy.reads_request {
            return;
        }
        let (cx, admission) = (&self.evaluation.cx, self.drafts[invocation.draft].admission);
        let names = [admission.kind, resource];
        let known = self.request.filter(|(known, _)| *known == names).map(|(_, request)| request);
        let request = known.unwrap_or_else(|| variables::request(cx.arena(), admission, resource));
        self.request = Some((names, request));
        cx.inputs.request.set(request);
    }

    pub(super) fn note(&mut self, subject: Subject<'a>, outcome: MutationOutcome<'a>) {
        if self.evaluation.options.traced {
            let (policy, binding, param) = (subject.policy.policy.name, subject.binding, subject.param_name());
            let trace =
                MutationTrace { policy, outline: &subject.policy.policy, binding, param, pass: self.pass, outcome };
            self.evaluation.cx.scratch.push(&mut self.trace, trace);
        }
    }

    /// The first error that is not ignored denies the request, once the pass is over. Errors of configuration come first,
    /// since they are all found before anything runs.
    pub(super) fn fail(&mut self, subject: Subject<'a>, reason: &'static str, cause: &'a str) {
        let (policy, cx) = (subject.policy.policy.name, &self.evaluation.cx);
        if !subject.policy.policy.fails_closed || self.denial.is_some() {
            return;
        }
        let message = match subject.binding {
            Some(binding) => {
                cx.print(format_args!("policy '{policy}' with binding '{binding}' denied request: {cause}"))
            }
            None => cx.print(format_args!("policy \"{policy}\" denied request: {cause}")),
        };
        self.denial =
            Some(MutationFailure { policy: Some(policy), binding: subject.binding, code: 403, reason, message, cause });
    }
}
