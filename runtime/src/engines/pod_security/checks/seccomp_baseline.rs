//! Seccomp must not be turned off.

use super::app_armor::unconfined;
use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::quoted;
use crate::engines::pod_security::pod::Pod;

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    unconfined(pod, "seccompProfile").report(pod, "seccompProfile", |found| {
        format!("{} must not set securityContext.seccompProfile.type to {}", found.who(), quoted(&found.values))
    })
}
