//! Stands for `rego` without that feature.

use celadmit::PolicySet;
use serde_json::Value;

use super::entries::Webhook;
use super::wanted::Wanted;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {}

pub(super) fn register<'a>(_: &PolicySet, _: &mut Vec<Wanted<'a>>) -> Option<(Webhook<'a>, String)> {
    None
}

pub(super) fn definitions(_: &PolicySet, _: &Arguments, _: &Value) -> Vec<Value> {
    Vec::new()
}
