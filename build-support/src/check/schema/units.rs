//! Lists a policy's expressions, and picks those from which walks start.

use std::collections::{HashMap, HashSet};

use crate::check::checked::{Checked, Expressions};
use crate::check::server::Section;
use crate::load::{Policy, Source, Variable};
use crate::parse::ast::{Expr, ExprKind, Literal};

/// One expression of a policy.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub index: usize,
    pub section: Section,
    pub source: &'a Source,
    pub checked: &'a Checked,
}

#[derive(Default)]
pub(super) struct Units<'a> {
    pub all: Vec<Unit<'a>>,
    pub match_conditions: Vec<Unit<'a>>,
    /// Of two variables with one name, the last wins.
    pub variables: HashMap<&'a str, Unit<'a>>,
    /// The validations with their messages, the audit annotations, the mutations, and the variables that nothing uses.
    pub roots: Vec<(Unit<'a>, Option<Unit<'a>>)>,
    /// The texts that `orValue` or a conditional puts in place of another value.
    pub defaults: HashSet<&'a str>,
}

impl<'a> Units<'a> {
    pub(super) fn new(policy: &'a Policy, expressions: &'a Expressions<Checked>) -> Self {
        let sources = Expressions::sources(policy);
        let mut units = Units::default();
        units.match_conditions =
            units.add(Section::MatchCondition, &sources.match_conditions, &expressions.match_conditions);
        let variables = units.add(Section::Variable, &sources.variables, &expressions.variables);
        let validations = units.add(Section::Validation, &sources.validations, &expressions.validations);
        for ((validation, source), checked) in validations.into_iter().zip(sources.messages).zip(&expressions.messages)
        {
            let message = units.add(Section::Message, source.as_slice(), checked.as_slice()).pop();
            units.roots.push((validation, message));
        }
        for annotation in
            units.add(Section::AuditAnnotation, &sources.audit_annotations, &expressions.audit_annotations)
        {
            units.roots.push((annotation, None));
        }

        for (mutation, checked) in policy.mutations().iter().zip(&expressions.mutations) {
            let added = units.add(mutation.patch_type.into(), &[&mutation.expression], std::slice::from_ref(checked));
            units.roots.extend(added.into_iter().map(|unit| (unit, None)));
        }

        let mut used: HashSet<&str> = HashSet::new();
        let mut pending: Vec<&Expr> = units.all.iter().map(|unit: &Unit<'a>| &unit.checked.expr).collect();
        while let Some(expr) = pending.pop() {
            if let ExprKind::Select { operand, field, .. } = &expr.kind
                && matches!(&operand.kind, ExprKind::Ident(name) if name == "variables")
            {
                used.insert(field);
            }
            let alternatives = match &expr.kind {
                ExprKind::Call { function, args, .. } if function == "orValue" => Vec::from_iter(args),
                ExprKind::Conditional { then, otherwise, .. } => vec![&**then, otherwise],
                _ => Vec::new(),
            };
            for alternative in alternatives {
                if let ExprKind::Literal(Literal::String(text)) = &alternative.kind {
                    units.defaults.insert(text);
                }
            }
            pending.extend(expr.children());
        }
        for (Variable { name, .. }, unit) in policy.variables.iter().zip(variables) {
            units.variables.insert(name, unit);
            if !used.contains(name.as_str()) {
                units.roots.push((unit, None));
            }
        }
        units
    }

    fn add(&mut self, section: Section, sources: &[&'a Source], checked: &'a [Checked]) -> Vec<Unit<'a>> {
        let start = self.all.len();
        for (source, checked) in sources.iter().zip(checked) {
            self.all.push(Unit { index: self.all.len(), section, source, checked });
        }
        self.all.iter().skip(start).copied().collect()
    }
}
