//! Loads one policy: its description, and the code of each expression.

use std::sync::OnceLock;

use celadmit::__private::{Exception, Expression, Kyverno, LookedUp, Policy, Reason, Shared, TestCode, Validation};

use super::Statics;
use super::evidence::{Explained, Source};
use super::function::{Scope, Variable};
use crate::{link, load};

/// With the policy comes the scope of its expressions.
pub(super) fn load<'s>(
    policy: &link::Policy<'_>,
    statics: &'s Statics,
    shared: &'s [Option<&'static Shared>],
    blames_every_clause: bool,
) -> (Policy, Scope<'s>) {
    let declared = |it: &link::Variable<'_>| Variable { name: statics.text(it.name), code: OnceLock::new() };
    let scope = Scope { statics, shared, variables: statics.slice(policy.variables.iter().map(declared)) };
    for (variable, linked) in scope.variables.iter().zip(&policy.variables) {
        if let Some(expression) = &linked.expression {
            variable.code.get_or_init(|| scope.value(&expression.function));
        }
    }
    let source = |it: &link::Variable<'_>| Source::load(scope, Some(statics.text(it.name)), it.expression.as_ref()?);
    let variables = statics.slice(policy.variables.iter().map(source));
    let test = |it: &link::Expression<'_>| {
        let code = Explained {
            code: scope.test(&it.function),
            source: Source::load(scope, None, it),
            variables,
            blames_every_clause,
        };
        Expression(statics.text(it.source), TestCode::Loaded(statics.keep(code)))
    };
    let validation = |it: &link::Validation<'_>| Validation {
        guard: it.guard.and_then(|position| shared[position]).map_or(0, |guard| guard.id),
        kind_guard: it.kind_guard.and_then(|position| shared[position]),
        expression: test(&it.expression),
        computed_message: it.computed_message.as_ref().map(|message| scope.value(&message.function)),
        message: statics.text(&it.message),
        fields: statics.text(&it.fields),
        plain: it.plain,
        reason: match it.reason {
            load::Reason::Forbidden => Reason::Forbidden,
            load::Reason::Invalid => Reason::Invalid,
            load::Reason::RequestEntityTooLarge => Reason::RequestEntityTooLarge,
        },
    };
    let annotation = |(key, it): &(String, link::Expression<'_>)| {
        (statics.text(key), Expression(statics.text(it.source), scope.value(&it.function)))
    };
    let texts = |all: &[String]| statics.slice(all.iter().map(|text| statics.text(text)));
    let exception = |(it, conditions): &(&load::Exception, std::ops::Range<usize>)| Exception {
        name: statics.text(&it.name),
        conditions: conditions.clone(),
        images: texts(&it.images),
        values: texts(&it.values),
        reports_pass: it.reports_pass,
        priority: it.priority,
        expires: it.expires,
    };
    let kyverno = |it: &load::Kyverno| Kyverno {
        namespace: statics.text(&it.namespace),
        actions: statics.slice(it.actions.iter().copied()),
        admission: it.admission,
        background: it.background,
        replaces_atomics: it.replaces_atomics,
        is_generated: it.template.is_some(),
        lookups: statics.slice(it.lookups.iter().map(|load::LookedUp { api_version, resource, kind }| {
            LookedUp::new(statics.text(api_version), statics.text(resource), kind.as_ref().map(|it| statics.text(it)))
        })),
        exceptions: statics.slice(policy.exceptions.iter().map(exception)),
    };
    let loaded = Policy {
        kyverno: policy.kyverno.map(|it| statics.keep(kyverno(it))),
        name: statics.text(policy.name),
        fails_closed: policy.fails_closed,
        param_kind: policy.param_kind.map(|it| (statics.text(&it.api_version), statics.text(&it.kind))),
        constraints: statics.match_resources(&policy.constraints),
        conditions: statics.slice(policy.conditions.iter().map(test)),
        variables: policy.variables.len(),
        validations: statics.slice(policy.validations.iter().map(validation)),
        message_cost: policy.message_cost,
        annotations: statics.slice(policy.annotations.iter().map(annotation)),
        object: statics.reads(&policy.object),
        old_object: statics.reads(&policy.old_object),
        params: statics.reads(&policy.params),
        namespace_object: statics.reads(&policy.namespace_object),
        is_plain: policy.is_plain,
        is_static: policy.is_static,
        reads_authorizer: policy.reads_authorizer,
        recodes: policy.recodes,
        reads_request: policy.reads_request,
        reads_namespace: policy.reads_namespace,
    };
    (loaded, scope)
}
