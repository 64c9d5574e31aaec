//! What a new Pod gets once it has been mutated: its status, and the fields that follow from its labels and annotations.

use bumpalo::Bump;

use crate::scheme::defaults::pod_resources::COMPUTE;
use crate::scheme::edit::{append, each, each_container, equal, exactly, fill, is_map, list, set, text, within};
use crate::scheme::quantity::Quantity;
use crate::values::Value;

const APPARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn create<'a>(arena: &'a Bump, pod: &mut Value<'a>) {
    let (metadata, spec) = (pod.at("metadata"), pod.at("spec"));
    let mut status = exactly(arena, [("phase", "Pending".into()), ("qosClass", qos_class(spec).into())]);
    if !spec.at("schedulingGates").items().is_empty() {
        let gated = [
            ("type", "PodScheduled".into()),
            ("status", "False".into()),
            ("reason", "SchedulingGated".into()),
            ("message", "Scheduling is blocked due to non-empty scheduling gates".into()),
            ("lastProbeTime", Value::Null),
            ("lastTransitionTime", *metadata.at("creationTimestamp")),
        ];
        append(arena, &mut status, "conditions", [exactly(arena, gated)]);
    }
    set(arena, pod, "status", status);
    within(arena, pod, "spec", |spec| {
        merge_label_keys(arena, spec, metadata.at("labels"));
        if spec.at("os").str_at("name") != "windows" {
            copy_apparmor(arena, spec, metadata.at("annotations"));
        }
    });
}

fn qos_class(spec: &Value<'_>) -> &'static str {
    let holders = if is_map(spec.at("resources")) {
        [std::slice::from_ref(spec), &[]]
    } else {
        [spec.at("containers").items(), spec.at("initContainers").items()]
    };
    let (mut asks_for_any, mut is_guaranteed) = (false, true);
    for holder in holders.into_iter().flatten() {
        for name in COMPUTE {
            let [request, limit] = ["requests", "limits"]
                .map(|side| Quantity::of(holder.at("resources").at(side).at(name)).unwrap_or_default().nanos);
            asks_for_any |= request > 0 || limit > 0;
            is_guaranteed &= limit > 0 && request == limit;
        }
    }
    match (asks_for_any, is_guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}

/// Each of `matchLabelKeys` and `mismatchLabelKeys` becomes a requirement on the value of the pod's own label.
fn merge_label_keys<'a>(arena: &'a Bump, spec: &mut Value<'a>, labels: &Value<'a>) {
    let merge = |term: &mut Value<'a>| {
        for (field, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            let keys = term.at(field).items().iter().filter(|key| !labels.at(text(key)).is_null());
            let requirements = keys.map(|key| {
                let values = list(arena, [*labels.at(text(key))]);
                exactly(arena, [("key", *key), ("operator", operator.into()), ("values", values)])
            });
            each(arena, term, "labelSelector", |selector| {
                append(arena, selector, "matchExpressions", requirements.clone())
            });
        }
    };
    each(arena, spec, "topologySpreadConstraints", merge);
    for path in ["affinity.podAffinity", "affinity.podAntiAffinity"] {
        each(arena, spec, path, |affinity| {
            each(arena, affinity, "requiredDuringSchedulingIgnoredDuringExecution", merge);
            each(arena, affinity, "preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm", merge);
        });
    }
}

/// A container's deprecated annotation becomes its field, unless the pod's own profile already says the same.
fn copy_apparmor<'a>(arena: &'a Bump, spec: &mut Value<'a>, annotations: &Value<'a>) {
    if !annotations.entries().iter().any(|(key, _)| text(key).starts_with(APPARMOR)) {
        return;
    }
    let of_pod = spec.at("securityContext").at("appArmorProfile");
    each_container(arena, spec, |container| {
        let profile = match annotations.str_at(&format!("{APPARMOR}{}", container.str_at("name"))) {
            "runtime/default" => exactly(arena, [("type", "RuntimeDefault".into())]),
            "unconfined" => exactly(arena, [("type", "Unconfined".into())]),
            other => match other.strip_prefix("localhost/") {
                Some(name) if !name.is_empty() && name.trim() == name && name.len() <= 4095 => {
                    exactly(arena, [("type", "Localhost".into()), ("localhostProfile", name.into())])
                }
                _ => return,
            },
        };
        if !equal(&profile, of_pod) {
            within(arena, container, "securityContext", |context| fill(arena, context, "appArmorProfile", profile));
        }
    });
}
