//! The function of one expression, as it is written: its statements so far, and the names of its locals.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::code::Code;
use super::names::{Names, Namespace};
use super::unused::mark_unused;
use crate::link::Variable;
use crate::link::expression::{End, Expr, Function, Input, Role, Step};

/// Rust's keywords, and the words that the emitter writes itself.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait \
    true try type typeof unsafe unsized use virtual where while yield \
    a and arg0 arg1 arg2 arg3 bool core cx f64 failed fault field i64 library nanos not offset or or_value other path pattern \
    seconds str u8 u64 value within";

/// `variables` are those of the policy that the function belongs to.
pub(super) fn function(
    name: &Ident,
    linked: &Function<'_>,
    variables: &[Variable<'_>],
    names: &Names<'_>,
) -> TokenStream {
    let functions = (0..variables.len()).map(|position| format!("variable_{position}"));
    let mut emitter = Emitter {
        names,
        variables,
        slots: Vec::new(),
        statements: TokenStream::new(),
        namespace: Namespace::without(RESERVED.split(' ').map(String::from).chain(functions)),
        locals: BTreeSet::from(["cx".to_owned()]),
    };
    for local in &linked.locals {
        let debt = (local.role == Role::Deferred).then(|| emitter.fresh(&format!("cost of {}", local.name)));
        let name = emitter.fresh(&local.name);
        emitter.slots.push(Binding { name, role: local.role, debt });
    }
    let code = emitter.expr(&linked.body);
    let (returns, result) = match linked.otherwise {
        Some(otherwise) => (quote!(Test<'a>), code.outcome(otherwise)),
        None => (quote!(&'a Value<'a>), code.kept()),
    };
    let Emitter { statements, locals, .. } = emitter;
    let rest =
        mark_unused(quote!((cx: &Context<'a>) -> #returns { #statements #result }), |name| locals.contains(name));
    quote!(fn #name<'a> #rest)
}

/// Prints the nodes of one function.
///
/// A node's [`Code`] may charge cost, and statements run before it. So a caller names or uses the code of one operand
/// before it asks for that of the next.
pub(super) struct Emitter<'e> {
    pub names: &'e Names<'e>,
    pub variables: &'e [Variable<'e>],
    pub slots: Vec<Binding>,
    statements: TokenStream,
    namespace: Namespace,
    locals: BTreeSet<String>,
}

/// The local of a slot.
pub(super) struct Binding {
    pub name: Ident,
    pub role: Role,
    /// For the variable of an `OptMap`: the counter of what its first use costs.
    pub debt: Option<Ident>,
}

impl Emitter<'_> {
    pub fn push(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// Gives the statements that `write` adds, in place of adding them.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (TokenStream, T) {
        let outer = std::mem::take(&mut self.statements);
        let result = write(self);
        (std::mem::replace(&mut self.statements, outer), result)
    }

    /// Code that runs only under a condition, and the statements before it.
    pub fn branch(&mut self, expr: &Expr<'_>) -> (TokenStream, Code) {
        self.nested(|this| this.expr(expr))
    }

    /// A name that nothing else in the function has.
    pub fn fresh(&mut self, stem: &str) -> Ident {
        let name = self.namespace.lower(stem);
        self.locals.insert(name.to_string());
        name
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
    pub fn local(&mut self, expr: &Expr<'_>) -> TokenStream {
        let code = self.expr(expr).borrowed();
        self.named(&self.stem(expr), code)
    }

    /// Like [`Emitter::local`], but what has no effect is left in place.
    pub fn operand(&mut self, expr: &Expr<'_>) -> TokenStream {
        if self.is_inert(expr) { self.expr(expr).borrowed() } else { self.local(expr) }
    }

    /// Evaluates a node here unless it has no effect, and keeps its type.
    pub fn evaluated(&mut self, expr: &Expr<'_>) -> Code {
        let code = self.expr(expr);
        if self.is_inert(expr) { code } else { code.wrap(|code| self.named(&self.stem(expr), code)) }
    }

    fn is_inert(&self, expr: &Expr<'_>) -> bool {
        match expr {
            Expr::Constant(_) => true,
            Expr::Input(input) => !matches!(input, Input::Authorizer | Input::RequestResource),
            Expr::Local(slot) => self.slots[slot.0].debt.is_none(),
            Expr::Charged(inner, _) => self.is_inert(inner),
            _ => false,
        }
    }

    /// A word for a node's value.
    fn stem(&self, expr: &Expr<'_>) -> String {
        let word = match expr {
            Expr::Charged(inner, _) | Expr::Refunded(inner) | Expr::Within(inner) => return self.stem(inner),
            Expr::Or(operands) | Expr::OrValue(operands) => return self.stem(&operands[0]),
            Expr::Local(slot) => return self.slots[slot.0].name.to_string(),
            Expr::Constant(_) => "constant",
            Expr::Input(_) => "input",
            Expr::Variable(position) => self.variables[*position].name,
            Expr::Shared(_) | Expr::Invariant(_) => "shared",
            Expr::Select(_, fields) => fields.last().map_or("item", |last| self.names.field_name(*last)),
            Expr::Cursor(_, steps, End::Value) => match steps.last() {
                Some(Step::Field(last)) => self.names.field_name(*last),
                _ => "item",
            },
            Expr::Has(..) | Expr::Cursor(..) => "present",
            _ => "result",
        };
        word.into()
    }
}

/// An expression that runs `statements` first. Braces around none would draw a lint.
pub(super) fn block(statements: TokenStream, result: TokenStream) -> TokenStream {
    if statements.is_empty() { result } else { quote!({ #statements #result }) }
}
