//! Rust for calls: a `match` on the arguments' types, with an arm for each overload, and then the charge.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

use super::code::Code;
use super::function::Emitter;
use super::names::path;
use crate::functions::{Cost, Type};
use crate::link::expression::{Arm, Call};

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call<'_>) -> Code {
        let stem = if call.function.starts_with(char::is_alphabetic) { call.function } else { "result" };
        let result = if call.args.iter().any(|arg| arg.ends_call) {
            let label = Lifetime::new(&format!("'{}", self.fresh("call")), Span::call_site());
            let (statements, result) = self.nested(|this| this.apply(call, stem, Some(&label)));
            self.named(stem, quote!(#label: { #statements #result }))
        } else {
            self.apply(call, stem, None)
        };
        if call.is_test { Code::Test(result) } else { Code::Owned(result) }
    }

    /// An argument that ends the call breaks to `label`.
    fn apply(&mut self, call: &Call<'_>, stem: &str, label: Option<&Lifetime>) -> TokenStream {
        let failed = if call.is_test { quote!(Test::Err) } else { quote!(Value::Error) };
        let mut args = Vec::new();
        for argument in &call.args {
            let arg = self.local(&argument.value);
            if argument.ends_call {
                self.push(quote!(if let Value::Error(fault) = #arg { break #label #failed(*fault); }));
            }
            args.push(arg);
        }
        let (function, subject) = (call.function, one_or_tuple(&args));
        let arms: Vec<_> = call.arms.iter().map(|arm| self.arm(arm, &args, call.is_test)).collect();
        let mismatch = (!args.is_empty()).then(|| quote!(_ => #failed(cx.mismatch(#function, &[#(#args),*]))));
        let result = self.named(stem, quote!(match #subject { #(#arms,)* #mismatch }));
        self.push(match call.cost {
            Cost::Unit => quote!(cx.steps(1);),
            Cost::Aborting(formula) => {
                let formula = path("library", formula.path);
                quote!(cx.charge(#formula(cx, &[#(#args),*]));)
            }
            Cost::Overload(formula) | Cost::Function(formula) => {
                let formula = path("library", formula.path);
                let result = if call.is_test { quote!(Value::Null) } else { result.clone() };
                quote!(cx.charge(#formula(&[#(#args),*], &#result));)
            }
        });
        result
    }

    fn arm(&self, arm: &Arm, args: &[TokenStream], is_test: bool) -> TokenStream {
        let parameter = |(position, arg)| match arm.pattern {
            Some((pattern, _)) if position == 1 => {
                Parameter { pattern: quote!(_), guard: None, passed: self.names.pattern(pattern) }
            }
            _ => parameter(position, arg, arm.params.map_or(&Type::Dyn, |params| &params[position])),
        };
        let parameters: Vec<_> = args.iter().enumerate().map(parameter).collect();
        let entry = path("library", arm.pattern.map_or(arm.entry.path, |(_, literal)| literal.path));
        let pattern = one_or_tuple(&parameters.iter().map(|it| it.pattern.clone()).collect::<Vec<_>>());
        let guards: Vec<_> = parameters.iter().filter_map(|it| it.guard.as_ref()).collect();
        let guard = (!guards.is_empty()).then(|| quote!(if #(#guards)&&*));
        let passed = parameters.iter().map(|it| &it.passed);
        let result = quote!(#entry(cx, #(#passed),*));
        if is_test { quote!(#pattern #guard => #result) } else { quote!(#pattern #guard => Value::of(#result)) }
    }
}

fn one_or_tuple(items: &[TokenStream]) -> TokenStream {
    match items {
        [only] => only.clone(),
        _ => quote!((#(#items),*)),
    }
}

/// How an argument is tested against a declared type, and handed to the entry point.
struct Parameter {
    pattern: TokenStream,
    guard: Option<TokenStream>,
    passed: TokenStream,
}

fn parameter(position: usize, arg: &TokenStream, declared: &Type) -> Parameter {
    let inner = format_ident!("arg{position}");
    let native = |pattern| Parameter { pattern: quote!(&#pattern), guard: None, passed: quote!(#inner) };
    match declared {
        Type::Bool => native(quote!(Value::Bool(#inner))),
        Type::Int => native(quote!(Value::Int(#inner))),
        Type::Uint => native(quote!(Value::Uint(#inner))),
        Type::Double => native(quote!(Value::Double(#inner))),
        Type::String => native(quote!(Value::Str(#inner, _))),
        Type::Bytes => native(quote!(Value::Bytes(#inner))),
        Type::Timestamp => native(quote!(Value::Timestamp(#inner))),
        Type::Duration => native(quote!(Value::Duration(#inner))),
        Type::Map(..) => native(quote!(Value::Map(#inner))),
        Type::Optional(_) => native(quote!(Value::Optional(#inner))),
        Type::List(element) => Parameter {
            guard: element.runtime_name().map(|name| quote!(cx.holds(#inner, #name))),
            ..native(quote!(Value::List(#inner)))
        },
        Type::Opaque { variant, .. } => {
            let variant = format_ident!("{variant}");
            native(quote!(Value::Opaque(library::Opaque::#variant(#inner))))
        }
        _ => Parameter { pattern: quote!(_), guard: Some(quote!(Value::is_ok(#arg))), passed: quote!(#arg) },
    }
}
