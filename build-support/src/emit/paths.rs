//! Rust for chains of selections.

use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::function::{Emitter, is_inert};
use crate::lower::ir::{End, Key, Path};

impl Emitter<'_> {
    pub(super) fn path(&mut self, path: &Path<'_>) -> Code {
        let base = self.node(&path.base).kept();
        let base = if is_inert(&path.base) { base } else { self.named(self.stem(&path.base), base) };
        if path.steps.is_empty() && matches!(path.end, End::Value) {
            return match path.optional {
                true => Code::Owned(
                    quote!(match #base { failed @ Value::Error(_) => *failed, value => Value::Optional(Some(value)) }),
                ),
                false => Code::Kept(base),
            };
        }
        let base = if path.within { quote!(within(#base)) } else { base };
        let plain_fields: Option<Vec<_>> = (path.steps.iter())
            .map(|step| match &step.key {
                Key::Field(name) if !step.optional && !path.optional => Some(self.names.field(name)),
                _ => None,
            })
            .collect();
        match (plain_fields, &path.end) {
            (Some(fields), End::Value) if fields.len() == 1 => Code::Kept(quote!(cx.select_one(#base, #(#fields)*))),
            (Some(fields), End::Value) => Code::Kept(quote!(cx.select(#base, &[#(#fields),*]))),
            (Some(fields), End::Has(last)) if !path.optional => {
                let last = self.names.field(last);
                Code::Test(if fields.is_empty() {
                    quote!(cx.has_one(#base, #last))
                } else {
                    quote!(cx.has(#base, &[#(#fields),*], #last))
                })
            }
            _ => self.cursor(base, path),
        }
    }

    fn cursor(&mut self, base: TokenStream, path: &Path<'_>) -> Code {
        let mut cursor = quote!(Cursor::at(#base));
        cursor.extend(path.optional.then(|| quote!(.optional())));
        for step in &path.steps {
            cursor.extend(step.optional.then(|| quote!(.optional())));
            cursor = match &step.key {
                Key::Field(name) => {
                    let field = self.names.field(name);
                    quote!(#cursor.field(cx, #field))
                }
                Key::Computed { key, decoded } => {
                    let (at, (statements, key)) = (self.fresh("cursor"), self.nested(|this| this.operand(key)));
                    self.push(quote! {
                        let mut #at = #cursor;
                        if #at.is_open() { #statements #at = #at.index(cx, #key, #decoded); }
                    });
                    quote!(#at)
                }
            };
        }
        match &path.end {
            End::Value => Code::Owned(quote!(#cursor.end())),
            End::Has(name) => {
                let field = self.names.field(name);
                Code::Test(quote!(#cursor.has(cx, #field)))
            }
            End::HasUnconverted(name) => {
                let field = self.names.field(name);
                Code::Owned(quote!(#cursor.has_unconverted(cx, #field)))
            }
        }
    }
}
