//! Joins tests such as `has(c.a) && has(c.a.b)`, so that the path is followed once.

use super::FieldId;
use super::expression::{Expr, Input, Local, Presence, Role};

/// The operands of a chain of `&&`, or if `negated` of one of `||`, where each test has a `!`.
pub(super) fn join<'a>(operands: Vec<Expr<'a>>, negated: bool, locals: &[Local]) -> Vec<Expr<'a>> {
    let mut runs: Vec<(Option<Presence<'a>>, Expr<'a>)> = Vec::new();
    for operand in operands {
        match (runs.last_mut(), test(&operand, negated, locals)) {
            (Some((Some(run), _)), Some(next)) if continues(run, &next) => run.path = next.path,
            (_, test) => runs.push((test, operand)),
        }
    }
    let joined = |(run, first): (Option<Presence<'a>>, _)| match run.filter(|run| run.path.len() > run.first + 1) {
        Some(run) if negated => Expr::Not(Box::new(Expr::HasEach(run))),
        Some(run) => Expr::HasEach(run),
        None => first,
    };
    runs.into_iter().map(joined).collect()
}

/// The operand as a run of one test, if its path starts at something that takes no evaluation.
fn test<'a>(operand: &Expr<'a>, negated: bool, locals: &[Local]) -> Option<Presence<'a>> {
    let (has, units) = match operand {
        Expr::Charged(not, units) if negated && let Expr::Not(has) = &**not => (&**has, *units),
        _ if negated => return None,
        has => (has, 0),
    };
    let Expr::Has(base, fields, last) = has else { return None };
    let base = match **base {
        Expr::Local(slot) if locals[slot.0].role == Role::Member => Expr::Local(slot),
        Expr::Input(input @ (Input::Object | Input::OldObject | Input::Params)) => Expr::Input(input),
        _ => return None,
    };
    let path: Vec<FieldId> = fields.iter().chain([last]).copied().collect();
    Some(Presence { base: Box::new(base), path, first: fields.len(), units })
}

fn continues(run: &Presence<'_>, next: &Presence<'_>) -> bool {
    let same_base = match (&*run.base, &*next.base) {
        (Expr::Local(a), Expr::Local(b)) => a.0 == b.0,
        (Expr::Input(a), Expr::Input(b)) => a == b,
        _ => false,
    };
    same_base && run.units == next.units && run.path == next.path[..next.first]
}
