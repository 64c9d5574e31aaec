//! Prints linked Rego as Rust. Each template becomes a module, and so do all `.rego` files together.

mod function;
mod values;

use celadmit::__private::Operation;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::link::program::{Bundle, Engine, Entry, Function, FunctionId, Join, Rules, Template, Test};
use crate::emit::Module;
use crate::emit::data::{self, option, variant};
use crate::emit::names::{Names, Namespace};
use crate::emit::reads::ReadPlans;

/// The static `REGO`. The modules that it refers to are added to `modules`.
pub(crate) fn emit(bundle: &Bundle<'_>, names: &Names<'_>, modules: &mut Vec<Module>) -> TokenStream {
    let mut namespace = Namespace::default();
    let templates: Vec<_> = bundle.templates.iter().map(|it| template(it, &mut namespace, names, modules)).collect();
    let (admission, files) = match &bundle.rules {
        Some(_) => (quote!(opa::ADMISSION), quote!(opa::MODULES)),
        None => (quote!(None), quote!(&[])),
    };
    modules.extend(bundle.rules.iter().map(|rules| Module { name: format_ident!("opa"), items: opa(rules, names) }));
    quote! {
        pub(crate) static REGO: rego::Bundle = rego::Bundle {
            templates: &[#(#templates),*],
            admission: #admission,
            modules: #files,
            conftest: None,
        };
    }
}

fn template(
    template: &Template<'_>,
    namespace: &mut Namespace,
    names: &Names<'_>,
    modules: &mut Vec<Module>,
) -> TokenStream {
    let Template { name, kind, digest, schema, declares_operations, allows_refusals, .. } = template;
    let engine = match &template.engine {
        Engine::Cel(position) => {
            let module = &names.policies[*position];
            quote!(rego::TemplateEngine::Cel(&#module::POLICY))
        }
        Engine::Rego(functions, rule) => {
            let (module, unit) = (namespace.lower(&format!("template {name}")), Unit::new(functions, names));
            let ((entry, plans), code) = (unit.entry(rule), unit.code());
            let items = quote!(pub(crate) const ENTRY: rego::Entrypoint = #entry; #code #plans);
            modules.push(Module { name: module.clone(), items });
            quote!(rego::TemplateEngine::Rego(#module::ENTRY))
        }
    };
    let (value, prunes) = (data::value(schema.value), schema.prunes);
    let (matches, operations) =
        (option(schema.matches.map(|_| quote!(rego::matches_pattern))), operations(&template.operations));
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

fn opa(rules: &Rules<'_>, names: &Names<'_>) -> TokenStream {
    let (unit, slots) = (Unit::new(&rules.functions, names), Literal::usize_unsuffixed(rules.test_slots));
    let deny = rules.deny.as_ref().map(|(rule, sent)| {
        let ((entry, plans), operations) = (unit.entry(rule), operations(sent));
        (quote!((#entry, #operations)), plans)
    });
    let (admission, plans) = deny.unzip();
    let test = |Test { name, line, function, cases }: &Test| {
        let [code, cases] = [function, cases].map(|id| option(id.map(|id| unit.compiled(id))));
        quote!(rego::TestRule { name: #name, line: #line, code: #code, cases: #cases, slots: #slots })
    };
    let modules = rules.modules.iter().map(|(digest, tests)| {
        let tests = tests.iter().map(test);
        quote!(rego::Module { digest: #digest, tests: &[#(#tests),*] })
    });
    let (admission, code) = (option(admission), unit.code());
    quote! {
        pub(crate) const ADMISSION: Option<(rego::Entrypoint, &[Operation])> = #admission;
        pub(crate) const MODULES: &[rego::Module] = &[#(#modules),*];
        #code
        #plans
    }
}

/// The functions of one module.
struct Unit<'u> {
    functions: &'u [Function<'u>],
    idents: Vec<Ident>,
    names: &'u Names<'u>,
}

impl<'u> Unit<'u> {
    fn new(functions: &'u [Function<'u>], names: &'u Names<'u>) -> Self {
        let mut namespace = Namespace::default();
        let idents = functions.iter().map(|function| namespace.lower(&format!("rule {}", function.name))).collect();
        Unit { functions, idents, names }
    }

    fn code(&self) -> TokenStream {
        self.functions.iter().zip(&self.idents).map(|(it, name)| function::function(name, it, self)).collect()
    }

    /// A `rego::RuleCode`.
    fn compiled(&self, FunctionId(position): FunctionId) -> TokenStream {
        let name = &self.idents[position];
        quote!(rego::RuleCode::Compiled(#name))
    }

    /// A `rego::Entrypoint`, and the constants of its read plans.
    fn entry(&self, entry: &'u Entry) -> (TokenStream, TokenStream) {
        let mut plans = ReadPlans::new(self.names);
        let (input, data) = (plans.of("input", &entry.input), plans.of("data", &entry.data));
        let (code, slots) = (self.compiled(entry.function), Literal::usize_unsuffixed(entry.slots));
        let joins = entry.joins.iter().map(|Join { path, keys }| {
            let (path, keys) =
                (path.iter().map(|key| option(key.as_ref().map(|key| quote!(#key)))), self.compiled(*keys));
            quote!(rego::Join { path: &[#(#path),*], keys: #keys })
        });
        let fields = quote!(code: #code, slots: #slots, input: #input, data: #data, joins: &[#(#joins),*]);
        (quote!(rego::Entrypoint { #fields }), plans.constants)
    }
}

fn operations(all: &[Operation]) -> TokenStream {
    let variants = all.iter().map(variant);
    quote!(&[#(Operation::#variants),*])
}
