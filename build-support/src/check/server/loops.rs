//! Checks the macros that bind a variable. Each gets the type that the API server gives to its expansion.

use std::ops::Range;

use super::operators::{KEY, VALUE};
use super::{Checker, Refusal, unresolved};
use crate::functions::{self, SORT_BY_KEYS, Type};
use crate::parse::ast::{Expr, Loop, LoopKind, NodeId};

impl Checker<'_> {
    pub(super) fn comprehension(&mut self, id: NodeId, token: &Range<usize>, each: &mut Loop) -> Result<Type, Refusal> {
        let dialect = self.environment.dialect;
        if each.kind == LoopKind::SortBy && functions::overloads(SORT_BY_KEYS, dialect).next().is_none() {
            return Err(unresolved::too_new(token, "sortBy", SORT_BY_KEYS, dialect.minor()).into());
        }
        let range = self.node(&mut each.range)?;
        let (first, second) = self.variable_types(each, &range)?;
        let outer = self.locals.len();
        self.locals.push((each.variable.clone(), first.clone()));
        self.locals.extend(each.second_variable.clone().map(|name| (name, second)));
        let filter = each.filter.as_mut().map(|filter| self.node(filter)).transpose()?;
        let body = self.node(&mut each.body)?;
        self.locals.truncate(outer);

        let result = match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne | LoopKind::Filter => {
                self.require_bool(&each.body, &body, "a predicate")?;
                if each.kind == LoopKind::Filter { Type::list(first) } else { Type::Bool }
            }
            LoopKind::SortBy if matches!(self.inference.resolve(&range), Type::Map(..)) => {
                return Err(self.wrong_type(&each.range, &range, "only a list can be sorted").into());
            }
            LoopKind::SortBy => self
                .choose_overloads(id, SORT_BY_KEYS, true, &[range, Type::list(body.clone())])
                .ok_or_else(|| self.wrong_type(&each.body, &body, "a sort key must be of a type that `<` can order"))?,
            LoopKind::Map => Type::list(body),
            LoopKind::TransformMap => Type::map(first, body),
            LoopKind::TransformMapEntry => {
                let entries = Type::map(KEY, VALUE);
                self.inference
                    .apply(std::slice::from_ref(&entries), &entries, std::slice::from_ref(&body))
                    .ok_or_else(|| self.wrong_type(&each.body, &body, "`transformMapEntry` must yield a map"))?
            }
        };
        if let (Some(filter), Some(ty)) = (&each.filter, filter) {
            self.require_bool(filter, &ty, "a filter")?;
        }
        Ok(self.inference.resolve(&result))
    }

    /// The types of the first variable and, if there is one, the second.
    fn variable_types(&mut self, each: &Loop, range: &Type) -> Result<(Type, Type), Refusal> {
        match self.inference.resolve(range) {
            Type::List(element) if each.second_variable.is_some() => Ok((Type::Int, *element)),
            Type::List(element) => Ok((*element, Type::Dyn)),
            Type::Map(key, value) => Ok((*key, *value)),
            unknown @ (Type::Dyn | Type::Parameter(_)) => {
                self.inference.unify(&Type::Dyn, &unknown);
                Ok((Type::Dyn, Type::Dyn))
            }
            other => Err(self
                .wrong_type(&each.range, &other, "only a list or a map can be iterated")
                .maybe_help(matches!(other, Type::Optional(_)).then_some("give it a default with `.orValue([])`"))
                .into()),
        }
    }

    pub(super) fn optional_map(
        &mut self,
        target: &mut Expr,
        variable: &str,
        body: &mut Expr,
        flat: bool,
    ) -> Result<Type, Refusal> {
        let target_type = self.node(target)?;
        let value = (self.inference.apply(&[Type::optional(VALUE)], &VALUE, std::slice::from_ref(&target_type)))
            .ok_or_else(|| self.wrong_type(target, &target_type, "only an optional can be mapped this way"))?;
        self.locals.push((variable.to_owned(), value));
        let body_type = self.node(body)?;
        self.locals.pop();

        let mapped = self.inference.resolve(&body_type);
        let present = if flat { mapped } else { Type::optional(mapped) };
        let absent = Type::optional(self.inference.fresh());
        self.either(&[present, absent])
            .ok_or_else(|| self.wrong_type(body, &body_type, "`optFlatMap` must yield an optional").into())
    }
}
