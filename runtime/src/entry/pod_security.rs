//! Plugs Pod Security into a set.

use super::engines::Engines;
use super::router::Router;
use super::{Decision, PolicySet};
use crate::engines::pod_security::details::Details;
use crate::engines::pod_security::{Configuration, Plugin};

impl PolicySet {
    /// The same policies behind Pod Security admission, as in a cluster: a request that it denies reaches no policy.
    ///
    /// Its `latest` is the Kubernetes version that the policies were compiled for. It reads labels from the Namespaces in
    /// the new set's [`cluster`](PolicySet::cluster), which also takes the Pods that a stricter label should warn about.
    #[must_use]
    pub fn with_pod_security(&self, configuration: Configuration) -> Self {
        let Router { engines, keep_everything, .. } = self.router();
        let plugin = Plugin { configuration, newest: self.program().minor.into() };
        self.rebuilt(Engines { pod_security: Some(plugin), ..engines.clone() }, *keep_everything)
    }

    /// What `with_pod_security` was given, if that made the set.
    pub fn pod_security(&self) -> Option<&Configuration> {
        self.router().engines.pod_security.as_ref().map(|plugin| &plugin.configuration)
    }
}

impl Decision<'_> {
    /// What Pod Security did, if it saw the request. An owned copy has none.
    pub fn pod_security(&self) -> Details<'_> {
        self.findings().pod_security.copied().unwrap_or_default()
    }
}
