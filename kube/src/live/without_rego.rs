//! Stands for `rego` without that feature.

use celadmit::{MemoryCluster, PolicySet};

use super::Decider;
use super::json::Json;
use super::kinds::Watched;
use super::store::{Key, Snapshot};
use crate::Error;

pub(super) fn always(_: &PolicySet) -> Result<Vec<Watched>, Error> {
    Ok(Vec::new())
}

pub(super) fn resource(_: Watched) -> Option<String> {
    None
}

#[derive(Clone)]
pub(super) struct Inventory;

impl Inventory {
    pub(super) fn new(_: &PolicySet, _: &MemoryCluster) -> Self {
        Inventory
    }

    pub(super) fn read_configs(&mut self, _: &MemoryCluster) {}

    pub(super) fn is_read(&self) -> bool {
        false
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = Watched> {
        std::iter::empty()
    }

    pub(super) fn gap(&self, _: &str) -> Option<&str> {
        None
    }

    pub(super) fn unsynced(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Snapshot {
    pub(super) fn survey_inventory(&mut self) {}

    pub(super) fn ignores(_: Watched, _: &Key) -> bool {
        false
    }

    pub(super) fn apply_gatekeepers(&mut self, _: Watched, _: &Key, _: Json<'_>) -> bool {
        false
    }
}

impl Decider {
    /// Without Rego there are no constraints.
    pub fn constrains(&self, _: &str, _: Option<&str>) -> bool {
        false
    }
}
