//! Rego's intermediate form to Rust. Each unit becomes a module, and each rule that is used a function.

mod rule;

use celadmit::__private::Operation;
use celadmit::rego::digest;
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

/// `policies` has the module of each policy.
pub(crate) fn emit(checked: &Checked<'_>, policies: &[Ident], names: &mut Names) -> Addition {
    let mut items = TokenStream::new();
    let templates: Vec<_> = checked.templates.iter().map(|one| template(one, policies, names, &mut items)).collect();
    let (admission, modules) = match &checked.admission {
        Some(rules) => {
            items.extend(opa(rules, names));
            (quote!(opa::ADMISSION), quote!(opa::MODULES))
        }
        None => (quote!(None), quote!(&[])),
    };
    items.extend(quote! {
        pub(crate) static REGO: rego::Bundle = rego::Bundle { templates: &[#(#templates),*], admission: #admission, modules: #modules };
    });
    Addition { items, embedded: checked.embedded.iter().map(|object| data::value(object)).collect() }
}

fn template(template: &Template<'_>, policies: &[Ident], names: &mut Names, items: &mut TokenStream) -> TokenStream {
    let Template { source, schema, allows_refusals, .. } = template;
    let (name, kind, digest) = (source.document.name(), &source.kind, digest(&source.document.value["spec"]));
    let engine = match &template.engine {
        Engine::Cel(position) => {
            let module = &policies[*position];
            quote!(rego::Engine::Cel(&#module::POLICY))
        }
        Engine::Rego(unit, rule) => {
            let (module, functions) = (names.module(name), Functions::new(unit, vec![*rule], Vec::new()));
            let (entry, code) = (entry(unit, *rule, &functions, names), functions.emit(names));
            items.extend(
                quote!(mod #module { use super::prelude::*; pub(crate) const ENTRY: rego::Entry = #entry; #code }),
            );
            quote!(rego::Engine::Rego(#module::ENTRY))
        }
    };
    let (value, prunes) = (data::value(schema.value), schema.prunes);
    let matches = option(schema.matches.map(|_| quote!(rego::matches_pattern)));
    let (operations, declares_operations) = (operations(&template.operations), source.operations.is_some());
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
    let runnable =
        unit.tests.iter().filter(|test| !test.is_todo).flat_map(|test| test.cases.into_iter().chain([test.rule]));
    let functions = Functions::new(unit, deny.iter().map(|(rule, _)| *rule).collect(), runnable.collect());
    let admission = option(deny.as_ref().map(|(rule, named)| {
        let (entry, operations) = (entry(unit, *rule, &functions, names), operations(named));
        quote!((#entry, #operations))
    }));
    let slots = Literal::usize_unsuffixed(functions.all_slots());
    let test = |test: &Test| {
        let (name, line) = (&unit.rules[test.rule].name, files[test.module].line(test.span.start));
        let [code, cases] = [Some(test.rule), test.cases]
            .map(|rule| option(rule.filter(|_| !test.is_todo).map(|rule| functions.name(rule).into_token_stream())));
        quote!(rego::TestRule { name: #name, line: #line, code: #code, cases: #cases, slots: #slots })
    };
    let modules = files.iter().enumerate().map(|(module, file)| {
        let (digest, tests) =
            (digest(&file.text.as_str()), unit.tests.iter().filter(|test| test.module == module).map(test));
        quote!(rego::Module { digest: #digest, tests: &[#(#tests),*] })
    });
    let (module, code) = (format_ident!("opa"), functions.emit(names));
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
    let [input, data] =
        reads::analyse(&unit.rules, rule, &unit.reached(vec![rule])).map(|read| data::reads(&read, names));
    let (code, slots) = (functions.name(rule), Literal::usize_unsuffixed(functions.enforced_slots));
    quote!(rego::Entry { code: #code, slots: #slots, input: #input, data: #data })
}

fn operations(all: &[Operation]) -> TokenStream {
    let variants = all.iter().map(variant);
    quote!(&[#(Operation::#variants),*])
}
