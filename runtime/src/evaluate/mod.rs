//! One request against a set of policies: which policies and bindings match, with which params, and what follows.

mod events;
mod matching;
pub(crate) mod shapes;
mod validation;
mod versions;

use std::cell::OnceCell;
use std::time::Instant;

use self::validation::Found;
use crate::admission::{Admission, Qualified};
use crate::binding::{Binding, ParamRef, ParamTarget};
use crate::cluster::{Cluster, Lookup, Need, Object, Param, Params, PolicyId};
use crate::context::{Context, Inputs, Meter, Scratch};
use crate::decision::{Findings, Recorder};
use crate::error::{Error, ErrorKind};
use crate::program::{Policy, Program, SMALL_INPUT, split_api_version};
use crate::route::{Candidate, Route};
use crate::value::Value;

/// Why a policy or binding could not be applied.
enum Stop<'a> {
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
    cluster: &'a dyn Cluster,
    admission: &'a Admission<'a>,
    /// The request's Namespace as it is stored, and as `namespaceObject` shows it.
    namespace: OnceCell<(&'a Value<'a>, &'a Value<'a>)>,
    /// `request`, for the policies that need no conversion.
    request: OnceCell<&'a Value<'a>>,
    /// The request in the version that expressions see now.
    shown: &'a Admission<'a>,
    /// Whether no string, list or map in the request is larger than `SMALL_INPUT`.
    is_small: bool,
    found: Found<'a>,
    recorder: Recorder<'a>,
}

pub(crate) struct Setting<'a> {
    pub program: &'static Program,
    pub cluster: &'a dyn Cluster,
    pub deadline: Option<Instant>,
    /// At least the size of any string, list or map in the request.
    pub size: usize,
}

pub(crate) fn evaluate<'a>(
    setting: Setting<'a>,
    scratch: &'a Scratch,
    admission: Admission<'a>,
    route: &Route,
) -> Result<&'a Findings<'a>, Error> {
    let admission: &'a Admission<'a> = scratch.arena.alloc(admission);
    let inputs: Inputs<'a> =
        Inputs { object: admission.object.into(), old_object: admission.old_object.into(), ..Inputs::default() };
    let mut evaluation: Evaluation<'a> = Evaluation {
        cx: Context::new(scratch, inputs, Meter::new(setting.deadline)),
        program: setting.program,
        cluster: setting.cluster,
        admission,
        shown: admission,
        is_small: setting.size <= SMALL_INPUT,
        namespace: OnceCell::new(),
        request: OnceCell::new(),
        found: Found::new(&scratch.arena),
        recorder: Recorder::new(&scratch.arena),
    };
    if !matching::is_exempt(admission) {
        let bit: u8 = route.certainty_bit(admission);
        for &Candidate { position, policy, certain } in &route.candidates {
            let outcome: Result<(), Stop<'a>> = evaluation.policy(PolicyId { position, policy }, certain & bit != 0);
            evaluation.settle(outcome, policy, None).map_err(|error: Error| error.answering(admission.uid))?;
        }
    }
    Ok(evaluation.recorder.finish(admission, evaluation.cx.meter.spent()))
}

impl<'a> Evaluation<'a> {
    #[inline]
    fn settle(
        &mut self,
        outcome: Result<(), Stop<'a>>,
        policy: &'static Policy,
        binding: Option<&'a str>,
    ) -> Result<(), Error> {
        match outcome {
            Err(Stop::Undecided(error)) => return Err(error),
            Err(Stop::Misconfigured(why)) if policy.fails_closed => {
                let what: &str = if binding.is_some() { "binding" } else { "policy" };
                self.recorder.deny(
                    policy,
                    binding,
                    None,
                    self.cx.print(format_args!("failed to configure {what}: {why}")),
                );
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn policy(&mut self, id: PolicyId, certain: bool) -> Result<(), Stop<'a>> {
        let policy: &'static Policy = id.policy;
        let bindings: &'a [Object] = match self.cluster.bindings(id) {
            Lookup::Found([]) | Lookup::Absent => return Ok(()),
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
        let resource: Option<Qualified<'a>> = match certain {
            true => None,
            false => match self.matches(&policy.constraints)? {
                Some(resource) => Some(resource).filter(|matched: &Qualified<'a>| *matched != self.admission.resource),
                None => return Ok(()),
            },
        };
        let params: Option<&'a Params> = self.params_of(id)?;
        for binding in bindings {
            let outcome: Result<(), Stop<'a>> = self.binding(policy, binding, params, resource.as_ref());
            if outcome.is_err() {
                self.settle(outcome, policy, Some(binding.name()))?;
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
                let (group, version): (&str, &str) = split_api_version(api_version);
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
        if let Some(resources) = resources
            && self.matches(resources)?.is_none()
        {
            return Ok(());
        }
        let (Some(params), Some(reference)) = (params, reference) else {
            return self.validate(policy, binding, None, resource);
        };
        let namespace: &'a str = self.param_namespace(params, reference)?;
        let mut found: bool = false;
        match reference.target {
            ParamTarget::Name(name) => {
                if let Some(param) = params.get(namespace, name) {
                    return self.validate(policy, binding, Some(param), resource);
                }
            }
            ParamTarget::Selector(selector) => {
                for param in
                    params.in_namespace(namespace).filter(|param: &&Param| selector.selects(param.object.value()))
                {
                    found = true;
                    self.validate(policy, binding, Some(param), resource)?;
                }
            }
        }
        if reference.required && !found {
            return Err(Stop::Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction"));
        }
        Ok(())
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
        let name: &'a str = self.admission.namespace;
        let stored: &'a Value<'a> = match self.cluster.namespace(name) {
            Lookup::Found(object) if object.value().is_null() => {
                shapes::stored_namespace(self.cx.arena(), &Value::Null, name)
            }
            Lookup::Found(object) => object.value(),
            Lookup::Absent => {
                return Err(Stop::Misconfigured(self.cx.print(format_args!("namespaces {name:?} not found"))));
            }
            Lookup::Failed(why) => {
                return Err(Stop::Misconfigured(self.cx.print(format_args!("Internal error occurred: {why}"))));
            }
            Lookup::Pending => return Err(Error::pending(Need::Namespace(name.into())).into()),
        };
        Ok(*self.namespace.get_or_init(|| (stored, shapes::namespace_object(self.cx.arena(), stored))))
    }
}
