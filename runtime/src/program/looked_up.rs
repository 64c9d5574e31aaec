//! The resources that a policy looks up.

use super::{Kind, Policy, Program, split_api_version};

/// A resource that a Kyverno policy reads with `resource.Get` or `resource.List`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LookedUp {
    /// Such as `apps/v1`.
    pub api_version: &'static str,
    /// Such as `deployments`.
    pub resource: &'static str,
    /// `None` for a custom resource whose CRD was not compiled in, unless the policy names its kind.
    pub kind: Option<&'static str>,
}

impl LookedUp {
    #[doc(hidden)]
    pub const fn new(api_version: &'static str, resource: &'static str, kind: Option<&'static str>) -> Self {
        LookedUp { api_version, resource, kind }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &'static str {
        split_api_version(self.api_version).0
    }

    /// Whether the objects of a kind may be among its own. Without a CRD, any unknown kind of its group may.
    pub(crate) fn may_cover(&self, program: &Program, (group, kind): (&str, &str)) -> bool {
        self.group() == group
            && self.kind.map_or_else(|| program.kind_in_group(group, kind).is_none(), |own| own == kind)
    }
}

impl Policy {
    /// The resources that it looks up, sorted. Only a Kyverno policy has any.
    pub fn lookups(&self) -> &'static [LookedUp] {
        self.kyverno.map_or(&[], |kyverno| kyverno.lookups)
    }
}

impl Program {
    /// The kind of a resource that is built in, or whose CRD was compiled in.
    pub(crate) fn resource(&self, api_version: &str, resource: &str) -> Option<&'static Kind> {
        let (group, version) = split_api_version(api_version);
        self.kinds().find(|known| (known.resource, known.group, known.version) == (resource, group, version))
    }
}
