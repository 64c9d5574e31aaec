//! Finds the bindings and params of each policy, runs it with each, and records what follows.

use std::cell::OnceCell;

use crate::engines::matching::Matcher;
use crate::engines::validator::{Abort, BUDGET, explain};
use crate::engines::versions::Versions;
use crate::engines::{Evaluation, Failure, Outcome, Stop, variables};
use crate::languages::context::Authorize;
use crate::program::Policy;
use crate::program::binding::{Binding, ParamTarget};
use crate::state::schedule::{Checks, Schedule, Turn};
use crate::state::{Object, Param, Params, PolicyId};
use crate::values::{AccessCheck, Admission, Error, Qualified, Value};

/// One request on its way through the policies of its route.
pub(super) struct Run<'e, 'a> {
    evaluation: &'e mut Evaluation<'a>,
    authorize: Authorize<'a>,
    /// `request`, for the policies that need no conversion.
    request: OnceCell<&'a Value<'a>>,
    /// Kept, so that policies for one version share a conversion.
    last_converted: Option<&'a Admission<'a>>,
    /// What the object's kind leaves of the running policy's validations, if a schedule tells.
    checks: Option<&'a Checks>,
}

impl<'e, 'a> Run<'e, 'a> {
    #[inline]
    pub fn new(evaluation: &'e mut Evaluation<'a>) -> Self {
        let cluster = evaluation.cluster;
        let authorize = evaluation.cx.arena().alloc(move |check: &AccessCheck| cluster.authorize(check));
        Run { evaluation, authorize, request: OnceCell::new(), last_converted: None, checks: None }
    }

    /// `bit` is the request's among those of [`Turn::certain`].
    #[inline]
    pub fn schedule(&mut self, schedule: &'a Schedule, bit: u8) -> Result<(), Error> {
        let admission = self.evaluation.admission;
        let is_of_kind = schedule.kind.is_some() && admission.object.at("kind").as_str() == schedule.kind;
        let bit_if_of_kind = if is_of_kind { bit } else { 0 };
        for turn in &schedule.turns {
            let (policy, Turn { checks, .. }) = (turn.id.policy, turn);
            let Some(bound) = turn.bound.as_ref().filter(|_| turn.certain & bit_if_of_kind != 0) else {
                self.unbound_turn(turn, is_of_kind, bit)?;
                continue;
            };
            let Evaluation { cx, validator, is_small, .. } = &mut *self.evaluation;
            cx.inputs.params.set(bound.param.as_ref().map_or(&Value::Null, Object::value));
            let outcome = match cx.is_too_late() {
                true => Err(Abort::Halted),
                false => validator.run(cx, policy, checks.open(), checks.group, BUDGET, *is_small),
            };
            if outcome.is_err() || !validator.failures.is_empty() {
                self.record(policy, &bound.binding(policy), outcome, Some(&bound.introduction))?;
            }
        }
        Ok(())
    }

    /// The first turn of a policy runs it under all its bindings.
    #[inline(never)]
    fn unbound_turn(&mut self, turn: &'a Turn, is_of_kind: bool, bit: u8) -> Result<(), Error> {
        self.checks = is_of_kind.then_some(&turn.checks);
        if turn.is_first
            && let Err(stop) = self.policy(turn.id, turn.certain & bit != 0)
        {
            self.settle(stop, turn.id.policy, None)?;
        }
        let Evaluation { cx, validator, admission, .. } = &mut *self.evaluation;
        validator.show(cx, admission);
        Ok(())
    }

    #[inline(never)]
    pub fn settle(
        &mut self,
        stop: Stop<'a>,
        policy: &'static Policy,
        binding: Option<&'a Object>,
    ) -> Result<(), Error> {
        match stop {
            Stop::Undecided(error) => return Err(error),
            Stop::Skipped(why) => self.evaluation.recorder.note(policy, binding, Outcome::Skipped(why)),
            Stop::Misconfigured(why) => {
                let what = if binding.is_some() { "binding" } else { "policy" };
                let message = self.evaluation.cx.print(format_args!("failed to configure {what}: {why}"));
                self.evaluation.recorder.note(policy, binding, Outcome::Stopped(message));
                if policy.fails_closed {
                    self.evaluation.recorder.deny(policy, binding.map(Object::name), None, message);
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn policy(&mut self, id: PolicyId, certain: bool) -> Result<(), Stop<'a>> {
        let policy = id.policy;
        let bindings = self.evaluation.bindings_of(id)?;
        // `None` is the resource of the request as it stands.
        let resource = match certain {
            true => None,
            false => Some(Matcher { evaluation: self.evaluation }.matches(&policy.constraints)?)
                .filter(|matched| *matched != self.evaluation.admission.resource),
        };
        if self.evaluation.options.covers.is_some()
            && !self.evaluation.answers_for(resource.unwrap_or(self.evaluation.admission.resource))
        {
            return Err(Stop::Skipped("it matches by another version"));
        }
        let params = self.evaluation.params_of(id)?;
        for binding in bindings {
            if let Err(stop) = self.binding(policy, binding, params, resource.as_ref()) {
                self.settle(stop, policy, Some(binding))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn binding(
        &mut self,
        policy: &'static Policy,
        binding: &'a Object,
        params: Option<&'a Params>,
        resource: Option<&Qualified<'a>>,
    ) -> Result<(), Stop<'a>> {
        if params.is_none() && binding.binds_all {
            return self.validate(policy, binding, None, resource);
        }
        self.narrowed_binding(policy, binding, params, resource)
    }

    #[inline(never)]
    fn narrowed_binding(
        &mut self,
        policy: &'static Policy,
        binding: &'a Object,
        params: Option<&'a Params>,
        resource: Option<&Qualified<'a>>,
    ) -> Result<(), Stop<'a>> {
        let Some(Binding { resources, params: reference, .. }) = binding.binding() else { return Ok(()) };
        if let Some(resources) = resources {
            Matcher { evaluation: self.evaluation }.matches(resources)?;
            Matcher { evaluation: self.evaluation }.require_known_versions(resources.rules, resources.equivalent)?;
        }
        let (Some(params), Some(reference)) = (params, reference) else {
            return self.validate(policy, binding, None, resource);
        };
        let namespace = self.evaluation.param_namespace(params, reference)?;
        let mut found = false;
        match reference.target {
            ParamTarget::Name(name) => {
                if let Some(param) = params.get(namespace, name) {
                    return self.validate(policy, binding, Some(param), resource);
                }
            }
            ParamTarget::Selector(selector) => {
                for param in params.in_namespace(namespace).filter(|param| selector.selects(param.object.value())) {
                    found = true;
                    self.validate(policy, binding, Some(param), resource)?;
                }
            }
        }
        if found { Ok(()) } else { Err(self.evaluation.no_params(policy, reference)) }
    }

    /// `resource` is the version that the policy matched, where that is not the request's.
    #[inline(always)]
    fn validate(
        &mut self,
        policy: &'static Policy,
        binding: &'a Object,
        param: Option<&'a Param>,
        resource: Option<&Qualified<'a>>,
    ) -> Result<(), Stop<'a>> {
        self.evaluation.cx.inputs.params.set(if let Some(param) = param {
            Versions { evaluation: self.evaluation }.param_for(policy, param)?
        } else {
            &Value::Null
        });
        let is_small = self.evaluation.is_small && param.is_none_or(|param| param.is_small);
        // Most policies have only validations, of the objects as they came.
        let Evaluation { cx, validator, admission, .. } = &mut *self.evaluation;
        let outcome = if policy.is_plain && resource.is_none() && std::ptr::eq(validator.shown, *admission) {
            if cx.is_too_late() {
                Err(Abort::Halted)
            } else {
                validator.validations(cx, policy, self.checks, BUDGET, is_small)
            }
        } else {
            // A conversion can make a string longer than the request was.
            self.all_groups(policy, resource, is_small && resource.is_none())?
        };
        let Evaluation { validator, recorder, .. } = &*self.evaluation;
        if (outcome.is_err() || !validator.failures.is_empty() || !validator.annotations.is_empty() || recorder.tracing)
            && let Some(binding) = binding.binding()
        {
            self.record(policy, binding, outcome, None)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn all_groups(
        &mut self,
        policy: &'static Policy,
        resource: Option<&Qualified<'a>>,
        is_small: bool,
    ) -> Result<Result<bool, Abort>, Stop<'a>> {
        let admission = match (resource, self.last_converted) {
            (None, _) => self.evaluation.admission,
            (Some(to), Some(earlier)) if earlier.resource == *to => earlier,
            (Some(to), _) => {
                let converted = Versions { evaluation: self.evaluation }.converted(self.evaluation.admission, *to)?;
                *self.last_converted.insert(converted)
            }
        };
        self.evaluation.validator.show(&self.evaluation.cx, admission);
        self.evaluation.cx.inputs.authorizer.set(Some((self.authorize, admission)));
        let mut outcome = if self.evaluation.cx.is_too_late() { Err(Abort::Halted) } else { Ok(true) };
        if outcome.is_ok() && !policy.conditions.is_empty() {
            // Match conditions see the converted kind, yet the resource that was asked for, and no namespace.
            self.show_request(policy, admission, admission.request_resource);
            self.evaluation.cx.inputs.namespace.set(&Value::Null);
            outcome = self.evaluation.validator.conditions(&self.evaluation.cx, policy);
        }
        if let Ok(true) = outcome {
            self.show_request(policy, admission, admission.resource);
            self.evaluation.show_namespace(policy)?;
            let checks = self.checks.filter(|_| resource.is_none());
            outcome = self.evaluation.validator.validations(&self.evaluation.cx, policy, checks, BUDGET, is_small);
            if outcome.is_ok() && !policy.annotations.is_empty() {
                outcome = self.evaluation.validator.annotations(&self.evaluation.cx, policy);
            }
        }
        Ok(outcome)
    }

    #[inline(never)]
    fn record(
        &mut self,
        policy: &'static Policy,
        binding: &Binding<'a>,
        outcome: Result<bool, Abort>,
        introduction: Option<&'a str>,
    ) -> Result<(), Error> {
        let Evaluation { cx, validator, recorder, .. } = &mut *self.evaluation;
        let ran = matches!(outcome, Ok(true));
        if let Err(abort) = outcome {
            let failure = Failure::error(0, None, explain(cx, abort)?);
            validator.annotations.clear();
            validator.failures.clear();
            validator.failures.push(failure);
        }
        if recorder.tracing {
            let outcome = match &validator.failures[..] {
                failures if ran => Outcome::ran(cx.arena(), policy, failures),
                [] => Outcome::Skipped("a match condition is false"),
                [failure, ..] => Outcome::Stopped(failure.message),
            };
            recorder.note_named(policy.name, Some(binding.name), outcome);
        }
        for failure in validator.failures.iter().filter(|failure| policy.fails_closed || !failure.is_error) {
            recorder.fail(policy, binding, failure, introduction);
        }
        for annotation in &validator.annotations {
            match *annotation {
                Ok((key, value)) => recorder.annotate(key, value),
                Err((source, why)) if policy.fails_closed => {
                    recorder.deny(policy, Some(binding.name), Some(source), why)
                }
                Err(_) => {}
            }
        }
        validator.failures.clear();
        validator.annotations.clear();
        Ok(())
    }

    #[inline]
    fn show_request(&self, policy: &Policy, admission: &'a Admission<'a>, resource: Qualified<'a>) {
        if policy.reads_request {
            let build = || variables::request(self.evaluation.cx.arena(), admission, resource);
            let unconverted = std::ptr::eq(admission, self.evaluation.admission) && resource == admission.resource;
            self.evaluation.cx.inputs.request.set(if unconverted { self.request.get_or_init(build) } else { build() });
        }
    }
}
