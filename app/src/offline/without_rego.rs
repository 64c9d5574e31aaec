//! Stands for `rego` without that feature.

use std::time::SystemTime;

use celadmit::host::Reads;
use celadmit::{MemoryCluster, PolicySet};
use celadmit_manifest::document::Document;

use super::lookups::{Kinds, Lookups};
use super::template::Template;
use crate::report::record::Record;

pub(crate) fn unknown_parameters(_: &PolicySet, _: &Document) -> Vec<(String, String)> {
    Vec::new()
}

pub(crate) fn constrained_kinds(_: &MemoryCluster) -> Vec<Kinds<'_>> {
    Vec::new()
}

pub(crate) fn slips(_: &Document) -> Vec<(String, String)> {
    Vec::new()
}

pub(crate) fn state_kinds(_: &PolicySet) -> Option<Vec<&'static str>> {
    Some(Vec::new())
}

pub(super) fn lookups(_: &PolicySet) -> Vec<(&'static str, Lookups)> {
    Vec::new()
}

pub(crate) fn reads_secrets(_: &PolicySet, _: &str) -> bool {
    false
}

pub(crate) fn object_reads(_: &PolicySet, _: &str) -> Vec<&'static Reads> {
    Vec::new()
}

pub(crate) fn templates(_: &PolicySet, _: &MemoryCluster) -> Vec<(Template, Vec<String>)> {
    Vec::new()
}

pub(crate) fn rules(_: &PolicySet) -> Option<&'static str> {
    None
}

pub(crate) fn packages(_: &PolicySet) -> (Vec<&'static str>, &'static [&'static str]) {
    (Vec::new(), &[])
}

pub(crate) fn judge_written(_: &PolicySet, _: &[&str], _: &Document, _: SystemTime) -> Record {
    Record::default()
}
