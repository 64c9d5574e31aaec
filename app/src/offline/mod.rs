//! Stands in for the API server where there is none: holds cluster state read from files, and defaults and validates
//! manifests as the API server would.

pub(crate) mod definitions;
pub(crate) mod diff;
pub(crate) mod kyverno;
pub(crate) mod lookups;
// Without the feature, nothing makes the data that it declares.
#[cfg_attr(not(feature = "mutation"), expect(dead_code))]
pub(crate) mod mutation;
pub(crate) mod pairing;
pub(crate) mod path;
pub(crate) mod pipeline;
#[cfg_attr(not(feature = "rego"), path = "without_rego.rs")]
pub(crate) mod rego;
pub(crate) mod submission;
pub(crate) mod subresource;
pub(crate) mod template;
pub(crate) mod validation;

use std::collections::BTreeSet;
use std::sync::Arc;

use celadmit::host::gatekeeper::{CONSTRAINTS, ReviewOptions};
use celadmit::host::{PolicyName, normalized};
use celadmit::validation::Definition;
use celadmit::{Cluster, Evaluator, MemoryCluster, PolicySet};
use celadmit_manifest::admit::{Admitted, Admitter, Context, Problem};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Origin, Schemas};
use serde_json::Value;

use self::definitions::Definitions;
use self::mutation::{BINDING_KIND, POLICY_KIND};

pub(crate) const SUITE_VERSION: &str = "celadmit.dev/v1";
pub(crate) const CRD: &str = "CustomResourceDefinition";
/// The kinds that the stock admission plugins read.
pub(crate) const PLUGIN_KINDS: [&str; 6] =
    ["IngressClass", "LimitRange", "PriorityClass", "RuntimeClass", "ServiceAccount", "StorageClass"];
/// The kinds that the authorizer reads.
pub(crate) const RBAC_KINDS: [&str; 4] = ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];

/// Whether a policy runs.
type Chosen = dyn Fn(PolicyName<'_>) -> bool + Send + Sync;

/// Says of an object that it does not count as state.
pub(crate) type SetAside = std::sync::Arc<dyn Fn(&Document) -> bool + Send + Sync>;

/// What the cluster holds: what is embedded, under the documents that were added.
#[derive(Clone)]
pub(crate) struct ClusterState {
    pub(crate) schemas: Schemas,
    pub(crate) definitions: Definitions,
    pub(crate) cluster: MemoryCluster,
    /// The kinds of the objects that are embedded or were added.
    pub(crate) kinds: BTreeSet<String>,
    /// Every Secret that is embedded or was added, and that a policy may read.
    pub(crate) secrets: Vec<Value>,
    /// Absent if every policy runs.
    pub(crate) chosen: Option<Arc<Chosen>>,
    pub(crate) set_aside: Option<SetAside>,
    policies: PolicySet,
    for_plugins: Vec<Value>,
}

impl ClusterState {
    pub(crate) fn new(policies: &PolicySet) -> Self {
        let (mut kinds, mut secrets) = (BTreeSet::new(), Vec::new());
        for object in policies.program().embedded_json().flat_map(|json| serde_json::from_str::<Value>(&json)) {
            kinds.extend(object["kind"].as_str().map(String::from));
            secrets.extend((object["kind"] == "Secret").then_some(object));
        }
        ClusterState {
            schemas: Schemas::embedded(&policies.program().kubernetes(), policies.program().definitions),
            definitions: Definitions::new(policies),
            cluster: policies.cluster(),
            kinds,
            secrets,
            chosen: None,
            set_aside: None,
            policies: policies.clone(),
            for_plugins: Vec::new(),
        }
    }

    /// Adds or replaces one object, and says whether anything can use it.
    pub(crate) fn add(&mut self, document: &Document) -> Result<bool, Box<dyn std::error::Error>> {
        if self.set_aside.as_ref().is_some_and(|is_set_aside| is_set_aside(document)) {
            return Ok(false);
        }
        let definition = is_crd(document).then(|| document.as_definition().0);
        let document = definition.as_deref().unwrap_or(document);
        if is_crd(document) {
            self.schemas.add_crd(&document.value).map_err(Box::new)?;
            self.definitions.learn(document);
        }
        let mut stored = celadmit_manifest::stored(document, &self.schemas);
        // The runtime knows the scope of only those kinds whose CRDs were compiled in.
        if self.policies.has_rego()
            && document.namespace().is_empty()
            && self.schemas.find(document.api_version(), document.kind()).is_some_and(|kind| kind.namespaced)
            && let Some(Value::Object(metadata)) = stored.get_mut("metadata")
        {
            metadata.insert("namespace".into(), "default".into());
        }
        // A rule that reads the whole inventory does not make a constraint take effect.
        let for_policies = self.cluster.apply(&stored)? && !self.lacks_template(document);
        self.kinds.insert(document.kind().into());
        if for_policies && document.kind() == "Secret" {
            self.secrets.push(document.value.clone());
        }
        let for_plugins = PLUGIN_KINDS.contains(&document.kind());
        if for_plugins {
            self.for_plugins.push(stored);
        }
        Ok(for_policies || for_plugins || is_crd(document))
    }

    /// The CRD of a kind, if it has one that can be read.
    pub(crate) fn definition(&self, group: &str, kind: &str) -> Option<&Definition> {
        self.definitions.find(group, kind)?.definition.as_ref().ok()
    }

    fn lacks_template(&self, document: &Document) -> bool {
        self.policies.has_rego()
            && group(document) == CONSTRAINTS
            && !self.policies.names().any(|name| name.eq_ignore_ascii_case(document.kind()))
    }

    /// A tracing evaluator that is asked only what the policies' webhook would be sent. With `counts_itself`, the state
    /// may hold an object that is being created.
    pub(crate) fn evaluator(&self, counts_itself: bool) -> Evaluator<'_> {
        self.evaluator_through(&self.cluster, counts_itself)
    }

    /// As [`evaluator`](Self::evaluator), with a wrapper around the state's cluster.
    pub(crate) fn evaluator_through<'a>(&'a self, cluster: &'a dyn Cluster, counts_itself: bool) -> Evaluator<'a> {
        let options = ReviewOptions::default().as_registered(true).in_inventory(counts_itself);
        let evaluator = self.policies.evaluator(cluster).gatekeeper_options(options).traced().offline();
        match &self.chosen {
            Some(chosen) => evaluator.only_policies(&**chosen),
            None => evaluator,
        }
    }

    /// Why the cluster is known not to serve a document's kind. Taken for a custom resource without a CRD, a misspelt
    /// or removed kind would match no rule and pass.
    pub(crate) fn unserved(&self, document: &Document) -> Option<String> {
        let (api_version, kind) = (document.api_version(), document.kind());
        if api_version.is_empty() || kind.is_empty() || self.schemas.find(api_version, kind).is_some() {
            return None;
        }
        if let Some(removal) = self.schemas.removal(api_version, kind) {
            return Some(removal);
        }
        let group = group(document);
        // A CRD's group has a dot, so `app/v1` or `core/v1` before a built-in kind is a slip.
        let is_built_in = |known: &Kind| {
            known.origin == Origin::BuiltIn && (known.group == group || (known.kind == kind && !group.contains('.')))
        };
        if api_version == "admissionregistration.k8s.io/v1" && [POLICY_KIND, BINDING_KIND].contains(&kind) {
            return Some(format!(
                "Kubernetes {} has no kind {kind:?} in version {api_version:?}; to run it, keep it among the policies and \
                 out of the manifests, or to apply it to a newer cluster, use --kubernetes 1.36",
                self.schemas.version()
            ));
        }
        if group == "extensions" || self.schemas.kinds().any(is_built_in) {
            return Some(format!(
                "Kubernetes {} has no kind {kind:?} in version {api_version:?}; mend it, or build with another --kubernetes",
                self.schemas.version()
            ));
        }
        let served = self.schemas.kinds().find(|known| known.group == group && known.kind == kind)?;
        Some(format!("the CRD of {kind:?} does not serve {api_version:?}; it serves {:?}", served.api_version()))
    }

    /// What turns manifests into the objects that validation sees in this cluster, when this user sends them.
    pub(crate) fn admitter(&self, user: &Value) -> Admitter {
        let mut admitter = Admitter::new(&self.schemas);
        admitter.set_user(user.clone());
        self.for_plugins.iter().for_each(|object| admitter.learn(object));
        admitter
    }

    /// The object that an update replaces or a delete removes, as a request in `api_version` finds it.
    pub(crate) fn existing(
        &self,
        admitter: &Admitter,
        document: &Document,
        namespace: Option<&str>,
        api_version: &str,
    ) -> Result<Admitted, Vec<Problem>> {
        let mut existing = admitter.existing(document, namespace)?;
        match self.cluster.read_as(&existing.object, api_version).and_then(|json| serde_json::from_str(&json).ok()) {
            Some(object) => existing.object = object,
            None if document.api_version() == api_version => {}
            None => {
                let why = format!("celadmit cannot convert it, so it must be given as {api_version}");
                return Err(vec![Problem::new("apiVersion", why)]);
            }
        }
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        (existing.group, existing.version) = (group.into(), version.into());
        Ok(existing)
    }
}

pub(crate) fn group(document: &Document) -> &str {
    document.api_version().split_once('/').unwrap_or_default().0
}

pub(crate) fn is_crd(document: &Document) -> bool {
    document.kind() == CRD && document.api_version().starts_with("apiextensions.k8s.io/")
}

/// The object that validating admission sees when a document is created, or replaces `context.old`, and no policy
/// mutates it.
pub(crate) fn admit(admitter: &Admitter, document: &Document, context: &Context<'_>) -> Result<Admitted, Vec<Problem>> {
    admitter.admit(document, context).map(normalize)
}

fn normalize(mut admitted: Admitted) -> Admitted {
    if [&admitted.group, &admitted.version, &admitted.kind] == ["autoscaling", "v1", "HorizontalPodAutoscaler"]
        && let Some(object) = normalized(&admitted.object).and_then(|json| serde_json::from_str(&json).ok())
    {
        admitted.object = object;
    }
    admitted
}
