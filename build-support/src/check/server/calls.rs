//! Resolves a call to the rows of the function table that fit its static types.

use std::ops::Range;

use super::{Checker, Refusal, unresolved};
use crate::functions::{self, Type};
use crate::parse::ast::{Expr, NodeId};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        id: NodeId,
        token: &Range<usize>,
        function: &mut String,
        target: &mut Option<Box<Expr>>,
        args: &mut [Expr],
    ) -> Result<Type, Refusal> {
        if let Err(refusal) = self.resolve_function(token, function, target) {
            // In `http.Client(…).Get(…)`, it is the receiver that cannot be run.
            return Err(match target.as_deref_mut().map(|target| self.node(target)) {
                Some(Err(cause @ (Refusal::Unsupported(_) | Refusal::AlreadyReported)))
                    if self.environment.dialect == functions::Dialect::Kyverno =>
                {
                    cause
                }
                _ => refusal,
            });
        }
        let method = target.is_some();
        // The receiver is checked after the arguments, which inference can tell.
        let mut types: Vec<_> = args.iter_mut().map(|arg| self.node(arg)).collect::<Result<_, _>>()?;
        if let Some(target) = target {
            types.insert(0, self.node(target)?);
        }
        self.choose_overloads(id, function, method, &types).ok_or_else(|| {
            let types: Vec<_> = types.iter().map(|ty| self.inference.conclude(ty)).collect();
            unresolved::no_overload(token, function, method, &types, self.environment.dialect).into()
        })
    }

    /// Notes the overloads that fit these arguments, and gives the call's type if any does.
    pub(super) fn choose_overloads(
        &mut self,
        id: NodeId,
        function: &str,
        method: bool,
        types: &[Type],
    ) -> Option<Type> {
        let (fitting, results): (Vec<_>, Vec<_>) = functions::overloads(function, self.environment.dialect)
            .filter(|overload| overload.method == method)
            .filter_map(|overload| Some((overload, self.inference.apply(&overload.params, &overload.result, types)?)))
            .unzip();
        self.overloads.insert(id, fitting);
        results.into_iter().reduce(merge_results)
    }

    /// Moves a namespace from `target` into the function's name, and refuses a name that is not in the table.
    fn resolve_function(
        &self,
        token: &Range<usize>,
        function: &mut String,
        target: &mut Option<Box<Expr>>,
    ) -> Result<(), Refusal> {
        let dialect = self.environment.dialect;
        let exists = |name: &str| functions::overloads(name, dialect).next().is_some();
        *function = function.trim_start_matches('.').to_owned();
        if let Some(receiver) = target.as_deref()
            && let Some(namespace) = receiver.qualified_name()
        {
            let qualified: String = format!("{namespace}.{function}");
            if qualified == functions::ESCAPE_KEY {
                self.require_mutation(&qualified, &(receiver.span.start..token.end))?;
            }
            if exists(&qualified) {
                (*function, *target) = (qualified, None);
                return Ok(());
            }
            let is_value = namespace.contains('.') || self.lookup(&namespace).is_some();
            let span = receiver.span.start..token.end;
            if !is_value {
                unresolved::refuse_unsupported(&span, &qualified, dialect)?;
            }
            if !is_value && (!exists(function) || unresolved::is_namespace(&namespace, dialect)) {
                return Err(unresolved::no_function(&span, &qualified, dialect).into());
            }
        }
        if exists(function) {
            return Ok(());
        }
        unresolved::refuse_unsupported(token, function, dialect)?;
        Err(unresolved::no_function(token, function, dialect).into())
    }
}

/// The result of a call that may run either of two overloads.
pub(super) fn merge_results(first: Type, second: Type) -> Type {
    if first == second { first } else { Type::Dyn }
}
