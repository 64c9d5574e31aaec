//! A PersistentVolumeClaim, and the spec of a claim template.

use serde_json::Value;

use super::forms::DNS_SUBDOMAIN;
use super::generated::{Comparison, is_exported};
use super::{Field, labels};

const ACCESS_MODES: &[&str] = &["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
const STORAGE: &str = "resources.requests.storage";

pub(super) fn check(claim: &Field<'_>, old: Option<&Value>) {
    spec(&claim.get("spec"));
    if let Some(old) = old {
        update(claim, &claim.with(old));
    }
}

pub(super) fn spec(spec: &Field<'_>) {
    let modes = spec.get("accessModes");
    modes.require("list at least one, such as ReadWriteOnce");
    modes.list().iter().for_each(|mode| modes.with(mode).one_of(ACCESS_MODES));
    let has = |names: &[&str]| modes.items().any(|mode| names.contains(&mode.text()));
    if has(&ACCESS_MODES[3..]) && has(&ACCESS_MODES[..3]) {
        modes.forbidden("ReadWriteOncePod may not stand beside another mode");
    }
    labels::selector(&spec.get("selector"));
    let (resources, request) = (spec.get("resources"), spec.get(STORAGE));
    let storage = resources.key("storage").with(request.value);
    if storage.require("give resources.requests.storage, such as 1Gi") && storage.nanos().is_some_and(|it| it <= 0) {
        storage.invalid("must be more than 0");
    }
    if !spec.get("storageClassName").is_empty() {
        spec.get("storageClassName").form(DNS_SUBDOMAIN);
    }
    spec.get("volumeMode").one_of(&["Block", "Filesystem"]);
}

fn update(claim: &Field<'_>, old: &Field<'_>) {
    let (spec, old_spec) = (claim.get("spec"), old.get("spec"));
    let (storage, before) = (spec.get(STORAGE), old_spec.get(STORAGE).nanos());
    let is_bound = old.text_of("status.phase") == "Bound";
    // A file does not tell whether its claim has been bound since, and so can grow.
    let may_be_bound = is_bound || !is_exported(old.value);
    let mutable = |name: &str| match name {
        "requests" => is_bound || (may_be_bound && storage.nanos() > before),
        "volumeAttributesClassName" => may_be_bound,
        // The cluster fills these in, and so may an update.
        "volumeName" | "storageClassName" => !spec.get(name).is_set() || !old_spec.get(name).is_set(),
        _ => false,
    };
    let comparison = Comparison { has_any_additions: is_exported(old.value), mutable: &mutable };
    if let Some(name) = comparison.changed_field(spec.value, old_spec.value) {
        spec.forbidden(format_args!(
            "`{name}` has changed, but a claim can only grow, once it is bound: make a new claim"
        ));
    }
    if storage.nanos() < before && storage.nanos() <= old.get("status.capacity.storage").nanos() {
        storage.forbidden("a volume cannot shrink: ask for at least as much as before");
    }
    claim.get("volumeMode").with(&spec.value["volumeMode"]).immutable(&old_spec.value["volumeMode"]);
}
