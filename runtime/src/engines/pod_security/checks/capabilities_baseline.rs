//! A container may add only the capabilities that runtimes grant by default.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, quoted};
use crate::engines::pod_security::pod::{Pod, Strict, text};

const DEFAULT: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    adding_beyond(pod, &DEFAULT).report(pod, "non-default capabilities", must_not_add)
}

pub(super) fn adding_beyond<'a>(pod: &Pod<'a>, allowed: &[&str]) -> Offenders<'a> {
    let mut offenders = Offenders::default();
    for container in pod.containers() {
        for (position, name) in
            container.security.part("capabilities").part("add").members().iter().map(text).enumerate()
        {
            if !allowed.contains(&name) {
                offenders.add(container, format_args!("securityContext.capabilities.add[{position}]")).with(name);
            }
        }
    }
    offenders
}

pub(super) fn must_not_add(found: &Offenders<'_>) -> String {
    format!("{} must not include {} in securityContext.capabilities.add", found.who(), quoted(&found.values))
}
