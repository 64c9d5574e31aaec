//! Compiles patterns and keeps the results: for good if constant, and in a bounded cache if computed.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::sync::OnceLock;

use ::regex::{Error, Regex, RegexBuilder};

use super::translate::{Refusal, translate};
use crate::context::Context;
use crate::value::Fault;

/// The compiled sizes that are tried in turn. The engine does not tell a pattern's size, so the first that fits is it.
const SIZES: [usize; 3] = [128 << 10, 4 << 20, 128 << 20];
/// What the cached patterns may weigh together: 1,024 ordinary ones.
const CACHE_WEIGHT: usize = 128 << 20;
/// The engine compiles by recursion, which this keeps within a thread's stack.
const NESTING: u32 = 400;

/// A compiled pattern or the text of its error, and a bound on its size.
fn compile(source: &str) -> (Result<Regex, String>, usize) {
    let translated: String = match translate(source) {
        Ok(translated) => translated,
        Err(Refusal(problem, part)) => return (Err(format!("error parsing regexp: {problem}: `{part}`")), SIZES[0]),
    };
    for size in SIZES {
        match RegexBuilder::new(&translated).size_limit(size).dfa_size_limit(size).nest_limit(NESTING).build() {
            Ok(regex) => return (Ok(regex), size),
            Err(Error::CompiledTooBig(_)) => {}
            Err(_) => return (Err(format!("error parsing regexp: expression nests too deeply: `{source}`")), size),
        }
    }
    (Err(format!("error parsing regexp: expression too large: `{source}`")), SIZES[0])
}

/// Checks a pattern at build time. The error is Go's, from `error parsing regexp` on.
pub fn validate(source: &str) -> Result<(), String> {
    compile(source).0.map(drop)
}

/// A constant pattern, compiled on first use. Generated code holds one `static` for each.
#[derive(Debug)]
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    /// Takes the pattern as the policy wrote it.
    pub const fn new(source: &'static str) -> Self {
        Pattern { source, compiled: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn compiled<'a>(&self, cx: &Context<'a>) -> Result<&Regex, Fault<'a>> {
        self.compiled
            .get_or_init(|| compile(self.source).0)
            .as_ref()
            .map_err(|error: &String| cx.fault(format_args!("{error}")))
    }
}

#[derive(Default)]
struct Cache {
    patterns: HashMap<Box<str>, Result<Regex, String>>,
    weight: usize,
}

/// Runs `search` with a computed pattern. `prefix` goes before the text of a syntax error.
pub(crate) fn with_computed<'a, T>(
    cx: &Context<'a>,
    source: &str,
    prefix: &str,
    search: impl FnOnce(&Regex) -> Result<T, Fault<'a>>,
) -> Result<T, Fault<'a>> {
    let run = |compiled: &Result<Regex, String>| -> Result<T, Fault<'a>> {
        search(compiled.as_ref().map_err(|error: &String| cx.fault(format_args!("{prefix}{error}")))?)
    };
    let Some(Ok(cache)) = cx.cache::<RefCell<Cache>>().map(RefCell::try_borrow_mut) else {
        return run(&compile(source).0);
    };
    let mut cache: RefMut<'_, Cache> = cache;
    if let Some(compiled) = cache.patterns.get(source) {
        return run(compiled);
    }
    let (compiled, size): (Result<Regex, String>, usize) = compile(source);
    // An error's text may hold the source again.
    let weight: usize = size.max(source.len() * 2);
    if cache.weight + weight > CACHE_WEIGHT {
        *cache = Cache::default();
    }
    cache.weight += weight;
    run(cache.patterns.entry(source.into()).or_insert(compiled))
}
