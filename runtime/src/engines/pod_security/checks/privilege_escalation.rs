//! A container must say that its processes gain no privileges.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Setter, Strict};
use crate::values::Value;

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    const FIELD: &str = "allowPrivilegeEscalation";
    let may_escalate = |container: &Setter<'_>| !matches!(container.security.part(FIELD), Value::Bool(false));
    Offenders::among(pod.containers(), FIELD, may_escalate).report(pod, "allowPrivilegeEscalation != false", |found| {
        format!("{} must set securityContext.{FIELD}=false", found.who())
    })
}
