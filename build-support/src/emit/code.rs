//! A Rust expression, and the conversions between the types that it can have.

use proc_macro2::TokenStream;
use quote::quote;

/// A Rust expression, by its type. Static CEL types can be wrong at run time, so this follows from the operation alone.
pub(super) enum Code {
    /// `&'a Value<'a>`: it is in the arena, or static.
    Kept(TokenStream),
    /// `Value<'a>`.
    Owned(TokenStream),
    /// `Test<'a>`.
    Test(TokenStream),
    /// A constant that can be any of the three.
    Truth(bool),
}

impl Code {
    /// As a `&Value<'a>`, which may borrow a temporary.
    pub fn borrowed(self) -> TokenStream {
        match self {
            Code::Kept(code) => code,
            other => {
                let code = other.owned();
                quote!(&#code)
            }
        }
    }

    pub fn kept(self) -> TokenStream {
        match self {
            Code::Kept(_) | Code::Truth(_) => self.borrowed(),
            Code::Test(code) => quote!(cx.keep_test(#code)),
            other => {
                let code = other.owned();
                quote!(cx.keep(#code))
            }
        }
    }

    pub fn owned(self) -> TokenStream {
        match self {
            Code::Kept(code) => quote!(*#code),
            Code::Owned(code) => code,
            Code::Test(code) => quote!(Value::of::<bool>(#code)),
            Code::Truth(truth) => quote!(Value::Bool(#truth)),
        }
    }

    pub fn test(self) -> TokenStream {
        match self {
            Code::Test(code) => code,
            Code::Truth(truth) => quote!(Test::Ok(#truth)),
            other => {
                let code = other.borrowed();
                quote!(Value::test(#code))
            }
        }
    }

    /// As the result of a whole condition, where a value that is no `bool` counts as `otherwise`.
    pub fn outcome(self, otherwise: bool) -> TokenStream {
        if self.is_test() {
            return self.test();
        }
        let code = self.borrowed();
        quote!(Value::test_or(#code, #otherwise))
    }

    pub fn is_test(&self) -> bool {
        matches!(self, Code::Test(_) | Code::Truth(_))
    }

    /// Wraps it in code that keeps its type.
    pub fn wrap(self, wrap: impl FnOnce(TokenStream) -> TokenStream) -> Code {
        match self {
            Code::Kept(code) => Code::Kept(wrap(code)),
            Code::Owned(code) => Code::Owned(wrap(code)),
            test => Code::Test(wrap(test.test())),
        }
    }
}
