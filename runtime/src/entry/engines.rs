//! The engines of a set, in the order in which they judge a request.

use crate::decoding::{RequestReads, StateReads};
#[cfg(feature = "rego")]
pub(super) use crate::engines::gatekeeper::Gatekeeper;
#[cfg(feature = "mutation")]
use crate::engines::mutation::Mutator;
#[cfg(feature = "pod-security")]
pub(super) use crate::engines::pod_security::{Plugin as PodSecurity, details::Details as PodSecurityDetails};
use crate::engines::policies::{Candidates, Policies};
use crate::engines::{Engine, Evaluation, RouteKey};
use crate::program::{Policy, Program};
use crate::state::{Cluster, Retention};
use crate::values::Error;

#[cfg(not(feature = "rego"))]
pub(super) type Gatekeeper = Absent;
#[cfg(not(feature = "pod-security"))]
pub(super) type PodSecurity = Absent;
#[cfg(not(feature = "pod-security"))]
pub(super) type PodSecurityDetails<'a> = ();

#[derive(Clone, Debug)]
pub(super) struct Engines {
    pub pod_security: Option<PodSecurity>,
    pub policies: Policies,
    pub gatekeeper: Option<Gatekeeper>,
    /// It is no [`Engine`]: it has calls of its own, and gives an object.
    #[cfg(feature = "mutation")]
    pub mutator: Option<std::sync::Arc<Mutator>>,
}

/// Runs the same code for each engine that the set has.
macro_rules! each {
    ($engines:expr, $engine:ident => $code:expr) => {{
        let $engine = &$engines.policies;
        $code;
        $engines.pod_security.iter().for_each(|$engine| $code);
        $engines.gatekeeper.iter().for_each(|$engine| $code);
    }};
}

impl Engines {
    pub fn new(program: &'static Program) -> Self {
        Engines {
            pod_security: None,
            policies: Policies(program),
            gatekeeper: None,
            #[cfg(feature = "mutation")]
            mutator: None,
        }
    }

    /// The outline of the mutating policies.
    pub fn mutating(&self) -> &[&'static Policy] {
        #[cfg(feature = "mutation")]
        if let Some(mutator) = &self.mutator {
            return &mutator.outline;
        }
        &[]
    }

    pub fn program(&self) -> &'static Program {
        self.policies.0
    }

    pub fn names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        each!(self, engine => names.extend(engine.names()));
        names
    }

    pub fn resources(&self) -> Vec<RouteKey> {
        let mut keys = Vec::new();
        each!(self, engine => keys.extend(engine.resources()));
        keys
    }

    pub fn retain(&self, retention: &mut Retention) {
        each!(self, engine => engine.retain(retention));
        #[cfg(feature = "mutation")]
        self.mutator.iter().for_each(|mutator| mutator.retain(retention));
    }

    /// `wants` does not get what the candidates read, since that can depend on their bindings.
    pub fn route(&self, key: RouteKey, wants: &mut RequestReads) -> Candidates {
        let candidates = self.policies.route(key, wants);
        self.pod_security.iter().for_each(|engine| engine.route(key, wants));
        self.gatekeeper.iter().for_each(|engine| engine.route(key, wants));
        candidates
    }

    /// Only constraints make reads depend on the state.
    #[inline]
    pub fn state_reads<'c>(&self, cluster: &'c dyn Cluster, kind: &str) -> Option<&'c StateReads> {
        self.gatekeeper.as_ref()?.state_reads(cluster, kind)
    }

    #[inline]
    pub fn admit<'a>(
        &self,
        candidates: &Candidates,
        evaluation: &mut Evaluation<'a>,
    ) -> Result<Option<&'a PodSecurityDetails<'a>>, Error> {
        let details = self.pod_security.as_ref().map_or(Ok(None), |engine| engine.admit(&(), evaluation))?;
        self.policies.admit(candidates, evaluation)?;
        self.gatekeeper.as_ref().map_or(Ok(None), |engine| engine.admit(&(), evaluation))?;
        Ok(details)
    }
}

/// Stands for an engine whose feature is off. It has no value, so no set has one.
#[derive(Clone, Debug)]
#[allow(dead_code, reason = "with all features, no engine is absent")]
pub(super) enum Absent {}

impl Engine for Absent {
    type Route = ();
    type Details<'a> = ();

    fn route(&self, _: RouteKey, _: &mut RequestReads) {}

    fn admit<'a>(&self, (): &(), _: &mut Evaluation<'a>) -> Result<Option<&'a ()>, Error> {
        match *self {}
    }
}
