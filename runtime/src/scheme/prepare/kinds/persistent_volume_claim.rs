//! A PersistentVolumeClaim's two fields for its source, which mirror each other.

use bumpalo::Bump;

use crate::scheme::defaults;
use crate::scheme::edit::{each, exactly, fill, is_map, is_zero, remove};
use crate::values::Value;

pub(super) fn prepare<'a>(arena: &'a Bump, claim: &mut Value<'a>, old: Option<&Value<'a>>) {
    let had_source = old.is_some_and(|old| !old.at("spec").at("dataSourceRef").is_null());
    each(arena, claim, "spec", |spec| {
        if !had_source {
            drop_unusable_source(arena, spec);
        }
        for (from, to) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
            let named = spec.at(from);
            if is_map(named) && is_zero(named.at("namespace")) {
                fill(arena, spec, to, exactly(arena, ["apiGroup", "kind", "name"].map(|key| (key, *named.at(key)))));
            }
        }
    });
    // Validation sees a new claim with no phase. Reading it back from storage gives it one.
    if old.is_some() && is_map(claim.at("status")) {
        defaults::persistent_volume_claim::apply(arena, claim);
    }
}

/// `dataSource` alone takes only two kinds.
fn drop_unusable_source<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    let source = spec.at("dataSource");
    let is_known = matches!(
        (source.str_at("apiGroup"), source.str_at("kind")),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if !is_known && spec.at("dataSourceRef").is_null() {
        remove(arena, spec, "dataSource");
    }
}
