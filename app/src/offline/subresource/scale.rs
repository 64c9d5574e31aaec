//! The Scale that the API server makes of a stored object.

use celadmit_manifest::admit::{Admitted, Problem};
use serde_json::{Value, json};

use super::strategy::copy;

/// `crd` is that of the object's kind, unless the kind is built in.
pub(super) fn of(stored: &Admitted, crd: Option<&Value>) -> Value {
    let object = &stored.object;
    let (wanted, running, selector) = match crd {
        Some(crd) => {
            let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
            let version = versions.find(|version| version["name"] == stored.version).unwrap_or(&Value::Null);
            let at = |key: &str| match version["subresources"]["scale"][key].as_str() {
                Some(path) => path.trim_start_matches('.').split('.').fold(object, |value, key| &value[key]),
                None => &Value::Null,
            };
            let selector = at("labelSelectorPath").as_str().unwrap_or_default().to_owned();
            (at("specReplicasPath"), at("statusReplicasPath"), selector)
        }
        None => (&object["spec"]["replicas"], &object["status"]["replicas"], selector(stored)),
    };
    let mut scale = json!({
        "kind": "Scale",
        "apiVersion": "autoscaling/v1",
        "metadata": {},
        "spec": spec(wanted),
        "status": {"replicas": running.as_i64().unwrap_or(0)},
    });
    for key in ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"] {
        copy(&mut scale, &["metadata", key], object);
    }
    if !selector.is_empty() {
        scale["status"]["selector"] = selector.into();
    }
    scale
}

/// Only the count is written to the parent, and validation sees the Scale that is made of the result.
pub(super) fn updated(old: &Value, sent: &Value) -> Result<Value, Problem> {
    let replicas = &sent["spec"]["replicas"];
    if replicas.as_i64().is_some_and(|count| count < 0) {
        return Err(Problem::new("spec.replicas", "must be greater than or equal to 0".to_owned()));
    }
    let mut scale = old.clone();
    scale["spec"] = spec(replicas);
    Ok(scale)
}

/// Go leaves out a count of zero.
fn spec(replicas: &Value) -> Value {
    replicas.as_i64().filter(|count| *count != 0).map_or_else(|| json!({}), |count| json!({"replicas": count}))
}

/// A workload's selector, as `kubectl -l` takes it.
fn selector(stored: &Admitted) -> String {
    let selector = &stored.object["spec"]["selector"];
    let labels = if stored.kind == "ReplicationController" { selector } else { &selector["matchLabels"] };
    let mut terms = Vec::new();
    for (key, value) in labels.as_object().into_iter().flatten() {
        terms.push((key.as_str(), format!("{key}={}", value.as_str().unwrap_or_default())));
    }
    for requirement in selector["matchExpressions"].as_array().into_iter().flatten() {
        let key = requirement["key"].as_str().unwrap_or_default();
        let mut values =
            Vec::from_iter(requirement["values"].as_array().into_iter().flatten().filter_map(Value::as_str));
        values.sort_unstable();
        let term = match requirement["operator"].as_str() {
            Some("In") => format!("{key} in ({})", values.join(",")),
            Some("NotIn") => format!("{key} notin ({})", values.join(",")),
            Some("DoesNotExist") => format!("!{key}"),
            _ => key.to_owned(),
        };
        terms.push((key, term));
    }
    terms.sort_by_key(|(key, _)| *key);
    Vec::from_iter(terms.into_iter().map(|(_, term)| term)).join(",")
}
