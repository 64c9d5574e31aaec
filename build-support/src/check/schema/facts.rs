//! Names the unknown values of a request, and the facts about them that guards test.
//!
//! Two expressions that reach a value by the same steps get the same [`Symbol`], however they are spelt. That is how a
//! guard in one variable protects a read in another.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::enums::Enum;
use super::logic::{Cond, Logic, Memo};
use super::shape::{Constant, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol(usize);

/// How a value is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// `object`, `params` and the like.
    Input(&'static str),
    Field(Symbol, Rc<str>),
    Index(Symbol, Symbol),
    /// The element or key that stands for all in a loop. Nested loops over one value each number their own.
    Each(Symbol, usize),
    Constant(Constant),
    Call(Rc<str>, Vec<Symbol>),
    /// A value that is like no other.
    Unique {
        number: usize,
        is_input: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    /// A field that the schema has is set.
    Set,
    /// A field that the schema lacks is set. No real request does that, but what it guards is still checked.
    Imagined,
    /// A key is in a map, or in a value of no known type.
    Keyed,
    NotEmpty,
    /// A field that may be null is.
    Null,
    /// A field that has one of two types is an int.
    Int,
    /// One of the choices that make up the operation and the scope.
    Chosen,
    True,
}

struct Entry {
    step: Step,
    is_input: bool,
    /// The latest [`Step::Each`] that it depends on.
    each: Option<Symbol>,
}

#[derive(Default)]
pub(super) struct Facts {
    pub logic: Logic,
    entries: Vec<Entry>,
    symbols: FxHashMap<Step, Symbol>,
    atoms: Vec<(Fact, Option<Symbol>)>,
    conds: FxHashMap<(Fact, Symbol), Cond>,
    /// The values of the fields that have an `enum`, and of their elements.
    pub enums: FxHashMap<Symbol, Rc<Enum>>,
    /// The shapes of the maps and objects that have been looked into.
    pub maps: FxHashMap<Symbol, Shape>,
    /// The results of [`Facts::really`] and [`Facts::surely`], which are asked of each mark.
    real: Memo,
    sure: Memo,
}

impl Facts {
    pub(super) fn symbol(&mut self, step: Step) -> Symbol {
        if let Some(symbol) = self.symbols.get(&step) {
            return *symbol;
        }
        let symbol = Symbol(self.entries.len());
        let (is_input, each) = match &step {
            Step::Input(_) => (true, None),
            Step::Field(parent, _) => (self.is_input(*parent), self.each(*parent)),
            Step::Index(parent, key) => (self.is_input(*parent), self.each(*parent).max(self.each(*key))),
            Step::Each(parent, _) => (self.is_input(*parent), Some(symbol)),
            Step::Constant(_) => (false, None),
            Step::Call(_, args) => (false, args.iter().filter_map(|arg| self.each(*arg)).max()),
            Step::Unique { is_input, .. } => (*is_input, Some(symbol)),
        };
        self.entries.push(Entry { step: step.clone(), is_input, each });
        self.symbols.insert(step, symbol);
        symbol
    }

    pub(super) fn unique(&mut self, is_input: bool) -> Symbol {
        self.symbol(Step::Unique { number: self.entries.len(), is_input })
    }

    pub(super) fn step(&self, symbol: Symbol) -> Option<&Step> {
        self.entries.get(symbol.0).map(|entry| &entry.step)
    }

    /// Whether it is part of the request, its objects or its params.
    pub(super) fn is_input(&self, symbol: Symbol) -> bool {
        self.entries.get(symbol.0).is_some_and(|entry| entry.is_input)
    }

    /// The loop element that it depends on.
    pub(super) fn each(&self, symbol: Symbol) -> Option<Symbol> {
        self.entries.get(symbol.0)?.each
    }

    /// The input and the fields that lead to it, if it is reached by at most four fields.
    pub(super) fn path(&self, mut symbol: Symbol) -> Option<Vec<&str>> {
        let mut names = Vec::new();
        while names.len() <= 4 {
            match self.step(symbol)? {
                Step::Input(name) => return Some([*name].into_iter().chain(names.into_iter().rev()).collect()),
                Step::Field(parent, name) => {
                    names.push(name);
                    symbol = *parent;
                }
                _ => break,
            }
        }
        None
    }

    /// The input that it is a part of, and the field of that input in which it lies.
    pub(super) fn origin(&self, mut symbol: Symbol) -> Option<(&'static str, Option<&str>)> {
        let mut field = None;
        loop {
            (symbol, field) = match self.step(symbol)? {
                Step::Input(name) => return Some((name, field)),
                Step::Field(parent, name) => (*parent, Some(&**name)),
                Step::Index(parent, _) | Step::Each(parent, _) => (*parent, None),
                _ => return None,
            };
        }
    }

    pub(super) fn holds(&mut self, fact: Fact, of: Symbol) -> Cond {
        if let Some(cond) = self.conds.get(&(fact, of)) {
            return *cond;
        }
        let cond = self.logic.atom(self.atoms.len());
        self.atoms.push((fact, self.each(of)));
        self.conds.insert((fact, of), cond);
        cond
    }

    /// A condition of which nothing is known.
    pub(super) fn unknown(&mut self) -> Cond {
        let symbol = self.unique(false);
        self.holds(Fact::True, symbol)
    }

    /// Gives an element of a list, or a value of a map, the `enum` of the whole.
    pub(super) fn inherit_enum(&mut self, whole: Symbol, part: Symbol) {
        if let Some(listed) = self.enums.get(&whole).cloned() {
            self.enums.insert(part, listed);
        }
    }

    /// Where `cond` holds, given that no value equals two constants.
    #[cfg(feature = "mutation")]
    pub(super) fn with_one_value_each(&mut self, mut cond: Cond) -> Cond {
        let is_constant = |symbol: &Symbol| matches!(self.step(*symbol), Some(Step::Constant(_)));
        let compared = |(index, entry): (usize, &Entry)| match &entry.step {
            Step::Call(name, args) if &**name == "_==_" && args.iter().any(is_constant) => {
                Some((*args.iter().find(|arg| !is_constant(arg))?, Symbol(index)))
            }
            _ => None,
        };
        let mut earlier = FxHashMap::default();
        for (value, comparison) in Vec::from_iter(self.entries.iter().enumerate().filter_map(compared)) {
            let (holds, any) = (self.holds(Fact::True, comparison), earlier.entry(value).or_insert(Cond::NEVER));
            let twice = self.logic.and(*any, holds);
            *any = self.logic.or(*any, holds);
            cond = self.logic.unless(cond, twice);
        }
        cond
    }

    /// Where `cond` holds if no field outside the schema is set.
    pub(super) fn really(&mut self, cond: Cond) -> Cond {
        let is_imagined = |atom| matches!(self.atoms.get(atom), Some((Fact::Imagined, _)));
        self.logic.for_false(cond, &is_imagined, &mut self.real)
    }

    /// What `cond` says of the rest of the request, if it holds for some element in place of `each`.
    pub(super) fn for_another(&mut self, cond: Cond, each: Symbol) -> Cond {
        let is_free = |(fact, of): &(Fact, Option<Symbol>)| *fact != Fact::Imagined && *of >= Some(each);
        self.logic.for_some(cond, &|atom| self.atoms.get(atom).is_some_and(is_free), &mut Memo::default())
    }

    /// Where `cond` holds however the guards that are not understood turn out.
    pub(super) fn surely(&mut self, cond: Cond) -> Cond {
        let is_free =
            |(fact, _): &(Fact, Option<Symbol>)| matches!(fact, Fact::True | Fact::Keyed | Fact::Null | Fact::Int);
        self.logic.for_all(cond, &|atom| self.atoms.get(atom).is_some_and(is_free), &mut self.sure)
    }
}
