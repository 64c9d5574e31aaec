//! The index of the inventory: for each join of the rules, the objects that have each key.

use std::ptr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use immutable_chunkmap::map::MapS;

use super::inventory::Path;
use crate::languages::context::{Context, Inputs, Meter};
use crate::languages::rego::{Env, Join, key_hash, object};
use crate::program::rego::Bundle;
use crate::state::Owned;
use crate::values::{Scratch, Value};

/// What computing the keys of one object may take. Past that, the object is never skipped.
const KEYS_MEMORY: usize = 4 << 20;
const KEYS_TIME: Duration = Duration::from_millis(250);

/// A list of objects within one join's index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bucket {
    /// Those that have a key with this hash.
    Key(u64),
    /// Those whose keys could not be computed. The scan has to meet them, to raise the same error.
    Unknown,
    /// Those that lie deeper than the join's path. The rule uses a collection of them as a whole, so nothing is narrowed.
    Deeper,
}

/// The address of a join, and one of its buckets.
type Place = (usize, Bucket);

/// Where an object is listed.
pub(super) type Places = Arc<[Place]>;

/// Copies share all that has not changed since.
#[derive(Clone, Default)]
pub(super) struct JoinIndex(MapS<(Place, Option<Path>), Owned>);

impl JoinIndex {
    pub fn insert(&mut self, bundle: &'static Bundle, path: &Path, object: &Owned) -> Places {
        let mut places = Vec::new();
        for entry in bundle.entries() {
            for join in entry.joins {
                let buckets = buckets(join, entry.slots, path, object);
                places.extend(buckets.into_iter().map(|bucket| (address(join), bucket)));
            }
        }
        for place in &places {
            self.0.insert_cow((*place, Some(path.clone())), object.clone());
        }
        places.into()
    }

    pub fn remove(&mut self, path: &Path, places: &Places) {
        for place in places.iter() {
            self.0.remove_cow(&(*place, Some(path.clone())));
        }
    }

    pub fn objects(&self, join: &Join, bucket: Bucket) -> impl Iterator<Item = (&Path, &Owned)> {
        let place = (address(join), bucket);
        (self.0.range((place, None)..))
            .map_while(move |((own, path), object)| Some((path.as_ref().filter(|_| *own == place)?, object)))
    }
}

fn address(join: &Join) -> usize {
    ptr::from_ref(join).addr()
}

fn buckets(join: &Join, slots: usize, path: &Path, stored: &Owned) -> Vec<Bucket> {
    if path.iter().zip(join.path).any(|(key, wanted)| wanted.is_some_and(|wanted| wanted != &**key)) {
        return Vec::new();
    } else if path.len() > join.path.len() {
        return vec![Bucket::Deeper];
    }
    let scratch = Scratch::limited(KEYS_MEMORY);
    let cx = Context::new(&scratch, Inputs::default(), Meter::new(Some(Instant::now() + KEYS_TIME)));
    let alone = path.iter().rfold(*stored.get().value, |inner, key| object(&cx, &[(Value::text(key), inner)]));
    match join.keys.run(&Env::new(&cx, None, cx.keep(alone), slots)) {
        Some(Value::Set(keys)) if cx.halt.get().is_none() && !cx.is_out_of_memory() => {
            keys.iter().map(|key| Bucket::Key(key_hash(key))).collect()
        }
        _ => vec![Bucket::Unknown],
    }
}
