//! Recognises the objects that configure Gatekeeper. The compiler needs that without the feature `rego` too.

/// The name of the one `Config` that counts. Gatekeeper refuses one of another name.
pub const CONFIG_NAME: &str = "config";
/// Its namespace. Gatekeeper obeys only the `Config` in its own, since any other could be a tenant's.
pub const CONFIG_NAMESPACE: &str = "gatekeeper-system";
/// Its kind.
pub const CONFIG_KIND: &str = "Config";

/// Whether a kind is Gatekeeper's `Config`.
pub fn is_config(group: &str, kind: &str) -> bool {
    (group, kind) == ("config.gatekeeper.sh", CONFIG_KIND)
}

/// Whether objects of a kind configure Gatekeeper.
pub fn is_config_or_sync_set(group: &str, kind: &str) -> bool {
    is_config(group, kind) || (group, kind) == ("syncset.gatekeeper.sh", "SyncSet")
}

/// Whether a `Config` of this namespace counts. One in a file may name none.
pub fn is_home(namespace: &str) -> bool {
    matches!(namespace, "" | CONFIG_NAMESPACE)
}
