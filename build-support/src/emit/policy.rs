//! The items of one policy's module: its static description, and a function for each expression.

use std::ops::Range;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::data::{match_resources, option, variant};
use super::function::function;
use super::names::Names;
use super::reads::ReadPlans;
use crate::link::{Expression, Mutating, Policy, Validation};
use crate::load::{Exception, Kyverno, LookedUp, ParamKind, Reason};

pub(super) fn items<'p>(policy: &'p Policy<'p>, names: &'p Names<'p>) -> TokenStream {
    let mut module = Module { policy, names, functions: TokenStream::new() };
    let conditions: Vec<_> =
        policy.conditions.iter().enumerate().map(|(at, it)| module.expression("condition", at, it)).collect();
    for (at, variable) in policy.variables.iter().enumerate().filter(|(_, it)| it.shared().is_none()) {
        variable.expression.iter().for_each(|expression| drop(module.function("variable", at, expression)));
    }
    let validations: Vec<_> = policy.validations.iter().enumerate().map(|(at, it)| module.validation(at, it)).collect();
    let (keys, annotations): (Vec<_>, Vec<_>) = (policy.annotations.iter().enumerate())
        .map(|(at, (key, expression))| (key, module.expression("annotation", at, expression)))
        .unzip();

    let mut plans = ReadPlans::new(names);
    let (object, old_object) = (plans.of("object", &policy.object), plans.of("oldObject", &policy.old_object));
    let (params, namespace) = (plans.of("params", &policy.params), plans.of("namespace", &policy.namespace_object));

    let recodes = policy.recodes.then(|| quote!(recodes: true,));
    let Policy { name, fails_closed, is_plain, is_static, reads_authorizer, reads_request, reads_namespace, .. } =
        policy;
    let param_kind = option(policy.param_kind.map(|ParamKind { api_version, kind }| quote!((#api_version, #kind))));
    let (constraints, variables) =
        (match_resources(&policy.constraints), Literal::usize_unsuffixed(policy.variables.len()));
    let message_cost = option(policy.message_cost.map(Literal::u64_unsuffixed));
    // No policy has both, so something is always left to `Policy::USUAL`.
    let (is_static, kyverno) =
        (is_static.then(|| quote!(is_static: true,)), policy.kyverno.map(|it| kyverno(it, policy)));
    let common = quote! {
        Policy {
            name: #name,
            fails_closed: #fails_closed,
            param_kind: #param_kind,
            constraints: #constraints,
            conditions: &[#(#conditions),*],
            variables: #variables,
            validations: &[#(#validations),*],
            message_cost: #message_cost,
            annotations: &[#((#keys, #annotations)),*],
            object: #object,
            old_object: #old_object,
            params: #params,
            namespace_object: #namespace,
            is_plain: #is_plain,
            reads_authorizer: #reads_authorizer,
            #recodes
            reads_request: #reads_request,
            reads_namespace: #reads_namespace,
            #is_static
            #kyverno
            ..Policy::USUAL
        }
    };
    let description = match &policy.mutating {
        Some(mutating) => module.mutating(mutating, &common),
        None => quote!(pub(crate) static POLICY: Policy = #common;),
    };
    let (plans, functions) = (plans.constants, module.functions);
    quote!(#description #functions #plans)
}

fn exception((exception, conditions): &(&Exception, Range<usize>)) -> TokenStream {
    let Exception { name, images, values, reports_pass, priority, expires, .. } = exception;
    let [start, end] = [conditions.start, conditions.end].map(Literal::usize_unsuffixed);
    let (priority, expires) = (Literal::u64_unsuffixed(*priority), option(expires.map(Literal::i64_unsuffixed)));
    quote! {
        Exception {
            name: #name,
            conditions: #start..#end,
            images: &[#(#images),*],
            values: &[#(#values),*],
            reports_pass: #reports_pass,
            priority: #priority,
            expires: #expires,
        }
    }
}

fn kyverno(
    Kyverno { namespace, actions, admission, background, replaces_atomics, template, lookups, .. }: &Kyverno,
    policy: &Policy<'_>,
) -> TokenStream {
    let exceptions = policy.exceptions.iter().map(exception);
    let lookups = lookups.iter().map(|LookedUp { api_version, resource, kind }| {
        let kind = option(kind.as_ref());
        quote!(LookedUp::new(#api_version, #resource, #kind))
    });
    let (actions, is_generated) = (actions.iter().map(variant), template.is_some());
    quote! {
        kyverno: Some(&Kyverno {
            namespace: #namespace,
            actions: &[#(Action::#actions),*],
            admission: #admission,
            background: #background,
            replaces_atomics: #replaces_atomics,
            is_generated: #is_generated,
            lookups: &[#(#lookups),*],
            exceptions: &[#(#exceptions),*],
        }),
    }
}

struct Module<'m> {
    policy: &'m Policy<'m>,
    names: &'m Names<'m>,
    functions: TokenStream,
}

impl Module<'_> {
    /// Adds the function of an expression, and gives its name.
    fn function(&mut self, role: &str, at: usize, expression: &Expression<'_>) -> Ident {
        let name = format_ident!("{role}_{at}");
        let function = function(&name, &expression.function, &self.policy.variables, self.names);
        self.functions.extend([quotation(expression.source), function]);
        name
    }

    /// The same, with its source for error texts.
    fn expression(&mut self, role: &str, at: usize, expression: &Expression<'_>) -> TokenStream {
        let (name, source) = (self.function(role, at, expression), expression.source);
        quote!(Expression(#source, Compiled(#name)))
    }

    fn mutating(&mut self, Mutating { reinvokes, mutations }: &Mutating<'_>, common: &TokenStream) -> TokenStream {
        let mutations = mutations.iter().enumerate().map(|(at, (patch_type, expression))| {
            let (patch_type, expression) = (variant(patch_type), self.expression("mutation", at, expression));
            quote!(Mutation { patch_type: PatchType::#patch_type, expression: #expression })
        });
        quote! {
            pub(crate) static POLICY: MutatingPolicy =
                MutatingPolicy { policy: #common, reinvokes: #reinvokes, mutations: &[#(#mutations),*] };
        }
    }

    fn validation(&mut self, at: usize, validation: &Validation<'_>) -> TokenStream {
        let expression = self.expression("validation", at, &validation.expression);
        let computed = validation.computed_message.as_ref().map(|it| self.function("message", at, it));
        let guard = validation.guard.map(|position| &self.names.shared[position]);
        let kind_guard = validation.kind_guard.map(|position| &self.names.shared[position]);
        let (Validation { message, fields, plain, .. }, reason) = (validation, variant(&validation.reason));
        // What is as in `Validation::USUAL` goes unsaid.
        let parts = [
            guard.map(|module| quote!(guard: super::#module::SHARED.id)),
            kind_guard.map(|module| quote!(kind_guard: Some(&super::#module::SHARED))),
            Some(quote!(expression: #expression)),
            (!fields.is_empty()).then(|| quote!(fields: #fields)),
            computed.map(|name| quote!(computed_message: Some(Compiled(#name)))),
            Some(quote!(message: #message)),
            (!plain).then(|| quote!(plain: false)),
            (validation.reason != Reason::Invalid).then(|| quote!(reason: Reason::#reason)),
        ];
        let rest = parts.iter().any(Option::is_none).then(|| quote!(..Validation::USUAL));
        let parts = parts.iter().flatten();
        quote!(Validation { #(#parts,)* #rest })
    }
}

/// A doc comment that quotes an expression. Nothing in it may end the quotation, or rustdoc would run it as a test.
pub(super) fn quotation(source: &str) -> TokenStream {
    let is_harmless = |letter: char| letter.is_alphanumeric() || (letter.is_ascii_graphic() && letter != '`');
    let lines: Vec<_> = source.trim().lines().map(|line| line.replace(|it| !is_harmless(it), " ")).collect();
    let lines = match &lines[..] {
        [only] => vec![format!(" `{only}`")],
        all => ["```text"]
            .into_iter()
            .chain(all.iter().map(|line| line.trim_end()))
            .chain(["```"])
            .map(|line| format!(" {line}"))
            .collect(),
    };
    quote!(#(#[doc = #lines])*)
}
