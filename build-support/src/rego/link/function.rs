//! Links the rules of one unit: which become functions, where their values are remembered, and what each step does.

use std::collections::BTreeMap;

use celadmit::__private::Value;

use super::escape::escapes;
use super::program::{Block, Body, Collection, Entry, Function, FunctionId, Join, Op, Step};
use crate::link::Symbols;
use crate::optimise::Reads;
use crate::rego::ast::Shape;
use crate::rego::ir::{self, Atom, Rule, Target};
use crate::rego::resolve::RuleKind;
use crate::rego::unit::Unit;
use crate::rego::{joins, reads};

/// The rule that judges requests.
pub(super) struct Enforced {
    rule: usize,
    /// Of `input` and of `data`.
    reads: [Reads; 2],
    joins: Vec<joins::Join>,
}

impl Enforced {
    /// Indexes its scans, which rewrites the unit's rules. Reads are those of the rules as they are written.
    pub fn new(unit: &mut Unit<'_>, rule: usize) -> Self {
        let reached = unit.reached(vec![rule]);
        let reads = reads::analyse(&unit.rules, rule, &reached);
        Enforced { rule, reads, joins: joins::index(&mut unit.rules, &reached) }
    }
}

/// The rules of a unit that are in use.
pub(super) struct Layout<'u, 'a> {
    unit: &'u Unit<'a>,
    rules: Vec<usize>,
    ids: BTreeMap<usize, usize>,
    /// Where each rule that is no function remembers its value.
    pub slots: BTreeMap<usize, usize>,
    /// Those that requests need come first.
    enforced_slots: usize,
    joins: &'u [joins::Join],
}

impl<'u, 'a> Layout<'u, 'a> {
    pub fn new(unit: &'u Unit<'a>, enforced: Option<&'u Enforced>, tests: Vec<usize>) -> Self {
        let joins = enforced.map_or(&[][..], |enforced| &enforced.joins);
        let roots = enforced.map(|enforced| enforced.rule).into_iter().chain(joins.iter().map(|join| join.keys));
        let mut rules = unit.reached(roots.collect());
        let is_remembered = |rule: &usize| unit.rules[*rule].arity == 0;
        let enforced_slots = rules.iter().copied().filter(is_remembered).count();
        rules.extend(tests.into_iter().filter(|test| !rules.contains(test)).collect::<Vec<_>>());
        let rules = unit.reached(rules);
        let slots = rules.iter().copied().filter(is_remembered).zip(0..).collect();
        Layout { unit, ids: rules.iter().copied().zip(0..).collect(), rules, slots, enforced_slots, joins }
    }

    pub fn id(&self, rule: usize) -> FunctionId {
        FunctionId(self.ids[&rule])
    }

    pub fn entry(&self, enforced: &Enforced, symbols: &mut Symbols) -> Entry {
        let [input, data] = enforced.reads.each_ref().map(|reads| symbols.reads(reads));
        let joins = self.joins.iter().map(|join| Join { path: join.path.clone(), keys: self.id(join.keys) }).collect();
        Entry { function: self.id(enforced.rule), slots: self.enforced_slots, input, data, joins }
    }

    pub fn functions(&self, symbols: &mut Symbols) -> Vec<Function<'a>> {
        let function = |position: &usize| {
            let rule = &self.unit.rules[*position];
            let is_of_join = self.joins.iter().any(|join| [join.keys, join.probes].contains(position));
            Function {
                name: if is_of_join { &rule.name } else { self.unit.short_name(*position) }.into(),
                arity: rule.arity,
                is_metered: rule.arity > 0 && !rule.uses().is_empty(),
                body: Linker { layout: self, symbols, rule }.body(),
            }
        };
        self.rules.iter().map(function).collect()
    }
}

/// What a block does with a result.
#[derive(Clone, Copy)]
enum Sink {
    Return,
    Agree,
    Add,
}

struct Linker<'l, 'a> {
    layout: &'l Layout<'l, 'a>,
    symbols: &'l mut Symbols,
    rule: &'l Rule<'a>,
}

impl<'l, 'a> Linker<'l, 'a> {
    fn body(&mut self) -> Body<'a> {
        let rule = self.rule;
        match rule.kind {
            RuleKind::Single if rule.is_decisive() => Body::First(self.blocks(rule.blocks(), Sink::Return)),
            RuleKind::Single => Body::Agreed {
                definitions: rule.definitions.iter().map(|it| self.blocks(&it.branches, Sink::Agree)).collect(),
                default: self.blocks(rule.default.iter().flat_map(|default| &default.branches), Sink::Return),
            },
            RuleKind::Set => Body::Collection(self.collection(Shape::Set, rule.blocks())),
            _ => Body::Collection(self.collection(Shape::Object, rule.blocks())),
        }
    }

    fn conflict(&self, what: &str) -> String {
        format!("{}: eval_conflict_error: {what}", self.rule.name)
    }

    fn collection(&mut self, shape: Shape, blocks: impl IntoIterator<Item = &'l ir::Block<'a>>) -> Collection<'a> {
        let blocks = self.blocks(blocks, Sink::Add);
        Collection { shape, blocks, conflict: self.conflict("object keys must be unique") }
    }

    fn blocks(&mut self, blocks: impl IntoIterator<Item = &'l ir::Block<'a>>, sink: Sink) -> Vec<Block<'a>> {
        blocks.into_iter().map(|block| self.block(block, sink)).collect()
    }

    fn block(&mut self, mut steps: &'l [ir::Step<'a>], sink: Sink) -> Block<'a> {
        let mut block = Vec::new();
        while let Some(step) = steps.split_off_first() {
            block.push(match (step, sink) {
                (ir::Step::Let(array, ir::Op::Build(Shape::Array, items)), _) if !escapes(*array, steps) => {
                    Step::Let(*array, Op::Compared(items.clone()))
                }
                (ir::Step::Let(var, op), _) => Step::Let(*var, self.op(op)),
                (ir::Step::Scan(scan), _) => Step::Scan(*scan, self.block(std::mem::take(&mut steps), sink)),
                (ir::Step::Truthy(Atom::Constant(Value::Bool(true))), _) => continue,
                (ir::Step::Truthy(value), _) => Step::Truthy(*value),
                (ir::Step::Equal(left, right), _) => Step::Equal(*left, *right),
                (ir::Step::Has(value, shape, size), _) => Step::Has(*value, *shape, *size),
                (ir::Step::Not(inner), _) => Step::Not(self.block(inner, sink)),
                (ir::Step::Every(scan, inner), _) => Step::Every(*scan, self.block(inner, sink)),
                (ir::Step::With(new, old, changes), _) => {
                    let changes = changes.iter().filter_map(|(target, value)| Some((self.target(target)?, *value)));
                    Step::With(*new, *old, changes.collect())
                }
                (ir::Step::Give(value), Sink::Return) => Step::Return(*value),
                (ir::Step::Give(value), Sink::Add) => Step::Add(*value),
                (ir::Step::Give(value), Sink::Agree) => {
                    let what = match self.rule.arity {
                        0 => "complete rules must not produce multiple outputs",
                        _ => "functions must not produce multiple outputs for same inputs",
                    };
                    Step::Agree(*value, self.conflict(what))
                }
                (ir::Step::Put(path, value, leaf), _) => Step::Put(path.clone(), *value, *leaf),
            });
        }
        block
    }

    fn op(&mut self, op: &'l ir::Op<'a>) -> Op<'a> {
        match op {
            ir::Op::Input(env) => Op::Input(*env),
            ir::Op::Data(env) => Op::Data(*env),
            ir::Op::Now(env) => Op::Now(*env),
            ir::Op::Rule(_, rule, arguments)
                if let Some(join) = self.layout.joins.iter().position(|join| join.probes == *rule) =>
            {
                Op::Narrowed(join, self.layout.id(*rule), arguments.clone())
            }
            ir::Op::Rule(env, rule, arguments) => match self.layout.slots.get(rule) {
                Some(slot) => Op::Rule(*env, *slot, self.layout.id(*rule)),
                None => Op::Call(*env, self.layout.id(*rule), arguments.clone()),
            },
            ir::Op::Builtin(builtin, arguments) => match (builtin.name, &arguments[..]) {
                ("regex.match" | "re_match", [Atom::Constant(Value::Str(pattern, _)), text]) => {
                    Op::Matches(self.symbols.pattern(pattern), *text)
                }
                _ => Op::Builtin(builtin, arguments.clone()),
            },
            ir::Op::Get(collection, Atom::Constant(Value::Str(key, _)), _) => {
                Op::Field(*collection, self.symbols.field(key))
            }
            ir::Op::Get(collection, key, _) => Op::Get(*collection, *key),
            ir::Op::Stored { env, path, collection, key } => {
                Op::Stored { env: *env, path: path.clone(), collection: *collection, key: *key }
            }
            ir::Op::Build(shape, parts) => Op::Build(*shape, parts.clone()),
            ir::Op::Collect(shape, block) => Op::Collect(self.collection(*shape, [block])),
        }
    }

    /// `None` for a rule that nothing uses.
    fn target(&self, target: &Target) -> Option<Target> {
        let Target::Rule(rule, path) = target else { return Some(target.clone()) };
        Some(Target::Rule(*self.layout.slots.get(rule)?, path.clone()))
    }
}
