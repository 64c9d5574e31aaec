//! A Windows container must not run as a process of the node.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Setter, Strict, is_on};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let is_host_process = |setter: &Setter<'_>| is_on(setter.security.part("windowsOptions").part("hostProcess"));
    Offenders::among(pod.setters, "windowsOptions.hostProcess", is_host_process).report(pod, "hostProcess", |found| {
        format!("{} must not set securityContext.windowsOptions.hostProcess=true", found.who())
    })
}
