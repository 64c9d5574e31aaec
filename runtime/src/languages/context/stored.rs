//! How an expression reads the cluster's objects.

use crate::values::{Lookup, Value};

/// The objects that a lookup asks for.
#[derive(Clone, Copy)]
pub(crate) struct Objects<'o> {
    pub api_version: &'o str,
    pub resource: &'o str,
    /// Empty for a cluster-scoped resource, and without a name for all namespaces.
    pub namespace: &'o str,
    pub name: Option<&'o str>,
}

/// The cluster, as one request sees it.
pub(crate) trait Stored {
    /// Hands `each` the objects, and gives their kind. `Absent` if the cluster has no such resource in such a scope.
    fn search<'s>(&'s self, objects: Objects<'_>, each: &mut dyn FnMut(&'s Value<'s>)) -> Lookup<&'s str>;
}
