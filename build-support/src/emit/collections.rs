//! Rust for list and map literals, and for comprehensions, which become plain loops.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::expression::{Code, Emitter};
use super::names::{invariant, local};
use crate::lower::ir::{Item, Loop, LoopKind, Node};

impl Emitter<'_> {
    pub(super) fn list(&mut self, items: &[Item<'_>]) -> Code {
        let count: Literal = Literal::usize_unsuffixed(items.len());
        let pushes = items.iter().map(|item: &Item<'_>| {
            let value: TokenStream = self.borrowed(&item.value);
            if item.optional { quote!(list.push_optional(cx, #value)) } else { quote!(list.push(#value)) }
        });
        Code::Owned(quote!({
            let mut list = ListBuilder::new(cx, #count);
            #(if list.is_open() { #pushes; })*
            list.literal(cx)
        }))
    }

    pub(super) fn map(&mut self, entries: &[(Node<'_>, Item<'_>)]) -> Code {
        let count: Literal = Literal::usize_unsuffixed(entries.len());
        let puts = entries.iter().map(|(key, item): &(Node<'_>, Item<'_>)| {
            let (key, value): (TokenStream, TokenStream) = (self.borrowed(key), self.borrowed(&item.value));
            let put: TokenStream = if item.optional {
                quote!(map.put_optional(cx, key, #value))
            } else {
                quote!(map.put(cx, key, #value))
            };
            quote!(let key: &Value<'a> = #key; if map.accepts(key) { #put; })
        });
        Code::Owned(quote!({
            let mut map = MapBuilder::new(cx, #count);
            #(if map.is_open() { #puts })*
            map.literal(cx)
        }))
    }

    pub(super) fn comprehension(&mut self, comprehension: &Loop<'_>) -> Code {
        let Loop { kind, range, position, member, filter, invariants, body }: &Loop<'_> = comprehension;
        let invariants: TokenStream = (invariants.iter().enumerate())
            .map(|(position, node): (usize, &Node<'_>)| {
                // It reads no variable of an `OptMap` around the loop, and a closure must not hold on to their debts.
                let (name, code): (Ident, TokenStream) =
                    (invariant(member, position), Emitter::new(self.names, &[]).node(node).kept());
                quote!(let #name = Once::new(|| -> &'a Value<'a> { #code });)
            })
            .collect();
        let (range, paired): (TokenStream, bool) = (self.borrowed(range), position.is_some());
        let (position, member): (Option<Ident>, Ident) = (position.as_deref().map(local), local(member));
        let next: TokenStream = match &position {
            Some(position) => quote!(Some((#position, #member)) = range.advance_pair(cx)),
            None => quote!(Some(#member) = range.advance(cx)),
        };
        let is_test: bool = comprehension.is_test();
        let is_constant: bool = matches!(body, Node::Constant(_));
        let body: TokenStream = if is_test { self.test(body) } else { self.borrowed(body) };
        // What a filter drops costs nothing, so room for all of it could add up to far more than cost allows.
        let room: TokenStream = if filter.is_some() { quote!(0) } else { quote!(range.remaining()) };
        // A collecting step begins by reading the accumulator, which costs a unit.
        let (start, step): (TokenStream, TokenStream) = match kind {
            LoopKind::All | LoopKind::Exists => {
                let exists: bool = *kind == LoopKind::Exists;
                (quote!(Quantifier::<#exists>::start()), quote!(if fold.is_decided(cx) { break; } fold.take(#body);))
            }
            LoopKind::ExistsOne => (quote!(Counter::start()), quote!(fold.take(cx, #body);)),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => {
                (quote!(ListBuilder::new(cx, #room)), quote!(cx.steps(1); fold.append(cx, #body, #is_constant);))
            }
            LoopKind::TransformMap => (
                quote!(MapBuilder::new(cx, #room)),
                quote!(cx.steps(1); if fold.is_open() { cx.steps(1); fold.put(cx, &#position, #body); cx.steps(1); }),
            ),
            LoopKind::TransformMapEntry => {
                (quote!(MapBuilder::new(cx, #room)), quote!(cx.steps(1); fold.merge(cx, #body);))
            }
        };
        let step: TokenStream = match filter.as_ref().map(|filter: &Node<'_>| self.test(filter)) {
            Some(filter) => quote!(if fold.admits(#filter) { #step }),
            None => step,
        };
        let code: TokenStream = quote!({
            let mut range = Range::over(cx, #range, #paired);
            let mut fold = #start;
            while let #next { #invariants #step }
            fold.end(cx, range)
        });
        if is_test { Code::Test(code) } else { Code::Owned(code) }
    }
}
