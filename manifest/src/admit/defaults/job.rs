//! A Job's defaults, and the selector and labels that tie its pods to it.

use serde_json::Value;

use crate::admit::edit::{fill, set, text, within};

const CONTROLLER_UID: &str = "batch.kubernetes.io/controller-uid";

pub(super) fn apply(job: &mut Value, old: Option<&Value>) {
    within(job, "spec", fill_spec);
    let shares_labels = job["spec"]["template"]["metadata"]["labels"].is_object();
    if old.is_none() && job["spec"]["manualSelector"] != true {
        generate_selector(job);
    }
    // A Job without labels takes its template's very map, so the generated labels show in both.
    if shares_labels {
        take_template_labels(job);
    }
}

/// The API server generates a name on a deep copy of the Job, whose labels are then no longer the template's very map.
pub(super) fn before_naming(job: &mut Value) {
    if job["metadata"]["name"].is_null() {
        take_template_labels(job);
    }
}

fn take_template_labels(job: &mut Value) {
    if let Some(labels) = job["spec"]["template"]["metadata"].get("labels").cloned() {
        within(job, "metadata", |metadata| fill(metadata, "labels", labels));
    }
}

fn fill_spec(spec: &mut Value) {
    if spec["parallelism"].is_null() {
        fill(spec, "completions", 1);
    }
    fill(spec, "parallelism", 1);
    fill(spec, "backoffLimit", if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX });
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "suspend", false);
    fill(spec, "manualSelector", false);
    let replacement = if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" };
    fill(spec, "podReplacementPolicy", replacement);
}

/// In a Job, and in a CronJob's template.
pub(super) fn fill_condition_pattern(pattern: &mut Value) {
    if text(&pattern["status"]).is_empty() {
        set(pattern, "status", "True");
    }
}

/// The labels of a Job's pods.
pub(in crate::admit) fn labels<'a>(name: &'a str, uid: &'a str) -> [(&'static str, &'a str); 4] {
    [("job-name", name), ("batch.kubernetes.io/job-name", name), ("controller-uid", uid), (CONTROLLER_UID, uid)]
}

fn generate_selector(job: &mut Value) {
    let [name, uid] = ["name", "uid"].map(|key| text(&job["metadata"][key]).to_owned());
    if let Some(metadata) = job.pointer_mut("/spec/template/metadata") {
        for (key, value) in labels(&name, &uid) {
            within(metadata, "labels", |labels| fill(labels, key, value));
        }
    }
    within(job, "spec", |spec| {
        within(spec, "selector", |selector| {
            within(selector, "matchLabels", |labels| fill(labels, CONTROLLER_UID, uid));
        });
    });
}
