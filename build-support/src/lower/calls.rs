//! Lowers calls and operators: which entry points may run, and by which formula they are priced.

use celadmit::__private::Value;

use super::Lowering;
use super::ir::{Call, Node};
use crate::check::variables::as_variables;
use crate::functions::{Cost, Entry, Overload};
use crate::parse::ast::Expr;

impl<'a> Lowering<'_, 'a> {
    /// `args` begins with the receiver, if there is one.
    pub(super) fn call(&mut self, call: &Expr, function: &str, args: &[&Expr]) -> Node<'a> {
        if let ("size", [arg]) = (function, args)
            && let Some(cost) = as_variables(self.checked, arg)
        {
            let error: Value<'a> = Value::Error(self.cx.fault(format_args!("no such overload: size")));
            return Node::Charged(Box::new(Node::Constant(error)), cost + 1);
        }
        let args: Vec<Node<'a>> = args.iter().map(|arg: &&Expr| self.node(arg)).collect();
        self.apply(call, function, args)
    }

    /// A call whose arguments are already lowered.
    pub(super) fn apply(&self, call: &Expr, function: &str, mut args: Vec<Node<'a>>) -> Node<'a> {
        let overloads: Vec<&'static Overload> = self.checked.overloads.get(&call.id).cloned().unwrap_or_default();
        let resolved: bool = overloads.len() == 1;
        match (function, &args[..]) {
            ("!_", [_]) => return Node::Charged(Box::new(Node::Not(Box::new(args.remove(0)))), 1),
            ("@in", [_, Node::Constant(Value::List(set))]) if resolved && set.iter().all(is_hashed) => {
                let set: &'a [Value<'a>] = set;
                return Node::Among(Box::new(args.remove(0)), set);
            }
            ("_==_" | "_!=_", [_, _]) => return Node::Equal { operands: pair(args), negated: function == "_!=_" },
            ("or" | "orValue", [_, _]) => return Node::OrElse { operands: pair(args), unwrap: function == "orValue" },
            _ => {}
        }
        let pattern: Option<&'a str> = match (overloads.first().map(|first: &&Overload| first.entry), args.get(1)) {
            (Some(Entry::Regex { .. }), Some(Node::Constant(Value::Str(pattern, _)))) => Some(pattern),
            _ => None,
        };
        // The API server picks among typed overloads, and calls a prepared regular expression, in a variadic function.
        let stops_early: bool = args.len() > 2
            || pattern.is_some()
            || overloads.iter().any(|it: &&Overload| it.variadic || (!resolved && matches!(it.entry, Entry::Typed(_))));
        let cost: Option<&'static str> = overloads.iter().find_map(|overload: &&Overload| match overload.cost {
            Cost::Function(formula) => Some(formula),
            Cost::Overload(formula) | Cost::Aborting(formula) if resolved => Some(formula),
            _ => None,
        });
        let function: &'static str = overloads.first().map_or("", |first: &&Overload| first.function);
        Node::Call(Box::new(Call { function, overloads, args, pattern, cost, stops_early }))
    }
}

/// Whether the API server puts such a constant into a set.
fn is_hashed(constant: &Value<'_>) -> bool {
    matches!(constant, Value::Bool(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Str(..))
}

fn pair(mut args: Vec<Node<'_>>) -> Box<[Node<'_>; 2]> {
    Box::new([args.remove(0), args.remove(0)])
}
