//! Each container, or the pod for it, must forbid running as root.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Setter, Strict};
use crate::values::Value;

const FIELD: &str = "runAsNonRoot";
const REASON: &str = "runAsNonRoot != true";

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let refuses = |setter: &Setter<'_>| !matches!(setter.security.part(FIELD), Value::Null | Value::Bool(true));
    Offenders::among(pod.setters, FIELD, refuses)
        .report(pod, REASON, |found| format!("{} must not set securityContext.{FIELD}=false", found.who()))
        .or_else(|| {
            without(pod, FIELD)
                .report(pod, REASON, |found| format!("pod or {} must set securityContext.{FIELD}=true", found.who()))
        })
}

/// The containers that neither set a field of `securityContext` nor inherit it from the pod.
#[inline(always)]
pub(super) fn without<'a>(pod: &Pod<'a>, field: &str) -> Offenders<'a> {
    let containers = if pod.security().part(field).is_null() { pod.containers() } else { &[] };
    Offenders::among(containers, field, |container| container.security.part(field).is_null())
}
