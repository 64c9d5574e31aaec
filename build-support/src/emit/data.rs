//! Static data: constants and rules.

use std::fmt::Debug;

use celadmit::__private::library::Timestamp;
use celadmit::__private::{Cause, Fault, Map, MatchResources, Requirement, Rule, Selector, Value};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// A constant expression of type `Value<'static>`.
pub(crate) fn value(constant: &Value<'_>) -> TokenStream {
    match *constant {
        Value::Bool(truth) => quote!(Value::Bool(#truth)),
        Value::Int(number) => tagged("Int", Literal::i64_unsuffixed(number)),
        Value::Uint(number) => tagged("Uint", Literal::u64_unsuffixed(number)),
        Value::Duration(nanos) => tagged("Duration", Literal::i64_unsuffixed(nanos)),
        Value::Double(number) if number.fract() == 0.0 => tagged("Double", Literal::f64_unsuffixed(number)),
        // Clippy refuses a literal such as 3.14 even in a macro's output, and infinities have none.
        Value::Double(number) => {
            let bits = number.to_bits();
            quote!(Value::Double(const { f64::from_bits(#bits) }))
        }
        Value::Str(text, chars) => {
            let chars = Literal::u32_unsuffixed(chars);
            quote!(Value::Str(#text, #chars))
        }
        Value::Bytes(bytes) => tagged("Bytes", Literal::byte_string(bytes)),
        Value::Type(name) => quote!(Value::Type(#name)),
        Value::Timestamp(Timestamp { seconds, nanos, offset }) => {
            quote!(Value::Timestamp(library::Timestamp { seconds: #seconds, nanos: #nanos, offset: #offset }))
        }
        Value::List(items) => {
            let items = items.iter().map(value);
            quote!(Value::List(&[#(#items),*]))
        }
        Value::Set(members) => {
            let members = members.iter().map(value);
            quote!(Value::Set(&[#(#members),*]))
        }
        Value::Number(text) => quote!(Value::Number(#text)),
        Value::Map(entries) => tagged("Map", map(entries)),
        Value::Error(Fault(Cause::Uncompiled(why))) => quote!(Value::Error(Fault(&Cause::Uncompiled(#why)))),
        Value::Error(fault) => {
            let text = fault.to_string();
            quote!(Value::Error(Fault(&Cause::Text(#text))))
        }
        Value::Optional(inner) => tagged("Optional", option(inner.map(value).map(|inner| quote!(&#inner)))),
        Value::Opaque(_) if let Some((type_name, fields)) = crate::mutation::parts(constant) => {
            let fields = map(fields);
            let object = quote!(&library::Initializer { type_name: #type_name, fields: #fields });
            quote!(Value::Opaque(const { &library::Opaque::Object(#object) }))
        }
        // Nothing folds to a library's type.
        Value::Null | Value::Opaque(_) => quote!(Value::Null),
    }
}

fn map(map: &Map<'_>) -> TokenStream {
    let (keys, values): (Vec<_>, Vec<_>) = map.entries().iter().map(|it| (value(&it.0), value(&it.1))).unzip();
    quote!(const { &Map::new(&[#((#keys, #values)),*]) })
}

fn tagged(tag: &str, literal: impl ToTokens) -> TokenStream {
    let tag = format_ident!("{tag}");
    quote!(Value::#tag(#literal))
}

/// The name of a variant that has no fields.
pub(crate) fn variant(of: &impl Debug) -> Ident {
    format_ident!("{}", format!("{of:?}"))
}

pub(crate) fn option(inner: Option<impl ToTokens>) -> TokenStream {
    inner.map_or_else(|| quote!(None), |inner| quote!(Some(#inner)))
}

pub(super) fn match_resources(resources: &MatchResources<'_>) -> TokenStream {
    let (rules, exclusions) = (resources.rules.iter().map(rule), resources.exclusions.iter().map(rule));
    let (namespaces, objects) = (selector(resources.namespaces), selector(resources.objects));
    let equivalent = resources.equivalent;
    quote!(MatchResources {
        rules: &[#(#rules),*],
        exclusions: &[#(#exclusions),*],
        namespaces: #namespaces,
        objects: #objects,
        equivalent: #equivalent,
    })
}

fn rule(rule: &Rule<'_>) -> TokenStream {
    let Rule { groups, versions, resources, names, operations, scope } = rule;
    let (resources, subresources): (Vec<&str>, Vec<&str>) = resources.iter().copied().unzip();
    let (operations, scope) = (operations.iter().map(variant), variant(scope));
    quote!(Rule {
        groups: &[#(#groups),*],
        versions: &[#(#versions),*],
        resources: &[#((#resources, #subresources)),*],
        names: &[#(#names),*],
        operations: &[#(Operation::#operations),*],
        scope: Scope::#scope,
    })
}

fn selector(selector: Selector<'_>) -> TokenStream {
    let requirements = selector.0.iter().map(|Requirement(key, operator, values)| {
        let operator = variant(operator);
        quote!(Requirement(#key, Operator::#operator, &[#(#values),*]))
    });
    quote!(Selector(&[#(#requirements),*]))
}
