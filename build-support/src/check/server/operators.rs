//! Checks the operators that are syntax and not rows of the function table: `.`, `[]`, `&&`, `||` and `?:`.

use std::ops::Range;

use super::calls::merge_results;
use super::{Checker, Refusal};
use crate::functions::Type;
use crate::parse::ExprError;
use crate::parse::ast::Expr;

pub(super) const KEY: Type = Type::Parameter(0);
pub(super) const VALUE: Type = Type::Parameter(1);

impl Checker<'_> {
    pub(super) fn select(
        &mut self,
        operand: &mut Expr,
        field: &str,
        optional: bool,
        token: &Range<usize>,
    ) -> Result<Type, Refusal> {
        let operand = self.node(operand)?;
        let (container, optional) = match self.inference.resolve(&operand) {
            Type::Optional(container) => (*container, true),
            container => (container, optional),
        };
        self.refuse_object_of(&container, field, token)?;
        let selected = match container {
            Type::Map(_, value) => *value,
            Type::Object(_) => self.environment.field(&container, field, token)?,
            Type::Custom(object) => object.field(field, self.environment.dialect.minor(), token)?,
            Type::Dyn | Type::Parameter(_) => {
                self.inference.unify(&Type::Dyn, &container);
                Type::Dyn
            }
            _ => {
                let shown = self.inference.conclude(&container);
                let method = crate::functions::overloads(field, self.environment.dialect).next().is_some();
                return Err(ExprError::new(token, format!("cannot select `{field}`: `{shown}` has no fields"))
                    .maybe_help(method.then(|| format!("to call the function, write `{field}(...)`")))
                    .into());
            }
        };
        Ok(if optional { Type::optional(selected) } else { selected })
    }

    /// Kyverno takes an empty field of a service account for absent. Here that is a map, which has both fields.
    pub(super) fn refuse_presence(&self, operand: &Expr, field: &str, token: &Range<usize>) -> Result<(), Refusal> {
        if self
            .types
            .get(&operand.id)
            .is_none_or(|ty| self.inference.conclude(ty) != Type::Object("user.ServiceAccount"))
        {
            return Ok(());
        }
        let error = ExprError::new(token, format!("celadmit cannot test whether a service account has `{field}`"));
        Err(Refusal::Unsupported(error.help(format!("it is empty for any other user: compare `.{field}` with `''`"))))
    }

    pub(super) fn index(&mut self, operand: &mut Expr, key: &mut Expr, optional: bool) -> Result<Type, Refusal> {
        let args = [self.node(operand)?, self.node(key)?];
        let (list, map) = (Type::list(VALUE), Type::map(KEY, VALUE));
        // The order is the API server's. The first that fits settles an operand whose type is still unknown.
        let mut signatures = [
            [list.clone(), Type::Int],
            [map.clone(), KEY],
            [Type::optional(list), Type::Int],
            [Type::optional(map), KEY],
        ];
        if optional {
            signatures.swap(1, 2);
        }
        let results = signatures.iter().filter_map(|params| {
            let wrapped = optional || matches!(params[0], Type::Optional(_));
            self.inference.apply(params, &if wrapped { Type::optional(VALUE) } else { VALUE }, &args)
        });
        results.reduce(merge_results).ok_or_else(|| {
            let [container, index] = args.map(|ty| self.inference.conclude(&ty));
            let help = matches!(container, Type::Object(_) | Type::Custom(_)).then_some("select its fields with a dot");
            ExprError::new(&key.span, format!("cannot index `{container}` with `{index}`")).maybe_help(help).into()
        })
    }

    pub(super) fn logical(&mut self, left: &mut Expr, right: &mut Expr, role: &str) -> Result<Type, Refusal> {
        let (left_type, right_type) = (self.node(left)?, self.node(right)?);
        self.require_bool(left, &left_type, role)?;
        self.require_bool(right, &right_type, role)?;
        Ok(Type::Bool)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &mut Expr,
        then: &mut Expr,
        otherwise: &mut Expr,
    ) -> Result<Type, Refusal> {
        let condition_type = self.node(condition)?;
        let branches = [self.node(then)?, self.node(otherwise)?];
        self.require_bool(condition, &condition_type, "a condition")?;
        self.either(&branches).ok_or_else(|| {
            let [first, second] = branches.map(|ty| self.inference.conclude(&ty));
            ExprError::new(&otherwise.span, format!("the branches of `?:` differ in type: `{first}` and `{second}`"))
                .help("give both one type, or wrap one in `dyn(...)`")
                .into()
        })
    }

    /// The type of a choice between two values.
    pub(super) fn either(&mut self, branches: &[Type; 2]) -> Option<Type> {
        self.inference.apply(&[VALUE, VALUE], &VALUE, branches)
    }
}
