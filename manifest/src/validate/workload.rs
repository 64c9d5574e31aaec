//! What the kinds that keep pods running share: a selector, and a template that it matches.

use serde_json::Value;

use super::{Field, labels, pod_spec};

/// The selector and template of a Deployment or ReplicaSet.
pub(super) fn replicated(spec: &Field<'_>, old: Option<&Value>) {
    counts(spec, &["replicas", "minReadySeconds"]);
    if required_selector(spec) {
        pod_spec::template(&spec.get("template"));
        runs_forever(spec);
    }
    immutable_selector(spec, old);
}

pub(super) fn counts(spec: &Field<'_>, paths: &[&str]) {
    paths.iter().for_each(|path| spec.get(path).at_least(0));
}

/// Tells whether the selector can be read. If not, the API server does not look at the template.
pub(super) fn required_selector(spec: &Field<'_>) -> bool {
    let selector = spec.get("selector");
    if !selector.is_set() {
        selector.required("give matchLabels that the template's labels have");
    }
    selects_something(&selector);
    let is_readable = selects_template(spec);
    if !is_readable {
        selector.invalid("is not a valid label selector");
    }
    is_readable
}

pub(super) fn selects_something(selector: &Field<'_>) {
    if selector.is_set() && selector.is_empty() {
        selector.invalid("an empty selector would take every pod: give matchLabels that the template's labels have");
    }
}

/// Checks the selector, and that it matches the template. Tells whether it can be read.
pub(super) fn selects_template(spec: &Field<'_>) -> bool {
    let (selector, labels) = (spec.get("selector"), spec.get("template.metadata.labels"));
    let is_readable = selector.passes(labels::selector);
    if is_readable && !(selector.is_set() && labels::selects(&selector, |key| labels.value.get(key))) {
        mismatch(&labels);
    }
    is_readable
}

pub(super) fn mismatch(labels: &Field<'_>) {
    labels.invalid("`selector` does not match these labels: give the template every label that the selector asks for");
}

pub(super) fn immutable_selector(spec: &Field<'_>, old: Option<&Value>) {
    if let Some(old) = old {
        spec.get("selector").immutable(&old["spec"]["selector"]);
    }
}

pub(super) fn runs_forever(spec: &Field<'_>) {
    let pod = spec.get("template.spec");
    pod.get("restartPolicy").one_of(&["Always"]);
    pod.get("activeDeadlineSeconds").forbid("these pods run until they are replaced: remove it, or use a Job");
}

/// Whether a bound of a rolling update is 0 or 0%. The API server reads a bad string as 0 too.
pub(super) fn is_zero(bound: &Field<'_>) -> bool {
    bound.percent().or(bound.text().parse().ok()).unwrap_or(bound.number()) == 0
}
