//! Which parts of `input` and `data` a rule can read. As for CEL, a value is kept whole unless its use is known to need less.
//!
//! A set of pruned objects can have fewer members than the set of whole ones, and another order. Rules cannot tell, since they
//! read only what is kept, unless they count the set, look a value up in it, or make an array of it. Those keep it whole.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::__private::Value;
use celadmit::__private::rego;

use super::ast::Shape;
use super::builtins::{Builtin, Reading};
use super::ir::{Atom, Block, Op, Rule, Scan, Step, Var, walk};
use super::resolve::RuleKind;
use crate::optimise::{Origin, Places, Reads};

const INPUT: usize = 0;
const DATA: usize = 1;
/// A function is followed once for each list of arguments. Past this many, everything is kept.
const MAX_CALLS: usize = 20_000;

/// What lies deeper than this in collections that rules build is kept whole.
const MAX_NESTING: usize = 16;

type Texts = Option<BTreeSet<String>>;

/// What is known of a value.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fact {
    origin: Origin,
    /// If it is certain to be one of these strings.
    texts: Texts,
    /// If each of its members is.
    member_texts: Texts,
}

impl From<Origin> for Fact {
    fn from(origin: Origin) -> Self {
        Fact { origin, ..Fact::default() }
    }
}

/// What a rule reads of `input` and of `data`.
pub(super) fn analyse(rules: &[Rule<'_>], entry: usize, reached: &[usize]) -> [Reads; 2] {
    let mut has_with = false;
    for block in reached.iter().flat_map(|rule| rules[*rule].blocks()) {
        walk(block, &mut |step| has_with |= matches!(step, Step::With(..)));
    }
    let mut analysis = Analysis { rules, places: Places::new(2), results: BTreeMap::new(), has_with };
    let result = analysis.rule(entry, Vec::new());
    analysis.places.keep_whole(&result.origin);
    [INPUT, DATA].map(|root| analysis.places.reads(root))
}

struct Analysis<'r, 'a> {
    rules: &'r [Rule<'a>],
    places: Places,
    results: BTreeMap<(usize, Vec<Fact>), Fact>,
    /// Then no rule's value is certain.
    has_with: bool,
}

/// The variables of one branch.
type Facts = BTreeMap<Var, Fact>;

fn fact(atom: &Atom<'_>, facts: &Facts) -> Fact {
    let texts =
        |values: &mut dyn Iterator<Item = &Value<'_>>| values.map(|value| value.as_str().map(String::from)).collect();
    match atom {
        Atom::Var(var) => facts.get(var).cloned().unwrap_or_default(),
        Atom::Constant(value) => Fact {
            origin: Origin::default(),
            texts: texts(&mut std::iter::once(value)),
            member_texts: texts(&mut rego::members(value).map(|(_, member)| member)),
        },
    }
}

fn is_scalar(atom: &Atom<'_>) -> bool {
    matches!(atom, Atom::Constant(value) if !rego::is_collection(value))
}

impl<'a> Analysis<'_, 'a> {
    fn rule(&mut self, position: usize, arguments: Vec<Fact>) -> Fact {
        let key = (position, arguments);
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        } else if self.results.len() > MAX_CALLS {
            self.places.keep_whole(&Origin::of(INPUT).or(Origin::of(DATA)));
            return Fact::default();
        }
        let rule = &self.rules[position];
        let mut given = Vec::new();
        for block in rule.blocks() {
            given.push(self.block(block, &mut key.1.iter().cloned().enumerate().collect()));
        }
        let origin = given.iter().fold(Origin::default(), |all, one| all.or(one.origin.clone()));
        // Telling a conflict takes all of each value.
        if rule.kind == RuleKind::Single && !rule.is_decisive() {
            self.places.keep_whole(&origin);
        }
        let result = match (rule.kind, &given[..]) {
            (RuleKind::Single, [only]) if !self.has_with => only.clone(),
            (RuleKind::Single, _) => origin.into(),
            _ => self.holding(origin).into(),
        };
        self.results.insert(key, result.clone());
        result
    }

    /// Notes what a block reads, and returns what it gives.
    fn block(&mut self, block: &Block<'a>, facts: &mut Facts) -> Fact {
        for step in block {
            match step {
                Step::Let(var, op) => {
                    let value = self.op(op, facts);
                    facts.insert(*var, value);
                }
                Step::Scan(scan) => self.scan(scan, facts),
                Step::Truthy(_) => {}
                Step::Equal(left, right) => self.compare(left, right, facts),
                Step::Has(value, ..) => _ = self.places.descend(fact(value, facts).origin, None),
                Step::Not(inner) => _ = self.block(inner, facts),
                Step::Every(scan, inner) => {
                    self.scan(scan, facts);
                    self.block(inner, facts);
                }
                // With those kept whole, it does no harm to take later reads for reads of the real inputs.
                Step::With(_, _, changes) => changes.iter().for_each(|(_, value)| self.consume(value, facts)),
                Step::Give(value) => return fact(value, facts),
                // Telling a conflict takes all of each value.
                Step::Put(path, value, _) => path.iter().chain([value]).for_each(|atom| self.consume(atom, facts)),
            }
        }
        Fact::default()
    }

    fn holding(&mut self, members: Origin) -> Origin {
        if std::iter::successors(Some(&members), |outer| outer.members.as_deref()).count() <= MAX_NESTING {
            return Origin::holding(members);
        }
        self.places.keep_whole(&members);
        Origin::default()
    }

    fn consume(&mut self, atom: &Atom<'a>, facts: &Facts) {
        self.places.keep_whole(&fact(atom, facts).origin);
    }

    fn compare(&mut self, left: &Atom<'a>, right: &Atom<'a>, facts: &Facts) {
        if !is_scalar(left) && !is_scalar(right) {
            self.consume(left, facts);
            self.consume(right, facts);
        }
    }

    /// Any member of a collection, in a use that shows how many there are of a set, or their order.
    fn exact_member(&mut self, collection: Origin) -> Origin {
        collection.members.as_deref().into_iter().for_each(|members| self.places.keep_whole(members));
        self.places.descend(collection, None)
    }

    fn scan(&mut self, scan: &Scan<'a>, facts: &mut Facts) {
        let Fact { origin, member_texts, .. } = fact(&scan.source, facts);
        // A set's key is its member, and only policies make sets.
        let mut key: Fact = origin.members.as_deref().cloned().unwrap_or_default().into();
        if let Atom::Constant(Value::Set(_)) = scan.source {
            key.texts.clone_from(&member_texts);
        }
        let member = if scan.is_ordered { self.exact_member(origin) } else { self.places.descend(origin, None) };
        facts.extend([(scan.key, key), (scan.value, Fact { origin: member, texts: member_texts, member_texts: None })]);
    }

    fn get(&mut self, collection: Fact, key: &Atom<'a>, facts: &Facts) -> Fact {
        let origin = match fact(key, facts).texts {
            Some(names) => names.iter().fold(Origin::default(), |all, name| {
                all.or(self.places.descend(collection.origin.clone(), Some(name)))
            }),
            None if is_scalar(key) => self.places.descend(collection.origin, None),
            None => {
                self.consume(key, facts);
                self.exact_member(collection.origin)
            }
        };
        Fact { origin, texts: collection.member_texts, member_texts: None }
    }

    fn op(&mut self, op: &Op<'a>, facts: &mut Facts) -> Fact {
        match op {
            Op::Input(_) => Origin::of(INPUT).into(),
            Op::Data(_) => Origin::of(DATA).into(),
            Op::Rule(_, rule, arguments) => self.rule(*rule, arguments.iter().map(|atom| fact(atom, facts)).collect()),
            Op::Builtin(builtin, arguments) => self.builtin(builtin, arguments, facts).into(),
            Op::Get(collection, key, _) => self.get(fact(collection, facts), key, facts),
            Op::Stored { collection, key, .. } => {
                let (collection, mut found) = (fact(collection, facts), Origin::default());
                if fact(key, facts).texts.iter().flatten().any(|name| name.parse::<i64>().is_ok()) {
                    // It may be a position in an array.
                    found = self.places.descend(collection.origin.clone(), None);
                }
                found.or(self.get(collection, key, facts).origin).into()
            }
            Op::Now(_) => Fact::default(),
            Op::Build(shape, parts) => {
                let mut members = Origin::default();
                for (at, part) in parts.iter().enumerate() {
                    if *shape == Shape::Object && at % 2 == 0 {
                        self.consume(part, facts)
                    } else {
                        members = members.or(fact(part, facts).origin)
                    }
                }
                self.holding(members).into()
            }
            Op::Collect(_, block) => {
                let member = self.block(block, facts);
                self.holding(member.origin).into()
            }
        }
    }

    fn builtin(&mut self, builtin: &Builtin, arguments: &[Atom<'a>], facts: &Facts) -> Origin {
        let origin = |atom| fact(atom, facts).origin;
        match (builtin.name, arguments) {
            _ if builtin.reading == Reading::Type => {}
            ("equal" | "neq", [left, right]) => self.compare(left, right, facts),
            ("count" | "object.keys", [collection]) => _ = self.exact_member(origin(collection)),
            ("internal.member_2", [member, collection]) if is_scalar(member) => {
                _ = self.places.descend(origin(collection), None)
            }
            ("array.concat", [first, second]) => {
                return Origin::holding(self.places.descend(origin(first).or(origin(second)), None));
            }
            ("object.get", [object, key, default]) if let Some(path) = key_path(key, facts) => {
                let found = path.iter().fold(fact(object, facts), |at, key| self.get(at, key, facts));
                return found.origin.or(origin(default));
            }
            // A result that is part of an argument kept whole needs no more keeping.
            _ => arguments.iter().for_each(|argument| self.consume(argument, facts)),
        }
        Origin::default()
    }
}

/// The keys that `object.get` follows, if it can be told whether it was given one key or an array of them.
fn key_path<'a>(key: &Atom<'a>, facts: &Facts) -> Option<Vec<Atom<'a>>> {
    match key {
        Atom::Constant(Value::List(keys)) => Some(keys.iter().copied().map(Atom::Constant).collect()),
        _ => fact(key, facts).texts.map(|_| vec![*key]),
    }
}
