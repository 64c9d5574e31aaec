//! Rust for comprehensions, which become plain loops, and for `optMap`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::code::Code;
use super::expression::optional;
use super::function::{Binding, Emitter};
use crate::link::expression::{Expr, Loop, LoopKind, OptMap};

impl Emitter<'_> {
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
        let (position, member) =
            (it.position.map(|slot| self.slots[slot.0].name.clone()), self.slots[it.member.0].name.clone());
        let (round, ()) = self.nested(|this| this.round(it, &fold, position.as_ref()));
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
        if it.is_test { Code::Test(result) } else { Code::Owned(result) }
    }

    fn round(&mut self, it: &Loop<'_>, fold: &Ident, position: Option<&Ident>) {
        for (slot, invariant) in &it.invariants {
            let (statements, value) = self.branch(invariant);
            let (once, value) = (&self.slots[slot.0].name, value.kept());
            self.push(quote!(let #once = Once::new(|| -> &'a Value<'a> { #statements #value });));
        }
        let filter = it.filter.as_ref().map(|filter| self.expr(filter).test());
        let step = self.step(it, fold, position);
        self.push(match filter {
            Some(filter) => quote!(if #fold.admits(#filter) { #step }),
            None => step,
        });
    }

    /// A collecting step begins by reading the accumulator, which costs a unit.
    fn step(&mut self, it: &Loop<'_>, fold: &Ident, position: Option<&Ident>) -> TokenStream {
        let (statements, body) =
            self.nested(|this| if it.is_test { this.expr(&it.body).test() } else { this.operand(&it.body) });
        match it.kind {
            LoopKind::All | LoopKind::Exists => {
                quote!(if #fold.is_decided(cx) { break; } #statements #fold.take(#body);)
            }
            LoopKind::ExistsOne => quote!(#statements #fold.take(cx, #body);),
            LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => {
                let is_constant = matches!(it.body, Expr::Constant(_));
                quote!(cx.steps(1); #statements #fold.append(cx, #body, #is_constant);)
            }
            LoopKind::TransformMap => quote! {
                cx.steps(1);
                if #fold.is_open() { cx.steps(1); #statements #fold.put(cx, &#position, #body); cx.steps(1); }
            },
            LoopKind::TransformMapEntry => quote!(cx.steps(1); #statements #fold.merge(cx, #body);),
        }
    }

    pub(super) fn opt_map(&mut self, it: &OptMap<'_>) -> Code {
        let outer = it.outer.iter().map(|slot| &self.slots[slot.0].debt);
        let cost = quote!(cx.cost() #(+ #outer.get())*);
        let before = self.named("cost_before", cost.clone());
        let (target, (statements, body)) = (self.operand(&it.target), self.branch(&it.body));
        let result = if it.flat {
            body.owned()
        } else {
            let body = body.kept();
            optional(quote!(cx.paid(1, #body)))
        };
        let Binding { name, debt, .. } = &self.slots[it.variable.0];
        Code::Owned(quote!(match cx.present(#target) {
            Ok(Some(#name)) => {
                let #debt = ::core::cell::Cell::new(u64::saturating_sub(#cost, #before));
                #statements
                #result
            }
            Ok(None) => cx.paid(1, Value::Optional(None)),
            Err(fault) => Value::Error(fault),
        }))
    }
}
