//! Lowers calls and operators: which entry points may run, and by which formula they are priced.

use celadmit::__private::Value;

use super::Lowering;
use super::ir::{Call, Node};
use crate::check::variables::as_variables;
use crate::functions::{Cost, Entry, Type};
use crate::parse::ast::Expr;

impl<'a> Lowering<'_, 'a> {
    /// `args` begins with the receiver, if there is one.
    pub(super) fn call(&mut self, call: &Expr, function: &str, args: &[&Expr]) -> Node<'a> {
        if let ("size", [arg]) = (function, args)
            && let Some(cost) = as_variables(self.checked, arg)
        {
            let error = Value::Error(self.cx.fault(format_args!("no such overload: size")));
            return Node::Charged(Box::new(Node::Constant(error)), cost + 1);
        }
        let args: Vec<_> = args.iter().map(|arg| self.node(arg)).collect();
        self.apply(call, function, args)
    }

    /// A call whose arguments are already lowered.
    pub(super) fn apply(&self, call: &Expr, function: &str, mut args: Vec<Node<'a>>) -> Node<'a> {
        let overloads = self.checked.overloads.get(&call.id).cloned().unwrap_or_default();
        let resolved = overloads.len() == 1;
        match (function, &args[..]) {
            ("!_", [_]) => return Node::Charged(Box::new(Node::Not(Box::new(args.remove(0)))), 1),
            ("@in", [_, Node::Constant(Value::List(set))]) if resolved && set.iter().all(is_hashed) => {
                let set: &'a [Value<'a>] = set;
                return Node::Among(Box::new(args.remove(0)), set);
            }
            ("_==_" | "_!=_", [_, _]) => return Node::Equal { operands: pair(args), negated: function == "_!=_" },
            // Kyverno's is a call, which evaluates its default. With a constant, only the cost can tell.
            ("orValue", [_, default]) if overloads.iter().any(|it| it.kyverno) => {
                if matches!(default, Node::Constant(value) if value.is_ok()) {
                    return Node::Charged(Box::new(Node::OrElse { operands: pair(args), unwrap: true }), 1);
                }
            }
            ("or", [_, _]) if overloads.iter().any(|it| it.kyverno) && !self.has_optional_receiver(call) => {
                // Mapping the receiver to itself fails if it is no optional.
                let ([receiver, other], local) = (*pair(args), String::from("0_held"));
                let operands = Box::new([receiver, Node::Local(local.clone())]);
                let receiver = Node::OptMap { operands, local, flat: false };
                return Node::OrElse { operands: Box::new([receiver, other]), unwrap: false };
            }
            ("or" | "orValue", [_, _]) => return Node::OrElse { operands: pair(args), unwrap: function == "orValue" },
            _ => {}
        }
        let pattern: Option<&'a str> = match (overloads.first().map(|first| first.entry), args.get(1)) {
            (Some(Entry::Regex { .. }), Some(Node::Constant(Value::Str(pattern, _)))) => Some(pattern),
            _ => None,
        };
        // The API server picks among typed overloads, and calls a prepared regular expression, in a variadic function.
        let stops_early = args.len() > 2
            || pattern.is_some()
            || overloads.iter().any(|it| it.variadic || (!resolved && matches!(it.entry, Entry::Typed(_))));
        let mut costs = overloads.iter().map(|overload| overload.cost);
        let cost = costs.find(|cost| resolved || matches!(cost, Cost::Function(_))).unwrap_or(Cost::Unit);
        let function = overloads.first().map_or("", |first| first.function);
        Node::Call(Box::new(Call { function, overloads, args, pattern, cost, stops_early }))
    }

    fn has_optional_receiver(&self, call: &Expr) -> bool {
        call.children().first().is_some_and(|receiver| matches!(self.checked.type_of(receiver), Type::Optional(_)))
    }
}

/// Whether the API server puts such a constant into a set.
fn is_hashed(constant: &Value<'_>) -> bool {
    matches!(constant, Value::Bool(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Str(..))
}

fn pair(mut args: Vec<Node<'_>>) -> Box<[Node<'_>; 2]> {
    Box::new([args.remove(0), args.remove(0)])
}
