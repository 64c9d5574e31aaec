//! Checks `'…'.format([…])` where both are literals: the clauses must be known, and match the arguments.

use crate::check::checked::Checked;
use crate::functions::Type;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, Literal};

const CLAUSES: &str =
    "the clauses are %s, %d, %f, %e, %b, %o, %x and %X, with a precision as in %.2f; %% is a percent sign";

/// Checks each such call at or below `expr`.
pub(super) fn check_calls(checked: &Checked, expr: &Expr) -> Result<(), ExprError> {
    if let ExprKind::Call { function, target: Some(target), args } = &expr.kind
        && function == "format"
        && let ExprKind::Literal(Literal::String(template)) = &target.kind
        && let [list @ Expr { kind: ExprKind::List(items), .. }] = args.as_slice()
    {
        let verbs = verbs(template).map_err(|fault| ExprError::new(&target.span, fault).help(CLAUSES))?;
        if verbs.len() != items.len() {
            let (wanted, given) = (verbs.len(), items.len());
            let message = format!("the format string takes {wanted} value(s), but this list has {given}");
            return Err(ExprError::new(&list.span, message));
        }
        verbs.into_iter().zip(items).try_for_each(|(verb, item)| argument(checked, verb, &item.value))?;
    }
    expr.children().into_iter().try_for_each(|child| check_calls(checked, child))
}

/// The letter of each clause.
fn verbs(template: &str) -> Result<Vec<char>, String> {
    let mut verbs = Vec::new();
    let mut rest = template;
    while let Some((_, mut clause)) = rest.split_once('%') {
        if let Some(after) = clause.strip_prefix('%') {
            rest = after;
            continue;
        }
        if let Some(precise) = clause.strip_prefix('.') {
            let digits;
            (digits, clause) = precise.split_at(precise.bytes().take_while(u8::is_ascii_digit).count());
            digits.parse::<i64>().map_err(|_| "`%.` must be followed by a precision".to_owned())?;
        }
        let mut letters = clause.chars();
        match letters.next() {
            Some(verb @ ('s' | 'd' | 'f' | 'e' | 'b' | 'o' | 'x' | 'X')) => verbs.push(verb),
            Some(other) => return Err(format!("unknown formatting clause `%{other}`")),
            None => return Err("the format string ends inside a clause".to_owned()),
        }
        rest = letters.as_str();
    }
    Ok(verbs)
}

fn argument(checked: &Checked, verb: char, value: &Expr) -> Result<(), ExprError> {
    let ty = checked.type_of(value);
    let fits = match ty {
        Type::Dyn => true,
        Type::Int | Type::Uint => !matches!(verb, 'f' | 'e'),
        Type::Double => matches!(verb, 's' | 'f' | 'e'),
        Type::String => matches!(verb, 's' | 'f' | 'e' | 'x' | 'X'),
        Type::Bytes => matches!(verb, 's' | 'x' | 'X'),
        Type::Bool => matches!(verb, 's' | 'b'),
        Type::Optional(_) | Type::Opaque { .. } | Type::Object(_) | Type::Custom(_) => false,
        _ => verb == 's',
    };
    if !fits {
        return Err(ExprError::new(&value.span, format!("`%{verb}` cannot format a value of type `{ty}`")));
    }
    match value.kind {
        ExprKind::List(_) | ExprKind::Map(_) => {
            value.children().into_iter().try_for_each(|member| argument(checked, 's', member))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::super::literals::{check_homogeneous, scalar_type};
    use super::*;

    /// The expression with its scalar literals and optional selections typed, and all else `dyn`.
    fn typed(source: &str) -> Checked {
        let expr = crate::parse::expression(source).unwrap();
        let mut types = HashMap::new();
        let mut pending = vec![&expr];
        while let Some(node) = pending.pop() {
            let ty = match &node.kind {
                ExprKind::Literal(literal) => scalar_type(literal),
                ExprKind::Select { optional: true, .. } => Type::optional(Type::Dyn),
                _ => Type::Dyn,
            };
            types.insert(node.id, ty);
            pending.extend(node.children());
        }
        Checked { expr, types, overloads: HashMap::new(), compile_error: None }
    }

    #[test]
    fn format_takes_mixed_lists_that_match_its_clauses() {
        for (source, accepted) in [
            ("'%s is 100%% %.2f'.format([[1, 'a'], object.a])", true),
            ("request.name.format([1, 'a'])", true),
            ("'%s %s'.format([1])", false),
            ("'%s'.format([1, 2])", false),
            ("'%v'.format([1])", false),
            ("'%.f'.format([1.0])", false),
            ("'%'.format([1])", false),
            ("'%d'.format(['1'])", false),
            ("'%s'.format([[object.?a]])", false),
        ] {
            let checked = typed(source);
            assert_eq!(check_homogeneous(&checked, &checked.expr), Ok(()), "{source}");
            assert_eq!(check_calls(&checked, &checked.expr).is_ok(), accepted, "{source}");
        }
    }
}
