//! Rust for chains of selections.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::code::Code;
use super::function::Emitter;
use crate::link::FieldId;
use crate::link::expression::{End, Expr, Presence, Step};

/// A call with a path of more letters would be wrapped, with each argument on a line of its own.
const LONG_PATH: usize = 32;

impl Emitter<'_> {
    fn path(&mut self, fields: &[FieldId]) -> TokenStream {
        let letters: usize = fields.iter().map(|field| self.names.field_name(*field).len()).sum();
        let path = self.names.field_path(fields);
        if letters > LONG_PATH { self.named("fields", path) } else { path }
    }

    pub(super) fn select(&mut self, base: &Expr<'_>, fields: &[FieldId]) -> Code {
        let base = self.evaluated(base).kept();
        let (select, path) = match fields {
            [only] => (quote!(select_one), self.names.field(*only)),
            _ => (quote!(select), self.path(fields)),
        };
        Code::Kept(quote!(cx.#select(#base, #path)))
    }

    pub(super) fn has(&mut self, base: &Expr<'_>, fields: &[FieldId], last: FieldId) -> Code {
        let (base, last) = (self.evaluated(base).kept(), self.names.field(last));
        if fields.is_empty() {
            return Code::Test(quote!(cx.has_one(#base, #last)));
        }
        let path = self.names.field_path(fields);
        Code::Test(quote!(cx.has(#base, #path, #last)))
    }

    pub(super) fn has_each(&mut self, tests: &Presence<'_>) -> Code {
        let (base, path) = (self.evaluated(&tests.base).kept(), self.path(&tests.path));
        let (first, units) = (Literal::usize_unsuffixed(tests.first), Literal::u64_unsuffixed(tests.units));
        Code::Test(quote!(cx.has_each(#base, #path, #first, #units)))
    }

    pub(super) fn cursor(&mut self, base: &Expr<'_>, steps: &[Step<'_>], end: &End) -> Code {
        let (base, names) = (self.evaluated(base).kept(), self.names);
        let mut cursor = quote!(Cursor::at(#base));
        for step in steps {
            cursor = match step {
                Step::Optional => quote!(#cursor.optional()),
                Step::Field(field) => {
                    let field = names.field(*field);
                    quote!(#cursor.field(cx, #field))
                }
                Step::Index { key, decoded } => {
                    let (at, (statements, key)) = (self.fresh("cursor"), self.nested(|this| this.operand(key)));
                    self.push(quote! {
                        let mut #at = #cursor;
                        if #at.is_open() { #statements #at = #at.index(cx, #key, #decoded); }
                    });
                    quote!(#at)
                }
            };
        }
        match *end {
            End::Value => Code::Owned(quote!(#cursor.end())),
            End::Has(field) => {
                let field = names.field(field);
                Code::Test(quote!(#cursor.has(cx, #field)))
            }
            End::HasUnconverted(field) => {
                let field = names.field(field);
                Code::Owned(quote!(#cursor.has_unconverted(cx, #field)))
            }
        }
    }
}
