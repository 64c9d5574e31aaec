//! Volumes, and their mounts.

use serde_json::Value;

use super::volume_sources::{self, descending_path};
use crate::validate::Field;
use crate::validate::forms::DNS_LABEL;
use crate::validate::seen::Seen;

/// Gives the names that can be mounted: those of the volumes and claim templates that have no fault.
pub(super) fn check<'a>(volumes: &Field<'a>, claims: &'a [Value]) -> Seen<&'a str> {
    let name_of = |holder: &'a Value| holder["name"].as_str().unwrap_or_default();
    let (mut names, mut claimed, mut index) = (Seen::new(), Seen::new(), 0);
    // The API server puts a volume for each claim template first, in place of any of the same name.
    for name in claims.iter().map(|claim| name_of(&claim["metadata"])).filter(|name| claimed.insert(*name)) {
        let volume = volumes.item(index);
        if name.is_empty() {
            volume.get("name").required("give each of volumeClaimTemplates a metadata.name");
            volume.get("persistentVolumeClaim.claimName").required("it is the name of a claim template");
        } else if (DNS_LABEL.test)(name) {
            names.insert(name);
        } else {
            volume.get("name").invalid_text(name, format_args!("in a claim template's name, {}", DNS_LABEL.advice));
        }
        index += 1;
    }
    for (index, value) in (index..).zip(volumes.list().iter().filter(|volume| !claimed.contains(name_of(volume)))) {
        let is_valid = volumes.item(index).with(value).passes(|volume| {
            volume_sources::check(volume);
            volume.get("name").require_form(DNS_LABEL);
            if names.contains(name_of(value)) {
                volume.get("name").duplicate("give each volume its own name");
            }
        });
        if is_valid {
            names.insert(name_of(value));
        }
    }
    names
}

pub(super) fn mounts(container: &Field<'_>, volume_names: &Seen<&str>) {
    let (mounts, mut paths) = (container.get("volumeMounts"), Seen::new());
    for mount in mounts.items() {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.require("name one of the pod's volumes");
        if !volume_names.contains(name.text()) {
            name.not_found("the pod has no valid volume of this name");
        }
        path.require("give the path in the container");
        if !paths.insert(mount.text_of("mountPath")) {
            path.invalid("another of the container's mounts has this path");
        }
        if mount.get("subPath").is_set() && mount.get("subPathExpr").is_set() {
            mount.get("subPathExpr").invalid("may not stand beside subPath: remove one of them");
        }
        // These paths have no index.
        let unindexed = mounts.with(mount.value);
        descending_path(&unindexed.get("subPath"));
        descending_path(&unindexed.get("subPathExpr"));
        unindexed.get("mountPropagation").one_of(&["Bidirectional", "HostToContainer", "None"]);
    }
}
