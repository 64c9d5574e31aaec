//! PersistentVolumes, their claims, and the kinds of `storage.k8s.io`.

use serde_json::{Value, json};

use super::edit::{each, if_nil, if_zero, is_zero, remove, set};
use super::lifecycle::now;

pub(super) fn volume(object: &mut Value, old: Option<&Value>) {
    each(object, "spec", &mut |spec: &mut Value| {
        if_zero(spec, "persistentVolumeReclaimPolicy", "Retain");
        if_nil(spec, "volumeMode", "Filesystem");
        source(spec);
    });
    if old.is_none() {
        set(object, "status", json!({"phase": "Pending", "lastPhaseTransitionTime": now(object)}));
    }
}

pub(super) fn attachment(object: &mut Value) {
    each(object, "spec.source.inlineVolumeSpec", &mut source);
}

fn source(spec: &mut Value) {
    each(spec, "hostPath", &mut |path: &mut Value| if_nil(path, "type", ""));
    each(spec, "iscsi", &mut |iscsi: &mut Value| if_zero(iscsi, "iscsiInterface", "default"));
    each(spec, "rbd", &mut |rbd: &mut Value| {
        if_zero(rbd, "pool", "rbd");
        if_zero(rbd, "user", "admin");
        if_zero(rbd, "keyring", "/etc/ceph/keyring");
    });
    each(spec, "azureDisk", &mut |disk: &mut Value| {
        if_nil(disk, "cachingMode", "ReadWrite");
        if_nil(disk, "fsType", "ext4");
        if_nil(disk, "kind", "Shared");
        if_nil(disk, "readOnly", false);
    });
    each(spec, "scaleIO", &mut |scale: &mut Value| {
        if_zero(scale, "storageMode", "ThinProvisioned");
        if_zero(scale, "fsType", "xfs");
    });
}

pub(super) fn claim(object: &mut Value, old: Option<&Value>) {
    let had_source: bool = old.is_some_and(|old: &Value| !old["spec"]["dataSourceRef"].is_null());
    each(object, "spec", &mut |spec: &mut Value| {
        if_nil(spec, "volumeMode", "Filesystem");
        if !had_source {
            drop_unusable_source(spec);
        }
        for (from, to) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
            let named: &Value = &spec[from];
            if named.is_object() && is_zero(&named["namespace"]) {
                let copy: Value = json!({"apiGroup": named["apiGroup"], "kind": named["kind"], "name": named["name"]});
                if_nil(spec, to, copy);
            }
        }
    });
    // Validation sees a new claim with no phase. Reading it back from storage gives it one.
    if old.is_some() {
        each(object, "status", &mut |status: &mut Value| if_zero(status, "phase", "Pending"));
    }
}

/// Sources in other namespaces are behind a feature gate that is off, and `dataSource` alone takes only two kinds.
fn drop_unusable_source(spec: &mut Value) {
    if !is_zero(&spec["dataSourceRef"]["namespace"]) {
        remove(spec, &["dataSourceRef"]);
    }
    let source: &Value = &spec["dataSource"];
    let is_known: bool = matches!(
        (source["apiGroup"].as_str().unwrap_or_default(), source["kind"].as_str()),
        ("", Some("PersistentVolumeClaim")) | ("snapshot.storage.k8s.io", Some("VolumeSnapshot"))
    );
    if !is_known && spec["dataSourceRef"].is_null() {
        remove(spec, &["dataSource"]);
    }
}

pub(super) fn class(object: &mut Value) {
    if_nil(object, "reclaimPolicy", "Delete");
    if_nil(object, "volumeBindingMode", "Immediate");
}

pub(super) fn driver(object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| {
        if_nil(spec, "attachRequired", true);
        for flag in ["podInfoOnMount", "requiresRepublish", "seLinuxMount", "storageCapacity"] {
            if_nil(spec, flag, false);
        }
        if_nil(spec, "fsGroupPolicy", "ReadWriteOnceWithFSType");
        if_zero(spec, "volumeLifecycleModes", json!(["Persistent"]));
        // Behind a feature gate that is off.
        remove(spec, &["nodeAllocatableUpdatePeriodSeconds"]);
    });
}
