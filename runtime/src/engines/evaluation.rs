//! What all engines share while they judge one request.

use std::cell::OnceCell;
use std::time::{Instant, SystemTime};

use super::validator::Validator;
use super::{Recorded, Recorder, variables};
use crate::languages::context::{Context, Inputs, Meter};
use crate::program::binding::Selector;
use crate::program::gatekeeper::ReviewOptions;
use crate::program::{Policy, Program, SMALL_INPUT};
use crate::state::convert::CompiledCrds;
use crate::state::schedule::Schedule;
use crate::state::{Cluster, stored_namespace};
use crate::values::{Admission, Detail, Error, ErrorKind, Lookup, Need, Qualified, Scratch, Value};

/// Why a policy or binding was not applied.
pub(crate) enum Stop<'a> {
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

/// What the host has set for a request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Options<'a> {
    pub deadline: Option<Instant>,
    pub now: Option<SystemTime>,
    pub traced: bool,
    /// How much evidence to gather for a failure.
    pub detail: Option<Detail>,
    /// Whether it predicts a cluster's answer, so that what celadmit cannot convert leaves no decision.
    pub is_offline: bool,
    pub covers: Option<ResourceFilter<'a>>,
    pub chosen: Option<&'a dyn Fn(PolicyName<'_>) -> bool>,
    pub gatekeeper: ReviewOptions,
    pub kyverno: KyvernoMode,
}

/// Which part of Kyverno an evaluation stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KyvernoMode {
    /// Its webhook, which leaves out a policy whose `evaluation.admission` is disabled.
    #[default]
    Admission,
    /// Its scan of what exists, which leaves out a policy whose `evaluation.background` is disabled.
    Background,
    /// `kyverno test`, which runs every policy in every namespace, takes no exception to have expired, converts no object,
    /// and has a null `namespaceObject` for a Namespace that it was not given.
    Test,
}

/// Names what [`Evaluator::only_policies`](crate::Evaluator::only_policies) may leave out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PolicyName<'a> {
    /// The name of a policy or a template, `kubernetes.admission` for OPA's rules, or `PodSecurity`.
    pub policy: &'a str,
    /// For a template, one of its constraints.
    pub constraint: Option<&'a str>,
    /// Whether it is a MutatingAdmissionPolicy. One of those may have the name of a validating policy.
    pub is_mutating: bool,
    /// The namespace of one of Kyverno's namespaced policies. It is empty for any other.
    pub namespace: &'a str,
}

/// Whether to evaluate a policy that matched by this group, version and resource.
type ResourceFilter<'a> = &'a dyn Fn([&str; 3]) -> bool;

pub(crate) struct Evaluation<'a> {
    pub(super) cx: Context<'a>,
    pub(super) program: &'static Program,
    pub(super) definitions: &'a CompiledCrds,
    pub(super) cluster: &'a dyn Cluster,
    pub(super) options: Options<'a>,
    pub(super) admission: &'a Admission<'a>,
    /// The request's Namespace as it is stored, and as `namespaceObject` shows it.
    namespace: OnceCell<(&'a Value<'a>, &'a Value<'a>)>,
    /// Whether no string, list or map in the request is larger than `SMALL_INPUT`.
    pub(super) is_small: bool,
    /// The bytes of the request and of its decoded form.
    pub(super) footprint: usize,
    /// Why the request reaches no further engine, once one has said so.
    pub(super) skip_reason: Option<&'static str>,
    /// That of the request's route, unless the evaluation is traced.
    pub schedule: Option<&'a Schedule>,
    pub(super) validator: Validator<'a>,
    pub(super) recorder: Recorder<'a>,
}

impl<'a> Evaluation<'a> {
    /// `size` is at least that of any string, list or map in the request.
    #[inline(always)]
    pub fn new(
        (program, definitions): (&'static Program, &'a CompiledCrds),
        cluster: &'a dyn Cluster,
        options: Options<'a>,
        scratch: &'a Scratch,
        (admission, size): (Admission<'a>, usize),
    ) -> Self {
        let footprint = scratch.used().saturating_add(size);
        let admission = &*scratch.arena.alloc(admission);
        let inputs =
            Inputs { object: admission.object.into(), old_object: admission.old_object.into(), ..Inputs::default() };
        #[cfg(feature = "kyverno")]
        let inputs = {
            let holds_own = options.gatekeeper.in_inventory;
            let lookups = scratch.arena.alloc(super::lookups::Lookups { program, cluster, admission, holds_own });
            Inputs { stored: Some(lookups), ..inputs }
        };
        let cx = Context::new(scratch, inputs, Meter::new(options.deadline));
        cx.now.set(options.now);
        Evaluation {
            cx,
            program,
            definitions,
            cluster,
            options,
            admission,
            namespace: OnceCell::new(),
            is_small: size <= SMALL_INPUT,
            footprint,
            skip_reason: None,
            schedule: None,
            validator: Validator::new(&scratch.arena, admission, options.detail),
            recorder: Recorder::new(scratch, options.traced),
        }
    }

    #[inline(always)]
    pub fn finish(&mut self) -> Recorded<'a> {
        self.recorder.finish(self.admission, self.cx.meter.spent())
    }

    #[inline]
    pub(super) fn answers_for(&self, Qualified { group, version, name }: Qualified<'_>) -> bool {
        self.options.covers.is_none_or(|covers| covers([group, version, name]))
    }

    /// Stops what the host has left out.
    #[inline]
    pub(super) fn require_chosen(
        &self,
        policy: &str,
        constraint: Option<&str>,
        is_mutating: bool,
    ) -> Result<(), Stop<'a>> {
        self.require_name_chosen(PolicyName { policy, constraint, is_mutating, namespace: "" })
    }

    /// The same for a policy in CEL.
    #[inline]
    pub(super) fn require_policy_chosen(&self, policy: &Policy, is_mutating: bool) -> Result<(), Stop<'a>> {
        let namespace = policy.kyverno.map_or("", |kyverno| kyverno.namespace);
        self.require_name_chosen(PolicyName { policy: policy.name, constraint: None, is_mutating, namespace })
    }

    #[inline]
    fn require_name_chosen(&self, name: PolicyName<'_>) -> Result<(), Stop<'a>> {
        match self.options.chosen {
            Some(chosen) if !chosen(name) => Err(Stop::Skipped("it was left out")),
            _ => Ok(()),
        }
    }

    /// The request's Namespace as it is stored, and as `namespaceObject` shows it.
    pub(super) fn namespace(&self) -> Result<(&'a Value<'a>, &'a Value<'a>), Stop<'a>> {
        if let Some(known) = self.namespace.get() {
            return Ok(*known);
        }
        let stored = self.stored_namespace(self.admission.namespace)?;
        Ok(*self.namespace.get_or_init(|| (stored, variables::namespace_object(self.cx.arena(), stored))))
    }

    /// Sets `namespaceObject` for a policy.
    #[inline]
    pub(super) fn show_namespace(&self, policy: &Policy) -> Result<(), Error> {
        if !policy.reads_namespace || self.admission.namespace.is_empty() || self.admission.is_for_namespace() {
            self.cx.inputs.namespace.set(&Value::Null);
            return Ok(());
        }
        match self.namespace() {
            Ok((_, shown)) => self.cx.inputs.namespace.set(shown),
            // Here the API server fails the request, whatever the `failurePolicy`.
            Err(Stop::Misconfigured(why) | Stop::Skipped(why)) => return Err(Error::new(ErrorKind::Cluster, why)),
            Err(Stop::Undecided(error)) => return Err(error),
        }
        Ok(())
    }

    pub(super) fn stored_namespace(&self, name: &'a str) -> Result<&'a Value<'a>, Stop<'a>> {
        match self.cluster.namespace(name) {
            Lookup::Found(object) if object.value().is_null() => {
                Ok(stored_namespace(self.cx.arena(), &Value::Null, name))
            }
            Lookup::Found(object) => Ok(object.value()),
            Lookup::Absent => Err(Stop::Misconfigured(self.cx.print(format_args!("namespaces {name:?} not found")))),
            Lookup::Failed(why) => {
                Err(Stop::Misconfigured(self.cx.print(format_args!("Internal error occurred: {why}"))))
            }
            Lookup::Pending => Err(Error::pending(Need::Namespace(name.into())).into()),
        }
    }

    /// `check` warns where a selector goes by labels that it was not given.
    #[inline]
    pub(super) fn note_selector(&self, selector: Selector<'_>) {
        if self.recorder.tracing && selector.needs_labels_of(self.admission.namespace) {
            self.cluster.on_label_selector();
        }
    }
}
