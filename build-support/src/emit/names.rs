//! Rust names for policies, fields and regular expressions. A name depends on nothing else where that can be helped, so
//! that editing one policy leaves the code of the others as it was.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use heck::ToSnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

const LONGEST: usize = 72;

#[derive(Default)]
pub(crate) struct Names {
    modules: Namespace,
    statics: Namespace,
    /// The module of each shared subexpression, and whether any code refers to it.
    shared: Vec<(Ident, bool)>,
    fields: BTreeMap<String, Ident>,
    patterns: BTreeMap<String, Ident>,
}

impl Names {
    pub fn add_shared(&mut self, hash: u64) {
        let name = self.modules.unique(&format!("shared_{:08x}", hash >> 32));
        self.shared.push((name, false));
    }

    /// The static of a shared subexpression.
    pub fn shared(&mut self, position: usize) -> TokenStream {
        let (module, is_used) = &mut self.shared[position];
        *is_used = true;
        quote!(super::#module::SHARED)
    }

    /// The module of a shared subexpression, unless only unused variables hold it.
    pub fn shared_module(&self, position: usize) -> Option<Ident> {
        let (module, is_used) = &self.shared[position];
        is_used.then(|| module.clone())
    }

    pub fn module(&mut self, policy: &str) -> Ident {
        self.modules.unique(&snake_case(&format!("policy {policy}")))
    }

    /// A reference to a field's static. A glob import of all of them in each module would take rustc quadratic time.
    pub fn field(&mut self, name: &str) -> TokenStream {
        let ident = self.fields.entry(name.into()).or_insert_with(|| self.statics.constant(name));
        quote!(&field::#ident)
    }

    /// A reference to the static of a regular expression, which all its uses share.
    pub fn pattern(&mut self, pattern: &str) -> TokenStream {
        let ident = (self.patterns.entry(pattern.into())).or_insert_with(|| self.statics.constant(pattern));
        quote!(&pattern::#ident)
    }

    /// The modules `field` and `pattern`.
    pub fn statics(&self) -> TokenStream {
        let module = |name, import, of, statics: &BTreeMap<String, Ident>| {
            let items = statics.iter().map(|(text, ident)| quote!(pub(crate) static #ident: #of = #of::new(#text);));
            (!statics.is_empty()).then(|| quote!(pub(crate) mod #name { use #import; #(#items)* }))
        };
        let fields = module(quote!(field), quote!(super::Field), quote!(Field), &self.fields);
        let patterns = module(quote!(pattern), quote!(super::library::Pattern), quote!(Pattern), &self.patterns);
        quote!(#fields #patterns)
    }
}

/// Hands out each name once.
#[derive(Default)]
pub(super) struct Namespace {
    taken: BTreeSet<String>,
    /// The last number that each stem was given.
    counts: HashMap<String, usize>,
}

impl Namespace {
    pub fn without(reserved: impl IntoIterator<Item = String>) -> Self {
        Namespace { taken: reserved.into_iter().collect(), counts: HashMap::new() }
    }

    /// `stem`, or else it with a number.
    pub fn unique(&mut self, stem: &str) -> Ident {
        let count = self.counts.entry(stem.into()).or_insert(1);
        let mut name = stem.to_owned();
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        format_ident!("{name}")
    }

    fn constant(&mut self, text: &str) -> Ident {
        self.unique(&snake_case(text).to_ascii_uppercase())
    }
}

/// The ASCII words of any text, as an identifier.
pub(crate) fn snake_case(text: &str) -> String {
    let ascii: String = text.chars().take(LONGEST).filter(char::is_ascii).collect();
    let words = ascii.to_snake_case();
    if words.starts_with(|first: char| first.is_ascii_lowercase()) { words } else { format!("x{words}") }
}

/// A path below the runtime's `library` module.
pub(super) fn library(path: &str) -> TokenStream {
    let segments = path.split("::").map(|segment| format_ident!("{segment}"));
    quote!(library::#(#segments)::*)
}
