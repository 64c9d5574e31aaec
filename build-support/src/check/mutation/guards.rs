//! Lists what a condition reads of the object. That tells a mutation that looks before it writes from one that does not.

use super::built::Guard;
use super::flow::Flow;
use crate::parse::ast::{Expr, ExprKind, Literal, LoopKind};

/// Each value holds its guards, so their number is bounded. A real condition reads far fewer fields.
const MAX_GUARDS: usize = 256;

/// What a part of an expression is to the condition around it.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// No part of one, though it may hold one.
    None,
    Presence,
    Value,
}

impl<'a> Flow<'_, 'a> {
    /// Puts what follows under the conditions in `expr`, which is one itself if `is_condition`.
    pub(super) fn guard_by(&mut self, expr: &'a Expr, is_condition: bool) {
        let mut more = self.reads_of(expr, is_condition);
        more.retain(|guard| !self.guards.contains(guard));
        self.guards = self.guards.iter().cloned().chain(more).take(MAX_GUARDS).collect();
    }

    pub(super) fn reads_of(&mut self, expr: &'a Expr, is_condition: bool) -> Vec<Guard> {
        let mut found = Vec::new();
        let mut pending = vec![(expr, if is_condition { Use::Value } else { Use::None })];
        while let Some((expr, used)) = pending.pop().filter(|_| self.spend(1) && found.len() < MAX_GUARDS) {
            let mut note = |of: &Expr, key: Option<&str>, is_presence| {
                for path in self.observed.of(of).filter(|_| used != Use::None).into_iter().flat_map(|seen| &seen.reads)
                {
                    let path = path.iter().cloned().chain(key.map(|key| Some(key.into()))).collect();
                    found.extend(Some(Guard { path, is_presence }).filter(|guard| !found.contains(guard)));
                }
            };
            note(expr, None, used == Use::Presence);
            let presence = if used == Use::None { Use::None } else { Use::Presence };
            let key_of = |key| self.observed.of(key).and_then(|seen| seen.shape().text().cloned());
            let is_map = |of| self.observed.of(of).is_some_and(|seen| !seen.shape().is_list());
            match &expr.kind {
                ExprKind::Has { operand, field } => {
                    note(operand, Some(field), true);
                    pending.push((operand, presence));
                }
                ExprKind::Call { function, args, target } => match (function.as_str(), args.as_slice()) {
                    ("@in", [key, map]) if is_map(map) && key_of(key).is_some() => {
                        note(map, key_of(key).as_deref(), true);
                        pending.push((map, presence));
                    }
                    ("hasValue", []) => pending.extend(target.as_deref().map(|target| (target, presence))),
                    ("_==_" | "_!=_" | "_>_", [left, right]) if is_empty(right) => pending.push((left, presence)),
                    _ => pending.extend(expr.children().into_iter().map(|child| (child, used))),
                },
                ExprKind::Select { operand, .. } => match self.variable(expr) {
                    Some((_, inner)) => pending.push((inner, used)),
                    None => pending.push((operand, presence)),
                },
                ExprKind::Index { operand, key, .. } if key_of(key).is_some() => pending.push((operand, presence)),
                ExprKind::Conditional { condition, then, otherwise } => {
                    pending.extend([(&**condition, Use::Value), (then, used), (otherwise, used)]);
                }
                ExprKind::Loop(each) => {
                    let body = if each.kind == LoopKind::Filter { Use::Value } else { used };
                    pending.extend([(&each.range, used), (&each.body, body)]);
                    pending.extend(each.filter.iter().map(|filter| (filter, Use::Value)));
                }
                _ => pending.extend(expr.children().into_iter().map(|child| (child, used))),
            }
        }
        found
    }
}

/// What a size or a field is compared with to learn whether it holds anything.
fn is_empty(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(Literal::Int(0) | Literal::Null) => true,
        ExprKind::Literal(Literal::String(text)) => text.is_empty(),
        ExprKind::List(items) => items.is_empty(),
        _ => false,
    }
}
