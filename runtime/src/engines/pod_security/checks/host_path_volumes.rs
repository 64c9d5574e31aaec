//! A pod must not mount the node's files.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, listed};
use crate::engines::pod_security::pod::{Pod, Strict};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for (position, volume) in pod.spec.part("volumes").members().iter().enumerate() {
        if !volume.part("hostPath").is_null() {
            offenders.names.push(volume.str_at("name"));
            offenders.fields.push(format!("spec.volumes[{position}].hostPath"));
        }
    }
    offenders.report(pod, "hostPath volumes", |found| listed("volume", &found.names))
}
