//! Rust for calls: a `match` on the arguments' types, with an arm for each overload, and then the charge.

use celadmit::__private::Value;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

use super::code::Code;
use super::function::Emitter;
use super::names::library;
use crate::functions::{Cost, Entry, Overload, Type};
use crate::lower::ir::{Call, Node};

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call<'_>) -> Code {
        let stops = |position| {
            let is_value = matches!(call.args[position], Node::Constant(value) if !matches!(value, Value::Error(_)));
            call.stops_early && position + 1 < call.args.len() && !is_value
        };
        let result = if (0..call.args.len()).any(stops) {
            let label = Lifetime::new(&format!("'{}", self.fresh("call")), Span::call_site());
            let (statements, result) = self.nested(|this| this.apply(call, |at| stops(at).then_some(&label)));
            self.named(call_stem(call), quote!(#label: { #statements #result }))
        } else {
            self.apply(call, |_| None)
        };
        if call.is_test() { Code::Test(result) } else { Code::Owned(result) }
    }

    /// `exit` gives the label to break to if the argument at a position fails.
    fn apply<'l>(&mut self, call: &Call<'_>, exit: impl Fn(usize) -> Option<&'l Lifetime>) -> TokenStream {
        let is_test = call.is_test();
        let failed = if is_test { quote!(Test::Err) } else { quote!(Value::Error) };
        let mut args = Vec::new();
        for (position, node) in call.args.iter().enumerate() {
            let arg = self.local(node);
            if let Some(label) = exit(position) {
                self.push(quote!(if let Value::Error(fault) = #arg { break #label #failed(*fault); }));
            }
            args.push(arg);
        }

        let (mut arms, mut entries) = (Vec::new(), Vec::new());
        for overload in &call.overloads {
            if matches!(overload.entry, Entry::Typed(_)) || !entries.contains(&overload.entry) {
                entries.push(overload.entry);
                arms.push(self.arm(call, overload, &args, is_test));
            }
        }
        let function = call.function;
        let mismatch = (!args.is_empty()).then(|| quote!(_ => #failed(cx.mismatch(#function, &[#(#args),*]))));
        let subject = one_or_tuple(&args);
        let result = self.named(call_stem(call), quote!(match #subject { #(#arms,)* #mismatch }));
        let may_abort = call.overloads.iter().any(|it| matches!(it.cost, Cost::Aborting(_)));
        self.push(match call.cost.map(library) {
            None => quote!(cx.steps(1);),
            Some(formula) if may_abort => quote!(cx.charge(#formula(cx, &[#(#args),*]));),
            Some(formula) if is_test => quote!(cx.charge(#formula(&[#(#args),*], &Value::Null));),
            Some(formula) => quote!(cx.charge(#formula(&[#(#args),*], &#result));),
        });
        result
    }

    fn arm(&mut self, call: &Call<'_>, overload: &Overload, args: &[TokenStream], is_test: bool) -> TokenStream {
        let mut parameters: Vec<_> = (args.iter().zip(&overload.params).enumerate())
            .map(|(position, (arg, declared))| {
                parameter(position, arg, if matches!(overload.entry, Entry::Typed(_)) { declared } else { &Type::Dyn })
            })
            .collect();
        let entry = library(match (overload.entry, call.pattern, parameters.get_mut(1)) {
            (Entry::Regex { literal, .. }, Some(pattern), Some(second)) => {
                *second = Parameter { pattern: quote!(_), guard: None, passed: self.names.pattern(pattern) };
                literal
            }
            (Entry::Typed(entry) | Entry::Dynamic(entry) | Entry::Regex { computed: entry, .. }, ..) => entry,
            (Entry::Inline, ..) => overload.function,
        });
        let patterns: Vec<_> = parameters.iter().map(|parameter| parameter.pattern.clone()).collect();
        let pattern = one_or_tuple(&patterns);
        let guards: Vec<_> = parameters.iter().filter_map(|parameter| parameter.guard.as_ref()).collect();
        let guard = (!guards.is_empty()).then(|| quote!(if #(#guards)&&*));
        let passed = parameters.iter().map(|parameter| &parameter.passed);
        let result = quote!(#entry(cx, #(#passed),*));
        let result = if is_test { result } else { quote!(Value::of(#result)) };
        quote!(#pattern #guard => #result)
    }
}

fn call_stem(call: &Call<'_>) -> &'static str {
    if call.function.starts_with(char::is_alphabetic) { call.function } else { "result" }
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
            guard: runtime_name(element).map(|name| quote!(cx.holds(#inner, #name))),
            ..native(quote!(Value::List(#inner)))
        },
        Type::Opaque { variant, .. } => {
            let variant = format_ident!("{variant}");
            native(quote!(Value::Opaque(library::Opaque::#variant(#inner))))
        }
        _ => Parameter { pattern: quote!(_), guard: Some(quote!(Value::is_ok(#arg))), passed: quote!(#arg) },
    }
}

/// The name that a value of this type has at run time; `None` if any value fits.
fn runtime_name(declared: &Type) -> Option<&'static str> {
    Some(match declared {
        Type::Bool => "bool",
        Type::Int => "int",
        Type::Uint => "uint",
        Type::Double => "double",
        Type::String => "string",
        Type::Bytes => "bytes",
        Type::Timestamp => "google.protobuf.Timestamp",
        Type::Duration => "google.protobuf.Duration",
        Type::List(_) => "list",
        Type::Map(..) => "map",
        Type::Optional(_) => "optional_type",
        Type::Opaque { name, .. } => name,
        _ => return None,
    })
}
