//! A container must not take a port of the node.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, counted, joined};
use crate::engines::pod_security::pod::{Pod, Strict};
use crate::values::Value;

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = Offenders::default();
    for container in pod.containers() {
        for (position, port) in container.value.part("ports").members().iter().enumerate() {
            let number = match port.part("hostPort") {
                Value::Null | Value::Int(0) => continue,
                Value::Int(number) => number.to_string(),
                _ => "<not an integer>".into(),
            };
            offenders.add(container, format_args!("ports[{position}].hostPort")).with(number);
        }
    }
    offenders.report(pod, "hostPort", |found| {
        format!(
            "{} {} {} {}",
            found.who(),
            found.uses(),
            counted("hostPort", found.values.len()),
            joined(&found.values)
        )
    })
}
