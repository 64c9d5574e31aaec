//! Compiles patterns and keeps the results: for good if constant, and in a bounded cache if computed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::OnceLock;

use ::regex::{Error, Regex, RegexBuilder};

use super::translate::{Refusal, translate};
use crate::languages::context::Context;
use crate::values::Fault;

/// The compiled sizes that are tried in turn. The engine does not tell a pattern's size, so the first that fits is it.
const SIZES: [usize; 5] = [16 << 10, 128 << 10, 4 << 20, 32 << 20, 128 << 20];
/// The least room for the states that a search remembers.
const LEAST_STATES: usize = 64 << 10;
/// The most that the cached patterns may weigh together. Each weighs twice its size: it is also compiled in reverse.
const CACHE_WEIGHT: usize = 128 << 20;
/// What the engine's syntax trees take, before it applies any limit: for a byte, and for a class of Unicode's.
const TREE_PER_BYTE: usize = 256;
const TREE_PER_CLASS: usize = 16 << 10;
/// The engine compiles by recursion, which this keeps within a thread's stack.
const NESTING: u32 = 400;

/// A compiled pattern, or the text of its error.
type CompiledCrds = Result<Regex, String>;

/// Also gives a bound on the size. `reserve` is asked for the memory of each step.
fn compile<E>(
    source: &str,
    sizes: &[usize],
    reserve: impl Fn(usize) -> Result<(), E>,
) -> Result<(CompiledCrds, usize), E> {
    let refused = |problem, part| Ok((Err(format!("error parsing regexp: {problem}: `{part}`")), SIZES[0]));
    reserve(source.len().saturating_mul(TREE_PER_BYTE))?;
    let translated = match translate(source) {
        Ok(translated) => translated,
        Err(Refusal(problem, part)) => return refused(problem, part),
    };
    let classes = translated.matches(r"\p").count() + translated.matches("(?i:[").count();
    let trees = translated.len().saturating_mul(TREE_PER_BYTE).saturating_add(classes.saturating_mul(TREE_PER_CLASS));
    for &size in sizes {
        reserve(trees.saturating_add(4 * size))?;
        let states = size.max(LEAST_STATES);
        match RegexBuilder::new(&translated).size_limit(size).dfa_size_limit(states).nest_limit(NESTING).build() {
            Ok(regex) => return Ok((Ok(regex), size)),
            Err(Error::CompiledTooBig(_)) => {}
            Err(_) => return refused("expression nests too deeply", source),
        }
    }
    refused("expression too large", source)
}

/// A constant pattern belongs to the program, so no request's limit applies, and its exact size is of no interest.
pub(crate) fn compile_constant(source: &str) -> CompiledCrds {
    let Ok((compiled, _)) = compile(source, &SIZES[1..], |_| Ok::<(), Infallible>(()));
    compiled
}

/// Checks a pattern at build time. The error is Go's, from `error parsing regexp` on.
pub fn validate(source: &str) -> Result<(), String> {
    compile_constant(source).map(drop)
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
            .get_or_init(|| compile_constant(self.source))
            .as_ref()
            .map_err(|error| cx.fault(format_args!("{error}")))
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
    let run = |compiled: &Result<Regex, String>| {
        search(compiled.as_ref().map_err(|error| cx.fault(format_args!("{prefix}{error}")))?)
    };
    let compile = || compile(source, &SIZES, |bytes| cx.reserve(bytes));
    let Some(Ok(cache)) = cx.cache::<RefCell<Cache>>().map(RefCell::try_borrow_mut) else {
        return run(&compile()?.0);
    };
    let mut cache = cache;
    if let Some(compiled) = cache.patterns.get(source) {
        return run(compiled);
    }
    let (compiled, size) = compile()?;
    // An error's text may hold the source again.
    let weight = 2 * size.max(source.len());
    if cache.weight + weight > CACHE_WEIGHT.min(cx.scratch.limit() / 4 * 3) {
        *cache = Cache::default();
    }
    cache.weight += weight;
    cx.scratch.set_cached(cache.weight);
    run(cache.patterns.entry(source.into()).or_insert(compiled))
}
