//! Lists what runs in a pass: each policy with each binding and param that match the request as the pass begins.

use bumpalo::collections::Vec;

use super::MutationOutcome;
use super::passes::Passes;
use crate::engines::Stop;
use crate::engines::matching::Matcher;
use crate::engines::versions::Versions;
use crate::program::SeenBy;
use crate::program::binding::{Binding, ParamTarget};
use crate::program::mutation::MutatingPolicy;
use crate::scheme::Node;
use crate::state::{Param, Params, PolicyId};
use crate::values::{Admission, Error, Qualified, Value};

/// A policy, with as much of a binding and a param as has been found for it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub policy: &'static MutatingPolicy,
    pub binding: Option<&'a str>,
    pub param: Option<&'a Param>,
}

impl<'a> Subject<'a> {
    pub fn param_name(&self) -> Option<&'a str> {
        self.param.map(|param| param.object.name())
    }
}

/// One run of a policy's mutations.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub subject: Subject<'a>,
    /// `params`.
    pub params: &'a Value<'a>,
    /// The resource, in the version by which the policy matched.
    pub resource: Qualified<'a>,
    /// The position of the draft in that version.
    pub draft: usize,
}

/// The object in one version. The API server keeps one for each version that policies match by, and takes the last that
/// a policy was run on.
#[derive(Clone, Copy)]
pub(super) struct Draft<'a> {
    pub admission: &'a Admission<'a>,
    /// Whether a mutation has succeeded on it, though that may have changed nothing.
    pub is_dirty: bool,
    /// At least the object's size, once it has been measured.
    pub size: Option<usize>,
    /// Its schema, once it has been looked for.
    pub node: Option<Option<Node<'a>>>,
    /// The last object that was found to fit its schema.
    pub checked: Value<'a>,
}

impl<'a> Draft<'a> {
    pub fn of(admission: &'a Admission<'a>) -> Self {
        Draft { admission, is_dirty: false, size: None, node: None, checked: Value::Null }
    }
}

impl<'a> Passes<'_, 'a> {
    /// They are in the order of the names of policy, binding and param. The API server's own order is random.
    pub(super) fn invocations(&mut self) -> Result<Vec<'a, Invocation<'a>>, Error> {
        let (mutator, resource) = (self.mutator, self.evaluation.admission.resource);
        let mut found = Vec::with_capacity_in(mutator.outline.len().min(32), self.evaluation.cx.arena());
        let seen_by = SeenBy::of(resource.group, resource.name);
        for (id, policy) in mutator.candidates(resource).filter(|(id, _)| id.policy.kyverno.is_none()) {
            let subject = Subject { policy, binding: None, param: None };
            let outcome = match seen_by.includes(id.policy.is_static) {
                true => self.add_policy(id, subject, &mut found),
                false => Err(Stop::Skipped("it may not see this resource")),
            };
            outcome.or_else(|stop| self.settle(stop, subject))?;
        }
        Ok(found)
    }

    fn add_policy(
        &mut self,
        id: PolicyId,
        unbound: Subject<'a>,
        found: &mut Vec<'a, Invocation<'a>>,
    ) -> Result<(), Stop<'a>> {
        let bindings = self.evaluation.bindings_of(id)?;
        let resource = Matcher { evaluation: self.evaluation }.matches(&id.policy.constraints)?;
        if !self.evaluation.answers_for(resource) {
            return Err(Stop::Skipped("it matches by another version"));
        }
        let params = self.evaluation.params_of(id)?;
        for binding in bindings.iter().filter_map(|object| object.binding()) {
            let subject = Subject { binding: Some(binding.name), ..unbound };
            let outcome = match self.match_binding(binding) {
                Ok(()) => {
                    // A conversion that fails is the policy's error, not the binding's.
                    let draft = self.draft_for(resource)?;
                    self.add_binding(
                        binding,
                        params,
                        Invocation { subject, params: &Value::Null, resource, draft },
                        found,
                    )
                }
                stop => stop,
            };
            outcome.or_else(|stop| self.settle(stop, subject))?;
        }
        Ok(())
    }

    fn match_binding(&self, binding: &Binding<'a>) -> Result<(), Stop<'a>> {
        let Some(resources) = binding.resources else { return Ok(()) };
        let matcher = Matcher { evaluation: self.evaluation };
        matcher.matches(resources)?;
        Ok(matcher.require_known_versions(resources.rules, resources.equivalent)?)
    }

    fn add_binding(
        &self,
        binding: &Binding<'a>,
        params: Option<&'a Params>,
        plain: Invocation<'a>,
        found: &mut Vec<'a, Invocation<'a>>,
    ) -> Result<(), Stop<'a>> {
        let (evaluation, policy) = (&*self.evaluation, &plain.subject.policy.policy);
        let (Some(params), Some(reference)) = (params, &binding.params) else {
            evaluation.cx.scratch.push(found, plain);
            return Ok(());
        };
        let (namespace, mut is_found) = (evaluation.param_namespace(params, reference)?, false);
        let mut add = |param: &'a Param| -> Result<(), Stop<'a>> {
            is_found = true;
            let (params, param) = (Versions { evaluation }.param_for(policy, param)?, Some(param));
            evaluation
                .cx
                .scratch
                .push(found, Invocation { subject: Subject { param, ..plain.subject }, params, ..plain });
            Ok(())
        };
        match reference.target {
            ParamTarget::Name(name) => params.get(namespace, name).map_or(Ok(()), &mut add)?,
            ParamTarget::Selector(selector) => params
                .in_namespace(namespace)
                .filter(|param| selector.selects(param.object.value()))
                .try_for_each(&mut add)?,
        }
        if is_found { Ok(()) } else { Err(evaluation.no_params(policy, reference)) }
    }

    pub(super) fn draft_for(&mut self, resource: Qualified<'a>) -> Result<usize, Stop<'a>> {
        if let Some(position) = self.drafts.iter().position(|draft| draft.admission.resource == resource) {
            return Ok(position);
        }
        let converted = Versions { evaluation: self.evaluation }.converted(self.evaluation.admission, resource)?;
        // A subresource such as `scale` has one kind in all versions of its resource.
        Ok(self.drafts.iter().position(|draft| draft.admission.kind == converted.kind).unwrap_or_else(|| {
            self.drafts.push(Draft::of(converted));
            self.drafts.len() - 1
        }))
    }

    fn settle(&mut self, stop: Stop<'a>, subject: Subject<'a>) -> Result<(), Error> {
        match stop {
            Stop::Undecided(error) => return Err(error),
            Stop::Skipped(why) => self.note(subject, MutationOutcome::Skipped(why)),
            Stop::Misconfigured(why) => {
                let what = if subject.binding.is_some() { "binding" } else { "policy" };
                let cause = self.evaluation.cx.print(format_args!("failed to configure {what}: {why}"));
                self.note(subject, MutationOutcome::Stopped(cause));
                self.fail(subject, "Forbidden", cause);
            }
        }
        Ok(())
    }
}
