//! Stands for `rego` without that feature.

use celadmit::PolicySet;
use celadmit::host::Reads;
use celadmit_manifest::document::Document;

use super::lookups::Lookups;

pub(crate) fn unknown_parameters(_: &PolicySet, _: &Document) -> Vec<(String, String)> {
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
