//! A pod may have only volumes that reach neither the node nor storage of its own choosing.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, listed};
use crate::engines::pod_security::pod::{Pod, Strict};

const ALLOWED: [&str; 9] = [
    "projected",
    "configMap",
    "secret",
    "emptyDir",
    "persistentVolumeClaim",
    "csi",
    "downwardAPI",
    "ephemeral",
    "image",
];
/// A message calls a volume by the first of these that it has, and any other `unknown`.
const NAMED: [&str; 21] = [
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "gitRepo",
    "nfs",
    "iscsi",
    "glusterfs",
    "rbd",
    "flexVolume",
    "cinder",
    "cephfs",
    "flocker",
    "fc",
    "azureFile",
    "vsphereVolume",
    "quobyte",
    "azureDisk",
    "photonPersistentDisk",
    "portworxVolume",
    "scaleIO",
    "storageos",
];

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for (position, volume) in pod.spec.part("volumes").members().iter().enumerate() {
        let has = |source: &&&str| !volume.at(source).is_null();
        if ALLOWED.iter().find(has).is_none() {
            let source = NAMED.iter().find(has).copied();
            offenders.names.push(volume.str_at("name"));
            offenders.fields.push(format!("spec.volumes[{position}].{}", source.unwrap_or("name")));
            offenders.with(source.unwrap_or("unknown"));
        }
    }
    offenders.report(pod, "restricted volume types", |found| {
        format!(
            "{} {} {}",
            listed("volume", &found.names),
            found.uses(),
            listed("restricted volume type", &found.values)
        )
    })
}
