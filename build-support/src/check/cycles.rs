//! Finds variables that depend on themselves.
//!
//! A variable sees only those before it, but of two with one name the last is evaluated everywhere. The API server
//! accepts a cycle made that way, and cannot evaluate it.

use std::collections::{HashMap, HashSet};

use super::checked::Checked;
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Variable;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind};

/// Reports the first variable that depends on itself, and says whether there is none.
pub(super) fn check(variables: &[Variable], checked: &[Checked], diagnostics: &mut Diagnostics) -> bool {
    let mut reads: HashMap<&str, Vec<(&str, &Expr)>> = HashMap::new();
    let mut redefined: Vec<&Variable> = Vec::new();
    for (variable, checked) in variables.iter().zip(checked) {
        if reads.insert(&variable.name, variables_read(checked)).is_some() {
            redefined.retain(|earlier: &&Variable| earlier.name != variable.name);
            redefined.push(variable);
        }
    }
    for Variable { name, expression } in redefined {
        let mut seen: HashSet<&str> = HashSet::new();
        for &(first, node) in reads.get(name.as_str()).into_iter().flatten() {
            let mut pending = vec![first];
            while let Some(next) = pending.pop() {
                if seen.insert(next) {
                    pending.extend(reads.get(next).into_iter().flatten().map(|read| read.0));
                }
            }
            if seen.contains(name.as_str()) {
                let mistake = ExprError::new(&node.span, format!("the variable `{name}` depends on itself"))
                    .help(format!("two variables are named `{name}`, and the last replaces the first: rename one"));
                diagnostics.push(mistake.at(expression, Code::Type));
                return false;
            }
        }
    }
    true
}

/// The name of each variable that an expression selects, with the selection.
fn variables_read(checked: &Checked) -> Vec<(&str, &Expr)> {
    let mut reads: Vec<(&str, &Expr)> = Vec::new();
    let mut pending = vec![&checked.expr];
    while let Some(node) = pending.pop() {
        if let ExprKind::Select { operand, field, .. } | ExprKind::Has { operand, field } = &node.kind
            && *checked.type_of(operand) == super::server::VARIABLES
        {
            reads.push((field, node));
        }
        pending.extend(node.children());
    }
    reads
}
