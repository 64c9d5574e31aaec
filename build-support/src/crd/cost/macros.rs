//! Estimates each macro as the API server estimates its expansion, where a name or an operator costs one unit.

use super::calls;
use super::estimator::{Estimator, NEW_LIST, NEW_MAP, Operand, scalar_size, total};
use super::paths::Step;
use super::size::{Entries, Size};
use crate::functions::Type;
use crate::parse::ast::{Expr, ExprKind, Loop, LoopKind};

impl<'e> Estimator<'e, '_> {
    pub fn comprehension(&mut self, expr: &'e Expr, each: &'e Loop) -> Operand {
        let range = self.visit(&each.range);
        if each.kind == LoopKind::SortBy { self.sort_by(expr, each, range) } else { self.rounds(each, range) }
    }

    /// `target.hasValue() ? optional.of(body) : optional.none()`, with the variable bound to `target.value()`.
    pub fn optional_map(&mut self, ty: &Type, target: &'e Expr, name: &'e str, body: &'e Expr, flat: bool) -> Operand {
        let each_use = self.visit(target).cost.saturating_add(1);
        self.variables.push((name, Operand::default()));
        let body = self.visit_and_settle(body);
        self.variables.pop();
        let absent = scalar_size(ty).unwrap_or(Size::UNKNOWN);
        Operand {
            size: Some(if flat { absent.union(body.size_or_unknown()) } else { absent }),
            // A binding is a loop over an empty list.
            ..Operand::costing(total([each_use, each_use, NEW_LIST, body.cost, u64::from(!flat)]))
        }
    }

    /// Binds the list to a name, maps that to its keys, and sorts it by them.
    fn sort_by(&mut self, expr: &'e Expr, each: &'e Loop, range: Operand) -> Operand {
        let list = Operand { cost: 1, size: None, default_size: self.settle(range).size, ..range };
        let keys = self.rounds(each, list);
        let overloads = self.checked.overloads.get(&expr.id).into_iter().flatten();
        let charges = overloads.map(|overload| calls::sort(overload, keys.size_or_unknown()));
        let charge = charges.fold(calls::Charge::of(0), calls::Charge::union);
        Operand { size: charge.size, ..Operand::costing(total([NEW_LIST, range.cost, 1, keys.cost, charge.cost])) }
    }

    fn rounds(&mut self, each: &'e Loop, range: Operand) -> Operand {
        let outer = self.variables.len();
        let first = self.bind(each, range);
        let filter = each.filter.as_ref().map_or(0, |filter| self.visit(filter).cost);
        let body = self.visit_and_settle(&each.body);
        self.variables.truncate(outer);

        // What is paid once for the accumulator's first value and for the result, and what in each round.
        let (once, each_round) = match each.kind {
            LoopKind::All => (1, 3),
            LoopKind::Exists => (1, 4),
            LoopKind::ExistsOne => (2, 2),
            LoopKind::Filter => (NEW_LIST + 1, NEW_LIST + 3),
            LoopKind::Map | LoopKind::SortBy => (NEW_LIST + 1, NEW_LIST + 2),
            LoopKind::TransformMap => (NEW_MAP + 1, 3),
            LoopKind::TransformMapEntry => (NEW_MAP + 1, 2),
        };
        let rounds = self.settle(range).size_or_unknown();
        let all_rounds = rounds.max.saturating_mul(total([filter, body.cost, each_round]));
        self.note_charge(all_rounds, &each.range, rounds);
        let cost = total([range.cost, once, all_rounds]);
        let item = match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => return Operand::costing(cost),
            LoopKind::Filter => Some(self.settle(first)),
            LoopKind::Map | LoopKind::SortBy => Some(body),
            LoopKind::TransformMap | LoopKind::TransformMapEntry => None,
        };
        // The items of the empty list that it starts from have the size 0.
        let entries = item.map(|item| Entries::of_list(Size::up_to(item.size_or_unknown().max)));
        Operand { size: Some(rounds), entries, ..Operand::costing(cost) }
    }

    /// Declares a loop's variables, and gives the first.
    fn bind(&mut self, each: &'e Loop, mut range: Operand) -> Operand {
        let ty = self.checked.type_of(&each.range);
        let is_list = range.entries.map_or(matches!(ty, Type::List(_)), |entries| entries.is_list);
        let (step, size) = match (is_list, &each.second_variable) {
            (true, None) => (Step::Element, range.entries.map(|it| it.value)),
            (true, Some(_)) => (Step::Index, range.entries.map(|it| it.key)),
            (false, _) => (Step::Key, range.entries.map(|it| it.key)),
        };
        let first = Operand { path: self.paths.append(range.path, step), default_size: size, ..Operand::default() };
        self.variables.push((&each.variable, first));
        if let Some(name) = &each.second_variable {
            // The range is read again, when the first variable already hides one of its name.
            if matches!(&each.range.kind, ExprKind::Ident(range) if *range == each.variable) {
                range = first;
            }
            let (path, size) = (self.paths.append(range.path, Step::Element), range.entries.map(|it| it.value));
            self.variables.push((name, Operand { path, default_size: size, ..Operand::default() }));
        }
        Operand { default_size: ty.parts().next().and_then(scalar_size).or(size), ..first }
    }
}
