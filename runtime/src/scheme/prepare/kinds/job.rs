//! The selector and labels that tie a Job's pods to it.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill, is_map, set, within};
use crate::scheme::prepare::Kind;
use crate::values::{Value, identical};

const CONTROLLER_UID: &str = "batch.kubernetes.io/controller-uid";

/// The labels of a Job's pods.
pub fn pod_labels<'a>(name: &'a str, uid: &'a str) -> [(&'static str, &'a str); 4] {
    [("job-name", name), ("batch.kubernetes.io/job-name", name), ("controller-uid", uid), (CONTROLLER_UID, uid)]
}

fn template_labels<'a>(job: &Value<'a>) -> &'a Value<'a> {
    job.at("spec").at("template").at("metadata").at("labels")
}

/// A Job without labels takes its template's very map as a default, so the generated labels show in both. That ends if
/// the API server generates a name, which it does on a deep copy.
pub(in crate::scheme::prepare) fn shares_labels(object: &Value<'_>, kind: Kind<'_>) -> bool {
    let (metadata, labels) = (object.at("metadata"), template_labels(object));
    (kind.group, kind.name) == ("batch", "Job")
        && !metadata.at("name").is_null()
        && is_map(labels)
        && identical(metadata.at("labels"), labels)
}

pub(super) fn create<'a>(arena: &'a Bump, job: &mut Value<'a>, shares_labels: bool) {
    if job.at("spec").is_true_at("manualSelector") {
        return;
    }
    let [name, uid] = ["name", "uid"].map(|key| job.at("metadata").str_at(key));
    each(arena, job, "spec.template.metadata", |metadata| {
        within(arena, metadata, "labels", |labels| {
            pod_labels(name, uid).into_iter().for_each(|(key, value)| fill(arena, labels, key, value));
        });
    });
    within(arena, job, "spec", |spec| {
        within(arena, spec, "selector", |selector| {
            within(arena, selector, "matchLabels", |labels| fill(arena, labels, CONTROLLER_UID, uid));
        });
    });
    if shares_labels {
        let labels = *template_labels(job);
        within(arena, job, "metadata", |metadata| set(arena, metadata, "labels", labels));
    }
}
