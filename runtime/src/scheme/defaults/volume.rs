//! The defaults of volumes and their sources, in a pod spec or in a PersistentVolume.

use super::Defaulter;
use super::pod_spec::fill_pull_policy;
use crate::scheme::edit::{fill, set, text};
use crate::values::{EMPTY_MAP, Value};

pub(super) fn of_type(name: &str) -> Option<Defaulter> {
    let defaulter: Defaulter = match name {
        "Volume" => |arena, volume| {
            if volume.entries().iter().all(|(key, _)| text(key) == "name") {
                set(arena, volume, "emptyDir", EMPTY_MAP);
            }
        },
        "SecretVolumeSource" | "ConfigMapVolumeSource" | "DownwardAPIVolumeSource" | "ProjectedVolumeSource" => {
            |arena, source| fill(arena, source, "defaultMode", Value::Int(0o644))
        }
        "ServiceAccountTokenProjection" => |arena, token| fill(arena, token, "expirationSeconds", Value::Int(3600)),
        "HostPathVolumeSource" => |arena, source| fill(arena, source, "type", ""),
        "ImageVolumeSource" => |arena, source| fill_pull_policy(arena, source, "pullPolicy", "reference"),
        "PersistentVolumeClaimSpec" => |arena, spec| fill(arena, spec, "volumeMode", "Filesystem"),
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => {
            |arena, source| fill(arena, source, "iscsiInterface", "default")
        }
        "RBDVolumeSource" | "RBDPersistentVolumeSource" => |arena, source| {
            fill(arena, source, "pool", "rbd");
            fill(arena, source, "user", "admin");
            fill(arena, source, "keyring", "/etc/ceph/keyring");
        },
        "AzureDiskVolumeSource" => |arena, source| {
            fill(arena, source, "cachingMode", "ReadWrite");
            fill(arena, source, "kind", "Shared");
            fill(arena, source, "fsType", "ext4");
            fill(arena, source, "readOnly", false);
        },
        "ScaleIOVolumeSource" | "ScaleIOPersistentVolumeSource" => |arena, source| {
            fill(arena, source, "storageMode", "ThinProvisioned");
            fill(arena, source, "fsType", "xfs");
        },
        _ => return None,
    };
    Some(defaulter)
}
