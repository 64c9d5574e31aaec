//! Checks literals. Kubernetes wants a list's elements, a map's keys and a map's values each to have one type.

use super::{Checker, Refusal};
use crate::check::checked::Checked;
use crate::functions::Type;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, Item, Literal};

const OPTIONAL_ITEM: &str = "an entry marked `?` must be an optional";

pub(super) fn scalar_type(literal: &Literal) -> Type {
    match literal {
        Literal::Null => Type::Null,
        Literal::Bool(_) => Type::Bool,
        Literal::Int(_) => Type::Int,
        Literal::Uint(_) => Type::Uint,
        Literal::Double(_) => Type::Double,
        Literal::String(_) => Type::String,
        Literal::Bytes(_) => Type::Bytes,
    }
}

impl Checker<'_> {
    pub(super) fn list(&mut self, items: &mut [Item]) -> Result<Type, Refusal> {
        let mut elements = None;
        for item in items {
            let element = self.item(item)?;
            elements = Some(self.inference.join(elements, element));
        }
        Ok(Type::list(elements.unwrap_or_else(|| self.inference.fresh())))
    }

    pub(super) fn map(&mut self, entries: &mut [(Expr, Item)]) -> Result<Type, Refusal> {
        let (mut keys, mut values) = (None, None);
        for (key, item) in entries {
            let key = self.node(key)?;
            keys = Some(self.inference.join(keys, key));
            let value = self.item(item)?;
            values = Some(self.inference.join(values, value));
        }
        let [key, value] = [keys, values].map(|ty| ty.unwrap_or_else(|| self.inference.fresh()));
        Ok(Type::map(key, value))
    }

    pub(super) fn item(&mut self, item: &mut Item) -> Result<Type, Refusal> {
        match (item.optional, self.node(&mut item.value)?) {
            (true, Type::Optional(value)) => Ok(*value),
            (false, ty) | (true, ty @ Type::Dyn) => Ok(ty),
            (true, ty) => Err(self.wrong_type(&item.value, &ty, OPTIONAL_ITEM).into()),
        }
    }
}

/// Refuses a literal of mixed types at or below `expr`. It goes by the final types, and `dyn` matches only `dyn`.
pub(super) fn check_homogeneous(checked: &Checked, expr: &Expr) -> Result<(), ExprError> {
    fn typed<'a>(checked: &'a Checked, item: &'a Item) -> Result<(&'a Expr, &'a Type), ExprError> {
        match (item.optional, checked.type_of(&item.value)) {
            (false, ty) => Ok((&item.value, ty)),
            (true, Type::Optional(ty)) => Ok((&item.value, ty)),
            // The API server fails on an optional entry of type `dyn`, and so does not store the policy.
            (true, ty) => Err(ExprError::new(&item.value.span, format!("{OPTIONAL_ITEM}, but this is `{ty}`"))),
        }
    }
    match &expr.kind {
        // Anything within a call of `format` is exempt, however deep.
        ExprKind::Call { function, .. } if function == "format" => return Ok(()),
        ExprKind::List(items) => alike("a list's elements", items.iter().map(|item| typed(checked, item)))?,
        ExprKind::Map(entries) => {
            alike("a map's keys", entries.iter().map(|(key, _)| Ok((key, checked.type_of(key)))))?;
            alike("a map's values", entries.iter().map(|(_, item)| typed(checked, item)))?;
        }
        _ => {}
    }
    expr.children().into_iter().try_for_each(|child| check_homogeneous(checked, child))
}

fn alike<'a>(
    what: &str,
    members: impl Iterator<Item = Result<(&'a Expr, &'a Type), ExprError>>,
) -> Result<(), ExprError> {
    let mut first = None;
    for member in members {
        let (expr, ty) = member?;
        let wanted: &Type = first.get_or_insert(ty);
        if ty != wanted {
            let message = format!("{what} must have one type: the first is `{wanted}`, but this is `{ty}`");
            return Err(
                ExprError::new(&expr.span, message).help("convert them to one type, or wrap each in `dyn(...)`")
            );
        }
    }
    Ok(())
}
