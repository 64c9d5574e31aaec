//! Finds the bindings and params of a policy, for validating and mutating ones alike.

use super::{Evaluation, Stop};
use crate::program::binding::ParamRef;
use crate::program::{Policy, split_api_version};
use crate::state::{Object, Params, PolicyId};
use crate::values::{Error, ErrorKind, Lookup, Need};

impl<'a> Evaluation<'a> {
    #[inline]
    pub(super) fn bindings_of(&self, id: PolicyId) -> Result<&'a [Object], Stop<'a>> {
        self.require_policy_chosen(id.policy, id.is_mutating)?;
        match self.cluster.bindings(id) {
            Lookup::Found([]) | Lookup::Absent => Err(Stop::Skipped("it has no binding")),
            Lookup::Found(bindings) => Ok(bindings),
            Lookup::Failed(why) => {
                let message = format!("cannot read {}: {why}", Need::Bindings(id.policy.name));
                Err(Error::new(ErrorKind::Cluster, message).into())
            }
            Lookup::Pending => Err(Error::pending(Need::Bindings(id.policy.name)).into()),
        }
    }

    /// The objects of its `paramKind`, if it has one.
    #[inline]
    pub(super) fn params_of(&self, id: PolicyId) -> Result<Option<&'a Params>, Stop<'a>> {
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

    /// The namespace in which a binding looks for its params.
    #[inline]
    pub(super) fn param_namespace(&self, params: &Params, reference: &ParamRef<'a>) -> Result<&'a str, Stop<'a>> {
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

    /// What follows when a binding finds no param.
    pub(super) fn no_params(&self, policy: &Policy, reference: &ParamRef<'a>) -> Stop<'a> {
        if let Some((_, kind)) = policy.param_kind.filter(|_| self.recorder.tracing) {
            self.cluster.on_missing_params(policy.name, kind);
        }
        match reference.required {
            true => Stop::Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction"),
            false => Stop::Skipped("no params were found, and parameterNotFoundAction is Allow"),
        }
    }
}
