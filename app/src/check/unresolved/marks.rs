//! Where some values stand in an object.

use std::collections::BTreeMap;

use celadmit::host::Reads;

/// The most dots and brackets that a key may hold and still be found.
const MAX_KEY_PARTS: usize = 32;

/// An object cut down to the marked values. An item of a list has its index as its key.
#[derive(Default)]
pub(in crate::check) struct Marks {
    pub(super) inner: BTreeMap<String, Marks>,
    /// Present at a marked value: what is known of it.
    pub(super) value: Option<String>,
}

impl Marks {
    pub(super) fn at_value(text: String) -> Self {
        Marks { value: Some(text), ..Marks::default() }
    }

    pub(super) fn is_value(&self) -> bool {
        self.value.is_some()
    }

    pub(super) fn add(&mut self, key: &impl ToString, inner: Marks) {
        if inner.is_value() || !inner.inner.is_empty() {
            self.inner.insert(key.to_string(), inner);
        }
    }

    /// The API server moves a Secret's `stringData` into its `data`.
    pub(super) fn merge_string_data(&mut self) {
        if let Some(texts) = self.inner.remove("stringData") {
            self.inner.entry("data".into()).or_default().inner.extend(texts.inner);
        }
    }

    /// The marks at or inside a field. A key may stand in brackets or after a dot, and may hold dots itself.
    pub(super) fn find(&self, field: &str) -> Option<&Marks> {
        let (mut marks, mut rest) = (self, field);
        loop {
            rest = rest.strip_prefix(']').unwrap_or(rest);
            rest = rest.strip_prefix(['.', '[']).unwrap_or(rest);
            if rest.is_empty() {
                return Some(marks);
            }
            let ends = rest.match_indices(['.', '[', ']']).map(|(at, _)| at).take(MAX_KEY_PARTS).chain([rest.len()]);
            (marks, rest) = ends.filter_map(|end| Some((marks.inner.get(&rest[..end])?, &rest[end..]))).last()?;
        }
    }

    /// The marks of an object of this kind that a controller makes of the workload.
    pub(super) fn in_made(&self, kind: &str) -> Option<&Marks> {
        match kind {
            "Pod" => self.find("spec.template").or_else(|| self.find("spec.jobTemplate.spec.template")),
            "Job" => self.find("spec.jobTemplate"),
            _ => Some(self),
        }
    }

    pub(super) fn are_read_by(&self, reads: &Reads) -> bool {
        let (Reads::Parts(fields, each), false) = (reads, self.is_value()) else {
            return self.is_value() || !self.inner.is_empty();
        };
        fields.iter().any(|(field, reads)| self.inner.get(field.name).is_some_and(|inner| inner.are_read_by(reads)))
            || each.is_some_and(|reads| self.inner.values().any(|inner| inner.are_read_by(reads)))
    }

    /// Whether a marked value stands under one of these keys, at any depth.
    pub(super) fn are_under(&self, keys: &[&str]) -> bool {
        self.inner.iter().any(|(key, inner)| keys.contains(&key.as_str()) || inner.are_under(keys))
    }
}
