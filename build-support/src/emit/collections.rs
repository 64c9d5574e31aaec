//! Rust for list and map literals, and for comprehensions, which become plain loops.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::code::Code;
use super::function::Emitter;
use crate::lower::ir::{Item, Loop, LoopKind, Node};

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

    pub(super) fn map(&mut self, entries: &[(Node<'_>, Item<'_>)]) -> Code {
        let (map, count) = (self.fresh("map"), Literal::usize_unsuffixed(entries.len()));
        self.push(quote!(let mut #map = MapBuilder::new(cx, #count);));
        for (key, item) in entries {
            let (before_key, key) = self.nested(|this| this.local(key));
            let (before_value, value) = self.nested(|this| this.operand(&item.value));
            let put = if item.optional { quote!(put_optional) } else { quote!(put) };
            self.push(quote! {
                if #map.is_open() { #before_key if #map.accepts(#key) { #before_value #map.#put(cx, #key, #value); } }
            });
        }
        Code::Owned(quote!(#map.literal(cx)))
    }

    pub(super) fn comprehension(&mut self, it: &Loop<'_>) -> Code {
        let (source, paired) = (self.operand(&it.range), it.position.is_some());
        let (range, fold) = (self.fresh("range"), self.fresh("fold"));
        // What a filter drops costs nothing, so room for all of it could add up to far more than cost allows.
        let room = if it.filter.is_some() { quote!(0) } else { quote!(#range.remaining()) };
        let start = match it.kind {
            LoopKind::All => quote!(Quantifier::all()),
            LoopKind::Exists => quote!(Quantifier::exists()),
            LoopKind::ExistsOne => quote!(Counter::start()),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => quote!(ListBuilder::new(cx, #room)),
            LoopKind::TransformMap | LoopKind::TransformMapEntry => quote!(MapBuilder::new(cx, #room)),
        };
        let outer = self.scope.len();
        let position = it.position.as_deref().map(|name| self.declare(name));
        let member = self.declare(&it.member);
        let (round, ()) = self.nested(|this| this.round(it, &fold, position.as_ref()));
        self.scope.truncate(outer);
        let next = match position {
            Some(position) => quote!(Some((#position, #member)) = #range.advance_pair(cx)),
            None => quote!(Some(#member) = #range.advance(cx)),
        };
        self.push(quote! {
            let mut #range = Range::over(cx, #source, #paired);
            let mut #fold = #start;
            while let #next { #round }
        });
        let result = quote!(#fold.end(cx, #range));
        if it.is_test() { Code::Test(result) } else { Code::Owned(result) }
    }

    /// The body of a loop, whose member is the innermost variable.
    fn round(&mut self, it: &Loop<'_>, fold: &Ident, position: Option<&Ident>) {
        for node in &it.invariants {
            let (once, (statements, value)) = (self.fresh(self.stem(node)), self.branch(node));
            let value = value.kept();
            self.push(quote!(let #once = Once::new(|| -> &'a Value<'a> { #statements #value });));
            self.scope.last_mut().into_iter().for_each(|member| member.invariants.push(once.clone()));
        }
        let filter = it.filter.as_ref().map(|filter| self.node(filter).test());
        let step = self.step(it, fold, position);
        self.push(match filter {
            Some(filter) => quote!(if #fold.admits(#filter) { #step }),
            None => step,
        });
    }

    /// A collecting step begins by reading the accumulator, which costs a unit.
    fn step(&mut self, it: &Loop<'_>, fold: &Ident, position: Option<&Ident>) -> TokenStream {
        let (statements, body) =
            self.nested(|this| if it.is_test() { this.node(&it.body).test() } else { this.operand(&it.body) });
        match it.kind {
            LoopKind::All | LoopKind::Exists => {
                quote!(if #fold.is_decided(cx) { break; } #statements #fold.take(#body);)
            }
            LoopKind::ExistsOne => quote!(#statements #fold.take(cx, #body);),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => {
                let is_constant = matches!(it.body, Node::Constant(_));
                quote!(cx.steps(1); #statements #fold.append(cx, #body, #is_constant);)
            }
            LoopKind::TransformMap => quote! {
                cx.steps(1);
                if #fold.is_open() { cx.steps(1); #statements #fold.put(cx, &#position, #body); cx.steps(1); }
            },
            LoopKind::TransformMapEntry => quote!(cx.steps(1); #statements #fold.merge(cx, #body);),
        }
    }
}
