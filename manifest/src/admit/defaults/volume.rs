//! The defaults of volumes and their sources, in a pod spec or in a PersistentVolume.

use serde_json::{Map, Value};

use super::pod_spec::pull_policy;
use crate::admit::edit::{entries, fill, set, text};

pub(super) fn apply(type_name: &str, value: &mut Value) {
    match type_name {
        "Volume" if entries(value).all(|(key, _)| key == "name") => {
            set(value, "emptyDir", Map::new());
        }
        "SecretVolumeSource" | "ConfigMapVolumeSource" | "DownwardAPIVolumeSource" | "ProjectedVolumeSource" => {
            fill(value, "defaultMode", 0o644);
        }
        "ServiceAccountTokenProjection" => fill(value, "expirationSeconds", 3600),
        "HostPathVolumeSource" => fill(value, "type", ""),
        "ImageVolumeSource" => fill(value, "pullPolicy", pull_policy(text(&value["reference"]))),
        "PersistentVolumeClaimSpec" => fill(value, "volumeMode", "Filesystem"),
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => fill(value, "iscsiInterface", "default"),
        "RBDVolumeSource" | "RBDPersistentVolumeSource" => {
            fill(value, "pool", "rbd");
            fill(value, "user", "admin");
            fill(value, "keyring", "/etc/ceph/keyring");
        }
        "AzureDiskVolumeSource" => {
            fill(value, "cachingMode", "ReadWrite");
            fill(value, "kind", "Shared");
            fill(value, "fsType", "ext4");
            fill(value, "readOnly", false);
        }
        "ScaleIOVolumeSource" | "ScaleIOPersistentVolumeSource" => {
            fill(value, "storageMode", "ThinProvisioned");
            fill(value, "fsType", "xfs");
        }
        _ => {}
    }
}
