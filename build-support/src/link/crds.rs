//! Links the rules of a CRD. No subexpression is shared among them, since each rule has its own `self`.

use std::collections::BTreeSet;

use super::{Crd, Expression, Linker, definitions};
use crate::lower::ir::{RuleExpression, Rules};
use crate::optimise::share_within_rounds;

impl Linker {
    pub(super) fn crd<'a>(&mut self, lowered: Rules<'a>) -> Crd<'a> {
        let Rules { document, expressions, mut rules } = lowered;
        let tests: BTreeSet<_> = rules.iter().map(|rule| rule.test).collect();
        let link = |(position, RuleExpression { source, mut node })| {
            share_within_rounds(&mut node);
            let otherwise = tests.contains(&position).then_some(false);
            Expression { source, function: self.function(&node, &[], otherwise), probed: None }
        };
        let expressions = expressions.into_iter().enumerate().map(link).collect();
        rules.sort_unstable_by_key(|rule| rule.pointer);
        Crd { name: document.name(), json: definitions::definition(document), expressions, rules }
    }
}

/// A CRD that belongs to no program, with the symbols that it uses.
pub(crate) fn alone(lowered: Rules<'_>) -> (Crd<'_>, super::Texts) {
    let mut linker = Linker::default();
    (linker.crd(lowered), linker.symbols.into_texts())
}
