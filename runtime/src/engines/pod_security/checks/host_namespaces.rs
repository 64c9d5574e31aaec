//! A pod must not share the node's network, processes or IPC.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, joined};
use crate::engines::pod_security::pod::{Pod, Strict, is_on};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for field in ["hostNetwork", "hostPID", "hostIPC"] {
        if is_on(pod.spec.part(field)) {
            offenders.names.push(field);
            offenders.fields.push(format!("spec.{field}"));
        }
    }
    offenders.report(pod, "host namespaces", |found| joined(found.names.iter().map(|field| format!("{field}=true"))))
}
