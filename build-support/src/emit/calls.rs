//! Rust for calls: a `match` on the arguments' types, with an arm for each overload, and then the charge.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

use super::expression::{Code, Emitter};
use super::names::library;
use crate::functions::{Cost, Entry, Overload, Type};
use crate::lower::ir::Call;

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call<'_>) -> Code {
        let is_test: bool = call.is_test();
        let failed = |fault: TokenStream| -> TokenStream {
            if is_test { quote!(Test::Err(#fault)) } else { quote!(Value::Error(#fault)) }
        };
        let args: Vec<Ident> = (0..call.args.len()).map(|position: usize| format_ident!("arg{position}")).collect();

        // rustc warns of a label that shadows another, and that warning cannot be allowed.
        let label: Lifetime = Lifetime::new(&format!("'call{}", self.depth), Span::call_site());
        self.depth += 1;
        let mut bindings: TokenStream = TokenStream::new();
        for (position, (name, arg)) in args.iter().zip(&call.args).enumerate() {
            let value: TokenStream = self.borrowed(arg);
            bindings.extend(quote!(let #name: &Value<'a> = #value;));
            if call.stops_early && position + 1 < args.len() {
                let failed: TokenStream = failed(quote!(*fault));
                bindings.extend(quote!(if let Value::Error(fault) = #name { break #label #failed; }));
            }
        }

        self.depth -= 1;

        let mut arms: Vec<TokenStream> = Vec::new();
        let mut entries: Vec<Entry> = Vec::new();
        for overload in &call.overloads {
            if matches!(overload.entry, Entry::Typed(_)) || !entries.contains(&overload.entry) {
                entries.push(overload.entry);
                arms.push(self.arm(call, overload, &args, is_test));
            }
        }
        let function: &str = call.function;
        let mismatch: TokenStream = failed(quote!(cx.mismatch(#function, &[#(#args),*])));
        let may_abort: bool = call.overloads.iter().any(|it: &&Overload| matches!(it.cost, Cost::Aborting(_)));
        let charge: TokenStream = match call.cost.map(library) {
            None => quote!(cx.steps(1)),
            Some(formula) if may_abort => quote!(cx.charge(#formula(cx, &[#(#args),*]))),
            Some(formula) if is_test => quote!(cx.charge(#formula(&[#(#args),*], &Value::Null))),
            Some(formula) => quote!(cx.charge(#formula(&[#(#args),*], &result))),
        };
        let label: Option<TokenStream> = (call.stops_early && args.len() > 1).then(|| quote!(#label:));
        let code: TokenStream = quote!(#label {
            #bindings
            let result = match (#(#args,)*) { #(#arms,)* _ => #mismatch };
            #charge;
            result
        });
        if is_test { Code::Test(code) } else { Code::Owned(code) }
    }

    fn arm(&mut self, call: &Call<'_>, overload: &Overload, args: &[Ident], is_test: bool) -> TokenStream {
        let mut parameters: Vec<Parameter> = (args.iter().zip(&overload.params))
            .map(|(arg, declared): (&Ident, &Type)| {
                parameter(arg, if matches!(overload.entry, Entry::Typed(_)) { declared } else { &Type::Dyn })
            })
            .collect();
        let entry: TokenStream = library(match (overload.entry, call.pattern, parameters.get_mut(1)) {
            (Entry::Regex { literal, .. }, Some(pattern), Some(second)) => {
                *second = Parameter { pattern: quote!(_), guard: None, passed: self.names.pattern(pattern) };
                literal
            }
            (Entry::Typed(entry) | Entry::Dynamic(entry) | Entry::Regex { computed: entry, .. }, ..) => entry,
            (Entry::Inline, ..) => overload.function,
        });
        let patterns = parameters.iter().map(|parameter: &Parameter| &parameter.pattern);
        let guards: Vec<&TokenStream> =
            parameters.iter().filter_map(|parameter: &Parameter| parameter.guard.as_ref()).collect();
        let guard: Option<TokenStream> = (!guards.is_empty()).then(|| quote!(if #(#guards)&&*));
        let passed = parameters.iter().map(|parameter: &Parameter| &parameter.passed);
        let result: TokenStream = quote!(#entry(cx, #(#passed),*));
        let result: TokenStream = if is_test { result } else { quote!(Value::of(#result)) };
        quote!((#(#patterns,)*) #guard => #result)
    }
}

/// How an argument is tested against a declared type, and handed to the entry point.
struct Parameter {
    pattern: TokenStream,
    guard: Option<TokenStream>,
    passed: TokenStream,
}

fn parameter(arg: &Ident, declared: &Type) -> Parameter {
    let inner: Ident = format_ident!("{arg}_value");
    let native = |pattern: TokenStream| -> Parameter {
        Parameter { pattern: quote!(&#pattern), guard: None, passed: quote!(#inner) }
    };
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
            guard: runtime_name(element).map(|name: &str| quote!(cx.holds(#inner, #name))),
            ..native(quote!(Value::List(#inner)))
        },
        Type::Opaque { variant, .. } => {
            let variant: Ident = format_ident!("{variant}");
            native(quote!(Value::Opaque(library::Opaque::#variant(#inner))))
        }
        _ => Parameter { pattern: quote!(_), guard: Some(quote!(#arg.is_ok())), passed: quote!(#arg) },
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
