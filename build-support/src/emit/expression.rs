//! Rust for one node of the intermediate form.

use std::collections::BTreeSet;

use celadmit::__private::Value;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::code::Code;
use super::data;
use super::function::{Binding, Branch, Emitter, block, is_inert};
use crate::lower::ir::{Input, Local, Node, Role};

impl Emitter<'_> {
    pub fn node(&mut self, node: &Node<'_>) -> Code {
        match node {
            Node::Constant(Value::Bool(truth)) => Code::Truth(*truth),
            Node::Constant(constant) => {
                let constant = data::value(constant);
                Code::Kept(quote!(&#constant))
            }
            Node::Input(input) => Code::Kept(match input {
                Input::Object => quote!(cx.object()),
                Input::OldObject => quote!(cx.old_object()),
                Input::Params => quote!(cx.params()),
                Input::Request => quote!(cx.request()),
                Input::Namespace => quote!(cx.namespace_object()),
                Input::Authorizer => quote!(library::authorizer::authorizer(cx)),
                Input::RequestResource => quote!(library::authorizer::request_resource(cx)),
            }),
            Node::Local(variable) => self.read_local(variable),
            Node::Variable(position) => Code::Kept(self.variable(*position)),
            Node::NamedVariable(name) => self.named_variable(name),
            Node::Shared(position) => {
                let shared = self.names.shared(*position);
                Code::Kept(quote!(cx.shared(&#shared)))
            }
            Node::Invariant(member, position) => {
                let once = self.binding(member).map(|binding| &binding.invariants[*position]);
                Code::Kept(quote!(#once.get(cx)))
            }
            Node::Succeeds(inner) => {
                let inner = self.operand(inner);
                Code::Test(quote!(match #inner { Value::Error(fault) => Test::Err(*fault), _ => Ok(true) }))
            }
            Node::Charged(inner, units) => {
                let (code, units) = (self.node(inner), Literal::u64_unsuffixed(*units));
                if is_inert(inner) {
                    self.push(quote!(cx.steps(#units);));
                    return code;
                }
                code.wrap(|code| quote!(cx.paid(#units, #code)))
            }
            Node::Refunded(inner) => self.node(inner).wrap(|code| quote!(cx.refunded(#code))),
            Node::Path(path) => self.path(path),
            Node::Not(inner) => {
                let inner = self.node(inner).test();
                Code::Test(quote!(not(#inner)))
            }
            Node::And(_) | Node::Or(_) => self.logic(node),
            Node::Conditional(parts) => self.conditional(parts),
            Node::Equal { operands, negated } => self.equal(operands, *negated),
            Node::Among(needle, set) => self.among(needle, set),
            Node::OrElse { operands, unwrap } => self.or_else(operands, *unwrap),
            Node::Call(call) => self.call(call),
            Node::List(items) => self.list(items),
            Node::Map(entries) => self.map(entries),
            Node::Loop(comprehension) => self.comprehension(comprehension),
            Node::Bind { operands, local } => {
                let (value, variable) = (self.node(&operands[0]).kept(), self.declare(local));
                self.push(quote!(let #variable = #value;));
                let body = self.node(&operands[1]);
                self.scope.pop();
                body
            }
            Node::OptMap { operands, local, flat } => self.opt_map(operands, local, *flat),
        }
    }

    /// Code that runs only under a condition.
    pub fn branch(&mut self, node: &Node<'_>) -> Branch {
        self.nested(|this| this.node(node))
    }

    fn binding(&self, name: &str) -> Option<&Binding> {
        self.scope.iter().rfind(|binding| binding.name == name)
    }

    fn read_local(&self, Local { name, role }: &Local) -> Code {
        let binding = self.binding(name);
        let (variable, debt) = (binding.map(|it| &it.local), binding.and_then(|it| it.debt.as_ref()));
        match role {
            Role::Member => Code::Kept(quote!(#variable)),
            Role::Position => Code::Owned(quote!(#variable)),
            Role::Deferred => Code::Kept(quote!(cx.paid(#debt.take(), #variable))),
        }
    }

    fn variable(&self, position: usize) -> TokenStream {
        let (name, function) = (&self.variables[position].name, format_ident!("variable_{position}"));
        let position = Literal::usize_unsuffixed(position);
        quote!(cx.variable(#position, #name, #function))
    }

    fn named_variable(&mut self, name: &Node<'_>) -> Code {
        let (name, mut seen) = (self.operand(name), BTreeSet::new());
        // Of two with one name, the last counts.
        let visible = self.variables.iter().enumerate().rev().filter(|(_, variable)| seen.insert(&variable.name));
        let arms = visible.map(|(position, variable)| {
            let (name, value) = (&variable.name, self.variable(position));
            quote!(Value::Str(#name, _) => #value)
        });
        Code::Kept(quote!(match #name { #(#arms,)* other => cx.no_variable(other) }))
    }

    /// A chain of `&&`, or one of `||`. Both are associative, errors and cost included.
    fn logic(&mut self, chain: &Node<'_>) -> Code {
        let is_or = matches!(chain, Node::Or(_));
        let (result, combine, undecided) =
            if is_or { (self.fresh("any"), quote!(or), false) } else { (self.fresh("all"), quote!(and), true) };
        let (mut pending, mut is_first) = (vec![chain], true);
        while let Some(node) = pending.pop() {
            match (node, is_or) {
                (Node::Or(operands), true) | (Node::And(operands), false) => pending.extend(operands.iter().rev()),
                _ if std::mem::take(&mut is_first) => {
                    let first = self.node(node).test();
                    self.push(quote!(let mut #result = #first;));
                }
                _ => {
                    let (statements, next) = self.nested(|this| {
                        let test = this.node(node).test();
                        this.named("next", test)
                    });
                    self.push(quote! {
                        if let Ok(#undecided) | Err(_) = #result { #statements #result = #combine(#result, #next); }
                    });
                }
            }
        }
        Code::Test(quote!(#result))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Node<'_>; 3]) -> Code {
        let condition = self.node(condition).test();
        let condition = self.named("condition", condition);
        let ((before_then, then), (before_otherwise, otherwise)) = (self.branch(then), self.branch(otherwise));
        let arms = |then, otherwise, failed| {
            let (then, otherwise) = (block(before_then, then), block(before_otherwise, otherwise));
            quote!(match #condition { Ok(true) => #then, Ok(false) => #otherwise, Err(fault) => #failed })
        };
        match (then, otherwise) {
            (then, otherwise) if then.is_test() && otherwise.is_test() => {
                Code::Test(arms(then.test(), otherwise.test(), quote!(Err(fault))))
            }
            (Code::Kept(then), Code::Kept(otherwise)) => {
                Code::Kept(arms(then, otherwise, quote!(cx.keep(Value::Error(fault)))))
            }
            (then, otherwise) => Code::Owned(arms(then.owned(), otherwise.owned(), quote!(Value::Error(fault)))),
        }
    }

    fn equal(&mut self, [left, right]: &[Node<'_>; 2], negated: bool) -> Code {
        let left = self.operand(left);
        if let (false, Node::Constant(Value::Str(word, chars @ ..=10))) = (negated, right) {
            let chars = Literal::u32_unsuffixed(*chars);
            return Code::Test(quote!(cx.equal_word(#left, #word, #chars)));
        }
        let right = self.operand(right);
        Code::Test(if negated { quote!(cx.unequal(#left, #right)) } else { quote!(cx.equal(#left, #right)) })
    }

    fn among(&mut self, needle: &Node<'_>, set: &[Value<'_>]) -> Code {
        let needle = self.operand(needle);
        let Some(texts) = set.iter().map(Value::as_str).collect::<Option<BTreeSet<_>>>() else {
            let set = set.iter().map(data::value);
            return Code::Test(quote!(cx.in_constants(#needle, &[#(#set),*])));
        };
        let texts = texts.into_iter();
        Code::Test(quote!(match #needle {
            Value::Str(#(#texts)|*, _) => Test::Ok(true),
            Value::Error(fault) => Err(*fault),
            Value::Bytes(_) => Err(cx.unhashable()),
            _ => Ok(false),
        }))
    }

    fn or_else(&mut self, [left, right]: &[Node<'_>; 2], unwrap: bool) -> Code {
        let (left, (statements, right)) = (self.operand(left), self.branch(right));
        let right = block(statements, right.owned());
        Code::Owned(match unwrap {
            true => quote!(match or_value(#left) { Some(value) => value, None => #right }),
            false => quote!(match #left { Value::Optional(None) => #right, value => *value }),
        })
    }

    fn opt_map(&mut self, [target, body]: &[Node<'_>; 2], name: &str, flat: bool) -> Code {
        // An outer variable's first use is paid once, however often the target is evaluated.
        let outer = self.scope.iter().filter_map(|binding| binding.debt.as_ref());
        let cost = quote!(cx.cost() #(+ #outer.get())*);
        let before = self.named("cost_before", cost.clone());
        let target = self.operand(target);
        let (variable, debt) = (self.fresh(name), self.fresh(&format!("cost of {name}")));
        let binding =
            Binding { name: name.into(), local: variable.clone(), debt: Some(debt.clone()), invariants: Vec::new() };
        self.scope.push(binding);
        let (statements, body) = self.branch(body);
        self.scope.pop();
        let result = if flat {
            body.owned()
        } else {
            let body = body.kept();
            quote!(match cx.paid(1, #body) { failed @ Value::Error(_) => *failed, value => Value::Optional(Some(value)) })
        };
        Code::Owned(quote!(match cx.present(#target) {
            Ok(Some(#variable)) => {
                let #debt = ::core::cell::Cell::new(u64::saturating_sub(#cost, #before));
                #statements
                #result
            }
            Ok(None) => cx.paid(1, Value::Optional(None)),
            Err(fault) => Value::Error(fault),
        }))
    }
}
