//! Rust names. A name depends on nothing else where that can be helped, so that editing one policy leaves the code of the
//! others as it was.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use heck::ToSnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::link::{FieldId, PatternId, Policy, Program, Texts};

const LONGEST: usize = 72;

/// The items that code refers to across modules.
pub(crate) struct Names<'p> {
    pub program: &'p Program<'p>,
    /// The module of each policy, each shared subexpression and each CRD.
    pub policies: Vec<Ident>,
    pub shared: Vec<Ident>,
    pub crds: Vec<Ident>,
    fields: Vec<Ident>,
    patterns: Vec<Ident>,
    /// Whether any code calls the macro `path!`, which would otherwise draw a lint.
    has_paths: Cell<bool>,
}

impl<'p> Names<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let (mut modules, mut statics) = (Namespace::default(), Namespace::default());
        let role = |policy: &Policy<'_>| if policy.mutating.is_some() { "mutating" } else { "policy" };
        let policies = program.policies.iter().map(|it| modules.lower(&format!("{} {}", role(it), it.name))).collect();
        let shared = program.shared.iter().map(|it| modules.lower(&format!("shared {:08x}", it.hash >> 32))).collect();
        let crds = program.crds.iter().map(|crd| modules.lower(&format!("crd {}", crd.name))).collect();
        let Texts { fields, patterns, .. } = &program.texts;
        let [fields, patterns] = [fields, patterns].map(|texts| texts.iter().map(|text| statics.upper(text)).collect());
        Names { program, policies, shared, crds, fields, patterns, has_paths: Cell::new(false) }
    }

    /// A reference to a field's static. A glob import of all of them in each module would take rustc quadratic time.
    pub fn field(&self, FieldId(position): FieldId) -> TokenStream {
        let name = &self.fields[position];
        quote!(&field::#name)
    }

    /// A slice of such references.
    pub fn field_path(&self, fields: &[FieldId]) -> TokenStream {
        let names = fields.iter().map(|field| &self.fields[field.0]);
        self.has_paths.set(true);
        quote!(path!(#(#names).*))
    }

    /// The macros that the code printed so far calls.
    pub(super) fn macros(&self) -> &'static str {
        if self.has_paths.get() {
            "macro_rules! path { ($($name:ident).+) => { &[$(&field::$name),+] } }\n"
        } else {
            ""
        }
    }

    pub fn field_name(&self, FieldId(position): FieldId) -> &'p str {
        &self.program.texts.fields[position]
    }

    /// A reference to the static of a regular expression, which all its uses share.
    pub fn pattern(&self, PatternId(position): PatternId) -> TokenStream {
        let name = &self.patterns[position];
        quote!(&pattern::#name)
    }

    /// The modules `field` and `pattern`.
    pub(super) fn statics(&self) -> TokenStream {
        let module = |name: TokenStream, import: TokenStream, of: Ident, names: &[Ident], values: Vec<TokenStream>| {
            let statics = quote!(#(pub(crate) static #names: #of = #of::#values;)*);
            (!names.is_empty()).then(|| quote!(pub(crate) mod #name { use super::#import; #statics }))
        };
        let Texts { fields, escaped, patterns } = &self.program.texts;
        let fields = fields.iter().enumerate().map(|(position, name)| match escaped.get(&position) {
            Some(written) => quote!(escaped(#name, #written)),
            None => quote!(new(#name)),
        });
        let fields = module(quote!(field), quote!(Field), format_ident!("Field"), &self.fields, fields.collect());
        let patterns = patterns.iter().map(|text| quote!(new(#text))).collect();
        let patterns =
            module(quote!(pattern), quote!(library::Pattern), format_ident!("Pattern"), &self.patterns, patterns);
        quote!(#fields #patterns)
    }
}

/// Makes identifiers of any text, and hands out each once.
#[derive(Default)]
pub(crate) struct Namespace {
    taken: BTreeSet<String>,
    /// The last number that each stem was given.
    counts: HashMap<String, usize>,
}

impl Namespace {
    pub fn without(reserved: impl IntoIterator<Item = String>) -> Self {
        Namespace { taken: reserved.into_iter().collect(), counts: HashMap::new() }
    }

    pub fn lower(&mut self, text: &str) -> Ident {
        self.unique(snake_case(text))
    }

    pub fn upper(&mut self, text: &str) -> Ident {
        self.unique(snake_case(text).to_ascii_uppercase())
    }

    fn unique(&mut self, stem: String) -> Ident {
        let count = self.counts.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        format_ident!("{name}")
    }
}

fn snake_case(text: &str) -> String {
    let words = text.chars().take(LONGEST).filter(char::is_ascii).collect::<String>().to_snake_case();
    if words.starts_with(|first: char| first.is_ascii_lowercase()) { words } else { format!("x{words}") }
}

/// The path of a function of the runtime, which the compiler has checked to be one.
pub(crate) fn path(module: &str, path: &str) -> TokenStream {
    format!("{module}::{path}").parse().unwrap_or_default()
}
