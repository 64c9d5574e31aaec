//! Rust for one node of the intermediate form.

use std::collections::BTreeSet;

use celadmit::__private::Value;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::data;
use super::names::{Names, invariant, local};
use crate::load::Variable;
use crate::lower::ir::{Input, Local, Node, Role};

/// A Rust expression, by its type. Static CEL types can be wrong at run time, so this follows from the operation alone.
pub(super) enum Code {
    /// `&'a Value<'a>`: it is in the arena, or static.
    Kept(TokenStream),
    /// `Value<'a>`.
    Owned(TokenStream),
    /// `Test<'a>`.
    Test(TokenStream),
    /// A constant that can be any of the three.
    Truth(bool),
}

impl Code {
    /// As a `&Value<'a>`, which may borrow a temporary.
    pub fn borrowed(self) -> TokenStream {
        match self {
            Code::Kept(code) => code,
            other => {
                let code: TokenStream = other.owned();
                quote!(&#code)
            }
        }
    }

    pub fn kept(self) -> TokenStream {
        match self {
            Code::Kept(_) | Code::Truth(_) => self.borrowed(),
            Code::Test(code) => quote!(cx.keep_test(#code)),
            other => {
                let code: TokenStream = other.owned();
                quote!(cx.keep(#code))
            }
        }
    }

    pub fn owned(self) -> TokenStream {
        match self {
            Code::Kept(code) => quote!(*#code),
            Code::Owned(code) => code,
            Code::Test(code) => quote!(Value::of::<bool>(#code)),
            Code::Truth(truth) => quote!(Value::Bool(#truth)),
        }
    }

    pub fn test(self) -> TokenStream {
        match self {
            Code::Test(code) => code,
            Code::Truth(truth) => quote!(Test::Ok(#truth)),
            other => {
                let code: TokenStream = other.borrowed();
                quote!(Value::test(#code))
            }
        }
    }

    /// As the result of a whole condition, where a value that is no `bool` counts as `otherwise`.
    pub fn outcome(self, otherwise: bool) -> TokenStream {
        if self.is_test() {
            return self.test();
        }
        let code: TokenStream = self.borrowed();
        quote!(Value::test_or(#code, #otherwise))
    }

    fn is_test(&self) -> bool {
        matches!(self, Code::Test(_) | Code::Truth(_))
    }

    /// Wraps it in code that keeps its type.
    fn wrap(self, wrap: impl FnOnce(TokenStream) -> TokenStream) -> Code {
        match self {
            Code::Kept(code) => Code::Kept(wrap(code)),
            Code::Owned(code) => Code::Owned(wrap(code)),
            test => Code::Test(wrap(test.test())),
        }
    }
}

pub(super) struct Emitter<'e> {
    pub names: &'e mut Names,
    /// Those of the policy that the node belongs to.
    pub variables: &'e [Variable],
    /// How many calls are around the node.
    pub depth: usize,
    /// For each `OptMap` around the node, the counter of what the first use of its variable costs.
    pub debts: Vec<Ident>,
}

impl<'e> Emitter<'e> {
    pub fn new(names: &'e mut Names, variables: &'e [Variable]) -> Self {
        Emitter { names, variables, depth: 0, debts: Vec::new() }
    }

    pub fn node(&mut self, node: &Node<'_>) -> Code {
        match node {
            Node::Constant(Value::Bool(truth)) => Code::Truth(*truth),
            Node::Constant(constant) => {
                let constant: TokenStream = data::value(constant);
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
            Node::Local(variable) => read_local(variable),
            Node::Variable(position) => {
                let (name, function): (&str, Ident) =
                    (&self.variables[*position].name, format_ident!("variable_{position}"));
                let position: Literal = Literal::usize_unsuffixed(*position);
                Code::Kept(quote!(cx.variable(#position, #name, #function)))
            }
            Node::NamedVariable(name) => {
                let name: TokenStream = self.borrowed(name);
                // Of two with one name, the last comes first.
                let arms =
                    self.variables.iter().enumerate().rev().map(|(at, Variable { name, .. }): (usize, &Variable)| {
                        let variable: TokenStream = self.borrowed(&Node::Variable(at));
                        quote!(Value::Str(#name, _) => #variable)
                    });
                Code::Kept(quote!(match #name { #(#arms,)* other => cx.no_variable(other) }))
            }
            Node::Shared(position) => {
                let name: &Ident = &self.names.shared[*position];
                Code::Kept(quote!(cx.shared(&super::#name::SHARED)))
            }
            Node::Invariant(member, position) => {
                let name: Ident = invariant(member, *position);
                Code::Kept(quote!(#name.get(cx)))
            }
            Node::Succeeds(inner) => {
                let inner: TokenStream = self.borrowed(inner);
                Code::Test(quote!(match #inner { Value::Error(fault) => Test::Err(*fault), _ => Ok(true) }))
            }
            Node::Charged(inner, units) => {
                let units: Literal = Literal::u64_unsuffixed(*units);
                self.node(inner).wrap(|code: TokenStream| quote!(cx.paid(#units, #code)))
            }
            Node::Refunded(inner) => self.node(inner).wrap(|code: TokenStream| quote!(cx.refunded(#code))),
            Node::Path(path) => self.path(path),
            Node::Not(inner) => {
                let inner: TokenStream = self.test(inner);
                Code::Test(quote!(not(#inner)))
            }
            Node::And(operands) => self.logic(operands, false, quote!(and)),
            Node::Or(operands) => self.logic(operands, true, quote!(or)),
            Node::Conditional(parts) => self.conditional(parts),
            Node::Equal { operands, negated: false }
                if let Node::Constant(Value::Str(word, chars @ ..=10)) = operands[1] =>
            {
                let left: TokenStream = self.borrowed(&operands[0]);
                Code::Test(quote!(cx.equal_word(#left, #word, #chars)))
            }
            Node::Equal { operands, negated } => {
                let (left, right): (TokenStream, TokenStream) =
                    (self.borrowed(&operands[0]), self.borrowed(&operands[1]));
                Code::Test(if *negated { quote!(cx.unequal(#left, #right)) } else { quote!(cx.equal(#left, #right)) })
            }
            Node::Among(needle, set) => self.among(needle, set),
            Node::OrElse { operands, unwrap } => {
                let (left, right): (TokenStream, TokenStream) =
                    (self.borrowed(&operands[0]), self.node(&operands[1]).owned());
                Code::Owned(match unwrap {
                    true => quote!(match or_value(#left) { Some(value) => value, None => #right }),
                    false => quote!(match #left { Value::Optional(None) => #right, value => *value }),
                })
            }
            Node::Call(call) => self.call(call),
            Node::List(items) => self.list(items),
            Node::Map(entries) => self.map(entries),
            Node::Loop(comprehension) => self.comprehension(comprehension),
            Node::Bind { operands, local: name } => {
                let (value, body): (TokenStream, TokenStream) =
                    (self.node(&operands[0]).kept(), self.node(&operands[1]).owned());
                let variable: Ident = local(name);
                Code::Owned(quote!({ let #variable: &'a Value<'a> = #value; #body }))
            }
            Node::OptMap { operands, local, flat } => self.opt_map(operands, local, *flat),
        }
    }

    pub fn borrowed(&mut self, node: &Node<'_>) -> TokenStream {
        self.node(node).borrowed()
    }

    pub fn test(&mut self, node: &Node<'_>) -> TokenStream {
        self.node(node).test()
    }

    fn logic(&mut self, [left, right]: &[Node<'_>; 2], decisive: bool, combine: TokenStream) -> Code {
        let (left, right): (TokenStream, TokenStream) = (self.test(left), self.test(right));
        Code::Test(quote!(match #left { Ok(#decisive) => Test::Ok(#decisive), left => #combine(left, #right) }))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Node<'_>; 3]) -> Code {
        let (condition, then, otherwise): (TokenStream, Code, Code) =
            (self.test(condition), self.node(then), self.node(otherwise));
        let arms = |then: TokenStream, otherwise: TokenStream, failed: TokenStream| -> TokenStream {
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

    fn among(&mut self, needle: &Node<'_>, set: &[Value<'_>]) -> Code {
        let needle: TokenStream = self.borrowed(needle);
        let Some(texts) = set.iter().map(Value::as_str).collect::<Option<Vec<&str>>>() else {
            let set = set.iter().map(data::value);
            return Code::Test(quote!(cx.in_constants(#needle, &[#(#set),*])));
        };
        Code::Test(quote!(match #needle {
            Value::Str(#(#texts)|*, _) => Test::Ok(true),
            Value::Error(fault) => Err(*fault),
            Value::Bytes(_) => Err(cx.unhashable()),
            _ => Ok(false),
        }))
    }

    fn opt_map(&mut self, [target, body]: &[Node<'_>; 2], name: &str, flat: bool) -> Code {
        let (variable, owed): (Ident, Ident) = (local(name), format_ident!("owed_{name}"));
        let target: TokenStream = self.borrowed(target);
        // An outer variable's first use is paid once, however often the target is evaluated.
        let outer = self.debts.iter().collect::<BTreeSet<&Ident>>().into_iter();
        let cost: TokenStream = quote!(cx.cost() #(+ #outer)*);
        self.debts.push(owed.clone());
        let body: Code = self.node(body);
        self.debts.pop();
        let result: TokenStream = if flat {
            body.owned()
        } else {
            let body: TokenStream = body.kept();
            quote!(match cx.paid(1, #body) { failed @ Value::Error(_) => *failed, value => Value::Optional(Some(value)) })
        };
        Code::Owned(quote!({
            let before = #cost;
            match cx.present(#target) {
                Ok(Some(#variable)) => {
                    let mut #owed = u64::saturating_sub(#cost, before);
                    #result
                }
                Ok(None) => cx.paid(1, Value::Optional(None)),
                Err(fault) => Value::Error(fault),
            }
        }))
    }
}

fn read_local(Local { name, role }: &Local) -> Code {
    let (variable, owed): (Ident, Ident) = (local(name), format_ident!("owed_{name}"));
    match role {
        Role::Member => Code::Kept(quote!(#variable)),
        Role::Position => Code::Owned(quote!(#variable)),
        Role::Deferred => Code::Kept(quote!(cx.paid(::core::mem::take(&mut #owed), #variable))),
    }
}
