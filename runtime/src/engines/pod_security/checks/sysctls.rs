//! A pod may set only the sysctls that affect no other pod.

use super::allows;
use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, joined};
use crate::engines::pod_security::pod::{Pod, Strict, text};

const SAFE: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

pub(super) fn check(pod: &Pod<'_>, minor: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for (position, sysctl) in pod.security().part("sysctls").members().iter().enumerate() {
        let name = text(sysctl.part("name"));
        if !allows(&SAFE, name, minor) {
            offenders.names.push(name);
            offenders.fields.push(format!("spec.securityContext.sysctls[{position}].name"));
        }
    }
    offenders.report(pod, "forbidden sysctls", |found| joined(&found.names))
}
