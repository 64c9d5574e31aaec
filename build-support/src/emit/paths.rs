//! Rust for chains of selections.

use proc_macro2::TokenStream;
use quote::quote;

use super::expression::{Code, Emitter};
use crate::lower::ir::{End, Key, Path, Step};

impl Emitter<'_> {
    pub(super) fn path(&mut self, path: &Path<'_>) -> Code {
        let base: TokenStream = self.node(&path.base).kept();
        if path.steps.is_empty() && matches!(path.end, End::Value) {
            return match path.optional {
                true => Code::Owned(
                    quote!(match #base { failed @ Value::Error(_) => *failed, value => Value::Optional(Some(value)) }),
                ),
                false => Code::Kept(base),
            };
        }
        let base: TokenStream = if path.within { quote!(within(#base)) } else { base };
        let plain_fields: Option<Vec<TokenStream>> = (path.steps.iter())
            .map(|step: &Step<'_>| match &step.key {
                Key::Field(name) if !step.optional && !path.optional => Some(self.names.field(name)),
                _ => None,
            })
            .collect();
        match (plain_fields, &path.end) {
            (Some(fields), End::Value) if fields.len() == 1 => Code::Kept(quote!(cx.select_one(#base, #(#fields)*))),
            (Some(fields), End::Value) => Code::Kept(quote!(cx.select(#base, &[#(#fields),*]))),
            (Some(fields), End::Has(last)) if !path.optional => {
                let last: TokenStream = self.names.field(last);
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
        let mut cursor: TokenStream =
            if path.optional { quote!(Cursor::at(#base).optional()) } else { quote!(Cursor::at(#base)) };
        for step in &path.steps {
            cursor.extend(step.optional.then(|| quote!(.optional())));
            cursor = match &step.key {
                Key::Field(name) => {
                    let field: TokenStream = self.names.field(name);
                    quote!(#cursor.field(cx, #field))
                }
                Key::Computed { key, decoded } => {
                    let key: TokenStream = self.borrowed(key);
                    quote!(Cursor::from(match #cursor { at if at.is_open() => at.index(cx, #key, #decoded), ended => ended }))
                }
            };
        }
        match &path.end {
            End::Value => Code::Owned(quote!(#cursor.end())),
            End::Has(name) => {
                let field: TokenStream = self.names.field(name);
                Code::Test(quote!(#cursor.has(cx, #field)))
            }
            End::HasUnconverted(name) => {
                let field: TokenStream = self.names.field(name);
                Code::Owned(quote!(#cursor.has_unconverted(cx, #field)))
            }
        }
    }
}
