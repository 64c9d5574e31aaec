//! The policies that a suite names: compiled for it alone, or else found by name among those compiled in.

use std::collections::BTreeSet;

use celadmit::PolicySet;
use celadmit::host::Policy;
use celadmit_manifest::document::Document;
use serde_json::json;

use super::read;
use super::setting::Setting;
use crate::offline::{ClusterState, mutation};
use crate::suite::SuiteCompiler;
use crate::suite::field::Field;
use crate::suite::results::Results;

/// The kinds that a result can be about, in the order in which Kyverno's CLI runs them.
const KINDS: [(&str, Kind); 6] = [
    ("MutatingAdmissionPolicy", Kind::MutatingAdmission),
    ("MutatingPolicy", Kind::Mutating),
    ("NamespacedMutatingPolicy", Kind::Mutating),
    ("ValidatingAdmissionPolicy", Kind::ValidatingAdmission),
    ("ValidatingPolicy", Kind::Validating),
    ("NamespacedValidatingPolicy", Kind::Validating),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    MutatingAdmission,
    Mutating,
    ValidatingAdmission,
    Validating,
}

impl Kind {
    pub(super) fn is_mutating(self) -> bool {
        self < Kind::ValidatingAdmission
    }

    pub(super) fn is_kyvernos(self) -> bool {
        matches!(self, Kind::Mutating | Kind::Validating)
    }
}

/// A policy of the suite.
pub(super) struct Tested {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// If not, its failures are warnings.
    pub(super) is_scored: bool,
    /// It, and its generated rules.
    pub(super) parts: Vec<&'static Policy>,
}

impl Tested {
    /// Whether Kyverno's CLI passes any result for a resource that the policy does not match. Otherwise it fails it.
    pub(super) fn passes_unmatched(&self) -> bool {
        let is_broad = |Policy { constraints: own, .. }: &&Policy| {
            matches!(own.rules, [rule] if rule.names.is_empty())
                && own.exclusions.is_empty()
                && own.objects.0.is_empty()
                && own.namespaces.0.is_empty()
        };
        self.kind == Kind::ValidatingAdmission || (self.kind.is_kyvernos() && !self.parts.iter().all(is_broad))
    }
}

pub(super) struct Policies {
    pub(super) set: PolicySet,
    /// In the order in which they run.
    pub(super) tested: Vec<Tested>,
    /// The suite's documents, for its bindings.
    documents: Vec<Document>,
}

impl Policies {
    pub(super) fn of(
        root: &Field<'_>,
        setting: &Setting,
        (compiled, compiler): (&PolicySet, Option<&SuiteCompiler>),
        results: &mut Results,
    ) -> Result<Self, String> {
        let (fields, exceptions) = (root.items_at("policies")?, root.items_at("exceptions")?);
        if fields.is_empty() {
            return Err(root.error("the suite has no `policies`"));
        }
        let mut documents = Vec::new();
        for field in &fields {
            documents.extend(read::documents(field)?);
        }
        let set = match compiler {
            Some(SuiteCompiler(compile)) => {
                let mut paths = fields.iter().chain(&exceptions).map(read::path).collect::<Result<Vec<_>, _>>()?;
                paths.extend(setting.crd_paths.iter().cloned());
                compile(&paths).map_err(|why| root.error(why))?
            }
            None => compiled.clone(),
        };
        let mut tested: Vec<Tested> = Vec::new();
        for document in &documents {
            let (name, written) = (document.name(), document.kind());
            let lacking = || root.error(format_args!("the {written} {name:?} is not compiled in; build with it"));
            let Some((_, kind)) = KINDS.into_iter().find(|(own, _)| *own == written) else {
                if written.ends_with("Policy") && document.api_version().contains("kyverno.io/") {
                    return Err(root.error(format_args!("celadmit does not run the {written} {name:?}")));
                }
                continue;
            };
            let mut parts = match kind.is_mutating() {
                true => Vec::from_iter(mutation::policies(&set)),
                false => set.program().policies.to_vec(),
            };
            parts.retain(|part| part.name == name && part.kyverno.is_some() == kind.is_kyvernos());
            let name = parts.first().ok_or_else(lacking)?.name;
            let is_scored = document.value["metadata"]["annotations"]["policies.kyverno.io/scored"] != "false";
            // Policies of one name in several namespaces run together.
            if !tested.iter().any(|own| (own.name, own.kind) == (name, kind)) {
                tested.push(Tested { name, kind, is_scored, parts });
            }
        }
        tested.sort_by_key(|own| own.kind);
        if compiler.is_none() {
            compare_exceptions(root, &tested, results)?;
        }
        Ok(Policies { set, tested, documents })
    }

    /// Kyverno's CLI runs a policy of Kubernetes' that has no binding as if one bound it everywhere.
    pub(super) fn bind(&self, state: &mut ClusterState) -> Result<(), celadmit::Error> {
        for Tested { name, kind, .. } in self.tested.iter().filter(|own| !own.kind.is_kyvernos()) {
            let (kind, version, spec) = match kind.is_mutating() {
                true => (mutation::BINDING_KIND, "v1beta1", json!({"policyName": name})),
                false => {
                    let spec = json!({"policyName": name, "validationActions": ["Deny"]});
                    ("ValidatingAdmissionPolicyBinding", "v1", spec)
                }
            };
            let binds = |own: &&Document| own.kind() == kind && own.value["spec"]["policyName"] == *name;
            let mut bindings = Vec::from_iter(self.documents.iter().filter(binds).map(|own| own.value.clone()));
            if bindings.is_empty() {
                let api_version = format!("admissionregistration.k8s.io/{version}");
                bindings
                    .push(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}));
            }
            bindings.iter().try_for_each(|binding| state.cluster.apply(binding).map(drop))?;
        }
        Ok(())
    }
}

/// An exception is compiled in with its policy, so a suite can neither add one nor take one away.
fn compare_exceptions(root: &Field<'_>, tested: &[Tested], results: &mut Results) -> Result<(), String> {
    let parts = tested.iter().flat_map(|own| &own.parts).filter_map(|part| part.kyverno);
    let compiled = BTreeSet::from_iter(parts.flat_map(|own| own.exceptions).map(|own| own.name));
    let mut others = compiled.clone();
    for fixture in [read::objects(root, "exceptions")?, read::objects(root, "policies")?].concat() {
        let document = &fixture.document;
        let mut references = document.value["spec"]["policyRefs"].as_array().into_iter().flatten();
        if !references.any(|reference| tested.iter().any(|own| reference["name"] == own.name)) {
            continue;
        }
        let namespace = Some(document.namespace()).filter(|own| !own.is_empty()).unwrap_or("default");
        let name = format!("{namespace}/{}", document.name());
        if !compiled.contains(&*name) {
            return Err(root.error(format_args!("the PolicyException {name:?} is not compiled in; build with it")));
        }
        others.remove(&*name);
    }
    let warning =
        |name| root.error(format_args!("the PolicyException {name:?} is compiled in, so it applies here too"));
    results.warnings.extend(others.into_iter().map(warning));
    Ok(())
}
