//! The `lower` stage: checked syntax to the intermediate form, with the API server's cost made explicit.

mod calls;
mod initializers;
pub(crate) mod ir;
mod paths;
mod rules;

use std::rc::Rc;

use celadmit::__private::{Cause, Context, Fault, Value};

use self::ir::{Item, LoopKind, Node, Probed, Program};
pub(crate) use self::rules::rules;
use crate::check::checked::{Checked, Expressions};
use crate::check::constants::fold;
use crate::check::objects::Objects;
use crate::functions::SORT_BY_KEYS;
use crate::load::{Loaded, Variable};
use crate::parse::ast::{self, Expr, ExprKind, NodeId};

/// `None` only if `check` has reported an error. With `probes`, it also gives what explaining a failure takes.
pub(crate) fn lower<'a>(
    cx: &Context<'a>,
    loaded: &'a Loaded,
    objects: Objects<'a>,
    checked: Vec<Option<Expressions<Checked>>>,
    probes: bool,
) -> Option<Program<'a>> {
    let mut policies = Vec::new();
    for ((source, constraints), expressions) in loaded.policies.iter().zip(objects.constraints).zip(checked) {
        let expressions = expressions?;
        let code = expressions.as_ref().map(|checked| Lowering::new(cx, &source.variables, checked, None).whole());
        let probed = |checked: Checked| {
            let mut constants = Vec::new();
            let node = Lowering::new(cx, &source.variables, &checked, Some(&mut constants)).whole();
            Probed { syntax: Rc::new(checked.expr), constants, node }
        };
        let probed = (probes && !source.is_mutating()).then(|| expressions.map(probed));
        policies.push(ir::Policy { source, constraints: constraints?, code, probed });
    }
    Some(Program { policies, bindings: objects.written_bindings, params: objects.params, loaded })
}

type Constants<'a> = Vec<(NodeId, Value<'a>)>;

struct Lowering<'l, 'a> {
    cx: &'l Context<'a>,
    variables: &'l [Variable],
    /// Whether it is a CRD's, in which the names of fields are escaped.
    is_rule: bool,
    checked: &'l Checked,
    /// Innermost last.
    locals: Vec<String>,
    /// If each subexpression gets a probe: those that are constants.
    probed: Option<&'l mut Constants<'a>>,
}

impl<'l, 'a> Lowering<'l, 'a> {
    fn new(
        cx: &'l Context<'a>,
        variables: &'l [Variable],
        checked: &'l Checked,
        probed: Option<&'l mut Constants<'a>>,
    ) -> Self {
        Lowering { cx, variables, is_rule: false, checked, locals: Vec::new(), probed }
    }

    fn whole(mut self) -> Node<'a> {
        let (arena, checked) = (self.cx.arena(), self.checked);
        match &checked.compile_error {
            Some(why) => Node::Constant(Value::Error(Fault(arena.alloc(Cause::Uncompiled(arena.alloc_str(why)))))),
            None => self.node(&checked.expr),
        }
    }

    /// Marks a node as that of a subexpression, if probes are wanted.
    fn probe(&mut self, expr: &Expr, node: Node<'a>) -> Node<'a> {
        match (&mut self.probed, node) {
            (None, node) => node,
            (Some(constants), Node::Constant(value)) => {
                constants.push((expr.id, value));
                Node::Constant(value)
            }
            (Some(_), node) => Node::Probe(expr.id, Box::new(node)),
        }
    }

    fn node(&mut self, expr: &Expr) -> Node<'a> {
        if let Some(constant) = fold(self.cx, self.checked, expr) {
            return self.probe(expr, Node::Constant(constant));
        }
        let node = match &expr.kind {
            ExprKind::And(left, right) => Node::And(Box::new([self.node(left), self.node(right)])),
            ExprKind::Or(left, right) => Node::Or(Box::new([self.node(left), self.node(right)])),
            ExprKind::Call { function, target, args } => {
                self.call(expr, function, &target.as_deref().into_iter().chain(args).collect::<Vec<&Expr>>())
            }
            ExprKind::List(items) => {
                let items = items.iter().map(|item| self.item(item)).collect();
                self.list(items)
            }
            ExprKind::Object { fields, .. } => self.initializer(expr, fields),
            ExprKind::Map(entries) => {
                Node::Map(entries.iter().map(|(key, value)| (self.node(key), self.item(value))).collect())
            }
            ExprKind::Loop(source) if source.kind == LoopKind::SortBy => self.sort_by(expr, source),
            ExprKind::Loop(source) => {
                let range = self.node(&source.range);
                self.comprehension(source, range)
            }
            // cel-go evaluates the target at its first use. An error is a value, so only the cost can tell.
            ExprKind::Bind { target, variable, body } => {
                let target = self.node(target);
                self.locals.push(variable.clone());
                let operands = Box::new([target, self.node(body)]);
                self.locals.pop();
                Node::Bind { operands, local: variable.clone() }
            }
            _ => return self.attribute(expr, true).evaluated(),
        };
        self.probe(expr, node)
    }

    fn item(&mut self, item: &ast::Item) -> Item<'a> {
        Item { value: self.node(&item.value), optional: item.optional }
    }

    /// The API server binds the list to a variable and reads that twice: to map it to its keys, and to sort it by them.
    fn sort_by(&mut self, call: &Expr, source: &ast::Loop) -> Node<'a> {
        // No name in CEL begins with a digit.
        let input = String::from("0_unsorted");
        let read = Node::Charged(Box::new(Node::Local(input.clone())), 1);
        let (list, keys) = (self.node(&source.range), self.comprehension(source, read.clone()));
        Node::Bind { operands: Box::new([list, self.apply(call, SORT_BY_KEYS, vec![read, keys])]), local: input }
    }

    fn comprehension(&mut self, source: &ast::Loop, range: Node<'a>) -> Node<'a> {
        let position = source.second_variable.is_some().then(|| source.variable.clone());
        let member = source.second_variable.as_ref().unwrap_or(&source.variable).clone();
        let outer = self.locals.len();
        self.locals.extend(position.iter().chain([&member]).cloned());
        let (filter, body) = (source.filter.as_ref().map(|filter| self.node(filter)), self.node(&source.body));
        self.locals.truncate(outer);
        let (kind, filter, body) = match source.kind {
            LoopKind::Filter => (LoopKind::Map, Some(body), Node::Charged(Box::new(Node::Local(member.clone())), 1)),
            LoopKind::SortBy => (LoopKind::Map, filter, body),
            kind => (kind, filter, body),
        };
        Node::Loop(Box::new(ir::Loop { kind, range, position, member, filter, invariants: Vec::new(), body }))
    }
}
