//! Stands for `rego/` without its feature. The type has no value, so none of this is ever called.

use super::{Identity, Object, Owned};
use crate::values::Error;

/// Gatekeeper's constraints and the objects that Rego looks up. Without the feature `rego` there is none.
#[derive(Clone, Debug)]
pub enum RegoData {}

impl RegoData {
    pub(super) fn receive(&mut self, _: &Owned, _: bool) -> Result<bool, Error> {
        match *self {}
    }

    pub(super) fn set(&mut self, _: Identity<'_>, _: Option<&Object>) {}

    pub(super) fn clear(&mut self, _: &str, _: &str) {}

    pub(super) fn restore(&mut self, _: Identity<'_>, _: Option<&RegoData>) {}

    pub(super) fn is_own(&self, _: Identity<'_>) -> bool {
        match *self {}
    }

    pub(super) fn reads_namespaces(&self) -> bool {
        match *self {}
    }
}
