//! Lists and watches a resource as text.
//!
//! kube's watcher refuses JSON that nests deeper than 128 levels, and the API server stores up to 10,000. Whoever can
//! write one object of a kind could then freeze what is known of all the others.

use std::borrow::Cow;
use std::io;

use futures_util::{AsyncBufReadExt, Stream};
use kube::Client;
use kube::api::{ListParams, WatchParams};
use kube::core::Request;
use serde::de::IgnoredAny;
use serde_json::de::StrRead;
use serde_json::{Deserializer, StreamDeserializer};

use super::access::Watched;
use super::explain;

/// A page is held whole while it is pruned, so its size sets the peak of memory.
pub(super) const PAGE: u32 = 100;
/// How long the API server keeps one watch open.
pub(super) const WATCH_SECONDS: u32 = 60;
pub(super) const UNREADABLE: &str = "the API server's answer cannot be read";

/// The objects of one resource, in all namespaces.
pub(super) struct Feed<'a> {
    pub(super) client: &'a Client,
    pub(super) request: Request,
    pub(super) labels: Option<String>,
}

impl Feed<'_> {
    /// One page of the most recent state.
    pub(super) async fn page(&self, continue_token: Option<String>) -> Result<String, String> {
        let label_selector = self.labels.clone();
        let params = ListParams { label_selector, limit: Some(PAGE), continue_token, ..ListParams::default() };
        let request = self.request.list(&params).map_err(|error| explain(&error))?;
        self.client.request_text(request).await.map_err(|error| explain(&error))
    }

    /// The events after a resource version, one a line.
    pub(super) async fn events(&self, version: &str) -> Result<impl Stream<Item = io::Result<String>> + use<>, String> {
        let params =
            WatchParams { label_selector: self.labels.clone(), timeout: Some(WATCH_SECONDS), ..WatchParams::default() };
        let request = self.request.watch(&params, version).map_err(|error| explain(&error))?;
        Ok(self.client.request_stream(request).await.map_err(|error| explain(&error))?.lines())
    }
}

/// The text of one JSON value.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub(crate) &'a str);

impl<'a> Json<'a> {
    pub(crate) fn at(self, key: &str) -> Option<Json<'a>> {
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

    pub(crate) fn string_at(self, key: &str) -> Option<String> {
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
        match self.0.strip_prefix('{').filter(|_| self.at("kind").is_none()) {
            Some(members) => format!(r#"{{"apiVersion":"{api_version}","kind":"{kind}",{members}"#).into(),
            None => self.0.into(),
        }
    }
}

/// The first value of `text`, and what follows it. Skipping a value does not recurse.
fn first(text: &str) -> Option<(Json<'_>, &str)> {
    let mut values: StreamDeserializer<'_, StrRead<'_>, IgnoredAny> = Deserializer::from_str(text).into_iter();
    values.next()?.ok()?;
    let (value, rest): (&str, &str) = text.split_at_checked(values.byte_offset())?;
    Some((Json(value.trim_start()), rest.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::super::access::NAMESPACES;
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
