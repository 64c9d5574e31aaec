//! Finds the reads that a generated rule gets wrong with no type to show it: those that Kyverno's rewriting misses, and
//! those that it moves to a field which no pod template has.

use super::generated::{TURN_OFF, advice_for_mutating};
use crate::check::checked::{Checked, Expressions};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{Policy, Source};
use crate::parse::ast::{Expr, ExprKind, Literal};

/// The fields of a template's metadata that its Pods get.
const INHERITED: [&str; 3] = ["annotations", "finalizers", "labels"];

/// At most one warning for each expression of a rule whose pod template is at `template`.
pub(super) fn check(policy: &Policy, code: &Expressions<Checked>, template: &str) -> Vec<Diagnostic> {
    let (mut sources, mut code) = (Expressions::sources(policy), code.as_ref());
    // `check/mutation` speaks of what a mutation does.
    sources.mutations.clear();
    let template = Vec::from_iter(template.split('.'));
    let rewritten = sources.iter_mut().zip(code.iter_mut()).filter(|(source, _)| source.site.is_rewritten());
    let faults = rewritten.filter_map(|(source, checked)| first_fault(source, &checked.expr, &template));
    faults.map(|fault| if policy.is_mutating() { fault.with_help(advice_for_mutating()) } else { fault }).collect()
}

fn first_fault(source: &Source, expr: &Expr, template: &[&str]) -> Option<Diagnostic> {
    let (mut root, mut keys) = (expr, Vec::new());
    while let Some((operand, key)) = step(root) {
        keys.insert(0, key);
        root = operand;
    }
    let input = match &root.kind {
        ExprKind::Ident(name) if name == "object" || name == "oldObject" => name,
        _ => return root.children().into_iter().find_map(|child| first_fault(source, child, template)),
    };
    let (message, help) = match (keys.strip_prefix(template), &keys[..]) {
        (Some(["metadata", "namespace", ..]), _) => (
            "the rule for pod controllers reads the namespace of the pod template here, which has none".into(),
            format!("write `{input}.metadata.namespace`, which Kyverno leaves as it is, or `request.namespace`"),
        ),
        (Some(["metadata", field, ..]), _) if !INHERITED.contains(field) => (
            format!("the rule for pod controllers reads `metadata.{field}` of the pod template here, which has none"),
            format!("for the controller's own, write `{input}.?metadata.?{field}.orValue(…)`; {TURN_OFF}"),
        ),
        (Some(_), _) => return None,
        (None, ["metadata", field, ..]) if !INHERITED.contains(field) => return None,
        // Such a policy finds the template by itself.
        (None, ["spec", "template" | "jobTemplate", ..]) => return None,
        (None, [part @ ("spec" | "metadata"), ..]) => (
            format!("the rule for pod controllers reads the controller's own `{part}` here, not its pod template's"),
            format!("Kyverno rewrites only the exact text `{input}.{part}`: write that, {TURN_OFF}"),
        ),
        (None, _) => return None,
    };
    Some(source.site.diagnostic_at(Code::KyvernoPitfall, expr.span.clone(), message).with_help(help))
}

/// The operand and the key, if the node reads a field whose name is written out.
fn step(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        ExprKind::Select { operand, field, .. } | ExprKind::Has { operand, field } => Some((operand, field)),
        ExprKind::Index { operand, key, .. } => match &key.kind {
            ExprKind::Literal(Literal::String(key)) => Some((operand, key)),
            _ => None,
        },
        _ => None,
    }
}
