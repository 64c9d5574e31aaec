//! Gatekeeper's `Config` and `SyncSet`: the kinds to sync, and the namespaces that each of its processes leaves out.

use crate::program::rego::constraint::matches_glob;
use crate::values::Value;

/// The group, version and kind of what it syncs.
pub(super) fn synced<'a>(config: &Value<'a>) -> impl Iterator<Item = [&'a str; 3]> + use<'a> {
    let spec = config.at("spec");
    (spec.at("sync").at("syncOnly").items().iter().chain(spec.at("gvks").items()))
        .map(|entry| ["group", "version", "kind"].map(|key| entry.str_at(key)))
}

/// `process` is `webhook`, `audit` or `sync`.
pub(super) fn excludes(config: &Value<'_>, process: &str, namespace: &str) -> bool {
    let any = |list: &Value<'_>, test: &dyn Fn(&str) -> bool| list.items().iter().filter_map(Value::as_str).any(test);
    config.at("spec").at("match").items().iter().any(|entry| {
        any(entry.at("processes"), &|listed| listed == "*" || listed == process)
            && any(entry.at("excludedNamespaces"), &|glob| matches_glob(glob, namespace))
    })
}
