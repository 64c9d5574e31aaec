//! Read plans, as one named constant for each part that has parts of its own.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::data::option;
use super::names::{Names, Namespace};
use crate::link::Reads;

/// The constants of one module. Equal parts share one.
pub(crate) struct ReadPlans<'p> {
    names: &'p Names<'p>,
    namespace: Namespace,
    known: HashMap<&'p Reads, Ident>,
    pub constants: TokenStream,
}

impl<'p> ReadPlans<'p> {
    pub fn new(names: &'p Names<'p>) -> Self {
        ReadPlans { names, namespace: Namespace::default(), known: HashMap::new(), constants: TokenStream::new() }
    }

    /// A constant expression of type `Reads`, for the value of this name.
    pub fn of(&mut self, name: &str, reads: &'p Reads) -> TokenStream {
        let (fields, each) = match reads {
            Reads::Whole => return quote!(Reads::Whole),
            Reads::Parts(fields, None) if fields.is_empty() => return quote!(Reads::SURFACE),
            Reads::Parts(fields, each) => (fields, each),
        };
        if let Some(constant) = self.known.get(reads) {
            return constant.into_token_stream();
        }
        let names = self.names;
        let (fields, parts): (Vec<_>, Vec<_>) =
            fields.iter().map(|(field, part)| (names.field(*field), self.of(names.field_name(*field), part))).unzip();
        let each = each.as_deref().map(|each| self.of(&format!("each of {name}"), each));
        let (constant, each) = (self.namespace.upper(&format!("read {name}")), option(each.map(|each| quote!(&#each))));
        self.constants.extend(quote!(const #constant: Reads = Reads::Parts(&[#((#fields, #parts)),*], #each);));
        self.known.insert(reads, constant.clone());
        constant.into_token_stream()
    }
}
