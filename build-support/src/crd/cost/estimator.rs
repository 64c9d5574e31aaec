//! The most that one evaluation of an expression can cost, by the API server's estimate.

use std::collections::BTreeSet;

use super::calls::{self, Argument, Charge};
use super::paths::{Path, Paths, Step};
use super::schema::{Found, Id, SizedSchema, Trial};
use super::size::{Entries, Size};
use crate::check::checked::Checked;
use crate::functions::Type;
use crate::parse::ast::{Expr, ExprKind, Item, Literal};

pub(super) const NEW_LIST: u64 = 10;
pub(super) const NEW_MAP: u64 = 30;
/// A size or a charge that only an unknown size explains.
const BOUNDLESS: u64 = 1 << 56;

pub(super) struct Estimate<'e> {
    pub cost: u64,
    /// The nodes of the schema whose sizes were looked up.
    pub sized_by: BTreeSet<Id>,
    /// The first part that was charged for a size that the API server does not know.
    pub unknown_size: Option<&'e Expr>,
}

/// Estimates an expression whose `self` is the node `own`.
pub(super) fn estimate<'e>(checked: &'e Checked, schema: &'e SizedSchema, own: Id, trial: &Trial) -> Estimate<'e> {
    let (paths, variables, sized_by) = Default::default();
    let mut estimator = Estimator { checked, schema, own, trial, paths, variables, sized_by, unknown_size: None };
    let cost = estimator.visit(&checked.expr).cost;
    Estimate { cost, sized_by: estimator.sized_by, unknown_size: estimator.unknown_size }
}

/// What is known of a subexpression or of a macro's variable.
#[derive(Clone, Copy, Default)]
pub(super) struct Operand {
    pub cost: u64,
    pub path: Path,
    /// Its size, once that is settled.
    pub size: Option<Size>,
    /// Its size if the path gives none.
    pub default_size: Option<Size>,
    pub entries: Option<Entries>,
}

impl Operand {
    pub fn costing(cost: u64) -> Operand {
        Operand { cost, ..Operand::default() }
    }

    pub fn size_or_unknown(&self) -> Size {
        self.size.unwrap_or(Size::UNKNOWN)
    }
}

pub(super) struct Estimator<'e, 't> {
    pub checked: &'e Checked,
    pub paths: Paths<'e>,
    /// Those of the enclosing macros, innermost last.
    pub variables: Vec<(&'e str, Operand)>,
    schema: &'e SizedSchema,
    own: Id,
    trial: &'t Trial,
    sized_by: BTreeSet<Id>,
    unknown_size: Option<&'e Expr>,
}

impl<'e> Estimator<'e, '_> {
    /// Leaves a size unsettled that only a path gives, since the path may change before the size is asked for.
    pub fn visit(&mut self, expr: &'e Expr) -> Operand {
        let ty = self.checked.type_of(expr);
        let operand = match &expr.kind {
            ExprKind::Literal(literal) => Operand { size: Some(literal_size(literal)), ..Operand::default() },
            ExprKind::Ident(name) => self.identifier(name),
            ExprKind::Select { operand, field, optional: false } => self.select(operand, field),
            ExprKind::Select { operand, .. } => Operand::costing(self.visit(operand).cost.saturating_add(1)),
            ExprKind::Has { operand, .. } => Operand::costing(self.visit(operand).cost),
            ExprKind::Index { operand, key, optional } => self.index(operand, key, *optional),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                Operand::costing(total([self.visit(left).cost, self.visit(right).cost]))
            }
            ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            ExprKind::Call { function, target, args } => self.call(expr, function, target.as_deref(), args),
            ExprKind::List(items) => self.list(items),
            ExprKind::Map(entries) => self.map(entries),
            // The type check refuses these in a rule.
            ExprKind::Object { .. } | ExprKind::Bind { .. } => Operand::default(),
            ExprKind::Loop(each) => self.comprehension(expr, each),
            ExprKind::OptMap { target, variable, body, flat } => self.optional_map(ty, target, variable, body, *flat),
        };
        Operand { default_size: scalar_size(ty).or(operand.default_size), ..operand }
    }

    pub fn visit_and_settle(&mut self, expr: &'e Expr) -> Operand {
        let operand = self.visit(expr);
        self.settle(operand)
    }

    pub fn settle(&mut self, operand: Operand) -> Operand {
        let size = operand.size.or_else(|| self.look_up(operand.path, None)).or(operand.default_size);
        Operand { size, ..operand }
    }

    /// Notes `expr` as the cause if its unknown size has led to this charge.
    pub fn note_charge(&mut self, charge: u64, expr: &'e Expr, size: Size) {
        if charge >= BOUNDLESS && size.max >= BOUNDLESS {
            self.unknown_size.get_or_insert(expr);
        }
    }

    /// The first step is taken for `self`, whatever it is. So a field of a computed value has the size of `self`.
    fn look_up(&mut self, path: Path, further: Option<Step<'e>>) -> Option<Size> {
        let (_, steps) = self.paths.steps(path).split_first()?;
        match self.schema.follow(self.own, steps.iter().copied().chain(further))? {
            Found::MapKey => Some(Size::exactly(0)),
            Found::Node(id) => {
                self.sized_by.insert(id);
                Some(Size::up_to(self.schema.size(id, self.trial)))
            }
        }
    }

    fn identifier(&mut self, name: &'e str) -> Operand {
        match self.variables.iter().rfind(|variable| variable.0 == name) {
            Some((_, variable)) => Operand { cost: 1, ..*variable },
            None => Operand { path: self.paths.append(Path::default(), Step::Name(name)), ..Operand::costing(1) },
        }
    }

    fn select(&mut self, operand: &'e Expr, field: &'e str) -> Operand {
        let Operand { cost, path, .. } = self.visit(operand);
        let is_charged = matches!(self.checked.type_of(operand), Type::Map(..) | Type::Custom(_));
        let cost = cost.saturating_add(is_charged.into());
        Operand { path: self.paths.append(path, Step::Name(field)), ..Operand::costing(cost) }
    }

    fn index(&mut self, operand: &'e Expr, key: &'e Expr, optional: bool) -> Operand {
        let (container, key) = (self.visit(operand), self.visit(key));
        let cost = total([container.cost, key.cost, 1]);
        if optional || matches!(self.checked.type_of(operand), Type::Optional(_)) {
            return Operand::costing(cost);
        }
        let path = self.paths.append(container.path, Step::Element);
        self.settle(Operand { path, size: container.entries.map(|it| it.value), ..Operand::costing(cost) })
    }

    fn conditional(&mut self, condition: &'e Expr, then: &'e Expr, otherwise: &'e Expr) -> Operand {
        let [condition, then, otherwise] = [condition, then, otherwise].map(|expr| self.visit_and_settle(expr));
        Operand {
            size: Some(then.size_or_unknown().union(otherwise.size_or_unknown())),
            entries: Entries::union(then.entries, otherwise.entries),
            ..Operand::costing(total([condition.cost, then.cost.max(otherwise.cost)]))
        }
    }

    fn call(&mut self, call: &'e Expr, function: &str, target: Option<&'e Expr>, args: &'e [Expr]) -> Operand {
        // The receiver is visited last, which paths can tell.
        let mut operands: Vec<_> = args.iter().chain(target).map(|it| (it, self.visit_and_settle(it))).collect();
        operands.rotate_right(usize::from(target.is_some()));
        let operands_cost = total(operands.iter().map(|(_, operand)| operand.cost));
        let entries = match (function, operands.as_slice()) {
            ("dyn", [(_, only)]) => only.entries,
            ("_+_", [(_, left), (_, right)]) => Entries::union(left.entries, right.entries),
            _ => None,
        };
        let arguments: Vec<_> = operands.into_iter().map(|(expr, operand)| self.argument(expr, operand)).collect();
        let overloads = self.checked.overloads.get(&call.id).into_iter().flatten();
        let charge = overloads.map(|overload| calls::charge(overload, &arguments)).fold(Charge::of(0), Charge::union);
        for argument in &arguments {
            self.note_charge(charge.cost, argument.expr, argument.library_size);
        }
        if matches!(function, "join" | "isSorted" | "min" | "max" | "indexOf" | "lastIndexOf")
            && let Some(list) = arguments.first()
        {
            self.note_charge(charge.cost, list.expr, list.item_size);
        }
        Operand { size: charge.size, entries, ..Operand::costing(total([operands_cost, charge.cost])) }
    }

    pub fn argument(&mut self, expr: &'e Expr, operand: Operand) -> Argument<'e> {
        Argument {
            expr,
            ty: self.checked.type_of(expr),
            size: operand.size,
            library_size: self.settle(operand).size_or_unknown(),
            item_size: self.look_up(operand.path, Some(Step::Element)).unwrap_or(Size::UNKNOWN),
        }
    }

    fn list(&mut self, items: &'e [Item]) -> Operand {
        let items: Vec<_> = items.iter().map(|item| self.visit_and_settle(&item.value)).collect();
        let value = items.iter().map(Operand::size_or_unknown).reduce(Size::union);
        Operand {
            size: Some(Size::exactly(items.len() as u64)),
            entries: Some(Entries::of_list(value.unwrap_or(Size::exactly(0)))),
            ..Operand::costing(total(items.iter().map(|item| item.cost).chain([NEW_LIST])))
        }
    }

    fn map(&mut self, entries: &'e [(Expr, Item)]) -> Operand {
        let (mut cost, mut sizes) = (NEW_MAP, None);
        for (key, item) in entries {
            // A key's size is settled only after its value is visited.
            let (key, value) = (self.visit(key), self.visit_and_settle(&item.value));
            cost = total([cost, key.cost, value.cost]);
            let (key, value) = (self.settle(key).size_or_unknown(), value.size_or_unknown());
            let entry = Some(Entries { is_list: false, key, value });
            sizes = Entries::union(sizes, entry).or(entry);
        }
        let empty = Entries { is_list: false, key: Size::exactly(0), value: Size::exactly(0) };
        let size = Some(Size::exactly(entries.len() as u64));
        Operand { size, entries: sizes.or(Some(empty)), ..Operand::costing(cost) }
    }
}

pub(super) fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

pub(super) fn scalar_size(ty: &Type) -> Option<Size> {
    match ty {
        Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp => Some(Size::exactly(1)),
        Type::Optional(value) => scalar_size(value),
        _ => None,
    }
}

fn literal_size(literal: &Literal) -> Size {
    Size::exactly(match literal {
        Literal::String(text) => text.chars().count() as u64,
        Literal::Bytes(bytes) => bytes.len() as u64,
        _ => 1,
    })
}
