//! Scans of the inventory that an index narrows, and what a rule needs of the store that keeps the index.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::RuleCode;
use crate::languages::context::Context;
use crate::values::Value;

/// What lies deeper than this in a key does not count toward its hash.
const HASHED_DEPTH: usize = 8;

/// A scan whose rounds can succeed only for the objects that have certain keys.
#[derive(Debug)]
pub struct Join {
    /// The keys under `data` that lead to its objects, with `None` for any.
    pub path: &'static [Option<&'static str>],
    /// It gives the set of an object's keys, if `data` holds that object alone.
    pub keys: RuleCode,
}

/// The base documents, as one rule sees them for one request.
pub(crate) trait Documents {
    /// `data`.
    fn whole<'a>(&'a self, cx: &Context<'a>) -> Value<'a>;

    /// `data` with the objects that have one of these keys in the rule's join at this position, and maybe with others.
    /// `None` if the whole will do as well.
    fn matching<'a>(&'a self, cx: &Context<'a>, join: usize, probes: &[Value<'a>]) -> Option<Value<'a>>;
}

/// Equal keys have one hash. So have a number and its text, which are one key in a reference into `data`.
pub(crate) fn key_hash(key: &Value<'_>) -> u64 {
    hash_to(key, HASHED_DEPTH)
}

fn hash_to(key: &Value<'_>, depth: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Each form of a number rounds to the same double. Adding 0 makes -0 into 0.
    let bits = |number: f64| (number + 0.0).to_bits();
    match *key {
        Value::Bool(truth) => truth.hash(&mut hasher),
        Value::Int(number) => bits(number as f64).hash(&mut hasher),
        Value::Double(number) => bits(number).hash(&mut hasher),
        Value::Str(text, _) | Value::Number(text) => match text.parse() {
            Ok(number) => bits(number).hash(&mut hasher),
            Err(_) => text.hash(&mut hasher),
        },
        Value::List(items) | Value::Set(items) if depth > 0 => {
            items.iter().for_each(|item| hash_to(item, depth - 1).hash(&mut hasher));
        }
        // The order of entries does not count.
        Value::Map(map) if depth > 0 => (map.entries().iter())
            .map(|&(name, value)| hash_to(&Value::List(&[name, value]), depth))
            .fold(0, u64::wrapping_add)
            .hash(&mut hasher),
        _ => {}
    }
    hasher.finish()
}
