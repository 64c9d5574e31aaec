//! The `lower` stage: checked syntax to the intermediate form, with the API server's cost made explicit.

mod calls;
pub(crate) mod ir;
mod paths;

use celadmit::__private::{Cause, Context, Fault, Value};

use self::ir::{Item, LoopKind, Node, Program};
use crate::check::checked::{Checked, Expressions};
use crate::check::constants::fold;
use crate::check::objects::Objects;
use crate::functions::SORT_BY_KEYS;
use crate::load::{Loaded, Policy};
use crate::parse::ast::{self, Expr, ExprKind};

/// `None` only if `check` has reported an error.
pub(crate) fn lower<'a>(
    cx: &Context<'a>,
    loaded: &'a Loaded,
    objects: Objects<'a>,
    checked: Vec<Option<Expressions<Checked>>>,
) -> Option<Program<'a>> {
    let mut policies = Vec::new();
    for ((source, constraints), expressions) in loaded.policies.iter().zip(objects.constraints).zip(checked) {
        let code = expressions?.map(|checked| match &checked.compile_error {
            Some(why) => {
                Node::Constant(Value::Error(Fault(cx.arena().alloc(Cause::Uncompiled(cx.arena().alloc_str(why))))))
            }
            None => Lowering { cx, policy: source, checked: &checked, locals: Vec::new() }.node(&checked.expr),
        });
        policies.push(ir::Policy { source, constraints: constraints?, code });
    }
    Some(Program { policies, bindings: objects.bindings, params: objects.params, loaded })
}

struct Lowering<'l, 'a> {
    cx: &'l Context<'a>,
    policy: &'l Policy,
    checked: &'l Checked,
    /// Innermost last.
    locals: Vec<String>,
}

impl<'a> Lowering<'_, 'a> {
    fn node(&mut self, expr: &Expr) -> Node<'a> {
        if let Some(constant) = fold(self.cx, self.checked, expr) {
            return Node::Constant(constant);
        }
        match &expr.kind {
            ExprKind::And(left, right) => Node::And(Box::new([self.node(left), self.node(right)])),
            ExprKind::Or(left, right) => Node::Or(Box::new([self.node(left), self.node(right)])),
            ExprKind::Call { function, target, args } => {
                self.call(expr, function, &target.as_deref().into_iter().chain(args).collect::<Vec<&Expr>>())
            }
            ExprKind::List(items) => Node::List(items.iter().map(|item| self.item(item)).collect()),
            ExprKind::Map(entries) => {
                Node::Map(entries.iter().map(|(key, value)| (self.node(key), self.item(value))).collect())
            }
            ExprKind::Loop(source) if source.kind == LoopKind::SortBy => self.sort_by(expr, source),
            ExprKind::Loop(source) => {
                let range = self.node(&source.range);
                self.comprehension(source, range)
            }
            _ => self.attribute(expr, true).evaluated(),
        }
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
