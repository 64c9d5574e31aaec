//! What a rule sees: `input`, the base documents under `data`, and the rules that have been evaluated.

use std::borrow::Borrow;
use std::cell::Cell;

use super::access::get;
use super::builtins::time::now_ns;
use super::code::RuleFn;
use super::collect::replaced;
use super::join::Documents;
use super::number;
use crate::languages::context::{Context, Halt};
use crate::values::{EMPTY_MAP, Value};

/// The argument of every generated function.
pub struct Env<'e, 'a> {
    /// The arena and the limits.
    pub cx: &'e Context<'a>,
    /// `input`.
    pub input: Option<Value<'a>>,
    data: Cell<Data<'a>>,
    /// The store, while its indexes hold: under `with`, a rule can see other objects, and compute other keys.
    indexed: Option<&'a dyn Documents>,
    memos: &'a [Cell<Memo<'a>>],
    /// The paths of `data` that `with` has replaced.
    replaced: &'a [&'static [&'static str]],
    /// What `with` has put in place of `time.now_ns`.
    now: Option<&'a Value<'a>>,
}

/// The base documents. Putting them all together takes time that a rule with only indexed scans need not spend.
#[derive(Clone, Copy)]
enum Data<'a> {
    Stored(&'a dyn Documents),
    Whole(&'a Value<'a>),
}

#[derive(Clone, Copy)]
enum Memo<'a> {
    Unknown,
    Known(Option<Value<'a>>),
    /// Set by `with`, and so it outlasts a further one.
    Pinned(Option<Value<'a>>),
}

/// What a `with` replaces.
#[derive(Clone, Copy)]
pub enum Target {
    /// This path of `input`.
    Input(&'static [&'static str]),
    /// This path of `data`.
    Data(&'static [&'static str]),
    /// The rule of this slot, which stands at this path within the new value.
    Rule(usize, &'static [&'static str]),
    /// `time.now_ns`.
    Clock,
}

impl<'e, 'a> Env<'e, 'a> {
    /// `rules` is how many slots the code uses.
    #[inline]
    pub(crate) fn new(cx: &'e Context<'a>, input: Option<Value<'a>>, data: &'a Value<'a>, rules: usize) -> Self {
        let memos = cx.arena().alloc_slice_fill_with(rules, |_| Cell::new(Memo::Unknown));
        Env { cx, input, data: Cell::new(Data::Whole(data)), indexed: None, memos, replaced: &[], now: None }
    }

    /// With `data` from a store, if there is one.
    #[inline]
    pub(crate) fn over(cx: &'e Context<'a>, input: Value<'a>, store: Option<&'a dyn Documents>, rules: usize) -> Self {
        let data = Cell::new(store.map_or(Data::Whole(&EMPTY_MAP), Data::Stored));
        Env { data, indexed: store, ..Env::new(cx, Some(input), &EMPTY_MAP, rules) }
    }

    /// `data`, without what rules define.
    pub fn data(&self) -> Value<'a> {
        let whole = match self.data.get() {
            Data::Whole(whole) => whole,
            Data::Stored(store) => self.cx.keep(store.whole(self.cx)),
        };
        self.data.set(Data::Whole(whole));
        *whole
    }

    /// `data` for the scan of one [`Join`](super::Join): it has at least the objects with a key in the set that `probes` gives.
    pub fn narrowed(&self, join: usize, probes: &mut dyn FnMut() -> Option<Value<'a>>) -> Value<'a> {
        let Some(store) = self.indexed else { return self.data() };
        if self.cx.halt.get().is_some() {
            return EMPTY_MAP;
        }
        match (probes(), self.cx.halt.get()) {
            (Some(Value::Set(probes)), None) => store.matching(self.cx, join, probes).unwrap_or_else(|| self.data()),
            // Whether the rule itself gets as far as this error depends on the objects. What was remembered since is void.
            (_, None | Some(Halt::Failed(_))) => {
                self.cx.halt.set(None);
                self.memos.iter().for_each(|memo| memo.set(Memo::Unknown));
                self.data()
            }
            _ => EMPTY_MAP,
        }
    }

    /// A rule's value, which is evaluated at its first use.
    #[inline]
    pub fn rule(&self, slot: usize, code: RuleFn) -> Option<Value<'a>> {
        self.memoised(slot, || code(self))
    }

    /// The same for a rule that is no function of generated Rust.
    #[inline]
    pub fn memoised(&self, slot: usize, evaluate: impl FnOnce() -> Option<Value<'a>>) -> Option<Value<'a>> {
        let memo = self.memos.get(slot)?;
        match memo.get() {
            Memo::Known(value) | Memo::Pinned(value) => value,
            Memo::Unknown => {
                let value = evaluate();
                memo.set(Memo::Known(value));
                value
            }
        }
    }

    /// `time.now_ns()`.
    pub fn now(&self) -> Option<Value<'a>> {
        self.now.copied().or_else(|| now_ns(self.cx))
    }

    /// `value[key]` within a reference that starts at `data`, where `path` has led to `value`. OPA looks such a
    /// reference up in its store, whose paths are text: `80` finds the key `"80"`, and `"0"` an array's first element.
    /// What `with` has replaced is not in the store.
    #[inline]
    pub fn stored(&self, path: &[impl Borrow<Value<'a>>], value: &Value<'a>, key: &Value<'a>) -> Option<&'a Value<'a>> {
        get(value, key).or_else(|| {
            let found = match (value, key) {
                (Value::Map(map), Value::Int(number)) => map.get_str(number::int_text(*number, &mut [0; 20])),
                (Value::Map(map), _) => map.get_str(&number::text(key)?),
                (Value::List(_), Value::Str(position, _)) => get(value, &Value::Int(position.parse().ok()?)),
                _ => None,
            }?;
            let starts_path = |start: &&[&str]| {
                start.len() <= path.len()
                    && start.iter().zip(path).all(|(name, key)| key.borrow().as_str() == Some(name))
            };
            (!self.replaced.iter().any(starts_path)).then_some(found)
        })
    }

    /// What an expression sees under `with`.
    pub fn with(&self, changes: &[(Target, &Value<'a>)]) -> Self {
        let mut new = Env::new(self.cx, self.input, &EMPTY_MAP, self.memos.len());
        (new.data, new.replaced, new.now) = (self.data.clone(), self.replaced, self.now);
        for (new, old) in new.memos.iter().zip(self.memos) {
            if let Memo::Pinned(_) = old.get() {
                new.set(old.get());
            }
        }
        for &(target, value) in changes {
            match target {
                Target::Input(path) => {
                    new.input = replaced(self.cx, &new.input.unwrap_or(Value::Null), path, Some(value))
                }
                Target::Data(path) => {
                    if let Some(data) = replaced(self.cx, &new.data(), path, Some(value)) {
                        new.data.set(Data::Whole(self.cx.keep(data)));
                    }
                    let earlier = new.replaced;
                    let nth = |at| *earlier.get(at).unwrap_or(&path);
                    new.replaced = self.cx.arena().alloc_slice_fill_with(earlier.len() + 1, nth);
                }
                Target::Clock => new.now = Some(self.cx.keep(*value)),
                Target::Rule(slot, path) => {
                    let part = path.iter().try_fold(*value, |at, key| get(&at, &Value::text(key)).copied());
                    new.memos.get(slot).into_iter().for_each(|memo| memo.set(Memo::Pinned(part)));
                }
            }
        }
        new
    }
}
