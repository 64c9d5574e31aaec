//! Checks `Object{…}` and `JSONPatch{…}`. To the API server an `Object` type has every field, and each is `dyn`.

use std::ops::Range;

use super::{Checker, Refusal};
use crate::functions::Type;
use crate::parse::ExprError;
use crate::parse::ast::FieldInit;

impl Checker<'_> {
    pub(super) fn initializer(
        &mut self,
        type_name: &str,
        fields: &mut [FieldInit],
        token: &Range<usize>,
    ) -> Result<Type, Refusal> {
        self.require_mutation(type_name, token)?;
        if self.locals.iter().any(|local| local.0 == type_name) {
            let mistake = ExprError::new(token, format!("`{type_name}` is a variable here, and not a type"));
            return Err(mistake.help("rename the variable").into());
        }
        let built = Type::built(type_name);
        for field in fields {
            let (found, wanted) =
                (self.item(&mut field.item)?, self.environment.field(&built, &field.name, &field.token)?);
            if !self.inference.unify(&wanted, &found) {
                let rule = format!("`{}` of a `{type_name}` must be a `{wanted}`", field.name);
                return Err(self.wrong_type(&field.item.value, &found, &rule).into());
            }
        }
        Ok(built)
    }

    /// Refuses a name that only a mutation has, anywhere else.
    pub(super) fn require_mutation(&self, name: &str, span: &Range<usize>) -> Result<(), ExprError> {
        if self.section.is_mutation() || self.environment.is_mutating_policy {
            return Ok(());
        }
        if self.environment.is_kyverno() {
            return Err(ExprError::new(span, format!("`{name}` exists only in a MutatingPolicy")));
        }
        Err(ExprError::new(span, format!("`{name}` exists only in the `mutations` of a MutatingAdmissionPolicy"))
            .help("not even that policy's variables and match conditions have it"))
    }
}
