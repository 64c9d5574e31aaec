//! Reads parts of JSON text of any depth.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::kinds::Watched;

/// The text of one JSON value.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    /// The member of an object.
    pub fn at(self, key: &str) -> Option<Json<'a>> {
        let mut rest = self.0.trim_start().strip_prefix('{')?;
        loop {
            let (name, after) = first(rest)?;
            let (value, after) = first(after.strip_prefix(':')?)?;
            if name.0.strip_prefix('"')?.strip_suffix('"')? == key {
                return Some(value);
            }
            rest = after.strip_prefix(',')?;
        }
    }

    /// The member, if it is a string.
    pub fn string_at(self, key: &str) -> Option<String> {
        serde_json::from_str(self.at(key)?.0).ok()
    }

    /// The items of a list, for which `null` may stand.
    pub(super) fn items(self) -> Option<Vec<Json<'a>>> {
        let mut items = Vec::new();
        let mut rest = if self.0 == "null" { "]" } else { self.0.strip_prefix('[')?.trim_start() };
        while !rest.starts_with(']') {
            let (item, after) = first(rest)?;
            items.push(item);
            rest = after.strip_prefix(',').unwrap_or(after);
        }
        Some(items)
    }

    /// The object with its `apiVersion` and `kind`, which the items of a built-in kind's list lack.
    pub(super) fn typed(self, Watched { api_version, kind }: Watched) -> Cow<'a, str> {
        self.typed_as(api_version, kind)
    }

    pub(super) fn typed_as(self, api_version: &str, kind: &str) -> Cow<'a, str> {
        match self.0.strip_prefix('{').filter(|_| self.at("kind").is_none()) {
            Some(members) => format!(r#"{{"apiVersion":"{api_version}","kind":"{kind}",{members}"#).into(),
            None => self.0.into(),
        }
    }
}

/// The first value of `text`, and what follows it. Skipping a value does not recurse.
fn first(text: &str) -> Option<(Json<'_>, &str)> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at_checked(values.byte_offset())?;
    Some((Json(value.trim_start()), rest.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::super::kinds::NAMESPACES;
    use super::Json;

    #[test]
    fn a_page_is_split_however_deep_its_items_are() {
        let deep = format!(r#"{{"a":{}1{},"name":"x"}}"#, "[".repeat(9000), "]".repeat(9000));
        let page = format!(r#"{{"n": 1, "s": "\"items\":[", "items" : [ {deep} , {{"kind":"K"}} ], "none":null}}"#);
        let items = Json(&page).at("items").unwrap().items().unwrap();
        assert_eq!(items.iter().map(|item| item.0).collect::<Vec<_>>(), [&deep, r#"{"kind":"K"}"#]);
        assert_eq!(items[0].string_at("name").unwrap(), "x");
        assert_eq!(Json(&items[0].typed(NAMESPACES)).string_at("kind").unwrap(), "Namespace");
        assert_eq!(items[1].typed(NAMESPACES), items[1].0);
        assert!(Json(&page).at("none").unwrap().items().unwrap().is_empty());
    }

    #[test]
    fn a_cut_page_is_not_a_short_one() {
        let page = r#"{"items":[{"a":1},{"b":2}]"#;
        for end in 0..page.len() {
            assert!(Json(&page[..end]).at("items").is_none(), "{end}");
        }
    }
}
