//! The name by which generated code reaches the runtime.

use std::fmt;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// The path of the crate `celadmit`, which a dependent may have renamed.
#[derive(Clone, Debug)]
pub struct Runtime(String);

impl Runtime {
    /// As the `Cargo.toml` of the crate that is being built names it, given the feature `renamed`.
    pub fn of_calling_crate() -> Self {
        #[cfg(feature = "renamed")]
        if let Ok(proc_macro_crate::FoundCrate::Name(name)) = proc_macro_crate::crate_name("celadmit") {
            return Runtime(name);
        }
        Runtime::default()
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Runtime("celadmit".into())
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "::{}", self.0)
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{}", self.0);
        tokens.extend(quote!(::#name));
    }
}
