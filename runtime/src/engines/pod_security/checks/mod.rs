//! The checks, one a file, and the table of the levels and versions at which each applies.

mod app_armor;
mod capabilities_baseline;
mod capabilities_restricted;
mod host_namespaces;
mod host_path_volumes;
mod host_ports;
mod host_probes;
mod host_process;
mod privilege_escalation;
mod privileged;
mod proc_mount;
mod run_as_non_root;
mod run_as_user;
mod se_linux;
mod seccomp_annotations;
mod seccomp_baseline;
mod seccomp_restricted;
mod sysctls;
mod volume_types;

use self::Waiver::{UserNamespace, Windows};
use super::pod::Pod;
use super::{Level, Report, Standard, Violation};
use crate::values::Value;

/// A check takes a pod, and the minor version whose rules apply.
type Check = fn(&Pod<'_>, u32) -> Option<Violation>;
/// The minor versions from the first up to, and without, the second.
type Versions = (u32, u32);

/// The sort of pod that a check leaves alone, from a minor version on.
#[derive(Clone, Copy)]
enum Waiver {
    Windows(u32),
    /// It has `hostUsers: false`.
    UserNamespace(u32),
}

const ON: u32 = u32::MAX;
const ALWAYS: Versions = (0, ON);
const NEVER: Versions = (0, 0);

/// Each check, its versions under `baseline` and under `restricted`, and its waiver, in the order of messages. Where a
/// baseline check ends under `restricted`, a stricter one further down takes over.
static CHECKS: [(Check, Versions, Versions, Option<Waiver>); 20] = [
    (app_armor::check, ALWAYS, ALWAYS, None),
    (capabilities_baseline::check, ALWAYS, (0, 22), None),
    (host_namespaces::check, ALWAYS, ALWAYS, None),
    (host_path_volumes::check, ALWAYS, NEVER, None),
    (host_ports::check, ALWAYS, ALWAYS, None),
    (host_probes::check, (34, ON), (34, ON), None),
    (privileged::check, ALWAYS, ALWAYS, None),
    (proc_mount::check, ALWAYS, (0, 35), Some(UserNamespace(35))),
    (se_linux::check, ALWAYS, ALWAYS, None),
    (seccomp_annotations::check, (0, 19), (0, 19), None),
    (seccomp_baseline::check, (19, ON), NEVER, None),
    (sysctls::check, ALWAYS, ALWAYS, None),
    (host_process::check, ALWAYS, ALWAYS, None),
    (privilege_escalation::check, NEVER, (8, ON), Some(Windows(25))),
    (capabilities_restricted::check, NEVER, (22, ON), Some(Windows(25))),
    (proc_mount::check, NEVER, (35, ON), None),
    (volume_types::check, NEVER, ALWAYS, None),
    (run_as_non_root::check, NEVER, ALWAYS, Some(UserNamespace(35))),
    (run_as_user::check, NEVER, (23, ON), Some(UserNamespace(35))),
    (seccomp_restricted::check, NEVER, (19, ON), Some(Windows(25))),
];

/// Versions after `newest` have its rules.
pub(super) fn run(pod: &Pod<'_>, standard: Standard, newest: u32) -> Report {
    let asked = standard.minor.and_then(|minor| u32::try_from(minor).ok()).unwrap_or(ON);
    let minor = asked.min(newest).min(ON - 1);
    let is_windows = pod.spec.at("os").str_at("name") == "windows";
    let has_own_users = matches!(pod.spec.at("hostUsers"), Value::Bool(false));
    let mut violations = Vec::new();
    for &(check, baseline, restricted, waiver) in &CHECKS {
        let (first, end) = match standard.level {
            Level::Privileged => break,
            Level::Baseline => baseline,
            Level::Restricted => restricted,
        };
        let is_waived = waiver.is_some_and(|waiver| match waiver {
            Windows(since) => is_windows && minor >= since,
            UserNamespace(since) => has_own_users && minor >= since,
        });
        if (first..end).contains(&minor)
            && !is_waived
            && let Some(violation) = check(pod, minor)
        {
            violations.push(violation);
        }
    }
    Report { standard, violations }
}

/// Whether a table of values, each with the minor version that first allows it, allows one at `minor`.
fn allows(table: &[(&str, u32)], value: &str, minor: u32) -> bool {
    table.iter().any(|&(allowed, since)| allowed == value && since <= minor)
}
