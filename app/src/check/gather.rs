//! The first pass: adds the checked objects that are cluster state, wherever they stand in the input.

use std::collections::HashMap;

use celadmit::PolicySet;
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Origin};
use serde_json::Value;

use super::apply;
use super::old::{OldObject, OldObjects};
use super::parallel;
use super::sources::{Item, Sources};
use super::unresolved::sops;
use crate::failure::Failure;
use crate::offline::{CRD, ClusterState, PLUGIN_KINDS, RBAC_KINDS, mutation, rego};

/// The ways in which YAML and JSON can spell a word without its letters standing together.
const DISGUISES: [&str; 6] = ["\\x", "\\u", "\\U", "\\\n", "\\\r", "binary"];

/// How checked objects reach the cluster.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    /// That of an object that names none.
    pub(super) namespace: Option<&'a str>,
    pub(super) apply: &'a apply::Arguments,
    pub(super) old_objects: &'a OldObjects<'a>,
}

/// Why objects could not become state, by file, line and name. The second pass reports each in its place.
#[derive(Clone, Default)]
pub(super) struct Refusals(HashMap<(String, usize, String), String>);

impl Refusals {
    pub(super) fn of(&self, document: &Document) -> Option<&String> {
        if self.0.is_empty() { None } else { self.0.get(&key(document)) }
    }
}

fn key(document: &Document) -> (String, usize, String) {
    (document.file.name.clone(), document.line, document.name().into())
}

/// Adds the old objects and then the input's, so that the state is what the cluster would end up with. `see` is
/// shown each of the latter.
pub(super) fn gather(
    policies: &PolicySet,
    old: &[OldObject],
    sources: &Sources,
    arrival: Arrival<'_>,
    state: &mut ClusterState,
    mut see: impl FnMut(&Document),
) -> Result<Refusals, Failure> {
    let kinds = state_kinds(policies);
    let mut refusals = Refusals::default();
    // A custom resource waits for its CRD, which may come later.
    let mut custom = Vec::new();
    let mut take = |documents| {
        for document in documents {
            match kind_of(&document, state).is_some_and(|kind| kind.origin == Origin::BuiltIn) {
                true => add(document, arrival, state, &mut refusals),
                false => custom.push(document),
            }
        }
        Ok(())
    };
    // Only a pod that exists already draws a warning, and only when an update tightens its namespace's label.
    let needs_pods = old.iter().any(|old| old.kind == "Namespace");
    let is_state = |kind| (needs_pods && kind == "Pod") || kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind));
    for old in old.iter().filter(|old| is_state(old.kind.as_str())) {
        take(Vec::from_iter(old.deferred.document()))?;
    }
    search(sources, kinds.as_deref(), |documents| {
        documents.iter().for_each(&mut see);
        take(documents)
    })?;
    custom.into_iter().for_each(|document| add(document, arrival, state, &mut refusals));
    Ok(refusals)
}

pub(super) fn add(mut document: Document, arrival: Arrival<'_>, state: &mut ClusterState, refusals: &mut Refusals) {
    if sops::is_encrypted(&document.value) {
        sops::put_stand_ins(&mut document.value);
    }
    document = arrival.apply.as_state(state, arrival.old_objects, document);
    if let Some(namespace) = arrival.namespace
        && document.namespace().is_empty()
        && kind_of(&document, state).is_some_and(|kind| kind.namespaced)
        && let Some(Value::Object(metadata)) = document.value.get_mut("metadata")
    {
        metadata.insert("namespace".into(), namespace.into());
    }
    if let Err(cause) = state.add(&document) {
        refusals.0.insert(key(&document), cause.to_string());
    }
}

/// The Namespaces among the old objects and the input, and whether each has a label of Pod Security.
pub(super) fn namespaces(old: &[OldObject], sources: &Sources) -> Result<HashMap<String, bool>, Failure> {
    let kinds = Some(&["Namespace"][..]);
    let mut found = HashMap::new();
    let mut take = |documents: Vec<Document>| {
        for document in documents {
            let mut labels = document.value["metadata"]["labels"].as_object().into_iter().flatten();
            found.insert(document.name().into(), labels.any(|(key, _)| key.starts_with("pod-security.kubernetes.io/")));
        }
        Ok(())
    };
    take(old.iter().filter(|old| old.kind == "Namespace").filter_map(|old| old.deferred.document()).collect())?;
    search(sources, kinds, take)?;
    Ok(found)
}

/// Hands `take` the input's objects of these kinds, or of any, in their order.
pub(super) fn search(
    sources: &Sources,
    kinds: Option<&[&str]>,
    take: impl FnMut(Vec<Document>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let find = |batch: Vec<Item>, (): &mut ()| {
        (batch.into_iter().flatten())
            .filter(|piece| kinds.is_none_or(|kinds| !piece.is_self_contained() || may_hold(piece.text(), kinds)))
            .flat_map(|piece| piece.read().documents)
            .filter(|document| {
                kinds.is_none_or(|kinds| kinds.contains(&document.kind())) && !document.name().is_empty()
            })
            .collect()
    };
    parallel::in_order(sources.batches(), find, take)
}

fn kind_of<'s>(document: &Document, state: &'s ClusterState) -> Option<&'s Kind> {
    state.schemas.find(document.api_version(), document.kind())
}

/// `None` if Rego may look up any kind, or a policy looks up a resource whose kind is not known.
pub(super) fn state_kinds(policies: &PolicySet) -> Option<Vec<&'static str>> {
    let all = Vec::from_iter(policies.program().policies.iter().copied().chain(mutation::policies(policies)));
    let mut kinds = vec![CRD, "Namespace", "ValidatingAdmissionPolicyBinding"];
    kinds.extend(PLUGIN_KINDS);
    kinds.extend(policies.has_mutations().then_some(mutation::BINDING_KIND));
    kinds.extend(all.iter().filter_map(|policy| Some(policy.param_kind?.1)));
    for lookup in all.iter().flat_map(|policy| policy.lookups()) {
        kinds.push(lookup.kind?);
    }
    // Only the authorizer reads these, and a policy that calls it reads the request.
    if all.iter().any(|policy| policy.reads_request) {
        kinds.extend(RBAC_KINDS);
    }
    kinds.extend(rego::state_kinds(policies)?);
    kinds.sort_unstable();
    kinds.dedup();
    Some(kinds)
}

/// False only if parsing the text can give no object of these kinds, alone or in a list such as a `RoleList`.
fn may_hold(text: &str, kinds: &[&str]) -> bool {
    let stands_alone = |(at, kind): (usize, &str)| {
        let after = &text[at + kind.len()..];
        !text[..at].ends_with(char::is_alphanumeric)
            && !after.strip_prefix("List").unwrap_or(after).starts_with(char::is_alphanumeric)
    };
    // `contains` is much the faster search, and mostly settles it.
    kinds.iter().any(|kind| text.contains(kind) && text.match_indices(kind).any(stands_alone))
        || DISGUISES.iter().any(|disguise| text.contains(disguise))
}
