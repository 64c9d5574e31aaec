//! Neither a pod nor a container may ask for the user 0.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Setter, Strict};
use crate::values::Value;

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let is_root =
        |setter: &Setter<'_>| !matches!(setter.security.part("runAsUser"), Value::Null | Value::Int(..=-1 | 1..));
    Offenders::among(pod.setters, "runAsUser", is_root)
        .report(pod, "runAsUser=0", |found| format!("{} must not set runAsUser=0", found.who()))
}
