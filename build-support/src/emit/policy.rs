//! The items of one policy's module: its static description, and a function for each expression.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::data::{match_resources, option, reads, variant};
use super::function::Emitter;
use super::names::Names;
use crate::load::{self, FailurePolicy, ParamKind, Source, Validation};
use crate::lower::ir::{Node, Policy};
use crate::optimise::{Analysis, Needs};

pub(super) fn items(policy: &Policy<'_>, analysis: &Analysis, is_static: bool, names: &mut Names) -> TokenStream {
    let Analysis { needs, message_cost } = analysis;
    let Policy { source, constraints, code } = policy;
    let (object, old_object) = (reads(&needs.object, names), reads(&needs.old_object, names));
    let params = reads(&needs.params, names);
    let namespace_object = needs.namespace.as_ref().map_or(quote!(Reads::SURFACE), |read| reads(read, names));
    let mut module = Module { names, variables: &source.variables, functions: TokenStream::new() };

    let mut conditions = Vec::new();
    for (at, (condition, node)) in source.match_conditions.iter().zip(&code.match_conditions).enumerate() {
        // Only `false` makes a policy skip a request, and only `true` passes a validation.
        conditions.push(module.test(format_ident!("condition_{at}"), &condition.expression, node, true));
    }
    for (at, (variable, node)) in source.variables.iter().zip(&code.variables).enumerate() {
        let is_hidden = || source.variables[at + 1..].iter().any(|later| later.name == variable.name);
        if needs.variables[at] && !is_hidden() {
            module.value(&format_ident!("variable_{at}"), &variable.expression, node);
        }
    }
    let mut validations = Vec::new();
    for (at, (validation, node)) in source.validations.iter().zip(&code.validations).enumerate() {
        validations.push(module.validation(at, validation, node, code.messages[at].as_ref()));
    }
    let mut annotations = Vec::new();
    for (at, (annotation, node)) in source.audit_annotations.iter().zip(&code.audit_annotations).enumerate() {
        let (name, key) = (format_ident!("annotation_{at}"), format!("{}/{}", source.name, annotation.key));
        let text = &annotation.value_expression.text;
        module.value(&name, &annotation.value_expression, node);
        annotations.push(quote!((#key, Expression(#text, #name))));
    }

    let (name, fails_closed) = (&source.name, source.failure_policy == FailurePolicy::Fail);
    let param_kind =
        option(source.param_kind.as_ref().map(|ParamKind { api_version, kind }| quote!((#api_version, #kind))));
    let constraints = match_resources(constraints);
    let variables = Literal::usize_unsuffixed(source.variables.len());
    let Needs { request, authorizer, .. } = needs;
    let namespace = needs.namespace.is_some();
    let message_cost = option(message_cost.map(|cost| quote!(#cost)));
    let is_plain = conditions.is_empty() && annotations.is_empty() && !request && !namespace;
    let functions = module.functions;
    quote! {
        pub(crate) static POLICY: Policy = Policy {
            name: #name,
            fails_closed: #fails_closed,
            param_kind: #param_kind,
            constraints: #constraints,
            conditions: &[#(#conditions),*],
            variables: #variables,
            validations: &[#(#validations),*],
            message_cost: #message_cost,
            annotations: &[#(#annotations),*],
            object: #object,
            old_object: #old_object,
            params: #params,
            namespace_object: #namespace_object,
            is_plain: #is_plain,
            is_static: #is_static,
            reads_authorizer: #authorizer,
            reads_request: #request,
            reads_namespace: #namespace,
        };
        #functions
    }
}

struct Module<'m> {
    names: &'m mut Names,
    variables: &'m [load::Variable],
    functions: TokenStream,
}

impl Module<'_> {
    /// Adds a function that gives a `bool`, and returns its `Expression`.
    fn test(&mut self, name: Ident, source: &Source, node: &Node<'_>, otherwise: bool) -> TokenStream {
        let function = Emitter::new(self.names, self.variables).test_function(&name, node, otherwise);
        self.functions.extend([quotation(source), function]);
        let text = &source.text;
        quote!(Expression(#text, #name))
    }

    fn value(&mut self, name: &Ident, source: &Source, node: &Node<'_>) {
        let function = Emitter::new(self.names, self.variables).value_function(name, node);
        self.functions.extend([quotation(source), function]);
    }

    fn validation(
        &mut self,
        at: usize,
        source: &Validation,
        node: &Node<'_>,
        message: Option<&Node<'_>>,
    ) -> TokenStream {
        let expression = self.test(format_ident!("validation_{at}"), &source.expression, node, false);
        let computed = option(source.message_expression.as_ref().zip(message).map(|(text, node)| {
            let name = format_ident!("message_{at}");
            self.value(&name, text, node);
            quote!(#name)
        }));
        let message = match source.message.as_deref().map(str::trim) {
            None | Some("") => format!("failed expression: {}", source.expression.text.trim()),
            Some(message) => message.into(),
        };
        let guard = leading_guard(node).map_or(quote!(0), |position| {
            let shared = self.names.shared(position);
            quote!(#shared.id)
        });
        let plain = celadmit::__private::is_plain(&message);
        let reason = variant(&source.reason.unwrap_or(load::Reason::Invalid));
        quote!(Validation { guard: #guard, expression: #expression, computed_message: #computed, message: #message, plain: #plain, reason: Reason::#reason })
    }
}

/// The shared test that is evaluated first, and that makes the whole true if it is.
fn leading_guard(node: &Node<'_>) -> Option<usize> {
    match node {
        Node::Shared(position) => Some(*position),
        Node::Or(operands) => leading_guard(&operands[0]),
        _ => None,
    }
}

/// A doc comment that quotes an expression. Nothing in it may end the quotation, or rustdoc would run it as a test.
fn quotation(source: &Source) -> TokenStream {
    let harmless = |letter: char| letter.is_alphanumeric() || (letter.is_ascii_graphic() && letter != '`');
    let lines =
        source.text.trim().lines().map(|line| format!(" {}", line.replace(|letter| !harmless(letter), " ").trim_end()));
    quote! {
        #[doc = " ```text"]
        #(#[doc = #lines])*
        #[doc = " ```"]
    }
}
