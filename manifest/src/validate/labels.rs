//! Labels, annotations and label selectors.

use serde_json::Value;

use super::Field;
use super::forms::{LABEL_VALUE, QUALIFIED_NAME};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// A map of labels. Its faults are reported at the map.
pub(super) fn check(labels: &Field<'_>) {
    for (key, value) in labels.entries() {
        labels.text_form(key, QUALIFIED_NAME);
        labels.text_form(value.text(), LABEL_VALUE);
    }
}

pub(super) fn annotations(annotations: &Field<'_>) {
    let mut bytes = 0;
    for (key, value) in annotations.entries() {
        bytes += key.len() + value.text().len();
        // Unlike a label's, its prefix may hold capitals.
        if !(QUALIFIED_NAME.test)(key) && !(QUALIFIED_NAME.test)(&key.to_lowercase()) {
            annotations.invalid_text(key, QUALIFIED_NAME.advice);
        }
    }
    if bytes > MAX_ANNOTATION_BYTES {
        annotations.too_long(format_args!(
            "may not be more than {MAX_ANNOTATION_BYTES} bytes in all, and these are {bytes}: move large values to a ConfigMap"
        ));
    }
}

/// A `LabelSelector`.
pub(super) fn selector(selector: &Field<'_>) {
    check(&selector.get("matchLabels"));
    selector.each("matchExpressions", |requirement| {
        let (operator, values) = (requirement.get("operator"), requirement.get("values"));
        match operator.text() {
            "In" | "NotIn" => drop(values.require("the operators In and NotIn need at least one value")),
            "Exists" | "DoesNotExist" if values.is_empty() => {}
            "Exists" | "DoesNotExist" => values.forbidden("Exists and DoesNotExist take no values: use In or NotIn"),
            _ => operator.invalid("use one of In, NotIn, Exists, DoesNotExist"),
        }
        let key = requirement.get("key");
        key.text_form(key.text(), QUALIFIED_NAME);
        values.items().for_each(|value| value.form(LABEL_VALUE));
    });
}

/// Whether a valid `LabelSelector` selects what has these labels.
pub(super) fn selects<'v>(selector: &Field<'_>, label: impl Fn(&str) -> Option<&'v Value>) -> bool {
    let is_met = |requirement: Field<'_>| {
        let label = label(requirement.text_of("key"));
        let is_listed = label.is_some_and(|label| requirement.get("values").list().contains(label));
        match requirement.get("operator").text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            _ => label.is_none(),
        }
    };
    selector.get("matchLabels").entries().all(|(key, value)| label(key) == Some(value.value))
        && selector.get("matchExpressions").items().all(is_met)
}
