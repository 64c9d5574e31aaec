//! Keeps Secrets' data out of what is shown of a mutation, which can copy it anywhere.

use celadmit::host::Policy;
use serde_json::Value;

use super::computed::{holds_data, reads_data};
use super::{Censor, MASK, WITHHELD, looks_up_secrets, values};
use crate::offline::diff::{Change, Edit};
use crate::offline::mutation::{Mutations, Outcome, Revision};
use crate::offline::path::Step;

/// The fields of a Secret whose keys a policy chooses.
const MAPS: [&str; 4] = ["annotations", "data", "labels", "stringData"];

impl Censor {
    /// Also masks the data that mutations gave a Secret, and that of the `stored` Secrets if a mutation had one as its
    /// params.
    pub(crate) fn and_mutated(mut self, object: &Value, mutations: &Mutations, stored: &[Value]) -> Self {
        if self.is_on && !mutations.revisions.is_empty() {
            self.values.extend(values([object].into_iter()));
            if mutations.applied().any(|policy| has_secret_params(policy) || looks_up_secrets(policy)) {
                self.values.extend(values(stored.iter()));
            }
            if self.judges_secret {
                self.values.extend(self.computed(mutations));
            }
            self.index.take();
        }
        self
    }

    /// The keys and strings that may have been computed from a Secret's data: what was written from the first change by a
    /// policy that can read it, unless the manifest or a mutation's source has it.
    fn computed(&self, mutations: &Mutations) -> Vec<String> {
        let is_exposed = |own: &Revision| own.author.as_ref().is_some_and(|author| self.is_read_by(author.policy));
        let revisions = mutations.revisions.iter().skip_while(|own| !is_exposed(own));
        let (mut texts, mut pending) = (Vec::new(), Vec::new());
        for Change { path, edit } in revisions.flat_map(|revision| &revision.diff.changes) {
            let (Edit::Add(value) | Edit::Replace { after: value, .. }) = edit else { continue };
            if let [.., Step::Key(parent), Step::Key(key)] = &path.0[..]
                && MAPS.contains(&parent.as_str())
            {
                texts.push(key);
            }
            pending.push((matches!(path.0.last(), Some(Step::Key(key)) if MAPS.contains(&key.as_str())), value));
        }
        while let Some((is_map, value)) = pending.pop() {
            match value {
                Value::Object(members) => {
                    texts.extend(members.keys().filter(|_| is_map));
                    pending.extend(members.iter().map(|(key, value)| (MAPS.contains(&key.as_str()), value)));
                }
                Value::Array(items) => pending.extend(items.iter().map(|item| (false, item))),
                Value::String(text) => texts.push(text),
                _ => {}
            }
        }
        let ran = mutations.turns.iter().filter_map(|turn| match &turn.outcome {
            Outcome::Ran(steps) => Some(steps),
            _ => None,
        });
        let sources = Vec::from_iter(ran.flatten().map(|(source, _)| *source));
        let is_public = |text: &String| {
            text.is_empty() || self.public.contains(text) || sources.iter().any(|source| source.contains(text.as_str()))
        };
        texts.into_iter().filter(|text| !is_public(text)).cloned().collect()
    }

    /// Whether a policy can read the data of a Secret.
    pub(crate) fn is_read_by(&self, policy: &Policy) -> bool {
        self.is_on
            && ((self.judges_secret && (reads_data(&policy.object) || reads_data(&policy.old_object)))
                || (has_secret_params(policy) && reads_data(&policy.params))
                || looks_up_secrets(policy))
    }

    /// An error of a mutating policy, as it may be printed.
    pub(crate) fn of_policy(&self, policy: &Policy, text: &str) -> String {
        if policy.recodes && self.is_read_by(policy) {
            return super::RECODED.into();
        }
        let is_withheld = self.is_on && has_secret_params(policy) && !text.starts_with("failed to configure ");
        match is_withheld {
            true => WITHHELD.into(),
            false if looks_up_secrets(policy) => self.looked_up(text),
            false => self.mask(text),
        }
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
                    (self.mask_part(key), self.value_at(&inner, value, is_opaque))
                };
                Value::Object(members.iter().map(member).collect())
            }
            Value::Array(items) => items.iter().map(|item| self.value_at(field, item, is_opaque)).collect(),
            Value::Bool(_) | Value::Null => value.clone(),
            _ if is_opaque || (self.judges_secret && holds_data(field)) => MASK.into(),
            Value::String(text) => self.mask_part(text).into(),
            Value::Number(_) => value.clone(),
        }
    }
}

fn has_secret_params(policy: &Policy) -> bool {
    policy.param_kind == Some(("v1", "Secret"))
}
