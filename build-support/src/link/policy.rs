//! Links one policy: its default messages, guards and annotation keys, and which of its variables are compiled.

use std::collections::BTreeMap;
use std::rc::Rc;

use celadmit::__private::is_plain;
use celadmit_manifest::schema::Version;

use super::expression::Expr;
use super::{Expression, Linker, Mutating, Policy, Probed, Reads, Validation, Variable};
use crate::load::{self, FailurePolicy, Reason, Source};
use crate::lower::ir::{self, Node};
use crate::optimise::Analysis;

impl Linker {
    /// The shared test of the kind alone that is evaluated first, and that makes the whole true if it is.
    pub(super) fn kind_guard(&self, node: &Node<'_>) -> Option<usize> {
        match node {
            Node::Or(operands) => self.kind_guard(&operands[0]),
            Node::Shared(position) => self.kind_guards[*position],
            _ => None,
        }
    }

    pub(super) fn policy<'a>(
        &mut self,
        policy: &ir::Policy<'a>,
        analysis: &Analysis,
        kubernetes: Version,
    ) -> Policy<'a> {
        let (ir::Policy { source, constraints, code, probed }, needs) = (policy, &analysis.needs);
        // Of two variables with one name, the last counts.
        let visible: BTreeMap<_, _> = source.variables.iter().map(|variable| &variable.name).zip(0..).collect();
        let positions: Vec<usize> = visible.values().copied().collect();
        let mut link = |source: &'a Source, node: &Node<'a>, probed: Option<&ir::Probed<'a>>, otherwise| Expression {
            source: &source.text,
            function: self.function(node, &positions, otherwise),
            probed: probed.map(|it| Probed {
                site: &source.site,
                syntax: Rc::clone(&it.syntax),
                constants: it.constants.clone(),
                function: self.function(&it.node, &positions, None),
            }),
        };
        let probed = probed.as_ref();

        // Only `false` makes a policy skip a request, and only `true` passes a validation.
        let conditions = source.match_conditions.iter().zip(&code.match_conditions).enumerate();
        let mut conditions: Vec<_> = conditions
            .map(|(at, (it, node))| link(it, node, probed.map(|all| &all.match_conditions[at]), Some(true)))
            .collect();
        let first_of_exceptions = conditions.len();
        // Only `true` grants an exception.
        let of_exceptions = source.exception_conditions().zip(&code.exceptions);
        conditions.extend(of_exceptions.map(|(it, node)| link(it, node, None, Some(false))));
        let exceptions = source.kyverno.iter().flat_map(|kyverno| &kyverno.exceptions);
        let exceptions = exceptions.scan(first_of_exceptions, |next, exception| {
            let start = std::mem::replace(next, *next + exception.conditions.len());
            Some((exception, start..*next))
        });
        let variables = source.variables.iter().zip(&code.variables).enumerate().map(|(at, (it, node))| {
            let is_read = needs.variables[at] && visible[&it.name] == at;
            let probed = probed.map(|all| &all.variables[at]);
            Variable { name: &it.name, expression: is_read.then(|| link(&it.expression, node, probed, None)) }
        });
        let variables = variables.collect();
        let validations = source.validations.iter().zip(&code.validations).zip(&code.messages);
        let validations = validations.enumerate().map(|(at, ((it, node), message))| {
            let computed = it.message_expression.as_ref().zip(message.as_ref());
            let expression = link(&it.expression, node, probed.map(|all| &all.validations[at]), Some(false));
            let computed = computed.map(|(source, node)| link(source, node, None, None));
            let message = message_of(it, source.kyverno.is_some().then_some(at));
            validation(it, expression, computed, message, analysis.fields[at].clone())
        });
        let mut validations: Vec<_> = validations.collect();
        let annotations: Vec<_> = (source.audit_annotations.iter().zip(&code.audit_annotations))
            .map(|(it, node)| (format!("{}/{}", source.name, it.key), link(&it.value_expression, node, None, None)))
            .collect();
        let mutations: Vec<_> = (source.mutations().iter().zip(&code.mutations))
            .map(|(it, node)| (it.patch_type, link(&it.expression, node, None, None)))
            .collect();
        for (validation, node) in validations.iter_mut().zip(&code.validations) {
            validation.kind_guard = self.kind_guard(node);
        }

        let namespace_object = needs.namespace.as_ref().map(|reads| self.symbols.reads(reads));
        Policy {
            name: &source.name,
            is_template: source.is_template,
            kyverno: source.kyverno.as_ref(),
            is_static: source.is_static(kubernetes),
            is_plain: conditions.is_empty() && annotations.is_empty() && !needs.request && namespace_object.is_none(),
            fails_closed: source.failure_policy == FailurePolicy::Fail,
            param_kind: source.param_kind.as_ref(),
            constraints: *constraints,
            conditions,
            exceptions: exceptions.collect(),
            variables,
            validations,
            message_cost: analysis.message_cost,
            annotations,
            mutating: source.mutating.as_ref().map(|it| Mutating { reinvokes: it.reinvokes, mutations }),
            object: self.symbols.reads(&needs.object),
            old_object: self.symbols.reads(&needs.old_object),
            params: self.symbols.reads(&needs.params),
            reads_authorizer: needs.authorizer,
            recodes: needs.recodes,
            reads_request: needs.request,
            reads_namespace: namespace_object.is_some(),
            namespace_object: namespace_object.unwrap_or(Reads::Parts(Vec::new(), None)),
        }
    }
}

/// Kyverno does not trim a message, and names a validation that has none by its index.
fn message_of(source: &load::Validation, index_for_kyverno: Option<usize>) -> String {
    match (source.message.as_deref(), index_for_kyverno) {
        (Some(message), Some(_)) => message.into(),
        (None, Some(index)) => format!("CEL expression validation failed at index {index}"),
        (Some(message), None) if !message.trim().is_empty() => message.trim().into(),
        (_, None) => format!("failed expression: {}", source.expression.text.trim()),
    }
}

fn validation<'a>(
    source: &load::Validation,
    expression: Expression<'a>,
    computed: Option<Expression<'a>>,
    message: String,
    fields: String,
) -> Validation<'a> {
    let first = match &expression.function.body {
        Expr::Any(operands) => operands.first(),
        whole => Some(whole),
    };
    Validation {
        guard: if let Some(Expr::Shared(position)) = first { Some(*position) } else { None },
        kind_guard: None,
        fields,
        expression,
        computed_message: computed,
        plain: is_plain(&message),
        message,
        reason: source.reason.unwrap_or(Reason::Invalid),
    }
}
