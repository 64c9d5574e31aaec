//! A container must not be privileged.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Strict, is_on};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    Offenders::among(pod.containers(), "privileged", |container| is_on(container.security.part("privileged"))).report(
        pod,
        "privileged",
        |found| format!("{} must not set securityContext.privileged=true", found.who()),
    )
}
