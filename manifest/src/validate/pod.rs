//! A Pod, and the little of its spec that an update may change.

use std::collections::BTreeSet;

use serde_json::Value;

use super::generated::{Comparison, is_exported, is_only_new_exported};
use super::{Field, pod_spec};

const CONTAINERS: [&str; 2] = ["containers", "initContainers"];

pub(super) fn check(pod: &Field<'_>, old: Option<&Value>) {
    let spec = pod.get("spec");
    pod_spec::check(&spec);
    for list in CONTAINERS {
        spec.each(list, |container| {
            let image = container.get("image");
            if image.text().trim() != image.text() {
                image.invalid("remove the white space at its start or end");
            }
        });
    }
    if let Some(old) = old.filter(|old| !is_only_new_exported(pod.value, old)) {
        update(&spec, old);
    }
}

fn update(spec: &Field<'_>, old_pod: &Value) {
    let old = spec.with(&old_pod["spec"]);
    let has_any_additions = is_exported(old_pod)
        || old.get("runtimeClassName").is_set()
        || old_pod["metadata"]["annotations"]["kubernetes.io/limit-ranger"].is_string();
    for list in CONTAINERS {
        let (count, before) = (spec.get(list).list().len(), old.get(list).list().len());
        if count > before || (count < before && !has_any_additions) {
            return spec.get(list).forbidden("an update may not add or remove containers: create a new Pod");
        }
    }
    let (deadline, before) = (spec.get("activeDeadlineSeconds"), old.get("activeDeadlineSeconds"));
    if before.is_set() && deadline.number() > before.number() {
        return deadline.invalid(format_args!("may only be lowered from {}", before.number()));
    } else if before.is_set() && !deadline.is_set() && !has_any_additions {
        deadline.invalid("may not be removed once it is set");
    }
    if !has_any_additions && !tolerations(&old.get("tolerations")).is_subset(&tolerations(&spec.get("tolerations"))) {
        spec.get("tolerations").forbidden("an update may only add tolerations, or change their tolerationSeconds");
    }

    let is_gated = !old.get("schedulingGates").is_empty();
    let has_new_image = CONTAINERS.into_iter().any(|list| {
        spec.get(list).list().iter().zip(old.get(list).list()).any(|(new, old)| new["image"] != old["image"])
    });
    let mutable = |name: &str| match name {
        "image" | "activeDeadlineSeconds" | "tolerations" | "schedulingGates" => true,
        "nodeSelector" | "nodeAffinity" => is_gated,
        // Its default follows the image, which may have changed since the Pod was created.
        "imagePullPolicy" => has_any_additions || has_new_image,
        _ => false,
    };
    if let Some(name) = (Comparison { has_any_additions, mutable: &mutable }).changed_field(spec.value, old.value) {
        spec.forbidden(format_args!(
            "`{name}` has changed, but an update may change only images, activeDeadlineSeconds and tolerations: create a \
            new Pod, or use the subresource `resize` for resources"
        ));
    }
}

fn tolerations<'a>(list: &'a Field<'_>) -> BTreeSet<[&'a str; 4]> {
    list.items().map(|item| ["key", "operator", "value", "effect"].map(|name| item.text_of(name))).collect()
}
