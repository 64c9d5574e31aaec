//! Checks what only Kyverno's environment has and no row can say: cel-go's macros, and the objects within `request`.

use std::ops::Range;

use super::objects::REQUEST;
use super::{Checker, Refusal};
use crate::functions::Type;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, Item, Literal};

impl Checker<'_> {
    /// Puts in the place of a node what it stands for. The parser cannot, since it does not know the dialect.
    pub(super) fn expand(&self, expr: &mut Expr) -> Result<(), ExprError> {
        match &mut expr.kind {
            ExprKind::Call { function, target: Some(target), args } => {
                match (target.qualified_name().as_deref(), function.as_str()) {
                    (Some("cel"), "bind") => expr.kind = binding(std::mem::take(args), &expr.span)?,
                    (Some("math"), "least" | "greatest") if args.len() > 2 => {
                        // The namespace joins the function's name, which leaves its id free.
                        let items = args.drain(..).map(|value| Item { value, optional: false }).collect();
                        let (span, token) = (expr.span.clone(), expr.token.clone());
                        args.push(Expr { id: target.id, span, token, kind: ExprKind::List(items) });
                    }
                    _ => {}
                }
            }
            ExprKind::Select { operand, field, optional } if self.is_object_of_request(operand, field) => {
                let kind = ExprKind::Ident(field.clone());
                expr.kind = if *optional {
                    let object = Expr { id: operand.id, span: expr.span.clone(), token: expr.token.clone(), kind };
                    ExprKind::Call { function: "optional.of".into(), target: None, args: vec![object] }
                } else {
                    kind
                };
            }
            // One that is absent is null.
            ExprKind::Has { operand, field } if self.is_object_of_request(operand, field) => {
                expr.kind = ExprKind::Literal(Literal::Bool(true));
            }
            _ => {}
        }
        Ok(())
    }

    fn is_object_of_request(&self, operand: &Expr, field: &str) -> bool {
        if let ExprKind::Call { function, target: None, args } = &operand.kind
            && let ("dyn", [inner]) = (function.as_str(), &args[..])
        {
            return self.is_object_of_request(inner, field);
        }
        matches!(field, "object" | "oldObject")
            && operand.qualified_name().is_some_and(|name| name == "request")
            && !self.locals.iter().any(|local| local.0 == "request" || local.0 == field)
    }

    /// At run time `request` holds neither object, so each selection that `expand` has left is refused.
    pub(super) fn refuse_object_of(&self, container: &Type, field: &str, span: &Range<usize>) -> Result<(), Refusal> {
        if self.environment.is_kyverno() && *container == REQUEST && matches!(field, "object" | "oldObject") {
            let mistake = ExprError::new(span, format!("celadmit cannot read the request's `{field}` in this way"));
            return Err(Refusal::Unsupported(mistake.help(format!("write `{field}`"))));
        }
        Ok(())
    }

    pub(super) fn bind(&mut self, target: &mut Expr, variable: &str, body: &mut Expr) -> Result<Type, Refusal> {
        let value = self.node(target)?;
        self.locals.push((variable.to_owned(), value));
        let result = self.node(body)?;
        self.locals.pop();
        Ok(self.inference.resolve(&result))
    }
}

fn binding(args: Vec<Expr>, span: &Range<usize>) -> Result<ExprKind, ExprError> {
    match <[Expr; 3]>::try_from(args) {
        Ok([Expr { kind: ExprKind::Ident(variable), .. }, target, body]) if !variable.starts_with('.') => {
            Ok(ExprKind::Bind { target: Box::new(target), variable, body: Box::new(body) })
        }
        _ => Err(ExprError::new(span, "wrong arguments for the macro `cel.bind`")
            .help("write `cel.bind(name, value, expression)`")),
    }
}
