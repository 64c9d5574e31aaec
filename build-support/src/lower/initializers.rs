//! Lowers `Object{…}` and `JSONPatch{…}`, and the selection of their fields.
//!
//! The API server builds each anew, and charges for that. Here what is constant is built once, and only its cost remains.

use celadmit::__private::{Map, Value};

use super::Lowering;
use super::ir::{Call, Item, Node};
use crate::functions::{self, Cost, ESCAPE_KEY, Type, WITH_FIELD};
use crate::mutation;
use crate::parse::ast::{Expr, ExprKind, FieldInit};

/// A value, and what evaluating it costs.
type Known<'a> = (Value<'a>, u64);

/// How a field is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Plain,
    Optional,
    Has,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn initializer(&mut self, expr: &Expr, fields: &[FieldInit]) -> Node<'a> {
        let type_name = if let Type::Object(name) = self.checked.type_of(expr) { *name } else { "" };
        let entry = |field: &FieldInit| {
            let Item { value, optional } = self.item(&field.item);
            let value = self.known(&value).map_or(value, constant);
            (Node::Constant(Value::text(self.cx.arena().alloc_str(&field.name))), Item { value, optional })
        };
        let entries: Vec<_> = fields.iter().map(entry).collect();
        let built = self.known_map(&entries).and_then(|(fields, cost)| {
            mutation::built(self.cx, type_name, fields).map(|(object, own)| (object, cost + own))
        });
        built.map_or(Node::Object(type_name, entries), constant)
    }

    /// A list literal, which is a constant if it holds only objects that are.
    pub(super) fn list(&self, items: Vec<Item<'a>>) -> Node<'a> {
        let object = |item: &Item<'a>| self.known_item(item).filter(|(value, _)| mutation::parts(value).is_some());
        match items.iter().map(object).collect::<Option<(Vec<_>, Vec<_>)>>() {
            Some((objects, costs)) if !objects.is_empty() => {
                let list = Value::List(self.cx.arena().alloc_slice_copy(&objects));
                constant((list, costs.iter().sum::<u64>() + celadmit::__private::LIST_COST))
            }
            _ => Node::List(items),
        }
    }

    /// What a field is selected from. The API server finds an `Object`'s fields only by the operand's static type, or
    /// in an optional at the start of a chain. `.?` finds none of a plain one.
    pub(super) fn holder(&self, operand: &Expr, resolved: Node<'a>, field: &str, access: Access) -> Node<'a> {
        let (is_object, fills) = match self.checked.type_of(operand) {
            Type::Optional(held) => (
                held.is_object_type() && !matches!(operand.kind, ExprKind::Select { .. } | ExprKind::Index { .. }),
                false,
            ),
            plain => (plain.is_object_type() && access != Access::Optional, access == Access::Plain),
        };
        let Some(row) = is_object
            .then(|| functions::overloads(WITH_FIELD, functions::Dialect::Kubernetes(u8::MAX)).next())
            .flatten()
        else {
            return resolved;
        };
        let name = Value::text(self.cx.arena().alloc_str(field));
        let args = vec![resolved, Node::Constant(name), Node::Constant(Value::Bool(fills))];
        let (function, cost) = (row.function, row.cost);
        Node::Call(Box::new(Call { function, overloads: vec![row], args, pattern: None, cost, stops_early: false }))
    }

    fn known_map(&self, entries: &[(Node<'a>, Item<'a>)]) -> Option<(&'a Map<'a>, u64)> {
        let entry = |(key, item): &(Node<'a>, Item<'a>)| {
            let (value, cost) = self.known_item(item)?;
            Some(((self.known(key)?.0, value), cost))
        };
        let (entries, costs): (Vec<_>, Vec<_>) = entries.iter().map(entry).collect::<Option<_>>()?;
        Some((Map::build(self.cx.arena(), &entries), costs.iter().sum()))
    }

    fn known_item(&self, item: &Item<'a>) -> Option<Known<'a>> {
        if item.optional || matches!(item.value, Node::Call(_)) { None } else { self.known(&item.value) }
    }

    /// Beside constants, it follows the calls that make a patch's path, as in `'/data/' + jsonpatch.escapeKey('a/b')`.
    fn known(&self, node: &Node<'a>) -> Option<Known<'a>> {
        match node {
            Node::Constant(value) => value.is_ok().then_some((*value, 0)),
            Node::Charged(inner, units) => self.known(inner).map(|(value, cost)| (value, cost + units)),
            Node::Call(call) if matches!(call.function, "_+_" | ESCAPE_KEY) => {
                let ([overload], Cost::Overload(price) | Cost::Function(price)) = (&call.overloads[..], call.cost)
                else {
                    return None;
                };
                let args = call.args.iter().map(|arg| self.known(arg).filter(|known| known.0.as_str().is_some()));
                let (args, costs): (Vec<_>, Vec<_>) = args.collect::<Option<_>>()?;
                let args = Vec::from_iter(&args);
                let result = overload.call(self.cx, &args).filter(Value::is_ok)?;
                Some((result, costs.iter().sum::<u64>() + (price.call)(&args, &result)))
            }
            _ => None,
        }
    }
}

fn constant((value, cost): Known<'_>) -> Node<'_> {
    if cost == 0 { Node::Constant(value) } else { Node::Charged(Box::new(Node::Constant(value)), cost) }
}
