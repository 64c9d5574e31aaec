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

    /// Whether a CEL expression selects a marked value by its key, or indexes the map that holds one, outside `has`.
    pub(super) fn are_named_in(&self, expression: &str) -> bool {
        let mut parts = expression.split("has(");
        let first = parts.next().into_iter();
        let read =
            String::from_iter(first.chain(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest))));
        self.are_selected("", &read.replace(".?", ".").replace("[?", "[").replace('"', "'"))
    }

    /// `own` is the key under which these marks stand.
    fn are_selected(&self, own: &str, text: &str) -> bool {
        let is_followed = |start: String, wanted: fn(char) -> bool| {
            text.match_indices(&start).any(|(at, _)| text[at + start.len()..].chars().next().is_none_or(wanted))
        };
        self.inner.iter().any(|(key, inner)| {
            let key = if key.parse::<usize>().is_ok() { own } else { key };
            if !inner.is_value() {
                return inner.are_selected(key, text);
            }
            is_followed(format!(".{key}"), |next| !next.is_alphanumeric() && next != '_')
                || text.contains(&format!("['{key}']"))
                || is_followed(format!(".{own}["), char::is_alphabetic)
        })
    }

    /// Whether a marked value stands under one of these keys, at any depth.
    pub(super) fn are_under(&self, keys: &[&str]) -> bool {
        self.inner.iter().any(|(key, inner)| keys.contains(&key.as_str()) || inner.are_under(keys))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::unresolved::sops::put_stand_ins;

    #[test]
    fn an_expression_names_a_value_only_where_it_can_read_it() {
        let value = "ENC[AES256_GCM,data:AA,type:str]";
        let spec = json!({"replicas": 9, "containers": [{"image": value, "args": [value]}]});
        let marks = put_stand_ins(&mut json!({"data": {"password": value, "user": "a"}, "spec": spec}));
        for (expression, is_named) in [
            ("size(object.data.password) > 30", true),
            ("object.data[?\"password\"].orValue('') == ''", true),
            ("object.data.all(k, object.data[k] != '')", true),
            ("variables.containers.all(c, has(c.image) && c.image != '')", true),
            ("object.spec.containers.all(c, 'a' in c.args)", true),
            ("object.spec.replicas < 3", false),
            ("variables.containers.all(c, c.imagePullPolicy == 'Always')", false),
            ("!has(object.data.password)", false),
            ("!('password' in object.data)", false),
            ("object.data['user'] == 'b'", false),
        ] {
            assert_eq!(marks.are_named_in(expression), is_named, "{expression}");
        }
    }
}
