//! The annotations in which v1 of a HorizontalPodAutoscaler carries, as JSON, what it has no field for.

use bumpalo::Bump;

use crate::decoding::decode_json;
use crate::scheme::defaults::horizontal_pod_autoscaler::CPU_PERCENT;
use crate::scheme::edit::{
    annotation, copy, each, fill, formatted, remove_all, set, update_entries, update_items, within_annotations,
};
use crate::scheme::quantity;
use crate::values::{Json, Map, Value, canonical_entries, identical};

const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";
const CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";
const CURRENT_METRICS: &str = "autoscaling.alpha.kubernetes.io/current-metrics";

/// Changes a field, given its name in lower case, as Go ignores case here. `None` if Go could not read it.
type Edit = for<'a> fn(&'a Bump, &str, &mut Value<'a>) -> Option<()>;

/// v2 discards the annotations. v1 has no default target, but gains v2's.
pub(super) fn round_trip<'a>(arena: &'a Bump, object: &mut Value<'a>, version: &str) {
    if version != "v1" {
        let carried = [METRICS, BEHAVIOR, CONDITIONS, CURRENT_METRICS];
        return within_annotations(arena, object, |annotations| remove_all(arena, annotations, &carried));
    }
    edit_carried(arena, object, METRICS, |arena, name, value| {
        if matches!(name, "targetvalue" | "targetaveragevalue" | "averagevalue") && !value.is_null() {
            let written = value.as_str().unwrap_or_else(|| formatted(arena, Json(value)));
            *value = quantity::canonical(arena, written, false)?.into();
        }
        Some(())
    });
    if read(arena, object, METRICS).is_none_or(|metrics| metrics.items().is_empty()) {
        each(arena, object, "spec", |spec| fill(arena, spec, "targetCPUUtilizationPercentage", CPU_PERCENT));
    }
}

/// Part of the status of v1 is in annotations, which a request for the object itself cannot write either.
pub(in crate::scheme) fn copy_status<'a>(arena: &'a Bump, object: &mut Value<'a>, from: &Value<'a>) {
    if object.str_at("apiVersion") == "autoscaling/v1" {
        within_annotations(arena, object, |annotations| {
            for key in [CONDITIONS, CURRENT_METRICS] {
                copy(arena, annotations, key, from.at("metadata").at("annotations"));
            }
        });
    }
}

pub(in crate::scheme) fn drop_carried_tolerances<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    edit_carried(arena, object, BEHAVIOR, |_, name, value| {
        if name == "tolerance" {
            *value = Value::Null;
        }
        Some(())
    });
}

fn read<'a>(arena: &'a Bump, object: &Value<'a>, key: &str) -> Option<Value<'a>> {
    decode_json(annotation(object, key).as_str()?.as_bytes(), arena).ok()
}

/// Calls `edit` on each field in an annotation. An annotation that is no JSON, or on which `edit` fails, goes.
fn edit_carried<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, edit: Edit) {
    if annotation(object, key).as_str().is_none() {
        return;
    }
    let written = read(arena, object, key);
    let mut edited = written.unwrap_or(Value::Null);
    let is_read = visit(arena, &mut edited, edit, 0);
    match written.filter(|_| is_read) {
        None => within_annotations(arena, object, |annotations| remove_all(arena, annotations, &[key])),
        Some(written) if identical(&written, &edited) => {}
        Some(_) => {
            sort_keys(arena, &mut edited);
            within_annotations(arena, object, |annotations| {
                set(arena, annotations, key, formatted(arena, Json(&edited)))
            });
        }
    }
}

/// Whether all edits succeeded.
fn visit<'a>(arena: &'a Bump, value: &mut Value<'a>, edit: Edit, depth: usize) -> bool {
    const MAX_DEPTH: usize = 127;
    if depth > MAX_DEPTH {
        return false;
    }
    let mut is_read = true;
    update_items(arena, value, |item| is_read &= visit(arena, item, edit, depth + 1));
    update_entries(arena, value, |name, member| {
        let name = name.to_ascii_lowercase();
        is_read &= match name.as_str() {
            "matchlabels" => visit(arena, member, |_, _, _| Some(()), depth + 1),
            // The depth is checked first, since an edit may print the value.
            _ => visit(arena, member, edit, depth + 1) && edit(arena, &name, member).is_some(),
        };
    });
    is_read
}

fn sort_keys<'a>(arena: &'a Bump, value: &mut Value<'a>) {
    update_items(arena, value, |item| sort_keys(arena, item));
    update_entries(arena, value, |_, member| sort_keys(arena, member));
    if let Value::Map(map) = *value {
        *value = Value::Map(arena.alloc(Map::new(canonical_entries(arena, map.entries()))));
    }
}
