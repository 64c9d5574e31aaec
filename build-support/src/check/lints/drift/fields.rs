//! Whether the fields that a policy reads are those of a CRD, which tells a renamed CRD from an unrelated one.

use std::collections::BTreeSet;

use celadmit_manifest::schema::{Kind, Type};

use crate::check::checked::{Checked, Expressions};
use crate::parse::ast::{Expr, ExprKind};

/// More would tell no more, and each is looked up in every CRD.
const MAX_PATHS: usize = 32;

/// How many of the fields a kind has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    None,
    /// It has some of them, or the policy reads only what every kind has.
    Unclear,
    All,
}

/// The first steps of the paths that are read of one input, such as `spec.size`.
#[derive(Default)]
pub(super) struct Fields<'s>(BTreeSet<Vec<&'s str>>);

impl<'s> Fields<'s> {
    pub(super) fn read(code: Option<&'s Expressions<Checked>>, inputs: &[&str]) -> Self {
        let mut fields = Self::default();
        if let Some(code) = code {
            code.as_ref().map(|checked| fields.collect(&checked.expr, inputs));
        }
        fields
    }

    fn collect(&mut self, expr: &'s Expr, inputs: &[&str]) {
        let is_input = |expr: &Expr| matches!(&expr.kind, ExprKind::Ident(name) if inputs.contains(&name.as_str()));
        let path = selection(expr).and_then(|(operand, field)| match selection(operand) {
            Some((root, parent @ ("spec" | "status"))) if is_input(root) => Some(vec![parent, field]),
            _ if matches!(field, "apiVersion" | "kind" | "metadata" | "spec" | "status") => None,
            _ => is_input(operand).then(|| vec![field]),
        });
        self.0.extend(path.filter(|_| self.0.len() < MAX_PATHS));
        expr.children().into_iter().for_each(|child| self.collect(child, inputs));
    }

    pub(super) fn fit(&self, kind: &Kind) -> Fit {
        let found =
            |path: &&Vec<&str>| path.iter().try_fold(&kind.schema, |schema, name| field(schema, name)).is_some();
        match self.0.iter().filter(found).count() {
            _ if self.0.is_empty() => Fit::Unclear,
            0 => Fit::None,
            count if count < self.0.len() => Fit::Unclear,
            _ => Fit::All,
        }
    }
}

fn selection(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        ExprKind::Select { operand, field, .. } | ExprKind::Has { operand, field } => Some((operand, field)),
        _ => None,
    }
}

fn field<'t>(schema: &'t Type, name: &str) -> Option<&'t Type> {
    match schema {
        Type::Nullable(inner) => field(inner, name),
        Type::Object(object) => object.field(name).map(|field| &field.schema),
        _ => None,
    }
}
