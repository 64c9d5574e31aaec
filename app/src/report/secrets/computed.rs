//! Keeps Secrets' data out of the values that a policy computes.
//!
//! A value may be any transformation of the data, which no search would find. So where a policy can read the data at
//! all, a value is hidden unless it is known to hold none.

use celadmit::PolicySet;
use celadmit::host::{Excerpt, Part, Reads};
use serde_json::Value;

use super::{Censor, MASK, Stored, mask};
use crate::offline::rego::{object_reads, reads_secrets};

/// The fields that hold a Secret's data. In the last, `kubectl apply` leaves a copy of the whole object.
const DATA: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations", super::LAST_APPLIED]];
/// How many bytes of a value are searched. Far fewer are shown.
const SEARCHED_BYTES: usize = 4096;

/// Knows what must not be printed of the values of one policy.
pub(crate) struct PolicyCensor<'c> {
    censor: &'c Censor,
    /// Whether the policy can read the data of a Secret.
    is_exposed: bool,
    /// If so, what it reads of the object.
    reads: Vec<&'static Reads>,
}

impl Censor {
    pub(crate) fn for_policy(&self, set: &PolicySet, name: &str) -> PolicyCensor<'_> {
        let named = set.program().named(name);
        let is_exposed = self.is_on
            && match named {
                [] => self.judges_secret || reads_secrets(set, name),
                _ => named.iter().any(|policy| self.is_read_by(policy)),
            };
        let reads = match named {
            _ if !is_exposed => Vec::new(),
            [] => object_reads(set, name),
            _ => named.iter().flat_map(|policy| [&policy.object, &policy.old_object]).collect(),
        };
        PolicyCensor { censor: self, is_exposed, reads }
    }
}

impl PolicyCensor<'_> {
    pub(crate) fn is_exposed(&self) -> bool {
        self.is_exposed
    }

    /// The start of a part's value, as it may be printed.
    pub(crate) fn value(&self, excerpt: &Excerpt<'_>, part: &Part<'_>) -> String {
        let value = &part.value[..part.value.floor_char_boundary(SEARCHED_BYTES)];
        let source = excerpt.text.get(part.range.clone()).unwrap_or_default();
        let is_size = source.starts_with("size(") || source.starts_with("count(") || source.ends_with(".size()");
        let has_key = |key: &&str| value.contains(&format!("{key:?}:"));
        match part.field {
            _ if matches!(value, "true" | "false" | "null" | "[]" | "{}") => value.into(),
            // A part is shown whole, however little of it the policy reads.
            _ if self.censor.judges_secret && DATA.iter().filter_map(|path| path.last()).any(has_key) => MASK.into(),
            _ if !self.is_exposed => self.censor.mask(value),
            _ if part.is_error => match value.strip_prefix("no such key: ") {
                Some(key) if excerpt.text.contains(key) => value.into(),
                _ => MASK.into(),
            },
            Some(field) if !(self.censor.judges_secret && holds_data(field)) => self.mask(value),
            None if is_size && value.parse::<u64>().is_ok() => value.into(),
            None if self.censor.keys.iter().any(|key| value == format!("{key:?}")) => value.into(),
            _ => MASK.into(),
        }
    }

    /// A path up to its first key that may have been computed from a Secret's data.
    pub(crate) fn public_path<'p>(&self, path: &'p str) -> &'p str {
        if !self.is_exposed {
            return path;
        }
        let mut rest = path;
        while let Some(after) = self.after_public_step(rest) {
            rest = after;
        }
        &path[..path.len() - rest.len()]
    }

    fn after_public_step<'p>(&self, path: &'p str) -> Option<&'p str> {
        let is_public = |key: &str| {
            key == "data" || self.censor.public.contains(key) || self.reads.iter().any(|reads| names(reads, key))
        };
        if let Some(inner) = path.strip_prefix('[') {
            let (key, rest) = inner.split_once(']')?;
            return (key.parse::<usize>().is_ok() || is_public(key)).then_some(rest);
        }
        let word = path.strip_prefix('.').unwrap_or(path);
        let (key, rest) = word.split_at(word.find(['.', '[']).unwrap_or(word.len()));
        (!key.is_empty() && is_public(key)).then_some(rest)
    }

    /// A [public path](Self::public_path), as it may be printed.
    pub(crate) fn field(&self, path: &str) -> String {
        let key = path.strip_prefix("data").map(|rest| rest.trim_start_matches(['.', '[']).trim_end_matches(']'));
        let is_written = key.is_some_and(|key| key.is_empty() || self.censor.keys.iter().any(|own| own == key));
        if self.is_exposed && !is_written { self.mask(path) } else { path.into() }
    }

    fn mask(&self, text: &str) -> String {
        let stored = if let Stored::Known(stored) = &self.censor.stored { &**stored } else { &[] };
        mask(self.censor.values.iter().chain(stored), text)
    }
}

/// The keys and strings inside a value, other than the data of the Secrets in it.
pub(crate) fn public_texts(value: &Value) -> Vec<String> {
    let (mut texts, mut hidden, mut pending) = (Vec::new(), Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        if value["kind"] == "Secret" {
            hidden.extend(DATA.map(|path| path.iter().fold(value, |value, key| &value[key])));
        }
        let is_hidden = hidden.iter().any(|data| std::ptr::eq(*data, value));
        match value {
            Value::Object(members) => {
                texts.extend(members.keys().cloned());
                pending.extend(members.values().filter(|_| !is_hidden));
            }
            Value::Array(items) if !is_hidden => pending.extend(items),
            Value::String(text) if !is_hidden => texts.push(text.clone()),
            _ => {}
        }
    }
    texts
}

/// Whether a field of a Secret is its data, lies in it, or has it inside.
pub(super) fn holds_data(field: &str) -> bool {
    let first = field.split(['.', '[']).next().unwrap_or_default();
    matches!(first, "" | "data" | "stringData")
        || matches!(field, "metadata" | "metadata.annotations")
        || field.contains("last-applied-configuration")
}

/// Whether a read plan has a field of this name, at any depth.
fn names(reads: &Reads, key: &str) -> bool {
    let Reads::Parts(fields, each) = reads else { return false };
    fields.iter().any(|(field, inner)| field.name == key || names(inner, key))
        || each.is_some_and(|inner| names(inner, key))
}

pub(super) fn reads_data(reads: &Reads) -> bool {
    DATA.iter().any(|path| reaches(reads, path))
}

fn reaches(reads: &Reads, path: &[&str]) -> bool {
    let (Reads::Parts(fields, each), Some((key, rest))) = (reads, path.split_first()) else { return true };
    let named = fields.iter().filter(|(field, _)| field.name == *key).map(|(_, reads)| reads);
    named.chain(*each).any(|reads| reaches(reads, rest))
}
