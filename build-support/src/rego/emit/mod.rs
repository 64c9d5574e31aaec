//! Rego's intermediate form to Rust. Each unit becomes a module, and each rule that is used a function.

mod rule;

use std::sync::Arc;

use celadmit::__private::{Operation, Value};
use celadmit::rego::digest;
use celadmit_manifest::document::SourceFile;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use self::rule::Functions;
use super::admission::Admission;
use super::gatekeeper::{Engine, Template};
use super::plan::Test;
use super::unit::Unit;
use super::{Checked, reads};
use crate::emit::Addition;
use crate::emit::data::{self, option, variant};
use crate::emit::names::Names;
use crate::optimise::Reads;

/// `policies` has the module of each policy.
pub(crate) fn emit(checked: &Checked<'_>, policies: &[Ident], names: &mut Names) -> Addition {
    let mut items: TokenStream = TokenStream::new();
    let templates: Vec<TokenStream> =
        checked.templates.iter().map(|one: &Template<'_>| template(one, policies, names, &mut items)).collect();
    let (admission, modules): (TokenStream, TokenStream) = match &checked.admission {
        Some(rules) => {
            items.extend(opa(rules, names));
            (quote!(opa::ADMISSION), quote!(opa::MODULES))
        }
        None => (quote!(None), quote!(&[])),
    };
    let names_subresources = checked.admission.as_ref().is_some_and(|rules| rules.names_subresources);
    items.extend(quote! {
        pub(crate) static REGO: rego::Bundle = rego::Bundle { templates: &[#(#templates),*], admission: #admission, names_subresources: #names_subresources, modules: #modules };
    });
    Addition { items, embedded: checked.embedded.iter().map(|object: &&Value<'_>| data::value(object)).collect() }
}

fn template(template: &Template<'_>, policies: &[Ident], names: &mut Names, items: &mut TokenStream) -> TokenStream {
    let Template { source, schema, allows_refusals, .. }: &Template<'_> = template;
    let (name, kind, digest): (&str, &str, u64) =
        (source.document.name(), &source.kind, digest(&source.document.value["spec"]));
    let engine: TokenStream = match &template.engine {
        Engine::Cel(position) => {
            let module: &Ident = &policies[*position];
            quote!(rego::Engine::Cel(&#module::POLICY))
        }
        Engine::Rego(unit, rule) => {
            let (module, functions): (Ident, Functions<'_, '_>) =
                (names.module(name), Functions::new(unit, vec![*rule], Vec::new()));
            let (entry, code): (TokenStream, TokenStream) =
                (entry(unit, *rule, &functions, names), functions.emit(names));
            items.extend(
                quote!(mod #module { use super::prelude::*; pub(crate) const ENTRY: rego::Entry = #entry; #code }),
            );
            quote!(rego::Engine::Rego(#module::ENTRY))
        }
    };
    let (value, prunes): (TokenStream, bool) = (data::value(schema.value), schema.prunes);
    let matches: TokenStream = option(schema.matches.map(|_: _| quote!(rego::matches_pattern)));
    let (operations, declares_operations): (TokenStream, bool) =
        (operations(&template.operations), source.operations.is_some());
    quote!(rego::Template {
        name: #name,
        kind: #kind,
        digest: #digest,
        schema: rego::Schema { value: &#value, prunes: #prunes, matches: #matches },
        operations: #operations,
        declares_operations: #declares_operations,
        allows_refusals: #allows_refusals,
        engine: #engine,
    })
}

fn opa(Admission { unit, entry: deny, files, .. }: &Admission<'_>, names: &mut Names) -> TokenStream {
    let runnable = unit
        .tests
        .iter()
        .filter(|test: &&Test| !test.is_todo)
        .flat_map(|test: &Test| test.cases.into_iter().chain([test.rule]));
    let functions: Functions<'_, '_> =
        Functions::new(unit, deny.iter().map(|(rule, _): &(usize, _)| *rule).collect(), runnable.collect());
    let admission: TokenStream = option(deny.as_ref().map(|(rule, named): &(usize, Vec<Operation>)| {
        let (entry, operations): (TokenStream, TokenStream) =
            (entry(unit, *rule, &functions, names), operations(named));
        quote!((#entry, #operations))
    }));
    let slots: Literal = Literal::usize_unsuffixed(functions.all_slots());
    let test = |test: &Test| -> TokenStream {
        let (name, line): (&str, usize) = (&unit.rules[test.rule].name, files[test.module].line(test.span.start));
        let [code, cases]: [TokenStream; 2] = [Some(test.rule), test.cases].map(|rule: Option<usize>| {
            option(rule.filter(|_: &usize| !test.is_todo).map(|rule: usize| functions.name(rule).into_token_stream()))
        });
        quote!(rego::TestRule { name: #name, line: #line, code: #code, cases: #cases, slots: #slots })
    };
    let modules = files.iter().enumerate().map(|(module, file): (usize, &Arc<SourceFile>)| {
        let (digest, tests) =
            (digest(&file.text.as_str()), unit.tests.iter().filter(|test: &&Test| test.module == module).map(test));
        quote!(rego::Module { digest: #digest, tests: &[#(#tests),*] })
    });
    let (module, code): (Ident, TokenStream) = (format_ident!("opa"), functions.emit(names));
    quote! {
        mod #module {
            use super::prelude::*;
            pub(crate) const ADMISSION: Option<(rego::Entry, &[Operation])> = #admission;
            pub(crate) const MODULES: &[rego::Module] = &[#(#modules),*];
            #code
        }
    }
}

fn entry(unit: &Unit<'_>, rule: usize, functions: &Functions<'_, '_>, names: &mut Names) -> TokenStream {
    let [input, data]: [TokenStream; 2] =
        reads::analyse(&unit.rules, rule, &unit.reached(vec![rule])).map(|read: Reads| data::reads(&read, names));
    let (code, slots): (Ident, Literal) = (functions.name(rule), Literal::usize_unsuffixed(functions.enforced_slots));
    quote!(rego::Entry { code: #code, slots: #slots, input: #input, data: #data })
}

fn operations(all: &[Operation]) -> TokenStream {
    let variants = all.iter().map(variant);
    quote!(&[#(Operation::#variants),*])
}
