//! What matters only once the set is joined with another: params for the other's policies, and what is left out.

use std::collections::BTreeSet;

use celadmit_manifest::document::Document;

use super::role;

/// The names of the params that bindings give to policies which are not here.
pub(super) struct ForeignParams(BTreeSet<String>);

impl ForeignParams {
    pub(super) fn named_by<'d>(documents: impl Iterator<Item = &'d Document>) -> Self {
        let documents = Vec::from_iter(documents);
        let present: BTreeSet<_> = documents.iter().map(|document| (document.kind(), document.name())).collect();
        let named = |binding: &&Document| {
            let (spec, kind) = (&binding.value["spec"], binding.kind().strip_suffix("Binding")?);
            let is_foreign =
                kind.ends_with("AdmissionPolicy") && !present.contains(&(kind, spec["policyName"].as_str()?));
            spec["paramRef"]["name"].as_str().filter(|_| is_foreign).map(String::from)
        };
        ForeignParams(documents.iter().filter_map(named).collect())
    }

    /// The policy's `paramKind` is not known here, so it takes only the kinds that mean nothing else to the runtime.
    pub(super) fn include(&self, document: &Document) -> bool {
        let group = role::group(document);
        let is_custom = group.contains('.') && !group.ends_with(".k8s.io");
        (is_custom || (group, document.kind()) == ("", "ConfigMap")) && self.0.contains(document.name())
    }
}

/// An object's group and kind.
pub(crate) fn kind_of(document: &Document) -> (String, String) {
    (role::group(document).into(), document.kind().into())
}
