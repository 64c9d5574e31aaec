//! Closures for list and map literals.

use celadmit::__private::{ListBuilder, MapBuilder};

use super::function::Loader;
use super::node::{Node, owned};
use crate::link::expression::{Expr, Item};

impl Loader<'_> {
    pub(super) fn list(&mut self, items: &[Item<'_>]) -> Node {
        let items: Vec<_> = items.iter().map(|item| (self.expr(&item.value), item.optional)).collect();
        owned(move |cx, slots| {
            let mut list = ListBuilder::new(cx, items.len());
            for (item, optional) in &items {
                if !list.is_open() {
                    break;
                }
                let item = item.owned(cx, slots);
                if *optional { list.push_optional(cx, &item) } else { list.push(&item) }
            }
            list.literal(cx)
        })
    }

    /// With a `type_name`, it is an initializer.
    pub(super) fn map(&mut self, type_name: Option<&'static str>, entries: &[(Expr<'_>, Item<'_>)]) -> Node {
        let entries = entries.iter().map(|(key, item)| (self.expr(key), self.expr(&item.value), item.optional));
        let entries: Vec<_> = entries.collect();
        owned(move |cx, slots| {
            let mut map = MapBuilder::new(cx, entries.len());
            for (key, value, optional) in &entries {
                if !map.is_open() {
                    break;
                }
                let key = key.owned(cx, slots);
                if map.accepts(&key) {
                    let value = value.owned(cx, slots);
                    if *optional { map.put_optional(cx, &key, &value) } else { map.put(cx, &key, &value) }
                }
            }
            match type_name {
                Some(type_name) => crate::mutation::literal(cx, type_name, map),
                None => map.literal(cx),
            }
        })
    }
}
