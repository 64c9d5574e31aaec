//! Tells from a live object what the applying manager owned, and what the others own.

use std::collections::BTreeSet;

use bumpalo::Bump;

use super::field_set::{FieldSet, shallow_json};
use super::{Refused, Schema};
use crate::values::Value;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const HELM_RELEASE: &str = "meta.helm.sh/release-name";
/// It owns the last-applied annotation and nothing else, once kubectl has gone over to server-side apply.
const ANNOTATION_KEEPER: &str = "kubectl-last-applied";
/// The managers of the tools that apply manifests, as against controllers that apply a few fields.
const TOOLS: [&str; 5] = ["argocd-controller", "helm", "helm-controller", "kubectl", "kustomize-controller"];

/// Something that the result of an apply rests on, and that its input does not settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guess {
    /// The object has no `managedFields`, so nothing is removed.
    NoManagedFields,
    /// It has none, so the manager is taken to be the only owner of what kubectl's last-applied annotation holds.
    LastApplied,
    /// The manager has applied nothing to the object yet, so nothing is removed.
    FirstApply,
    /// No manager was named, and the only one that has applied the object is no known tool. It could be a controller.
    SoleApplier,
    /// The manager applied another version, whose fields are taken to have the same paths.
    OtherVersion,
    /// The kind has no schema, so every list outside `metadata` is atomic.
    NoSchema,
}

#[derive(Default)]
pub(super) struct Ownership {
    /// What the manager applied before.
    pub previous: FieldSet,
    /// What must stay.
    pub retained: FieldSet,
    pub guesses: Vec<Guess>,
}

impl Ownership {
    pub fn of(
        arena: &Bump,
        schema: Schema<'_>,
        live: &Value<'_>,
        manifest: &Value<'_>,
        manager: Option<&str>,
    ) -> Result<Self, Refused> {
        let (metadata, mut ownership) = (live.at("metadata"), Ownership::default());
        let (entries, annotation) =
            (metadata.at("managedFields").items(), metadata.at("annotations").str_at(LAST_APPLIED));
        if !annotation.is_empty() {
            let path = ["metadata", "annotations", LAST_APPLIED];
            path.iter().fold(&mut ownership.retained, |set, step| {
                let child = set.child(step);
                child.is_member = true;
                child
            });
        }
        if entries.is_empty() {
            let last_applied = shallow_json(arena, annotation).filter(|last| !last.entries().is_empty());
            last_applied.iter().for_each(|last| ownership.previous.add_object(schema.root, last));
            ownership.guesses.push(last_applied.map_or(Guess::NoManagedFields, |_| Guess::LastApplied));
            return Ok(ownership);
        }
        let (is_named, manager) = (manager.is_some(), manager.map_or_else(|| likely_manager(entries), Ok)?);
        let has_applied = entries.iter().any(|entry| is_apply(entry) && entry.str_at("manager") == manager);
        ownership.guesses.extend((!is_named && has_applied && !TOOLS.contains(&manager)).then_some(Guess::SoleApplier));
        // kubectl and Argo CD hand the fields of a client-side apply to the manager that first applies on the server.
        let is_own =
            |entry: &Value<'_>| is_client_side(entry) || (is_apply(entry) && entry.str_at("manager") == manager);
        for entry in entries {
            let set = if is_own(entry) { &mut ownership.previous } else { &mut ownership.retained };
            set.add_managed(arena, schema.root, entry.at("fieldsV1"));
        }
        if !entries.iter().any(is_own) {
            ownership.guesses.push(Guess::FirstApply);
        } else if entries
            .iter()
            .any(|entry| is_own(entry) && entry.str_at("apiVersion") != manifest.str_at("apiVersion"))
        {
            ownership.guesses.push(Guess::OtherVersion);
        }
        Ok(ownership)
    }
}

fn is_apply(entry: &Value<'_>) -> bool {
    entry.str_at("operation") == "Apply" && entry.str_at("subresource").is_empty()
}

fn is_client_side(entry: &Value<'_>) -> bool {
    has_updated(entry, LAST_APPLIED)
}

fn has_updated(entry: &Value<'_>, annotation: &str) -> bool {
    let mut annotations = entry.at("fieldsV1").at("f:metadata").at("f:annotations").entries().iter();
    entry.str_at("operation") == "Update"
        && entry.str_at("subresource").is_empty()
        && annotations.any(|(key, _)| key.as_str().and_then(|key| key.strip_prefix("f:")) == Some(annotation))
}

/// The only known tool that has applied the object, or else the only manager that has. Empty if there is none.
fn likely_manager<'a>(entries: &[Value<'a>]) -> Result<&'a str, Refused> {
    let appliers = entries.iter().filter(|entry| is_apply(entry) || is_client_side(entry));
    let all: BTreeSet<_> =
        appliers.map(|entry| entry.str_at("manager")).filter(|name| *name != ANNOTATION_KEEPER).collect();
    let tools = Vec::from_iter(all.iter().copied().filter(|name| TOOLS.contains(name)));
    // Helm 3 does not apply, so a manager that has applied a few fields of its object is some controller.
    let is_helms = entries.iter().any(|entry| has_updated(entry, HELM_RELEASE));
    match tools[..] {
        [] if all.len() == 1 && is_helms => Ok(""),
        _ if all.len() <= 1 => Ok(all.first().copied().unwrap_or_default()),
        [only] => Ok(only),
        _ => Err(Refused::SeveralManagers(all.into_iter().map(String::from).collect())),
    }
}
