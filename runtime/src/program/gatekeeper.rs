//! Gatekeeper's own objects and enforcement points. The compiler and hosts need them without the feature `rego` too.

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

/// The API group of constraints.
pub const CONSTRAINTS: &str = "constraints.gatekeeper.sh";

/// Who asks, as scoped enforcement actions name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnforcementPoint {
    /// `validation.gatekeeper.sh`.
    #[default]
    Webhook,
    /// `audit.gatekeeper.sh`.
    Audit,
    /// `gator.gatekeeper.sh`.
    Gator,
}

/// How Gatekeeper's constraints and OPA's rules are asked. The default is as by Gatekeeper's webhook.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ReviewOptions {
    pub(crate) point: EnforcementPoint,
    pub(crate) as_registered: bool,
    pub(crate) in_inventory: bool,
}

impl ReviewOptions {
    /// The enforcement point picks among scoped actions. Under gator, OPA's rules do not run.
    pub fn new(point: EnforcementPoint) -> Self {
        ReviewOptions { point, ..Self::default() }
    }

    /// Leaves out what a webhook for the template or the rules alone would not be sent, such as most deletes.
    pub fn as_registered(self, as_registered: bool) -> Self {
        ReviewOptions { as_registered, ..self }
    }

    /// Says that the inventory may hold the object that is being created. A rule that searches the inventory then does
    /// not find that object.
    pub fn in_inventory(self, in_inventory: bool) -> Self {
        ReviewOptions { in_inventory, ..self }
    }
}
