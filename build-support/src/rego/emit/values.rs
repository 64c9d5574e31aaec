//! The statements that compute one value. Every variable is a `&Value`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::function::{Emitter, collection};
use crate::emit::data;
use crate::emit::names::path;
use crate::rego::ast::Shape;
use crate::rego::ir::Atom;
use crate::rego::link::program::Op;

pub(super) fn var(var: usize) -> Ident {
    format_ident!("v{var}")
}

pub(super) fn env(env: usize) -> Ident {
    format_ident!("e{env}")
}

/// An expression of type `&Value`.
impl ToTokens for Atom<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Atom::Var(position) => var(*position).to_tokens(tokens),
            Atom::Constant(value) => tokens.extend([quote!(&), data::value(value)]),
        }
    }
}

/// An expression of type `Value`.
pub(super) fn copied(of: &Atom<'_>) -> TokenStream {
    match of {
        Atom::Var(_) => quote!(*#of),
        Atom::Constant(value) => data::value(value),
    }
}

impl Emitter<'_> {
    pub(super) fn op(&mut self, name: &Ident, op: &Op<'_>, fail: &TokenStream) -> TokenStream {
        // Of a `Value`, an `Option<&Value>` and an `Option<Value>`.
        let certain = |value| quote!(let #name = &#value;);
        let borrowed = |value| quote!(let Some(#name) = #value else { #fail };);
        let owned = |value| quote!(let Some(ref #name) = #value else { #fail };);
        let unit = self.unit;
        match op {
            Op::Input(at) | Op::Data(at) | Op::Now(at) => {
                let env = env(*at);
                match op {
                    Op::Input(_) => borrowed(quote!(&#env.input)),
                    Op::Data(_) => certain(quote!(#env.data())),
                    _ => owned(quote!(#env.now())),
                }
            }
            Op::Narrowed(join, probes, arguments) => {
                let (env, probes) = (env(0), &unit.idents[probes.0]);
                certain(quote!(#env.narrowed(#join, &mut || #probes(#env #(, #arguments)*))))
            }
            Op::Rule(at, slot, function) => {
                let (env, function) = (env(*at), &unit.idents[function.0]);
                owned(quote!(#env.rule(#slot, #function)))
            }
            Op::Call(at, function, arguments) => {
                let (env, function) = (env(*at), &unit.idents[function.0]);
                owned(quote!(#function(#env #(, #arguments)*)))
            }
            Op::Builtin(builtin, arguments) => {
                let entry = path("rego::builtins", builtin.path);
                owned(quote!(#entry(cx #(, #arguments)*)))
            }
            Op::Matches(pattern, text) => {
                let pattern = unit.names.pattern(*pattern);
                owned(quote!(rego::builtins::regex::matches_literal(cx, #pattern, #text)))
            }
            Op::Field(object, field) => {
                let field = unit.names.field(*field);
                borrowed(quote!(rego::field(#object, #field)))
            }
            Op::Get(collection, key) => borrowed(quote!(rego::get(#collection, #key))),
            Op::Stored { env: at, path, collection, key } => {
                let env = env(*at);
                borrowed(quote!(#env.stored(&[#(#path),*], #collection, #key)))
            }
            Op::Build(shape, parts) => {
                let items = parts.iter().map(copied);
                let (keys, values) = (items.clone().step_by(2), items.clone().skip(1).step_by(2));
                certain(match shape {
                    Shape::Array => quote!(rego::array(cx, &[#(#items),*])),
                    Shape::Set => quote!(rego::set(cx, &[#(#items),*])),
                    Shape::Object => quote!(rego::object(cx, &[#((#keys, #values)),*])),
                })
            }
            Op::Compared(items) => {
                let items = items.iter().map(copied);
                certain(quote!(Value::List(&[#(#items),*])))
            }
            Op::Collect(all) => {
                let built = collection(all, all.blocks.iter().map(|block| self.block(block, None, false)).collect());
                certain(quote!({ #built }?))
            }
        }
    }
}
