//! Compares a manifest with an old object to which the cluster has added. `kubectl apply` keeps what was added, so a
//! manifest that lacks it has not changed.

use serde_json::Value;

use super::rules::is_same_field;

/// What the API server and the scheduler write into a Pod, at any depth.
const FIELDS: &[&str] = &[
    "appArmorProfile",
    "ephemeralContainers",
    "imagePullSecrets",
    "nodeName",
    "overhead",
    "preemptionPolicy",
    "priority",
    "priorityClassName",
];

/// The labels that tie a Job's pods to it.
pub(super) const JOB_LABELS: [&str; 4] =
    ["job-name", "batch.kubernetes.io/job-name", "controller-uid", "batch.kubernetes.io/controller-uid"];

/// Whether the object was read from a cluster. One that is only written in a file is given the version `1`.
pub(super) fn is_exported(object: &Value) -> bool {
    object["metadata"]["resourceVersion"].as_str().is_some_and(|version| !matches!(version, "" | "1"))
}

/// Whether only the new object was read from a cluster. What was generated on it then looks like a change.
pub(super) fn is_only_new_exported(new: &Value, old: &Value) -> bool {
    is_exported(new) && !is_exported(old)
}

/// What may differ between a manifest and the old object.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    /// Whether anything that only the old object has may have been added, as by a webhook.
    pub has_any_additions: bool,
    /// The fields that may change, at any depth.
    pub mutable: &'a dyn Fn(&str) -> bool,
}

impl Comparison<'_> {
    /// The first field of these objects that has changed.
    pub fn changed_field<'v>(mut self, new: &'v Value, old: &'v Value) -> Option<&'v str> {
        // Each of these keys adds to the selector beside it.
        self.has_any_additions |= !(old["matchLabelKeys"].is_null() && old["mismatchLabelKeys"].is_null());
        let names = |object: &'v Value| object.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        let removed = names(old).filter(|name| new.get(name).is_none() && !is_generated(name, &old[name]));
        let mut names = names(new).chain(removed.take_while(|_| !self.has_any_additions));
        names.find(|&name| !(self.mutable)(name) && !self.is_kept(name, &new[name], &old[name]))
    }

    fn is_kept(self, name: &str, new: &Value, old: &Value) -> bool {
        match (new, old) {
            _ if is_same_field(name, new, old) => true,
            (Value::Object(_) | Value::Null, Value::Object(_)) => self.changed_field(new, old).is_none(),
            (Value::Array(_) | Value::Null, Value::Array(old)) => {
                let mut new = new.as_array().into_iter().flatten().peekable();
                let is_explained = |old| {
                    new.next_if(|new| self.is_kept("", new, old)).is_some() || self.has_any_additions || is_token(old)
                };
                old.iter().all(is_explained) && new.peek().is_none()
            }
            _ => false,
        }
    }
}

fn is_generated(name: &str, old: &Value) -> bool {
    FIELDS.contains(&name)
        || JOB_LABELS.contains(&name)
        || (matches!(name, "serviceAccount" | "serviceAccountName") && old == "default")
}

/// The volume of the service account's token, or a mount of it.
fn is_token(item: &Value) -> bool {
    item["name"].as_str().is_some_and(|name| name.starts_with("kube-api-access-"))
}
