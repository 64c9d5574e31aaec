//! Reads what only a MutatingAdmissionPolicy has.

use super::fields::Fields;
use super::{Mutating, Mutation, PatchType};
use crate::diagnostic::Diagnostics;

pub(super) const SPEC_FIELDS: &[&str] = &[
    "failurePolicy",
    "matchConditions",
    "matchConstraints",
    "mutations",
    "paramKind",
    "reinvocationPolicy",
    "variables",
];
const PATCH_TYPES: &[(&str, PatchType)] =
    &[("ApplyConfiguration", PatchType::ApplyConfiguration), ("JSONPatch", PatchType::JsonPatch)];

pub(super) fn read(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Mutating {
    if spec.get("reinvocationPolicy").is_none() {
        spec.refuse("reinvocationPolicy", "is required: it is `Never` or `IfNeeded`", diagnostics);
    }
    let reinvokes = spec.choice("reinvocationPolicy", &[("IfNeeded", true), ("Never", false)], diagnostics);
    if spec.get("mutations").is_none_or(|list| list.as_array().is_some_and(Vec::is_empty)) {
        spec.refuse("mutations", "must have at least one item", diagnostics);
    }
    let items = spec.objects("mutations", &["applyConfiguration", "jsonPatch", "patchType"], diagnostics);
    let mutations = items.iter().filter_map(|item| mutation(item, diagnostics)).collect();
    Mutating { reinvokes: reinvokes.unwrap_or_default(), mutations }
}

fn mutation(item: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<Mutation> {
    item.required("patchType", diagnostics)?;
    let patch_type = item.choice("patchType", PATCH_TYPES, diagnostics)?;
    let (own, other) = match patch_type {
        PatchType::ApplyConfiguration => ("applyConfiguration", "jsonPatch"),
        PatchType::JsonPatch => ("jsonPatch", "applyConfiguration"),
    };
    if item.get(other).is_some() {
        item.refuse(other, &format!("cannot be given with this `patchType`, which takes `{own}`"), diagnostics);
    }
    let expression = item.required_object(own, &["expression"], diagnostics)?.expression("expression", diagnostics)?;
    Some(Mutation { patch_type, expression })
}
