//! The annotation that counts the changes to a DaemonSet's template.

use bumpalo::Bump;

use crate::scheme::conversion::TEMPLATE_GENERATION;
use crate::scheme::edit::{annotation, equal, formatted, set, text, within_annotations};
use crate::values::Value;

pub(super) fn prepare<'a>(arena: &'a Bump, daemon_set: &mut Value<'a>, old: Option<&Value<'a>>) {
    let counted =
        |object: &Value<'_>| -> i64 { text(annotation(object, TEMPLATE_GENERATION)).parse().unwrap_or(1).max(1) };
    let generation = old.map_or(counted(daemon_set), |old| {
        let is_changed = !equal(old.at("spec").at("template"), daemon_set.at("spec").at("template"));
        counted(old).saturating_add(is_changed.into())
    });
    within_annotations(arena, daemon_set, |it| set(arena, it, TEMPLATE_GENERATION, formatted(arena, generation)));
}
