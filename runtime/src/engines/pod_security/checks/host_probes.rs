//! A probe or lifecycle hook must not make the kubelet call another host.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, listed};
use crate::engines::pod_security::pod::{Pod, Strict, text};

const REASON: &str = "probe or lifecycle host";

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for container in pod.containers() {
        let (own, lifecycle) = (container.value, container.value.part("lifecycle"));
        let handlers = [
            ("livenessProbe", own.part("livenessProbe")),
            ("readinessProbe", own.part("readinessProbe")),
            ("startupProbe", own.part("startupProbe")),
            ("lifecycle.postStart", lifecycle.part("postStart")),
            ("lifecycle.preStop", lifecycle.part("preStop")),
        ];
        for &(path, handler) in &handlers {
            if handler.is_null() {
                continue;
            }
            for action in ["httpGet", "tcpSocket"] {
                let host = text(handler.part(action).part("host"));
                if !host.is_empty() {
                    offenders.add(container, format_args!("{path}.{action}.host")).with(host);
                }
            }
        }
    }
    // This check alone sorts its containers.
    offenders.names.sort_unstable();
    offenders.names.dedup();
    offenders.report(pod, REASON, |found| format!("{} {} {}", found.who(), found.uses(), listed(REASON, &found.values)))
}
