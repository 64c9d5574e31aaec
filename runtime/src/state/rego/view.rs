//! The inventory as one rule sees it for one request: whole, or narrowed by an index.

use bumpalo::collections::Vec;

use super::RegoData;
use super::inventory::branch;
use super::joins::Bucket;
use crate::languages::context::Context;
use crate::languages::rego::{Documents, Join, key_hash};
use crate::values::{EMPTY_MAP, Map, Value};

/// Copying many objects out costs more than scanning them in place. So an index gives up once it has found more than
/// this many, and more than this share of the inventory.
const FEW: usize = 64;
const SHARE: usize = 8;

pub(crate) struct InventoryView<'a> {
    pub state: &'a RegoData,
    pub joins: &'static [Join],
    /// The places of the object under review, if that is to be left out.
    pub hidden: &'a [&'a [&'a str]],
}

impl Documents for InventoryView<'_> {
    fn whole<'a>(&'a self, cx: &Context<'a>) -> Value<'a> {
        self.hidden.iter().fold(*self.state.tree(), |data, path| {
            let root = if path.first() == Some(&"inventory") { 1 } else { 2 };
            without(cx, data, path, root).unwrap_or(EMPTY_MAP)
        })
    }

    fn matching<'a>(&'a self, cx: &Context<'a>, join: usize, probes: &[Value<'a>]) -> Option<Value<'a>> {
        let (inventory, join) = (&*self.state.inventory, self.joins.get(join)?);
        if inventory.index.objects(join, Bucket::Deeper).next().is_some() {
            return None;
        }
        let buckets = probes.iter().map(|probe| Bucket::Key(key_hash(probe))).chain([Bucket::Unknown]);
        let is_hidden =
            |path: &[Box<str>]| self.hidden.iter().any(|keys| path.iter().map(|key| &**key).eq(keys.iter().copied()));
        let mut found = Vec::new_in(cx.arena());
        for (count, (path, object)) in buckets.flat_map(|bucket| inventory.index.objects(join, bucket)).enumerate() {
            if count > FEW.max(inventory.len() / SHARE) {
                return None;
            } else if !is_hidden(path) && inventory.shows(path, |name| self.state.excludes("sync", name)) {
                found.push((&**path, *object.get().value));
            }
        }
        found.sort_unstable_by_key(|(path, _)| *path);
        found.dedup_by_key(|(path, _)| *path);
        Some(branch(&found, 0, cx.arena()))
    }
}

/// A value without the object at a path, and without what that leaves empty more than `root` keys down.
fn without<'a>(cx: &Context<'a>, value: Value<'a>, path: &[&str], root: usize) -> Option<Value<'a>> {
    let (key, rest) = path.split_first()?;
    let entries = value.entries();
    let Some(at) = entries.iter().position(|(own, _)| own.as_str() == Some(key)) else { return Some(value) };
    let inner = without(cx, entries[at].1, rest, root.saturating_sub(1)).or((root > 0).then_some(EMPTY_MAP));
    let mut kept = Vec::with_capacity_in(entries.len(), cx.arena());
    kept.extend_from_slice_copy(entries);
    match inner {
        Some(inner) => kept[at].1 = inner,
        None => _ = kept.remove(at),
    }
    (!kept.is_empty()).then(|| Value::Map(cx.arena().alloc(Map::new(kept.into_bump_slice()))))
}
