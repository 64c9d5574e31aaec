//! Rust names for policies, fields and regular expressions. A name depends on nothing else where that can be helped, so
//! that editing one policy leaves the code of the others as it was.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

#[derive(Default)]
pub(crate) struct Names {
    taken: BTreeSet<String>,
    /// The module of each shared subexpression.
    pub shared: Vec<Ident>,
    fields: BTreeMap<String, Ident>,
    patterns: BTreeMap<String, Ident>,
}

impl Names {
    pub fn add_shared(&mut self, hash: u64) {
        let name: Ident = unique(&mut self.taken, "shared", &format!("{:08x}", hash >> 32));
        self.shared.push(name);
    }

    pub fn module(&mut self, policy: &str) -> Ident {
        unique(&mut self.taken, "policy", policy)
    }

    /// A reference to a field's static. A glob import of all of them in each module would take rustc quadratic time.
    pub fn field(&mut self, name: &str) -> TokenStream {
        let ident: &Ident = self.fields.entry(name.into()).or_insert_with(|| unique(&mut self.taken, "F", name));
        quote!(&super::#ident)
    }

    /// A reference to the static of a regular expression, which all its uses share.
    pub fn pattern(&mut self, pattern: &str) -> TokenStream {
        let ident: &Ident =
            self.patterns.entry(pattern.into()).or_insert_with(|| unique(&mut self.taken, "PATTERN", pattern));
        quote!(&super::#ident)
    }

    pub fn statics(&self) -> TokenStream {
        let (fields, field_names) = (self.fields.values(), self.fields.keys());
        let (patterns, pattern_texts) = (self.patterns.values(), self.patterns.keys());
        quote! {
            #(static #fields: Field = Field::new(#field_names);)*
            #(static #patterns: library::Pattern = library::Pattern::new(#pattern_texts);)*
        }
    }
}

fn unique(taken: &mut BTreeSet<String>, prefix: &str, text: &str) -> Ident {
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word: &&str| !word.is_empty()).collect();
    let mut stem: String = format!("{prefix}_{}", words.join("_"));
    stem.truncate(72);
    let mut name: String = stem.clone();
    let mut count: usize = 1;
    while !taken.insert(name.clone()) {
        count += 1;
        name = format!("{stem}_{count}");
    }
    format_ident!("{name}")
}

/// A comprehension's variable. The prefix keeps it from Rust's keywords and from the emitter's own names.
pub(super) fn local(name: &str) -> Ident {
    format_ident!("v_{name}")
}

pub(super) fn invariant(member: &str, position: usize) -> Ident {
    format_ident!("once{position}_{member}")
}

/// A path below the runtime's `library` module.
pub(super) fn library(path: &str) -> TokenStream {
    let segments = path.split("::").map(|segment: &str| format_ident!("{segment}"));
    quote!(library::#(#segments)::*)
}
