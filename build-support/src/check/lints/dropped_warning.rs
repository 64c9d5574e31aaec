//! `dropped-warning`: a warning travels in an HTTP header, so the API server drops one that holds a control character.

use std::collections::BTreeSet;

use celadmit::Action;

use super::LintInput;
use crate::check::checked::Checked;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site};
use crate::load::{Policy, Validation};
use crate::parse::ast::{Expr, ExprKind, Literal};

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let warned: BTreeSet<_> = (input.objects.bindings.iter())
        .filter(|binding| binding.actions.contains(&Action::Warn))
        .map(|binding| binding.policy)
        .collect();
    let warns = |policy: &Policy| match &policy.kyverno {
        Some(kyverno) => kyverno.actions.contains(&Action::Warn),
        None => warned.contains(policy.name.as_str()),
    };
    for (policy, code) in input.policies().filter(|(policy, _)| warns(policy)) {
        for (validation, computed) in policy.validations.iter().zip(&code.messages) {
            if let Some(diagnostic) = dropped(policy, validation, computed.as_ref()) {
                diagnostics.push(diagnostic);
            }
        }
    }
}

fn dropped(policy: &Policy, validation: &Validation, computed: Option<&Checked>) -> Option<Diagnostic> {
    let warn = |site: &Site, why, help| {
        site.diagnostic(Code::DroppedWarning, format!("this validation will never warn: {why}")).with_help(help)
    };
    let why = "the API server drops a warning with a tab or other control character";
    // Kyverno trims no message, takes any that is computed, and quotes no expression.
    let is_kyverno = policy.kyverno.is_some();
    let has_control = |text: &str| if is_kyverno { text } else { text.trim() }.contains(char::is_control);
    let help = if is_kyverno {
        "use spaces, and `>-` for a YAML block, which then ends with no line break"
    } else {
        "use spaces"
    };
    if let Some((source, checked)) = validation.message_expression.as_ref().zip(computed) {
        let text = certain_text(&checked.expr);
        // With a line break, the computed message is not used, and the fallback decides.
        if is_kyverno || !text.trim().contains('\n') {
            return has_control(&text).then(|| warn(&source.site, why, "use spaces"));
        }
    }
    match validation.message.as_deref() {
        Some(message) => has_control(message).then(|| {
            let field = validation.expression.site.field().trim_end_matches("expression");
            warn(&Site::new(&policy.document, format!("{field}message")), why, help)
        }),
        None if is_kyverno => None,
        None => validation.expression.text.trim().contains(char::is_control).then(|| {
            let why =
                "its default message quotes this expression, whose line break or tab makes the API server drop it";
            warn(&validation.expression.site, why, "give the validation a `message`")
        }),
    }
}

/// The text that a message is sure to hold, with a letter for each part that is computed.
fn certain_text(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Literal(Literal::String(text)) => text.clone(),
        ExprKind::Call { function, args, .. } if function == "_+_" => args.iter().map(certain_text).collect(),
        ExprKind::Call { function, target: Some(template), .. } if function == "format" => certain_text(template),
        _ => "x".into(),
    }
}
