//! A Job's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{fill, fill_zero, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, job: &mut Value<'a>) {
    within(arena, job, "spec", |spec| fill_spec(arena, spec));
    let labels = job.at("spec").at("template").at("metadata").at("labels");
    if !labels.is_null() {
        within(arena, job, "metadata", |metadata| fill(arena, metadata, "labels", *labels));
    }
}

fn fill_spec<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    if spec.at("parallelism").is_null() {
        fill(arena, spec, "completions", Value::Int(1));
    }
    fill(arena, spec, "parallelism", Value::Int(1));
    let retries = if spec.at("backoffLimitPerIndex").is_null() { 6 } else { i32::MAX };
    fill(arena, spec, "backoffLimit", i64::from(retries));
    fill(arena, spec, "completionMode", "NonIndexed");
    fill(arena, spec, "suspend", false);
    fill(arena, spec, "manualSelector", false);
    let replacement = if spec.at("podFailurePolicy").is_null() { "TerminatingOrFailed" } else { "Failed" };
    fill(arena, spec, "podReplacementPolicy", replacement);
}

/// In a Job, and in a CronJob's template.
pub(super) fn condition_pattern<'a>(arena: &'a Bump, pattern: &mut Value<'a>) {
    fill_zero(arena, pattern, "status", "True");
}
