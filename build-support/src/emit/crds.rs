//! A module for each CRD that has rules: a function for each expression, and the table in which the runtime finds them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Module;
use super::data::option;
use super::function::function;
use super::names::Names;
use super::policy::quotation;
use crate::link::{Crd, Rule};

/// Adds the modules, and gives the static that lists them.
pub(super) fn emit(crds: &[Crd<'_>], names: &Names<'_>, modules: &mut Vec<Module>) -> TokenStream {
    let entries = crds.iter().zip(&names.crds).enumerate().map(|(position, (crd, module))| {
        // The program has the same CRDs in the same order, so the binary holds each text once.
        let position = Literal::usize_unsuffixed(position);
        let rules = if crd.rules.is_empty() {
            quote!(&[])
        } else {
            modules.push(Module { name: module.clone(), items: items(crd, names) });
            quote!(#module::RULES)
        };
        quote!(crd::CompiledCrd { json: PROGRAM.definitions[#position], rules: #rules })
    });
    let entries: Vec<_> = entries.collect();
    quote!(pub(crate) static CRDS: &[crd::CompiledCrd] = &[#(#entries),*];)
}

fn items(crd: &Crd<'_>, names: &Names<'_>) -> TokenStream {
    let name = |position: usize| -> Ident {
        let role = if crd.expressions[position].function.otherwise.is_some() { "rule" } else { "message" };
        format_ident!("{role}_{position}")
    };
    let rules = crd.rules.iter().map(|Rule { pointer, test, message, uses_old_self }| {
        let (test, message) = (name(*test), option(message.map(name).map(|name| quote!(Compiled(#name)))));
        quote!(crd::CompiledRule {
            pointer: #pointer,
            test: Compiled(#test),
            message: #message,
            uses_old_self: #uses_old_self,
        })
    });
    let functions = crd.expressions.iter().enumerate().flat_map(|(position, expression)| {
        [quotation(expression.source), function(&name(position), &expression.function, &[], names)]
    });
    quote! {
        pub(crate) static RULES: &[crd::CompiledRule] = &[#(#rules),*];
        #(#functions)*
    }
}
