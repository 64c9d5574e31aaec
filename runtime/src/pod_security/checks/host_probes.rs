//! A probe or lifecycle hook must not make the kubelet call another host.

use crate::pod_security::Violation;
use crate::pod_security::offenders::{Offenders, listed};
use crate::pod_security::pod::{Pod, Strict, text};
use crate::value::Value;

const REASON: &str = "probe or lifecycle host";
const HANDLERS: [&[&str]; 5] = [
    &["livenessProbe"],
    &["readinessProbe"],
    &["startupProbe"],
    &["lifecycle", "postStart"],
    &["lifecycle", "preStop"],
];

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders: Offenders<'_> = Offenders::default();
    for container in pod.containers() {
        for path in HANDLERS {
            let handler: &Value<'_> =
                path.iter().fold(container.value, |value: &Value<'_>, key: &&str| value.part(key));
            if handler.is_null() {
                continue;
            }
            for action in ["httpGet", "tcpSocket"] {
                let host: &str = text(handler.part(action).part("host"));
                if !host.is_empty() {
                    offenders.add(container, format_args!("{}.{action}.host", path.join("."))).with(host);
                }
            }
        }
    }
    // This check alone sorts its containers.
    offenders.names.sort_unstable();
    offenders.names.dedup();
    offenders.report(pod, REASON, |found: &Offenders<'_>| {
        format!("{} {} {}", found.who(), found.uses(), listed(REASON, &found.values))
    })
}
