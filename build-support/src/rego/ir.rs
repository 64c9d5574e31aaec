//! Rego's intermediate form: rules as blocks of steps, in an order in which each variable is bound before its use.
//!
//! A step that does not hold ends the present round of the innermost scan before it, or else the block.

use celadmit::__private::Value;
use celadmit::__private::rego::Leaf;

use super::ast::{Shape, Span};
use super::builtins::Builtin;
use super::resolve::RuleKind;

/// A function's arguments are its first variables.
pub(super) type Var = usize;
/// What `input` and `data` are. A rule's own is 0, and each `with` makes another.
pub(super) type Env = usize;
pub(super) type Block<'a> = Vec<Step<'a>>;

pub(super) struct Rule<'a> {
    pub name: String,
    pub kind: RuleKind,
    pub arity: usize,
    pub definitions: Vec<Definition<'a>>,
    /// It gives the value if no definition does.
    pub default: Option<Definition<'a>>,
}

pub(super) struct Definition<'a> {
    /// The position of its module, and the span of its name. A package's own has none, nor has a test's copy.
    pub place: Option<(usize, Span)>,
    /// A later one runs only if the earlier ones give nothing.
    pub branches: Vec<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Atom<'a> {
    Var(Var),
    Constant(Value<'a>),
}

pub(super) enum Step<'a> {
    /// It holds if the value is defined.
    Let(Var, Op<'a>),
    /// The steps after it run once for each member.
    Scan(Scan<'a>),
    /// It holds unless the value is `false`.
    Truthy(Atom<'a>),
    Equal(Atom<'a>, Atom<'a>),
    /// It holds for an array or an object of this size.
    Has(Atom<'a>, Shape, usize),
    /// It holds if the block never reaches its end.
    Not(Block<'a>),
    /// It holds for a collection, if the block reaches its end for each member.
    Every(Scan<'a>, Block<'a>),
    /// A new environment, the one that it is made from, and what differs.
    With(Env, Env, Vec<(Target, Atom<'a>)>),
    /// A result of the innermost comprehension, or else of the rule: its value, or one of its members.
    Give(Atom<'a>),
    /// The same for an object.
    Put(Vec<Atom<'a>>, Atom<'a>, Leaf),
}

#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub source: Atom<'a>,
    pub key: Var,
    pub value: Var,
    /// Whether an array is built of its rounds.
    pub is_ordered: bool,
}

pub(super) enum Op<'a> {
    Input(Env),
    /// The base documents.
    Data(Env),
    /// The value of a rule, or of a function for these arguments.
    Rule(Env, usize, Vec<Atom<'a>>),
    Builtin(&'static Builtin, Vec<Atom<'a>>),
    /// A collection, a key, and where the key is written.
    Get(Atom<'a>, Atom<'a>, Span),
    /// The same within a reference into the base documents, where a number and its text are one key. It has the keys
    /// that led to the collection.
    Stored {
        env: Env,
        path: Vec<Atom<'a>>,
        collection: Atom<'a>,
        key: Atom<'a>,
    },
    /// `time.now_ns()`.
    Now(Env),
    /// A literal. An object's keys and values come in turn.
    Build(Shape, Vec<Atom<'a>>),
    Collect(Shape, Block<'a>),
}

#[derive(Clone)]
pub(super) enum Target {
    Input(Vec<String>),
    Data(Vec<String>),
    /// A rule, and its path within the new value.
    Rule(usize, Vec<String>),
    /// `time.now_ns`.
    Clock,
}

impl<'a> Rule<'a> {
    pub fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.definitions.iter().chain(&self.default).flat_map(|definition| &definition.branches)
    }

    /// The rules and functions that it uses.
    pub fn uses(&self) -> Vec<usize> {
        let mut used = Vec::new();
        for block in self.blocks() {
            walk(block, &mut |step| {
                if let Step::Let(_, Op::Rule(_, rule, _)) = step {
                    used.push(*rule);
                }
            });
        }
        used
    }

    /// Whether its first result is its only one, so that there can be no conflict.
    pub fn is_decisive(&self) -> bool {
        let blocks = || self.definitions.iter().flat_map(|definition| &definition.branches);
        let constant = |block: &Block<'a>| match block.last() {
            Some(Step::Give(Atom::Constant(value))) => Some(*value),
            _ => None,
        };
        let first = blocks().next().and_then(constant);
        let is_first =
            |block| first.zip(constant(block)).is_some_and(|(a, b)| celadmit::__private::rego::equal(&a, &b));
        let scans = blocks().flatten().any(|step| matches!(step, Step::Scan(_)));
        self.kind == RuleKind::Single && ((self.definitions.len() <= 1 && !scans) || blocks().all(is_first))
    }
}

/// Visits each step, also in inner blocks.
pub(super) fn walk<'a>(block: &Block<'a>, visit: &mut dyn FnMut(&Step<'a>)) {
    for step in block {
        visit(step);
        if let Step::Not(inner) | Step::Every(_, inner) | Step::Let(_, Op::Collect(_, inner)) = step {
            walk(inner, visit);
        }
    }
}
