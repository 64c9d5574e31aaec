//! `unused-variable`: variables are lazy, so one that nothing reads never runs, and checks nothing.

use super::LintInput;
use crate::check::checked::Checked;
use crate::check::variables::as_variables;
use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::Variable;
use crate::parse::ast::{Expr, ExprKind};

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    for (policy, code) in input.policies() {
        let variables = &policy.variables;
        let last_named = |name: &str| -> Option<usize> { variables.iter().rposition(|it| it.name == name) };
        let mut used = vec![false; variables.len()];
        // A variable that only an unused one reads is reported once that one is gone.
        let all =
            (code.match_conditions.iter().chain(&code.exceptions).chain(&code.variables).chain(&code.validations))
                .chain(code.messages.iter().flatten())
                .chain(&code.audit_annotations)
                .chain(&code.mutations);
        for checked in all {
            each_use(checked, &checked.expr, &mut |name: Option<&str>| match name {
                Some(name) => last_named(name).into_iter().for_each(|at| used[at] = true),
                None => used.fill(true),
            });
        }
        for (at, Variable { name, expression }) in variables.iter().enumerate().filter(|(at, _)| !used[*at]) {
            let field = expression.site.field().trim_end_matches("expression");
            let help = match last_named(name) == Some(at) {
                true => format!("a variable runs only when it is read; use `variables.{name}`, or remove it"),
                false => "a later variable has the same name, and replaces this one everywhere".into(),
            };
            let site = Site::new(&policy.document, format!("{field}name"));
            diagnostics.push(
                site.diagnostic(Code::UnusedVariable, format!("the variable `{name}` is never used")).with_help(help),
            );
        }
    }
}

/// Calls back with each name that is selected, and with `None` for a use that could read any.
fn each_use(checked: &Checked, expr: &Expr, found: &mut impl FnMut(Option<&str>)) {
    match &expr.kind {
        ExprKind::Select { operand, field, .. } | ExprKind::Has { operand, field }
            if as_variables(checked, operand).is_some() =>
        {
            found(Some(field));
        }
        _ if as_variables(checked, expr).is_some() => found(None),
        _ => expr.children().into_iter().for_each(|child| each_use(checked, child, found)),
    }
}
