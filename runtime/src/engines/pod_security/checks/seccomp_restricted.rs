//! Each container, or the pod for it, must turn seccomp on.

use super::run_as_non_root::without;
use crate::engines::pod_security::Violation;
use crate::engines::pod_security::pod::Pod;

pub(super) fn check(pod: &Pod<'_>, minor: u32) -> Option<Violation> {
    super::seccomp_baseline::check(pod, minor).or_else(|| {
        without(pod, "seccompProfile").report(pod, "seccompProfile", |found| {
            format!(
                r#"pod or {} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#,
                found.who()
            )
        })
    })
}
