//! Stands in for the API server where there is none: holds cluster state read from files, and words the
//! AdmissionReview that a dry run would give rise to.

use std::collections::BTreeSet;

#[cfg(feature = "rego")]
use celadmit::__private::rego::{self, Occasion, Read, Template};
#[cfg(feature = "rego")]
use celadmit::__private::{Bump, decode_struct};
use celadmit::__private::{Store, normalized};
use celadmit::{Cluster, Evaluator, MemoryCluster, PolicySet};
use celadmit_manifest::admit::{Admitted, Admitter, Context, Problem};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Origin, Schemas};
use serde_json::{Map, Value, json};

pub(crate) const SUITE_VERSION: &str = "celadmit.dev/v1";
pub(crate) const CRD: &str = "CustomResourceDefinition";
pub(crate) const CONSTRAINTS: &str = "constraints.gatekeeper.sh";
/// The kinds that the stock admission plugins read.
pub(crate) const PLUGIN_KINDS: [&str; 6] =
    ["IngressClass", "LimitRange", "PriorityClass", "RuntimeClass", "ServiceAccount", "StorageClass"];

const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

/// What the cluster holds: what is embedded, under the documents that were added.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) schemas: Schemas,
    pub(crate) cluster: MemoryCluster,
    /// The kinds of the objects that are embedded or were added.
    pub(crate) kinds: BTreeSet<String>,
    /// Every Secret that is embedded or was added, and that a policy may read.
    pub(crate) secrets: Vec<Value>,
    policies: PolicySet,
    for_plugins: Vec<Value>,
}

impl State {
    pub(crate) fn new(policies: &PolicySet) -> Self {
        State {
            schemas: Schemas::embedded(&policies.program().kubernetes(), policies.program().definitions),
            cluster: policies.cluster(),
            kinds: policies.program().embedded.iter().map(|store| store.value.str_at("kind").into()).collect(),
            secrets: policies.program().embedded.iter().filter_map(embedded_secret).collect(),
            policies: policies.clone(),
            for_plugins: Vec::new(),
        }
    }

    /// Adds or replaces one object, and says whether anything can use it.
    pub(crate) fn add(&mut self, document: &Document) -> Result<bool, Box<dyn std::error::Error>> {
        if is_crd(document) {
            self.schemas.add_crd(&document.value).map_err(Box::new)?;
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
    #[cfg_attr(not(feature = "rego"), allow(unused_variables))]
    pub(crate) fn evaluator_through<'a>(&'a self, cluster: &'a dyn Cluster, counts_itself: bool) -> Evaluator<'a> {
        let evaluator = self.policies.evaluator(cluster);
        #[cfg(feature = "rego")]
        let evaluator =
            evaluator.gatekeeper_options(Occasion::default().as_registered(true).in_inventory(counts_itself));
        evaluator.traced().offline()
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
        let group = api_version.split_once('/').unwrap_or_default().0;
        // A CRD's group has a dot, so `app/v1` or `core/v1` before a built-in kind is a slip.
        let is_built_in = |known: &Kind| {
            known.origin == Origin::BuiltIn && (known.group == group || (known.kind == kind && !group.contains('.')))
        };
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

/// As much of an embedded Secret as masking needs.
fn embedded_secret(store: &Store<'_>) -> Option<Value> {
    let values = store.value.at("data").entries().iter().filter_map(|(_, value)| value.as_str());
    (store.value.str_at("kind") == "Secret").then(|| json!({"kind": "Secret", "data": Vec::from_iter(values)}))
}

pub(crate) fn group(document: &Document) -> &str {
    document.api_version().split_once('/').unwrap_or_default().0
}

/// Each parameter of a constraint that its template's schema lacks: its path, and a warning.
#[cfg(feature = "rego")]
pub(crate) fn unknown_parameters(policies: &PolicySet, document: &Document) -> Vec<(String, String)> {
    let found = policies.rego().and_then(|own| own.template(document.kind()));
    let Some((_, template)) = found.filter(|_| group(document) == CONSTRAINTS) else {
        return Vec::new();
    };
    let warning = |field: String| (field.clone(), format!("the schema of {} has no `{field}`", template.kind));
    with_constraint(document, template, |read| read.unknown.into_iter().map(warning).collect()).unwrap_or_default()
}

/// Each slip in a constraint, such as a misspelt scope: its path, and a warning.
#[cfg(feature = "rego")]
pub(crate) fn slips(document: &Document) -> Vec<(String, String)> {
    let arena = Bump::new();
    let Some(Ok(object)) = (group(document) == CONSTRAINTS).then(|| decode_struct(&document.value, &arena)) else {
        return Vec::new();
    };
    let rego::Slips { refused, accepted } = rego::find_slips(arena.alloc(object));
    let all = refused.into_iter().chain(accepted);
    all.map(|slip| (slip.field.clone(), format!("`{}` {}", slip.field, slip.message))).collect()
}

/// Reads a constraint by its template's schema. `None` if it cannot be decoded.
#[cfg(feature = "rego")]
pub(crate) fn with_constraint<T>(
    document: &Document,
    template: &Template,
    then: impl FnOnce(Read<'_>) -> T,
) -> Option<T> {
    let arena = Bump::new();
    let object = arena.alloc(decode_struct(&document.value, &arena).ok()?);
    Some(then(rego::read_constraint(object, template.schema, &arena)))
}

#[cfg(not(feature = "rego"))]
pub(crate) fn unknown_parameters(_: &PolicySet, _: &Document) -> Vec<(String, String)> {
    Vec::new()
}

pub(crate) fn is_crd(document: &Document) -> bool {
    document.kind() == CRD && document.api_version().starts_with("apiextensions.k8s.io/")
}

/// The object that validating admission sees when a document is created, or replaces `context.old`.
pub(crate) fn admit(admitter: &Admitter, document: &Document, context: &Context<'_>) -> Result<Admitted, Vec<Problem>> {
    let mut admitted = admitter.admit(document, context)?;
    if (document.api_version(), document.kind()) == ("autoscaling/v1", "HorizontalPodAutoscaler")
        && let Some(object) = normalized(&admitted.object).and_then(|json| serde_json::from_str(&json).ok())
    {
        admitted.object = object;
    }
    Ok(admitted)
}

/// A request's `userInfo`, with the groups that the API server adds on impersonation. With no name it is `admin`, of
/// `system:masters` unless groups are given.
pub(crate) fn user_info(name: Option<&str>, groups: &[String]) -> Value {
    let mut all = groups.to_vec();
    let account = name.and_then(|name| name.strip_prefix("system:serviceaccount:")?.split_once(':'));
    match account {
        _ if !groups.is_empty() => {}
        Some((namespace, _)) => {
            all.extend(["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")]);
        }
        None if name.is_none() => all.push("system:masters".into()),
        None => {}
    }
    let implied = if name == Some("system:anonymous") { UNAUTHENTICATED } else { AUTHENTICATED };
    if !all.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
        all.push(implied.into());
    }
    json!({"username": name.unwrap_or("admin"), "groups": all})
}

/// A request about an object.
pub(crate) struct Submission<'a> {
    /// `CREATE`, `UPDATE`, `DELETE` or `CONNECT`.
    pub(crate) operation: &'a str,
    /// Gives the resource, name and namespace. For a subresource it is the parent.
    pub(crate) target: &'a Admitted,
    /// Absent from a delete. It gives the request's kind, which for a subresource may differ from the target's.
    pub(crate) object: Option<&'a Value>,
    pub(crate) old: Option<&'a Value>,
    pub(crate) subresource: Option<&'a str>,
    /// See [`user_info`].
    pub(crate) user: &'a Value,
}

impl Submission<'_> {
    /// The AdmissionReview's JSON. It is no dry run: a policy that lets those pass would deny the real request.
    pub(crate) fn review(&self) -> Vec<u8> {
        let target = self.target;
        let metadata = &target.object["metadata"];
        let name = metadata["name"].as_str().unwrap_or_default();
        let namespace = match (target.group.as_str(), target.resource.as_str()) {
            ("", "namespaces") => name,
            _ if target.namespaced => metadata["namespace"].as_str().unwrap_or("default"),
            _ => "",
        };
        let own = (self.subresource.and(self.object))
            .and_then(|object| object["apiVersion"].as_str().zip(object["kind"].as_str()));
        let ((group, version), kind): ((&str, &str), &str) = match own {
            Some((api_version, kind)) => (api_version.split_once('/').unwrap_or(("", api_version)), kind),
            None => ((&target.group, &target.version), &target.kind),
        };
        let mut out = Vec::with_capacity(4096);
        out.extend_from_slice(br#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"""#);
        // The resource goes before the objects, which saves the decoder a second pass.
        let mut member = |key, value: &Value| {
            out.extend([",\"", key, "\":"].into_iter().flat_map(str::bytes));
            // A `Value` can always be written to a vector.
            let _ = serde_json::to_writer(&mut out, value);
        };
        member("kind", &json!({"group": group, "version": version, "kind": kind}));
        member("resource", &json!({"group": target.group, "version": target.version, "resource": target.resource}));
        member("subResource", &self.subresource.into());
        member("name", &name.into());
        member("namespace", &namespace.into());
        member("operation", &self.operation.into());
        member("userInfo", self.user);
        member("options", &self.options());
        member("object", self.object.unwrap_or(&Value::Null));
        member("oldObject", self.old.unwrap_or(&Value::Null));
        out.extend_from_slice(b"}}");
        out
    }

    fn options(&self) -> Value {
        let kind = match self.operation {
            "CREATE" => "CreateOptions",
            "UPDATE" => "UpdateOptions",
            "DELETE" => "DeleteOptions",
            _ => return Value::Null,
        };
        Value::Object(Map::from_iter([("kind".into(), kind.into()), ("apiVersion".into(), "meta.k8s.io/v1".into())]))
    }
}

#[cfg(test)]
mod tests {
    use super::user_info;

    #[test]
    fn a_user_gets_the_groups_that_impersonation_gives() {
        for (name, given, groups) in [
            (None, "", "system:masters system:authenticated"),
            (Some("dev"), "", "system:authenticated"),
            (Some("dev"), "team", "team system:authenticated"),
            (Some("dev"), "system:unauthenticated", "system:unauthenticated"),
            (Some("system:anonymous"), "", "system:unauthenticated"),
            (
                Some("system:serviceaccount:ci:bot"),
                "",
                "system:serviceaccounts system:serviceaccounts:ci system:authenticated",
            ),
        ] {
            let given: Vec<_> = given.split_whitespace().map(String::from).collect();
            assert_eq!(user_info(name, &given)["groups"], serde_json::json!(groups.split(' ').collect::<Vec<_>>()));
        }
    }
}
