//! The `check` stage: the API server's type check, then the schema check.

pub(crate) mod checked;
pub(crate) mod constants;
mod cycles;
mod exceptions;
pub(crate) mod lints;
#[cfg(feature = "mutation")]
mod mutation;
pub(crate) mod objects;
pub(crate) mod schema;
pub(crate) mod server;
mod template;
#[cfg(test)]
mod tests;
pub(crate) mod variables;

use std::collections::HashMap;

use celadmit_manifest::schema::{Schemas, Version};
use serde_json::Value;

use self::checked::{Checked, Expressions};
use self::server::{Environment, Refusal, Section};
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Policy;
use crate::parse::ast::{Expr, ExprKind};

/// Checks each expression of a policy that parsed. `None` if the API server would refuse any expression.
pub(crate) fn check(
    policy: &Policy,
    mut parsed: Expressions<Option<Expr>>,
    schemas: &Schemas,
    kubernetes: Version,
    diagnostics: &mut Diagnostics,
) -> Option<Expressions<Checked>> {
    crate::kyverno::lookups::resolve(policy, &mut parsed, schemas, diagnostics);
    let mut is_accepted = true;
    let mut expressions = check_as_server(policy, parsed, kubernetes, diagnostics).map(|checked| {
        is_accepted &= checked.is_some();
        checked.unwrap_or_else(unknown_value)
    });
    if !cycles::check(&policy.variables, &expressions.variables, diagnostics) {
        is_accepted = false;
        expressions.variables.fill_with(unknown_value);
    }
    // A template has no rules: its constraints say which kinds it meets.
    if !policy.is_template {
        schema::check(policy, &expressions, schemas, diagnostics);
        exceptions::check(policy, &expressions, schemas, diagnostics);
    }
    is_accepted.then_some(expressions)
}

/// Takes the place of a refused expression, so that the schema check can go on to the others.
fn unknown_value() -> Checked {
    let expr = Expr { id: 0, span: 0..0, token: 0..0, kind: ExprKind::Ident(String::new()) };
    Checked { expr, types: HashMap::new(), overloads: HashMap::new(), compile_error: None }
}

fn check_as_server(
    policy: &Policy,
    parsed: Expressions<Option<Expr>>,
    kubernetes: Version,
    diagnostics: &mut Diagnostics,
) -> Expressions<Option<Checked>> {
    let sources = Expressions::sources(policy);
    let mut environment: Environment = environment(policy, kubernetes);
    let mut one = |expr, source, section, environment: &Environment| {
        match server::check(expr?, section, environment) {
            Ok(checked) => {
                match (constants::refusal(&checked), variables::unsupported_use(&checked, &checked.expr, section)) {
                    (Some(mistake), _) => diagnostics.push(mistake.at(source, Code::Type)),
                    (None, Some(mistake)) => diagnostics.push(mistake.at(source, Code::Unsupported)),
                    (None, None) if policy.is_template => {
                        return Some(template::check(checked, source, section, diagnostics));
                    }
                    (None, None) => return Some(checked),
                }
            }
            Err(Refusal::ExprError(mistake)) => diagnostics.push(mistake.at(source, Code::Type)),
            Err(Refusal::Unsupported(mistake)) => diagnostics.push(mistake.at(source, Code::Unsupported)),
            Err(Refusal::AlreadyReported) => {}
        }
        None
    };
    let mut variables = Vec::new();
    for (expr, variable) in parsed.variables.into_iter().zip(&policy.variables) {
        let checked: Option<Checked> = one(expr, &variable.expression, Section::Variable, &environment);
        environment.define(&variable.name, checked.as_ref());
        variables.push(checked);
    }
    let messages: Vec<_> = (parsed.messages.into_iter().zip(sources.messages))
        .map(|(expr, source)| Some(one(expr?, source?, Section::Message, &environment)))
        .collect();
    let mutations: Vec<_> = (parsed.mutations.into_iter().zip(policy.mutations()))
        .map(|(expr, mutation)| one(expr, &mutation.expression, mutation.patch_type.into(), &environment))
        .collect();
    let mut each = |exprs: Vec<Option<Expr>>, sources, section| {
        let pairs = exprs.into_iter().zip(sources);
        pairs.map(|(expr, source)| one(expr, source, section, &environment)).collect()
    };
    Expressions {
        match_conditions: each(parsed.match_conditions, sources.match_conditions, Section::MatchCondition),
        exceptions: each(parsed.exceptions, sources.exceptions, Section::MatchCondition),
        variables,
        validations: each(parsed.validations, sources.validations, Section::Validation),
        messages,
        audit_annotations: each(parsed.audit_annotations, sources.audit_annotations, Section::AuditAnnotation),
        mutations,
    }
}

/// What `load` refused and left out still counts as declared, so that its uses draw no second error.
fn environment(policy: &Policy, kubernetes: Version) -> Environment {
    let written = |pointer| policy.document.value.pointer(pointer).filter(|value| !value.is_null());
    let minor = if policy.is_template { template::MINOR } else { kubernetes.minor() };
    let mut environment = Environment::new(minor, policy.is_template || written("/spec/paramKind").is_some());
    environment.is_template = policy.is_template;
    if policy.kyverno.is_some() {
        environment = Environment::of_kyverno(policy.is_mutating());
    }
    policy.variables.iter().filter(|_| policy.is_template).for_each(|own| environment.announce(&own.name));
    let variables = written("/spec/variables").and_then(Value::as_array).into_iter().flatten();
    for name in variables.filter_map(|variable| variable.get("name")?.as_str()) {
        environment.announce(name);
        if !policy.variables.iter().any(|kept| kept.name == name) {
            environment.define(name, None);
        }
    }
    environment
}
