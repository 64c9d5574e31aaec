//! Keeps Secrets' data out of what is shown of a mutation, which can copy it anywhere.

use celadmit::host::Policy;
use serde_json::Value;

use super::computed::{holds_data, reads_data};
use super::{Censor, MASK, WITHHELD, values};
use crate::offline::mutation::Mutations;

impl Censor {
    /// Also masks the data that mutations gave a Secret, and that of the `stored` Secrets if a mutation had one as its
    /// params.
    pub(crate) fn and_mutated(mut self, object: &Value, mutations: &Mutations, stored: &[Value]) -> Self {
        if self.is_on && !mutations.revisions.is_empty() {
            self.values.extend(values([object].into_iter()));
            if mutations.applied().any(has_secret_params) {
                self.values.extend(values(stored.iter()));
            }
        }
        self
    }

    /// Whether a policy can read the data of a Secret.
    pub(crate) fn is_read_by(&self, policy: &Policy) -> bool {
        self.is_on
            && ((self.judges_secret && (reads_data(&policy.object) || reads_data(&policy.old_object)))
                || (has_secret_params(policy) && reads_data(&policy.params)))
    }

    /// An error of a mutating policy, as it may be printed.
    pub(crate) fn of_policy(&self, policy: &Policy, text: &str) -> String {
        let is_withheld = self.is_on && has_secret_params(policy) && !text.starts_with("failed to configure ");
        if is_withheld { WITHHELD.into() } else { self.mask(text) }
    }

    /// The value of a field of the object, as it may be printed. `is_opaque` hides all its strings and numbers.
    pub(crate) fn value_at(&self, field: &str, value: &Value, is_opaque: bool) -> Value {
        if !is_opaque && !self.judges_secret && !self.hides_values() {
            return value.clone();
        }
        match value {
            Value::Object(members) => {
                let member = |(key, value): (&String, &Value)| {
                    let inner = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
                    (self.mask(key), self.value_at(&inner, value, is_opaque))
                };
                Value::Object(members.iter().map(member).collect())
            }
            Value::Array(items) => items.iter().map(|item| self.value_at(field, item, is_opaque)).collect(),
            Value::Bool(_) | Value::Null => value.clone(),
            _ if is_opaque || (self.judges_secret && holds_data(field)) => MASK.into(),
            Value::String(text) => self.mask(text).into(),
            Value::Number(_) => value.clone(),
        }
    }
}

fn has_secret_params(policy: &Policy) -> bool {
    policy.param_kind == Some(("v1", "Secret"))
}
