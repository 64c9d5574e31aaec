//! A container must keep the masks on `/proc`.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, quoted};
use crate::engines::pod_security::pod::{Pod, Strict, text};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for container in pod.containers() {
        let mount = container.security.part("procMount");
        if !mount.is_null() && text(mount) != "Default" {
            offenders.add(container, "securityContext.procMount").with(text(mount));
        }
    }
    offenders.report(pod, "procMount", |found| {
        format!("{} must not set securityContext.procMount to {}", found.who(), quoted(&found.values))
    })
}
