//! AppArmor must not be turned off, by a field or by an annotation.

use crate::engines::pod_security::Violation;
use crate::engines::pod_security::offenders::{Offenders, counted, quoted};
use crate::engines::pod_security::pod::{Pod, Strict, text};

const ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn check(pod: &Pod<'_>, _: u32) -> Option<Violation> {
    let mut offenders = unconfined(pod, "appArmorProfile");
    let mut annotations = Vec::new();
    for (key, value) in pod.annotations.entries() {
        let (key, profile) = (text(key), text(value));
        if key.starts_with(ANNOTATION)
            && !matches!(profile, "" | "runtime/default")
            && !profile.starts_with("localhost/")
        {
            annotations.push(offenders.add_annotation(key, profile));
        }
    }
    annotations.sort_unstable();
    let is_one = offenders.values.len() + annotations.len() == 1;
    let reason = if is_one { "forbidden AppArmor profile" } else { "forbidden AppArmor profiles" };
    offenders.report(pod, reason, |found| {
        let mut who = vec![found.who()];
        who.extend((!annotations.is_empty()).then(|| counted("annotation", annotations.len())));
        who.retain(|part| !part.is_empty());
        let values = found.values.iter().map(AsRef::<str>::as_ref).chain(annotations.iter().map(String::as_str));
        format!("{} must not set AppArmor profile type to {}", who.join(" and "), quoted(values))
    })
}

/// Those who set an AppArmor or seccomp profile of a type that confines nothing.
#[inline(always)]
pub(super) fn unconfined<'a>(pod: &Pod<'a>, field: &str) -> Offenders<'a> {
    let mut offenders = Offenders::default();
    for setter in pod.setters {
        let profile = setter.security.part(field);
        let kind = text(profile.part("type"));
        if !profile.is_null() && !matches!(kind, "RuntimeDefault" | "Localhost") {
            offenders.add(setter, format_args!("securityContext.{field}.type")).with(kind);
        }
    }
    offenders
}
