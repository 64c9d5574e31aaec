//! The cost that the API server estimates for a new CRD's rules, and the budgets over which it refuses the CRD.
//!
//! The estimate is the server's to the unit, its oddities included. It has nothing in common with the cost that
//! evaluation counts, but for the unit.

mod calls;
mod estimator;
mod macros;
mod paths;
mod remedy;
mod schema;
mod size;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::estimator::{Estimate, estimate, total};
use self::schema::{Id, SizedSchema, Trial};
use super::escape::is_keyword;
use super::{Crd, CrdVersion, Rule};
use crate::check::checked::Checked;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::functions::Type;
use crate::load::Source;
use crate::parse::ast::{Expr, ExprKind};

const EXPRESSION_BUDGET: u64 = 10_000_000;
/// For all the expressions of one version.
const SCHEMA_BUDGET: u64 = 100_000_000;

/// Reports each expression, and each version's schema, whose estimated cost is over its budget.
pub(super) fn check(crd: &Crd<'_>, diagnostics: &mut Diagnostics) {
    for version in crd.versions.iter().filter(|version| !version.rules.is_empty()) {
        let schema = SizedSchema::new(&version.root);
        let expressions: Vec<_> = version.rules.iter().flat_map(|rule| Costed::all_of(rule, &schema)).collect();
        let estimates: Vec<_> = expressions.iter().map(|it| it.estimate(&Trial::default())).collect();
        for (expression, estimate) in expressions.iter().zip(&estimates) {
            if estimate.cost > EXPRESSION_BUDGET {
                diagnostics.push(expression.over_budget(estimate));
            }
        }
        if total_once_mended(estimates.iter().map(|estimate| estimate.cost)) > SCHEMA_BUDGET {
            diagnostics.push(schema_over_budget(version, &schema, &expressions, &estimates));
        }
    }
}

/// A `rule` or a `messageExpression` that compiles.
struct Costed<'c> {
    source: &'c Source,
    checked: &'c Checked,
    is_message: bool,
    schema: &'c SizedSchema,
    /// The node of `self`.
    own: Id,
}

impl<'c> Costed<'c> {
    fn all_of(rule: &'c Rule, schema: &'c SizedSchema) -> impl Iterator<Item = Self> {
        [(Some(&rule.test), false), (rule.message.as_ref(), true)].into_iter().filter_map(|(expression, is_message)| {
            let (source, checked) = (&expression?.source, expression?.checked.as_ref()?);
            Some(Costed { source, checked, is_message, schema, own: schema.id(&rule.node)? })
        })
    }

    /// A rule counts once for each value that it can run on, and a message only once.
    fn estimate(&self, trial: &Trial) -> Estimate<'c> {
        let mut estimate = estimate(self.checked, self.schema, self.own, trial);
        if !self.is_message {
            estimate.cost = estimate.cost.saturating_mul(self.schema.cardinality(self.own, trial));
            estimate.sized_by.extend(self.schema.containers(self.own));
        }
        estimate
    }

    fn over_budget(&self, estimate: &Estimate<'_>) -> Diagnostic {
        let fits = |trial: &Trial| self.estimate(trial).cost <= EXPRESSION_BUDGET;
        let help = remedy::advise(self.schema, &estimate.sized_by, fits)
            .or_else(|| estimate.unknown_size.map(|part| self.unknown_size_help(part)))
            .unwrap_or_else(|| "no limit in the schema is enough: simplify the expression".into());
        let name = if self.is_message { "messageExpression" } else { "rule" };
        let message = exceeds(&format!("estimated {name} cost"), estimate.cost, EXPRESSION_BUDGET);
        self.source.site.diagnostic(Code::EstimatedCost, message).with_help(help)
    }

    fn unknown_size_help(&self, part: &Expr) -> String {
        let advice = match &part.kind {
            ExprKind::Call { function, .. } if self.is_message && matches!(function.as_str(), "string" | "format") => {
                "build the whole text with one `format`, as in `'got %s'.format([self])`".into()
            }
            ExprKind::Select { operand, field, .. } if matches!(self.checked.type_of(operand), Type::Map(..)) => {
                format!("write `['{field}']` in place of `.{field}`")
            }
            ExprKind::Select { field, .. } if is_keyword(field) => format!("write `__{field}__` in place of `{field}`"),
            _ => "apply the costly step to a field of the schema itself".to_owned(),
        };
        let text = self.source.text.get(part.span.clone()).unwrap_or_default();
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        format!("the API server knows no limit to the size of `{text}`, whatever the schema says: {advice}")
    }
}

/// An expression that is over its own budget has been reported, and is no reason to report the schema too.
fn total_once_mended(costs: impl Iterator<Item = u64>) -> u64 {
    total(costs.map(|cost| cost.min(EXPRESSION_BUDGET)))
}

fn schema_over_budget(
    version: &CrdVersion,
    schema: &SizedSchema,
    expressions: &[Costed<'_>],
    estimates: &[Estimate<'_>],
) -> Diagnostic {
    let nodes: BTreeSet<_> = estimates.iter().flat_map(|estimate| &estimate.sized_by).copied().collect();
    let fits = |trial: &Trial| total_once_mended(expressions.iter().map(|it| it.estimate(trial).cost)) <= SCHEMA_BUDGET;
    let help = remedy::advise(schema, &nodes, fits);
    let cost = total(estimates.iter().map(|estimate| estimate.cost));
    let message = exceeds("estimated rule cost total for entire OpenAPIv3 schema", cost, SCHEMA_BUDGET);
    (version.root.site.key_diagnostic(Code::EstimatedCost, message))
        .with_help(help.unwrap_or_else(|| "no limit in the schema is enough: simplify or remove rules".into()))
}

/// In the API server's words.
fn exceeds(what: &str, cost: u64, budget: u64) -> String {
    let factor = match cost as f64 / budget as f64 {
        factor if factor > 100.0 => "more than 100".to_owned(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!("{what} exceeds budget by factor of {factor}x")
}
