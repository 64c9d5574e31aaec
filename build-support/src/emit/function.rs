//! The function of one expression, as it is written: its statements so far, and the names of its locals.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::code::Code;
use super::names::{Names, Namespace, snake_case};
use super::unused::mark_unused;
use crate::load::Variable;
use crate::lower::ir::{End, Input, Key, Node, Role};

/// Rust's keywords, and the words that the emitter writes itself.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait \
    true try type typeof unsafe unsized use virtual where while yield \
    a and arg0 arg1 arg2 arg3 bool core cx f64 failed fault field library nanos not offset or or_value other pattern \
    seconds u64 value within";

/// Emits the nodes of one function.
///
/// A node's [`Code`] may charge cost, and statements run before it. So a caller names or uses the code of one operand
/// before it asks for that of the next.
pub(super) struct Emitter<'e> {
    pub names: &'e mut Names,
    /// Those of the policy that the function belongs to.
    pub variables: &'e [Variable],
    /// The variables of the comprehensions around the node, innermost last.
    pub scope: Vec<Binding>,
    statements: TokenStream,
    namespace: Namespace,
    locals: BTreeSet<String>,
}

/// A variable of a comprehension.
pub(super) struct Binding {
    /// As CEL has it.
    pub name: String,
    pub local: Ident,
    /// For that of an `OptMap`: the counter of what its first use costs.
    pub debt: Option<Ident>,
    /// For a loop's member: the locals of the loop's invariants.
    pub invariants: Vec<Ident>,
}

impl<'e> Emitter<'e> {
    pub fn new(names: &'e mut Names, variables: &'e [Variable]) -> Self {
        let functions = (0..variables.len()).map(|position| format!("variable_{position}"));
        let namespace = Namespace::without(RESERVED.split(' ').map(String::from).chain(functions));
        let locals = BTreeSet::from(["cx".to_owned()]);
        Emitter { names, variables, scope: Vec::new(), statements: TokenStream::new(), namespace, locals }
    }

    /// A function that gives a `bool`. A value that is none counts as `otherwise`.
    pub fn test_function(mut self, name: &Ident, node: &Node<'_>, otherwise: bool) -> TokenStream {
        let result = self.node(node).outcome(otherwise);
        self.finish(name, quote!(Test<'a>), result)
    }

    /// A function that gives any value.
    pub fn value_function(mut self, name: &Ident, node: &Node<'_>) -> TokenStream {
        let result = self.node(node).kept();
        self.finish(name, quote!(&'a Value<'a>), result)
    }

    fn finish(self, name: &Ident, returns: TokenStream, result: TokenStream) -> TokenStream {
        let Emitter { statements, locals, .. } = self;
        let rest = quote!((cx: &Context<'a>) -> #returns { #statements #result });
        let rest = mark_unused(rest, |name| locals.contains(name));
        quote!(fn #name<'a> #rest)
    }

    pub fn push(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// Gives the statements that `write` adds, in place of adding them.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (TokenStream, T) {
        let outer = std::mem::take(&mut self.statements);
        let result = write(self);
        (std::mem::replace(&mut self.statements, outer), result)
    }

    /// A name that nothing else in the function has.
    pub fn fresh(&mut self, stem: &str) -> Ident {
        let name = self.namespace.unique(&snake_case(stem));
        self.locals.insert(name.to_string());
        name
    }

    /// Brings a comprehension's variable into scope.
    pub fn declare(&mut self, name: &str) -> Ident {
        let local = self.fresh(name);
        self.scope.push(Binding { name: name.into(), local: local.clone(), debt: None, invariants: Vec::new() });
        local
    }

    /// Evaluates `code` here, unless it is a local already, or a reference to one.
    pub fn named(&mut self, stem: &str, code: TokenStream) -> TokenStream {
        let mut tokens = code.clone().into_iter().skip_while(|token| matches!(token, TokenTree::Punct(_)));
        if tokens.nth(1).is_none() {
            return code;
        }
        let name = self.fresh(stem);
        self.push(quote!(let #name = #code;));
        name.into_token_stream()
    }

    /// Evaluates a node here, and gives a local of type `&Value`.
    pub fn local(&mut self, node: &Node<'_>) -> TokenStream {
        let code = self.node(node).borrowed();
        self.named(self.stem(node), code)
    }

    /// Like [`Emitter::local`], but what has no effect is left in place.
    pub fn operand(&mut self, node: &Node<'_>) -> TokenStream {
        if is_inert(node) { self.node(node).borrowed() } else { self.local(node) }
    }

    /// A word for a node's value.
    pub fn stem<'n>(&self, node: &'n Node<'_>) -> &'n str
    where
        'e: 'n,
    {
        match node {
            Node::Charged(inner, _) | Node::Refunded(inner) => self.stem(inner),
            Node::Constant(_) => "constant",
            Node::Input(_) => "input",
            Node::Local(local) => &local.name,
            Node::Variable(position) => &self.variables[*position].name,
            Node::Shared(_) | Node::Invariant(..) => "shared",
            Node::OrElse { operands, .. } => self.stem(&operands[0]),
            Node::Path(path) => match (&path.end, path.steps.last().map(|step| &step.key)) {
                (End::Value, Some(Key::Field(name))) => name,
                (End::Value, _) => "item",
                _ => "present",
            },
            _ => "result",
        }
    }
}

/// Whether reading it costs nothing and changes nothing.
pub(super) fn is_inert(node: &Node<'_>) -> bool {
    match node {
        Node::Constant(_) => true,
        Node::Input(input) => !matches!(input, Input::Authorizer | Input::RequestResource),
        Node::Local(local) => local.role != Role::Deferred,
        _ => false,
    }
}

/// An expression that runs `statements` first. Braces around none would draw a lint.
pub(super) fn block(statements: TokenStream, result: TokenStream) -> TokenStream {
    if statements.is_empty() { result } else { quote!({ #statements #result }) }
}

/// The two parts of a branch, before the type of its result is settled.
pub(super) type Branch = (TokenStream, Code);
