//! Links one expression: gives its locals slots, and picks the runtime's operation for each node.

use std::collections::BTreeSet;

use celadmit::__private::Value;

use super::Linker;
use super::expression::{Argument, Arm, Call, End, Expr, Function, Item, Local, Loop, OptMap, Role, Slot, Step};
use super::presence::join;
use crate::functions::{Entry, Type};
use crate::lower::ir::{self, Key, Node};

/// A `==` with a longer constant may cost more than one unit.
const LONGEST_WORD: u32 = 10;

impl Linker {
    /// `variables` are the positions of those that a computed name can reach.
    pub(super) fn function<'a>(
        &mut self,
        node: &Node<'a>,
        variables: &[usize],
        otherwise: Option<bool>,
    ) -> Function<'a> {
        let mut frame = Frame { linker: self, variables, locals: Vec::new(), scope: Vec::new() };
        let body = frame.expr(node);
        Function { locals: frame.locals, body, otherwise }
    }
}

struct Frame<'f> {
    linker: &'f mut Linker,
    variables: &'f [usize],
    locals: Vec<Local>,
    /// Innermost last. A loop's member comes with the slots of the loop's invariants.
    scope: Vec<(Slot, Vec<Slot>)>,
}

impl Frame<'_> {
    fn expr<'a>(&mut self, node: &Node<'a>) -> Expr<'a> {
        match node {
            Node::Constant(constant) => Expr::Constant(*constant),
            Node::Input(input) => Expr::Input(*input),
            Node::Local(name) => Expr::Local(self.lookup(name).0),
            Node::Variable(position) => Expr::Variable(*position),
            Node::NamedVariable(name) => Expr::NamedVariable(self.boxed(name), self.variables.to_vec()),
            Node::Shared(position) => {
                self.linker.shared_in_use.insert(*position);
                Expr::Shared(*position)
            }
            Node::Invariant(member, position) => Expr::Invariant(self.lookup(member).1[*position]),
            Node::Probe(id, inner) => Expr::Probe(*id, self.scope.iter().map(|it| it.0).collect(), self.boxed(inner)),
            Node::Succeeds(inner) => Expr::Succeeds(self.boxed(inner)),
            Node::Charged(inner, units) => Expr::Charged(self.boxed(inner), *units),
            Node::Refunded(inner) => Expr::Refunded(self.boxed(inner)),
            Node::Path(path) => self.path(path),
            Node::Not(inner) => Expr::Not(self.boxed(inner)),
            Node::And(_) => Expr::All(join(self.chain(node), false, &self.locals)),
            Node::Or(_) => Expr::Any(join(self.chain(node), true, &self.locals)),
            Node::Conditional(parts) => Expr::Conditional(self.all(parts)),
            Node::Equal { operands, negated: true } => Expr::Unequal(self.all(operands)),
            Node::Equal { operands, negated: false } => match operands[1] {
                Node::Constant(Value::Str(word, chars @ ..=LONGEST_WORD)) => {
                    Expr::EqualWord(self.boxed(&operands[0]), word, chars)
                }
                _ => Expr::Equal(self.all(operands)),
            },
            Node::Among(needle, set) => match set.iter().map(Value::as_str).collect::<Option<BTreeSet<_>>>() {
                Some(texts) => Expr::AmongTexts(self.boxed(needle), texts.into_iter().collect()),
                None => Expr::Among(self.boxed(needle), set),
            },
            Node::OrElse { operands, unwrap: true } => Expr::OrValue(self.all(operands)),
            Node::OrElse { operands, unwrap: false } => Expr::Or(self.all(operands)),
            Node::Call(call) => match (call.function, &call.overloads[..], &call.args[..]) {
                ("_+_", [only], [left, Node::Constant(Value::Str(text, chars))]) if only.result == Type::String => {
                    Expr::Append(self.boxed(left), text, *chars)
                }
                _ => Expr::Call(self.call(call)),
            },
            Node::List(items) => Expr::List(items.iter().map(|item| self.item(item)).collect()),
            Node::Map(entries) => Expr::Map(self.entries(entries)),
            Node::Object(type_name, fields) => Expr::Object(type_name, self.entries(fields)),
            Node::Loop(comprehension) => Expr::Loop(Box::new(self.comprehension(comprehension))),
            Node::Bind { operands, local } => {
                let value = self.expr(&operands[0]);
                let (slot, body) = self.with_local(local, Role::Member, &operands[1]);
                Expr::Bind(slot, Box::new([value, body]))
            }
            Node::OptMap { operands, local, flat } => {
                let outer = self.scope.iter().map(|(slot, _)| *slot);
                let outer = outer.filter(|slot| self.locals[slot.0].role == Role::Deferred).collect();
                let target = self.expr(&operands[0]);
                let (variable, body) = self.with_local(local, Role::Deferred, &operands[1]);
                Expr::OptMap(Box::new(OptMap { target, variable, outer, body, flat: *flat }))
            }
        }
    }

    fn boxed<'a>(&mut self, node: &Node<'a>) -> Box<Expr<'a>> {
        Box::new(self.expr(node))
    }

    fn all<'a, const N: usize>(&mut self, nodes: &[Node<'a>; N]) -> Box<[Expr<'a>; N]> {
        Box::new(nodes.each_ref().map(|node| self.expr(node)))
    }

    fn item<'a>(&mut self, item: &ir::Item<'a>) -> Item<'a> {
        Item { value: self.expr(&item.value), optional: item.optional }
    }

    fn entries<'a>(&mut self, entries: &[(Node<'a>, ir::Item<'a>)]) -> Vec<(Expr<'a>, Item<'a>)> {
        entries.iter().map(|(key, item)| (self.expr(key), self.item(item))).collect()
    }

    /// The operands of a tree of `&&`, or of one of `||`. Both are associative, errors and cost included.
    fn chain<'a>(&mut self, root: &Node<'a>) -> Vec<Expr<'a>> {
        let (mut pending, mut operands) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            match (root, node) {
                (Node::And(_), Node::And(pair)) | (Node::Or(_), Node::Or(pair)) => pending.extend(pair.iter().rev()),
                _ => operands.push(self.expr(node)),
            }
        }
        operands
    }

    fn allocate(&mut self, name: &str, role: Role) -> Slot {
        self.locals.push(Local { name: name.into(), role });
        Slot(self.locals.len() - 1)
    }

    fn declare(&mut self, name: &str, role: Role) -> Slot {
        let slot = self.allocate(name, role);
        self.scope.push((slot, Vec::new()));
        slot
    }

    fn with_local<'a>(&mut self, name: &str, role: Role, body: &Node<'a>) -> (Slot, Expr<'a>) {
        let linked = (self.declare(name, role), self.expr(body));
        self.scope.pop();
        linked
    }

    /// `lower` makes a local only of a name that is in scope.
    fn lookup(&self, name: &str) -> &(Slot, Vec<Slot>) {
        let innermost = self.scope.iter().rposition(|(slot, _)| self.locals[slot.0].name == name);
        &self.scope[innermost.unwrap_or_default()]
    }

    fn comprehension<'a>(&mut self, it: &ir::Loop<'a>) -> Loop<'a> {
        let (range, outer) = (self.expr(&it.range), self.scope.len());
        let position = it.position.as_deref().map(|name| self.declare(name, Role::Position));
        let (member, at) = (self.declare(&it.member, Role::Member), self.scope.len() - 1);
        let mut invariants = Vec::new();
        for node in &it.invariants {
            let slot = self.allocate("once", Role::Member);
            invariants.push((slot, self.expr(node)));
            self.scope[at].1.push(slot);
        }
        let (filter, body) = (it.filter.as_ref().map(|filter| self.expr(filter)), self.expr(&it.body));
        self.scope.truncate(outer);
        Loop { kind: it.kind, is_test: it.is_test(), range, position, member, invariants, filter, body }
    }

    fn path<'a>(&mut self, path: &ir::Path<'a>) -> Expr<'a> {
        let base = self.boxed(&path.base);
        if path.steps.is_empty() && matches!(path.end, ir::End::Value) {
            return if path.optional { Expr::Optional(base) } else { *base };
        }
        let base = if path.within { Box::new(Expr::Within(base)) } else { base };
        let mut steps = Vec::from_iter(path.optional.then_some(Step::Optional));
        for step in &path.steps {
            steps.extend(step.optional.then_some(Step::Optional));
            steps.push(match &step.key {
                Key::Field(name) if let Some(written) = &step.escaped => {
                    Step::Field(self.linker.symbols.escaped_field(name, written))
                }
                Key::Field(name) => Step::Field(self.linker.symbols.field(name)),
                Key::Computed { key, decoded } => Step::Index { key: self.expr(key), decoded: *decoded },
            });
        }
        let end = match &path.end {
            ir::End::Value => End::Value,
            ir::End::Has(name) => End::Has(self.linker.symbols.field(name)),
            ir::End::HasUnconverted(name) => End::HasUnconverted(self.linker.symbols.field(name)),
        };
        let plain = |step: &Step<'_>| if let Step::Field(field) = step { Some(*field) } else { None };
        match (steps.iter().map(plain).collect(), end) {
            (Some(fields), End::Value) => Expr::Select(base, fields),
            (Some(fields), End::Has(last)) => Expr::Has(base, fields, last),
            (_, end) => Expr::Cursor(base, steps, end),
        }
    }

    fn call<'a>(&mut self, call: &ir::Call<'a>) -> Call<'a> {
        let args = call.args.iter().enumerate().map(|(position, node)| {
            let is_value = matches!(node, Node::Constant(value) if value.is_ok());
            Argument {
                value: self.expr(node),
                ends_call: call.stops_early && position + 1 < call.args.len() && !is_value,
            }
        });
        let (args, mut arms) = (args.collect(), Vec::<Arm>::new());
        for overload in &call.overloads {
            let (params, entry, literal) = match overload.entry {
                Entry::Typed(entry) => (Some(&overload.params[..]), entry, None),
                Entry::Dynamic(entry) => (None, entry, None),
                Entry::Regex { computed, literal } => (None, computed, Some(literal)),
                Entry::Inline => continue,
            };
            // Overloads that test their own arguments share an entry point.
            if params.is_some() || !arms.iter().any(|arm| arm.params.is_none() && arm.entry == entry) {
                let pattern = call.pattern.zip(literal).map(|(text, call)| (self.linker.symbols.pattern(text), call));
                arms.push(Arm { params, entry, pattern });
            }
        }
        Call { function: call.function, args, arms, is_test: call.is_test(), cost: call.cost }
    }
}
