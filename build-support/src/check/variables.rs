//! The uses of `variables` that can be compiled. To the API server it is a lazy map, and to generated code no value at
//! all, so it must be clear from an expression's syntax what is asked of it.

use super::checked::Checked;
use super::server::{Section, VARIABLES};
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind};

/// If the node is `variables` or `dyn(variables)`: what that costs beyond the unit of an attribute.
pub(crate) fn as_variables(checked: &Checked, expr: &Expr) -> Option<u64> {
    match &expr.kind {
        ExprKind::Ident(name) => (name == "variables" && *checked.type_of(expr) == VARIABLES).then_some(0),
        ExprKind::Call { function, target: None, args } if function == "dyn" => {
            (as_variables(checked, args.first()?)? == 0).then_some(2)
        }
        _ => None,
    }
}

/// The first use that is neither a selection, nor an index, nor `size`.
pub(super) fn unsupported_use(checked: &Checked, expr: &Expr, section: Section) -> Option<ExprError> {
    if as_variables(checked, expr).is_some() {
        let mistake = ExprError::new(&expr.span, "celadmit cannot use `variables` as a value");
        return Some(mistake.help("name one variable, as in `variables.name`"));
    }
    // Through `dyn`, a variable could name itself.
    let is_supported =
        |operand| as_variables(checked, operand).is_some_and(|cost| cost == 0 || section != Section::Variable);
    match &expr.kind {
        ExprKind::Select { operand, .. } | ExprKind::Has { operand, .. } if is_supported(operand) => None,
        ExprKind::Index { operand, key, optional: false } if is_supported(operand) => {
            unsupported_use(checked, key, section)
        }
        ExprKind::Call { function, .. } if function == "size" && expr.children().into_iter().all(is_supported) => None,
        _ => expr.children().into_iter().find_map(|child| unsupported_use(checked, child, section)),
    }
}
