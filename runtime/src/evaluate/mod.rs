//! One request against a set of policies: which policies and bindings match, with which params, and what follows.

#[cfg(feature = "rego")]
mod constraints;
mod matching;
pub(crate) mod shapes;
mod validation;
mod versions;

use std::cell::{Cell, OnceCell};
use std::time::{Instant, SystemTime};

use self::validation::Found;
use crate::admission::{Admission, Qualified};
use crate::binding::{Binding, ParamRef, ParamTarget};
use crate::cluster::{Cluster, Lookup, Need, Object, Params, PolicyId};
use crate::context::{Context, Inputs, Meter, Scratch};
use crate::convert::Compiled;
use crate::decision::{Findings, Outcome, Recorder};
use crate::error::{Error, ErrorKind};
use crate::exempt::SeenBy;
use crate::program::{Policy, Program, SMALL_INPUT, split_api_version};
use crate::route::{Candidate, Planner, Route};
use crate::value::Value;

#[cfg(any(feature = "pod-security", feature = "rego"))]
const DENIED_FIRST: &str = "Pod Security denies the request first";

/// Why a policy or binding was not applied.
enum Stop<'a> {
    /// It does not apply, for this reason.
    Skipped(&'static str),
    /// It is misconfigured, which is a matter for its `failurePolicy`.
    Misconfigured(&'a str),
    /// There can be no decision at all.
    Undecided(Error),
}

impl From<Error> for Stop<'_> {
    fn from(error: Error) -> Self {
        Stop::Undecided(error)
    }
}

struct Evaluation<'a> {
    cx: Context<'a>,
    program: &'static Program,
    definitions: &'a Compiled,
    cluster: &'a dyn Cluster,
    is_offline: bool,
    share: Option<Share<'a>>,
    admission: &'a Admission<'a>,
    /// The request's Namespace as it is stored, and as `namespaceObject` shows it.
    namespace: OnceCell<(&'a Value<'a>, &'a Value<'a>)>,
    /// `request`, for the policies that need no conversion.
    request: OnceCell<&'a Value<'a>>,
    /// The request in the version that expressions see now.
    shown: &'a Admission<'a>,
    /// Kept, so that policies for one version share a conversion.
    last_converted: Cell<Option<&'a Admission<'a>>>,
    /// Whether no string, list or map in the request is larger than `SMALL_INPUT`.
    is_small: bool,
    found: Found<'a>,
    recorder: Recorder<'a>,
}

/// Whether to evaluate a policy that matched by this group, version and resource.
pub(crate) type Share<'a> = &'a dyn Fn([&str; 3]) -> bool;

pub(crate) struct Setting<'a> {
    pub planner: Planner<'a>,
    #[cfg_attr(not(feature = "rego"), allow(dead_code))]
    pub options: crate::gatekeeper::ReviewOptions,
    pub cluster: &'a dyn Cluster,
    pub deadline: Option<Instant>,
    pub now: Option<SystemTime>,
    pub traced: bool,
    /// Whether it predicts a cluster's answer, so that what celadmit cannot convert leaves no decision.
    pub is_offline: bool,
    pub share: Option<Share<'a>>,
    /// At least the size of any string, list or map in the request.
    pub size: usize,
}

pub(crate) fn evaluate<'a>(
    setting: Setting<'a>,
    scratch: &'a Scratch,
    admission: Admission<'a>,
    route: &Route,
) -> Result<&'a Findings<'a>, Error> {
    let admission = scratch.arena.alloc(admission);
    let inputs =
        Inputs { object: admission.object.into(), old_object: admission.old_object.into(), ..Inputs::default() };
    let mut evaluation = Evaluation {
        cx: Context::new(scratch, inputs, Meter::new(setting.deadline)),
        program: setting.planner.routes.program,
        definitions: &setting.planner.routes.definitions,
        cluster: setting.cluster,
        is_offline: setting.is_offline,
        share: setting.share,
        admission,
        shown: admission,
        last_converted: Cell::new(None),
        is_small: setting.size <= SMALL_INPUT,
        namespace: OnceCell::new(),
        request: OnceCell::new(),
        found: Found::new(&scratch.arena),
        recorder: Recorder::new(scratch, setting.traced),
    };
    evaluation.cx.now.set(setting.now);
    let excuse = evaluation.before_policies(&setting).map_err(|error| error.answering(admission))?;
    let bit = route.certainty_bit(admission);
    let seen_by = SeenBy::of(admission.resource.group, admission.resource.name);
    for &Candidate { position, policy, certain } in &route.candidates {
        let outcome = match excuse {
            Some(why) => Err(Stop::Skipped(why)),
            None if !seen_by.includes(policy.is_static) => Err(Stop::Skipped("it may not see this resource")),
            None => evaluation.policy(PolicyId { position, policy }, certain & bit != 0),
        };
        if let Err(stop) = outcome {
            evaluation.settle(stop, policy, None).map_err(|error| error.answering(admission))?;
        }
    }
    #[cfg(feature = "rego")]
    if setting.planner.routes.settings.rego.is_some() && excuse != Some(DENIED_FIRST) {
        evaluation.rego(setting.planner.rego, setting.options).map_err(|error| error.answering(admission))?;
    }
    Ok(evaluation.recorder.finish(admission, evaluation.cx.meter.spent()))
}

impl<'a> Evaluation<'a> {
    /// Does what the API server does first, and says why the request reaches no policy, if so.
    #[inline]
    #[cfg_attr(not(feature = "pod-security"), allow(unused_variables))]
    fn before_policies(&mut self, setting: &Setting<'a>) -> Result<Option<&'static str>, Error> {
        #[cfg(feature = "pod-security")]
        if let Some(plugin) = &setting.planner.routes.settings.pod_security
            && self.answers_for(self.admission.resource)
            && !plugin.admit(self.admission, self.cluster, setting.deadline, &mut self.recorder)?
        {
            return Ok(Some(DENIED_FIRST));
        }
        Ok(None)
    }

    #[inline]
    fn answers_for(&self, Qualified { group, version, name }: Qualified<'_>) -> bool {
        self.share.is_none_or(|covers| covers([group, version, name]))
    }

    #[inline(never)]
    fn settle(&mut self, stop: Stop<'a>, policy: &'static Policy, binding: Option<&'a Object>) -> Result<(), Error> {
        match stop {
            Stop::Undecided(error) => return Err(error),
            Stop::Skipped(why) => self.recorder.note(policy, binding, Outcome::Skipped(why)),
            Stop::Misconfigured(why) => {
                let what = if binding.is_some() { "binding" } else { "policy" };
                let message = self.cx.print(format_args!("failed to configure {what}: {why}"));
                self.recorder.note(policy, binding, Outcome::Stopped(message));
                if policy.fails_closed {
                    self.recorder.deny(policy, binding.map(Object::name), None, message);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn policy(&mut self, id: PolicyId, certain: bool) -> Result<(), Stop<'a>> {
        let policy = id.policy;
        let bindings = match self.cluster.bindings(id) {
            Lookup::Found([]) | Lookup::Absent => return Err(Stop::Skipped("it has no binding")),
            Lookup::Found(bindings) => bindings,
            Lookup::Failed(why) => {
                return Err(Error::new(
                    ErrorKind::Cluster,
                    format!("cannot read {}: {why}", Need::Bindings(policy.name)),
                )
                .into());
            }
            Lookup::Pending => return Err(Error::pending(Need::Bindings(policy.name)).into()),
        };
        // `None` is the resource of the request as it stands.
        let resource = match certain {
            true => None,
            false => Some(self.matches(&policy.constraints)?).filter(|matched| *matched != self.admission.resource),
        };
        if self.share.is_some() && !self.answers_for(resource.unwrap_or(self.admission.resource)) {
            return Err(Stop::Skipped("it matches by another version"));
        }
        let params = self.params_of(id)?;
        for binding in bindings {
            if let Err(stop) = self.binding(policy, binding, params, resource.as_ref()) {
                self.settle(stop, policy, Some(binding))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn params_of(&self, id: PolicyId) -> Result<Option<&'a Params>, Stop<'a>> {
        let Some((api_version, kind)) = id.policy.param_kind else { return Ok(None) };
        match self.cluster.params(id) {
            Lookup::Found(params) => Ok(Some(params)),
            Lookup::Absent => {
                self.cluster.on_missing_params(id.policy.name, kind);
                let (group, version) = split_api_version(api_version);
                Err(Stop::Misconfigured(self.cx.print(format_args!(
                    "failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind}'"
                ))))
            }
            Lookup::Failed(why) => Err(Stop::Misconfigured(self.cx.arena().alloc_str(&why))),
            Lookup::Pending => Err(Error::pending(Need::Params { api_version, kind }).into()),
        }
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
            self.matches(resources)?;
            self.require_known_versions(resources.rules, resources.equivalent)?;
        }
        let (Some(params), Some(reference)) = (params, reference) else {
            return self.validate(policy, binding, None, resource);
        };
        let namespace = self.param_namespace(params, reference)?;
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
        if let Some((_, kind)) = policy.param_kind.filter(|_| !found && self.recorder.tracing) {
            self.cluster.on_missing_params(policy.name, kind);
        }
        match (found, reference.required) {
            (true, _) => Ok(()),
            (false, true) => {
                Err(Stop::Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction"))
            }
            (false, false) => Err(Stop::Skipped("no params were found, and parameterNotFoundAction is Allow")),
        }
    }

    #[inline]
    fn param_namespace(&self, params: &Params, reference: &ParamRef<'a>) -> Result<&'a str, Stop<'a>> {
        match (params.namespaced, reference.namespace, self.admission.namespace) {
            (false, "", _) => Ok(""),
            (false, ..) => {
                Err(Stop::Misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`"))
            }
            (true, "", "") => Err(Stop::Misconfigured(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
            )),
            (true, "", namespace) | (true, namespace, _) => Ok(namespace),
        }
    }

    /// The request's Namespace as it is stored, and as `namespaceObject` shows it.
    fn namespace(&self) -> Result<(&'a Value<'a>, &'a Value<'a>), Stop<'a>> {
        if let Some(known) = self.namespace.get() {
            return Ok(*known);
        }
        let stored = self.stored_namespace(self.admission.namespace)?;
        Ok(*self.namespace.get_or_init(|| (stored, shapes::namespace_object(self.cx.arena(), stored))))
    }

    fn stored_namespace(&self, name: &'a str) -> Result<&'a Value<'a>, Stop<'a>> {
        match self.cluster.namespace(name) {
            Lookup::Found(object) if object.value().is_null() => {
                Ok(shapes::stored_namespace(self.cx.arena(), &Value::Null, name))
            }
            Lookup::Found(object) => Ok(object.value()),
            Lookup::Absent => Err(Stop::Misconfigured(self.cx.print(format_args!("namespaces {name:?} not found")))),
            Lookup::Failed(why) => {
                Err(Stop::Misconfigured(self.cx.print(format_args!("Internal error occurred: {why}"))))
            }
            Lookup::Pending => Err(Error::pending(Need::Namespace(name.into())).into()),
        }
    }
}
