//! A container must drop every capability, and may add back only the one for low ports.

use super::capabilities_baseline::{adding_beyond, must_not_add};
use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::Offenders;
use crate::engines::pod_security::pod::{Pod, Setter, Strict, text};

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    const REASON: &str = "unrestricted capabilities";
    let keeps_some = |container: &Setter<'_>| {
        !container.security.part("capabilities").part("drop").members().iter().any(|name| text(name) == "ALL")
    };
    let keeping = Offenders::among(pod.containers(), "capabilities.drop", keeps_some)
        .report(pod, REASON, |found| format!(r#"{} must set securityContext.capabilities.drop=["ALL"]"#, found.who()));
    let adding = adding_beyond(pod, &["NET_BIND_SERVICE"]).report(pod, REASON, must_not_add);
    keeping.into_iter().chain(adding).reduce(|first, second| Violation {
        reason: REASON,
        detail: format!("{}; {}", first.detail, second.detail),
        fields: [first.fields, second.fields].concat(),
    })
}
