//! Rust for list and map literals, and for initializers.

use proc_macro2::{Ident, Literal};
use quote::quote;

use super::code::Code;
use super::function::Emitter;
use crate::link::expression::{Expr, Item};

impl Emitter<'_> {
    pub(super) fn list(&mut self, items: &[Item<'_>]) -> Code {
        let (list, count) = (self.fresh("list"), Literal::usize_unsuffixed(items.len()));
        self.push(quote!(let mut #list = ListBuilder::new(cx, #count);));
        for item in items {
            let (statements, value) = self.nested(|this| this.operand(&item.value));
            let push = if item.optional { quote!(push_optional(cx, #value)) } else { quote!(push(#value)) };
            self.push(quote!(if #list.is_open() { #statements #list.#push; }));
        }
        Code::Owned(quote!(#list.literal(cx)))
    }

    pub(super) fn map(&mut self, entries: &[(Expr<'_>, Item<'_>)]) -> Code {
        let map = self.entries("map", entries);
        Code::Owned(quote!(#map.literal(cx)))
    }

    pub(super) fn initializer(&mut self, type_name: &str, fields: &[(Expr<'_>, Item<'_>)]) -> Code {
        let fields = self.entries("fields", fields);
        Code::Owned(quote!(library::objects::literal(cx, #type_name, #fields)))
    }

    /// Fills a builder, and gives its name.
    fn entries(&mut self, stem: &str, entries: &[(Expr<'_>, Item<'_>)]) -> Ident {
        let (map, count) = (self.fresh(stem), Literal::usize_unsuffixed(entries.len()));
        self.push(quote!(let mut #map = MapBuilder::new(cx, #count);));
        for (key, item) in entries {
            let (before_key, key) = self.nested(|this| this.local(key));
            let (before_value, value) = self.nested(|this| this.operand(&item.value));
            let put = if item.optional { quote!(put_optional) } else { quote!(put) };
            self.push(quote! {
                if #map.is_open() { #before_key if #map.accepts(#key) { #before_value #map.#put(cx, #key, #value); } }
            });
        }
        map
    }
}
