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

#[derive(Clone)]
pub(super) struct Rule<'a> {
    pub name: String,
    pub kind: RuleKind,
    pub arity: usize,
    pub definitions: Vec<Definition<'a>>,
    /// It gives the value if no definition does.
    pub default: Option<Definition<'a>>,
}

#[derive(Clone)]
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

#[derive(Clone)]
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

#[derive(Clone)]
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

impl<'a> Step<'a> {
    pub fn inner(&self) -> Option<&Block<'a>> {
        match self {
            Step::Not(inner) | Step::Every(_, inner) | Step::Let(_, Op::Collect(_, inner)) => Some(inner),
            _ => None,
        }
    }

    /// The variables that it binds, without those of an inner block.
    pub fn bound(&self) -> Vec<Var> {
        match self {
            Step::Let(var, _) => vec![*var],
            Step::Scan(scan) | Step::Every(scan, _) => vec![scan.key, scan.value],
            _ => Vec::new(),
        }
    }

    /// The variables that it reads, once for each use, without those of an inner block.
    pub fn used(&self) -> Vec<Var> {
        let atoms: Vec<_> = match self {
            Step::Let(_, Op::Input(_) | Op::Data(_) | Op::Now(_) | Op::Collect(..)) | Step::Not(_) => Vec::new(),
            Step::Let(_, Op::Rule(_, _, atoms) | Op::Builtin(_, atoms) | Op::Build(_, atoms)) => atoms.iter().collect(),
            Step::Let(_, Op::Get(left, right, _)) | Step::Equal(left, right) => vec![left, right],
            Step::Let(_, Op::Stored { path, collection, key, .. }) => path.iter().chain([collection, key]).collect(),
            Step::Scan(scan) | Step::Every(scan, _) => vec![&scan.source],
            Step::Truthy(atom) | Step::Has(atom, ..) | Step::Give(atom) => vec![atom],
            Step::With(_, _, changes) => changes.iter().map(|(_, atom)| atom).collect(),
            Step::Put(path, value, _) => path.iter().chain([value]).collect(),
        };
        atoms.into_iter().filter_map(|atom| if let Atom::Var(var) = atom { Some(*var) } else { None }).collect()
    }

    /// Replaces each variable, also where it is bound and in inner blocks.
    pub fn substitute(&mut self, new: &mut dyn FnMut(Var) -> Atom<'a>) {
        if let Step::Not(inner) | Step::Every(_, inner) | Step::Let(_, Op::Collect(_, inner)) = self {
            inner.iter_mut().for_each(|step| step.substitute(new));
        }
        let (bound, atoms): (Vec<_>, Vec<_>) = match self {
            Step::Let(var, op) => (
                vec![var],
                match op {
                    Op::Input(_) | Op::Data(_) | Op::Now(_) | Op::Collect(..) => Vec::new(),
                    Op::Rule(_, _, atoms) | Op::Builtin(_, atoms) | Op::Build(_, atoms) => atoms.iter_mut().collect(),
                    Op::Get(collection, key, _) => vec![collection, key],
                    Op::Stored { path, collection, key, .. } => path.iter_mut().chain([collection, key]).collect(),
                },
            ),
            Step::Scan(scan) | Step::Every(scan, _) => (vec![&mut scan.key, &mut scan.value], vec![&mut scan.source]),
            Step::Not(_) => return,
            Step::Equal(left, right) => (Vec::new(), vec![left, right]),
            Step::Truthy(atom) | Step::Has(atom, ..) | Step::Give(atom) => (Vec::new(), vec![atom]),
            Step::With(_, _, changes) => (Vec::new(), changes.iter_mut().map(|(_, atom)| atom).collect()),
            Step::Put(path, value, _) => (Vec::new(), path.iter_mut().chain([value]).collect()),
        };
        for var in bound {
            if let Atom::Var(renamed) = new(*var) {
                *var = renamed;
            }
        }
        for atom in atoms {
            if let Atom::Var(var) = *atom {
                *atom = new(var);
            }
        }
    }
}

/// Visits each step, also in inner blocks.
pub(super) fn walk<'a>(block: &[Step<'a>], visit: &mut dyn FnMut(&Step<'a>)) {
    for step in block {
        visit(step);
        if let Some(inner) = step.inner() {
            walk(inner, visit);
        }
    }
}
