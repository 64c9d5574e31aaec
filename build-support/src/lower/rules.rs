//! Lowers the rules of a CRD. Those that would become the same code, as in each version of a kind, are lowered once.

use std::collections::HashMap;

use celadmit::__private::{Context, Value};

use super::Lowering;
use super::ir::{Node, Rule, RuleExpression, Rules};
use crate::check::checked::Checked;
use crate::crd::{Crd, Expression};

/// A rule that the API server cannot compile is left out.
pub(crate) fn rules<'a>(cx: &Context<'a>, crd: &'a Crd<'_>) -> Rules<'a> {
    let mut expressions = Vec::new();
    let mut seen: HashMap<_, Vec<(&Checked, usize)>> = HashMap::new();
    let mut position = |expression: &'a Expression, runs: bool| {
        let (source, checked) = (expression.source.text.as_str(), expression.checked.as_ref()?);
        let alike = seen.entry((source, runs)).or_default();
        // The types decide the overloads, and so all of the code.
        if let Some((_, position)) = alike.iter().find(|(other, _)| other.types == checked.types) {
            return Some(*position);
        }
        let lowering = Lowering { is_rule: true, ..Lowering::new(cx, &[], checked, None) };
        let node = if runs { lowering.whole() } else { Node::Constant(Value::Bool(true)) };
        alike.push((checked, expressions.len()));
        expressions.push(RuleExpression { source, node });
        Some(expressions.len() - 1)
    };
    let rules = crd.rules().filter_map(|rule| {
        let test = position(&rule.test, rule.runs)?;
        let message = rule.message.as_ref().filter(|_| rule.runs).and_then(|message| position(message, true));
        Some(Rule { pointer: &rule.pointer, test, message, uses_old_self: rule.uses_old_self() })
    });
    let rules = rules.collect();
    Rules { document: crd.document, expressions, rules }
}
