//! SELinux options may name only a container's usual types, and no user or role.

use super::allows;
use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, listed};
use crate::engines::pod_security::pod::{Pod, Strict, text};

const TYPES: [(&str, u32); 5] =
    [("", 0), ("container_t", 0), ("container_init_t", 0), ("container_kvm_t", 0), ("container_engine_t", 31)];
const NEVER_SET: [&str; 2] = ["user", "role"];

pub(super) fn check(pod: &Pod<'_>, minor: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    let mut are_set = [false; 2];
    for setter in pod.setters {
        let options = setter.security.part("seLinuxOptions");
        if options.is_null() {
            continue;
        }
        let kind = text(options.part("type"));
        if !allows(&TYPES, kind, minor) {
            offenders.add(setter, "securityContext.seLinuxOptions.type").with(kind);
        }
        for (field, is_set) in NEVER_SET.into_iter().zip(&mut are_set) {
            if !text(options.part(field)).is_empty() {
                offenders.add(setter, format_args!("securityContext.seLinuxOptions.{field}"));
                *is_set = true;
            }
        }
    }
    offenders.report(pod, "seLinuxOptions", |found| {
        let mut faults = Vec::from_iter((!found.values.is_empty()).then(|| listed("type", &found.values)));
        for (field, is_set) in NEVER_SET.into_iter().zip(are_set) {
            faults.extend(is_set.then(|| format!("{field} may not be set")));
        }
        format!("{} set forbidden securityContext.seLinuxOptions: {}", found.who(), faults.join("; "))
    })
}
