//! Before seccomp had a field, annotations must not turn it off.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, counted, joined};
use crate::engines::pod_security::pod::{Pod, text};

const OF_POD: &str = "seccomp.security.alpha.kubernetes.io/pod";
const OF_CONTAINER: &str = "container.seccomp.security.alpha.kubernetes.io/";

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    let is_container = |name| pod.containers().iter().any(|container| container.value.str_at("name") == name);
    for (key, value) in pod.annotations.entries() {
        let (key, profile) = (text(key), text(value));
        let confines = matches!(profile, "runtime/default" | "docker/default") || profile.starts_with("localhost/");
        if !confines && (key == OF_POD || key.strip_prefix(OF_CONTAINER).is_some_and(is_container)) {
            let shown = offenders.add_annotation(key, profile);
            offenders.with(shown);
        }
    }
    offenders.report(pod, "seccompProfile", |found| {
        format!("forbidden {} {}", counted("annotation", found.values.len()), joined(&found.values))
    })
}
