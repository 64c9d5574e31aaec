//! The statements that compute one value. Every variable is a `&Value`.

use celadmit::__private::Value;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Emitter, Sink};
use crate::emit::data;
use crate::rego::ast::Shape;
use crate::rego::builtins::Builtin;
use crate::rego::ir::{Atom, Op};

pub(super) fn var(var: usize) -> Ident {
    format_ident!("v{var}")
}

pub(super) fn env(env: usize) -> Ident {
    format_ident!("e{env}")
}

/// An expression of type `&Value`.
pub(super) fn atom(atom: &Atom<'_>) -> TokenStream {
    match atom {
        Atom::Var(position) => var(*position).into_token_stream(),
        Atom::Constant(value) => {
            let value = data::value(value);
            quote!(&#value)
        }
    }
}

/// An expression of type `Value`.
pub(super) fn copied(of: &Atom<'_>) -> TokenStream {
    match of {
        Atom::Var(position) => {
            let name = var(*position);
            quote!(*#name)
        }
        Atom::Constant(value) => data::value(value),
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn op(&mut self, name: &Ident, op: &Op<'a>, fail: &TokenStream) -> TokenStream {
        let value = match op {
            Op::Input(position) => {
                let env = env(*position);
                return quote!(let Some(#name) = &#env.input else { #fail };);
            }
            Op::Data(position) => {
                let env = env(*position);
                return quote!(let #name: &Value<'a> = &#env.data;);
            }
            Op::Get(collection, Atom::Constant(Value::Str(key, _)), _) => {
                let (collection, field) = (atom(collection), self.names.field(key));
                return quote!(let Some(#name) = rego::field(#collection, #field) else { #fail };);
            }
            Op::Get(collection, key, _) => {
                let (collection, key) = (atom(collection), atom(key));
                return quote!(let Some(#name) = rego::get(#collection, #key) else { #fail };);
            }
            Op::Stored { env: position, path, collection, key } => {
                let (env, path, collection, key) = (env(*position), path.iter().map(atom), atom(collection), atom(key));
                return quote!(let Some(#name) = #env.stored(&[#(#path),*], #collection, #key) else { #fail };);
            }
            Op::Now(position) => {
                let env = env(*position);
                quote!(#env.now())
            }
            Op::Build(shape, parts) => {
                let (keys, values, items) = (
                    parts.iter().step_by(2).map(copied),
                    parts.iter().skip(1).step_by(2).map(copied),
                    parts.iter().map(copied),
                );
                let built = match shape {
                    Shape::Array => quote!(array(cx, &[#(#items),*])),
                    Shape::Set => quote!(set(cx, &[#(#items),*])),
                    Shape::Object => quote!(object(cx, &[#((#keys, #values)),*])),
                };
                return quote!(let #name: &Value<'a> = &rego::#built;);
            }
            Op::Collect(shape, block) => {
                let builder = format_ident!("{name}_so_far");
                let block = self.block(block, Sink::Add(&builder));
                let built = self.collection(*shape, &builder, &block);
                return quote!(let #name: &Value<'a> = &{ #built }?;);
            }
            Op::Rule(position, rule, arguments) => {
                let (env, function, arguments) =
                    (env(*position), self.functions.name(*rule), arguments.iter().map(atom));
                match self.functions.slots.get(rule) {
                    Some(slot) => quote!(#env.rule(#slot, #function)),
                    None => quote!(#function(#env #(, #arguments)*)),
                }
            }
            Op::Builtin(builtin, arguments) => self.builtin(builtin, arguments),
        };
        quote!(let Some(ref #name) = #value else { #fail };)
    }

    fn builtin(&mut self, builtin: &Builtin, arguments: &[Atom<'a>]) -> TokenStream {
        if let ("regex.match" | "re_match", [Atom::Constant(Value::Str(pattern, _)), text]) = (builtin.name, arguments)
        {
            let (pattern, text) = (self.names.pattern(pattern), atom(text));
            return quote!(rego::builtins::regex::matches_literal(cx, #pattern, #text));
        }
        let (path, arguments) =
            (builtin.path.split("::").map(|segment| format_ident!("{segment}")), arguments.iter().map(atom));
        quote!(rego::builtins::#(#path)::*(cx #(, #arguments)*))
    }
}
