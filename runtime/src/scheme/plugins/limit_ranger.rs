//! LimitRanger: containers get the default requests and limits of their namespace, and the pod a note of it.

use bumpalo::Bump;

use super::State;
use crate::scheme::edit::{each, fill_entries, formatted, set, text, within, within_annotations};
use crate::values::{EMPTY_MAP, Value};

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>, state: &'a State, namespace: &str) {
    for range in state.list("LimitRange", namespace) {
        let mut defaults = EMPTY_MAP;
        // Within one range, the last item counts.
        for item in range.at("spec").at("limits").items().iter().rev().filter(|it| it.str_at("type") == "Container") {
            fill_entries(arena, &mut defaults, "requests", item.at("defaultRequest"));
            fill_entries(arena, &mut defaults, "limits", item.at("default"));
        }
        let mut notes = Vec::new();
        for (path, noun) in [("spec.containers", "container"), ("spec.initContainers", "init container")] {
            each(arena, pod, path, |container| fill_container(arena, container, noun, &defaults, &mut notes));
        }
        if !notes.is_empty() {
            let note = formatted(arena, format_args!("LimitRanger plugin set: {}", notes.join("; ")));
            within_annotations(arena, pod, |annotations| set(arena, annotations, "kubernetes.io/limit-ranger", note));
        }
    }
}

fn fill_container<'a>(
    arena: &'a Bump,
    container: &mut Value<'a>,
    noun: &str,
    defaults: &Value<'a>,
    notes: &mut Vec<String>,
) {
    for (side, singular) in [("requests", "request"), ("limits", "limit")] {
        let mut missing: Vec<_> = (defaults.at(side).entries().iter())
            .map(|(name, _)| text(name))
            .filter(|name| container.at("resources").at(side).at(name).is_null())
            .collect();
        if !missing.is_empty() {
            missing.sort_unstable();
            notes.push(format!("{} {singular} for {noun} {}", missing.join(", "), container.str_at("name")));
            within(arena, container, "resources", |resources| fill_entries(arena, resources, side, defaults.at(side)));
        }
    }
}
