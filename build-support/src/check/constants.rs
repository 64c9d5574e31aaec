//! What the API server does with constants when it makes a program of a checked expression. It folds literal lists and
//! maps and conversions of constants, and compiles literal regular expressions; where that fails, it refuses the policy.

use celadmit::__private::library::regex;
use celadmit::__private::{Context, Fault, Map, Value};
use celadmit::Scratch;

use super::checked::Checked;
use crate::functions::{Entry, Type, table};
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, Item, Literal};

/// The value of an expression that the API server folds, and so never charges for. It may be an error.
pub(crate) fn fold<'a>(cx: &Context<'a>, checked: &Checked, expr: &Expr) -> Option<Value<'a>> {
    let item = |item: &Item| if item.optional { None } else { fold(cx, checked, &item.value) };
    Some(match &expr.kind {
        ExprKind::Literal(literal) => match literal {
            Literal::Null => Value::Null,
            Literal::Bool(truth) => Value::Bool(*truth),
            Literal::Int(number) => Value::Int(*number),
            Literal::Uint(number) => Value::Uint(*number),
            Literal::Double(number) => Value::Double(*number),
            Literal::String(text) => Value::text(cx.arena().alloc_str(text)),
            Literal::Bytes(bytes) => Value::Bytes(cx.arena().alloc_slice_copy(bytes)),
        },
        ExprKind::Ident(name) if matches!(checked.type_of(expr), Type::Of(_)) => Value::Type(type_name(name)?),
        ExprKind::List(items) => {
            Value::List(cx.arena().alloc_slice_copy(&items.iter().map(item).collect::<Option<Vec<Value<'a>>>>()?))
        }
        ExprKind::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| Some((fold(cx, checked, key)?, item(value)?)));
            Value::Map(Map::build(cx.arena(), &entries.collect::<Option<Vec<_>>>()?))
        }
        ExprKind::Call { function, target: None, args } => match &args[..] {
            [_, list] if function == "@in" && is_resolved(checked, expr) => {
                matches!(fold(cx, checked, list)?, Value::List([])).then_some(Value::Bool(false))?
            }
            [arg] => {
                let function = CONVERSIONS.into_iter().find(|name| name == function)?;
                convert(cx, function, fold(cx, checked, arg)?)
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Whether the checker settled on one overload for a call.
fn is_resolved(checked: &Checked, call: &Expr) -> bool {
    checked.overloads.get(&call.id).is_some_and(|overloads| overloads.len() == 1)
}

const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

fn convert<'a>(cx: &Context<'a>, function: &'static str, value: Value<'a>) -> Value<'a> {
    let mut rows = table().iter().filter(|overload| overload.function == function);
    let converted = rows.find_map(|overload| overload.call(cx, &[&value]));
    converted.unwrap_or_else(|| Value::Error(cx.mismatch(function, &[&value])))
}

fn type_name(name: &str) -> Option<&'static str> {
    const NAMES: [&str; 13] = [
        "bool",
        "bytes",
        "double",
        "int",
        "list",
        "map",
        "null_type",
        "optional_type",
        "string",
        "type",
        "uint",
        "google.protobuf.Duration",
        "google.protobuf.Timestamp",
    ];
    let of_libraries = table().iter().filter_map(|overload| match overload.result {
        Type::Opaque { name, .. } => Some(name),
        _ => None,
    });
    NAMES.into_iter().chain(of_libraries).find(|known| *known == name)
}

/// The first reason for which an expression cannot become a program.
pub(crate) fn refusal(checked: &Checked) -> Option<ExprError> {
    let scratch = Scratch::new();
    Search { cx: Context::detached(&scratch), checked }.visit(&checked.expr).err()
}

struct Search<'c, 'a> {
    cx: Context<'a>,
    checked: &'c Checked,
}

impl<'a> Search<'_, 'a> {
    fn fold(&self, expr: &Expr) -> Option<Value<'a>> {
        fold(&self.cx, self.checked, expr)
    }

    fn visit(&self, expr: &Expr) -> Result<(), ExprError> {
        expr.children().into_iter().try_for_each(|child| self.visit(child))?;
        self.own_fault(expr).map_or(Ok(()), Err)
    }

    fn own_fault(&self, expr: &Expr) -> Option<ExprError> {
        match &expr.kind {
            ExprKind::Ident(name) if matches!(self.checked.type_of(expr), Type::Of(_)) && type_name(name).is_none() => {
                Some(ExprError::new(&expr.span, format!("`{name}` holds a type, which a variable cannot")))
            }
            ExprKind::Index { key, .. } => match self.fold(key)? {
                Value::Bool(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Str(..) => None,
                other => Some(ExprError::new(
                    &key.span,
                    format!("a constant of type {} cannot be an index", other.type_name()),
                )),
            },
            ExprKind::Map(_) => (self.fold(expr)?.entries().iter())
                .any(|entry| matches!(entry.0, Value::Bytes(_)))
                .then(|| ExprError::new(&expr.span, "bytes cannot be the key of a map")),
            ExprKind::Call { function, target, args } => match self.fold(expr) {
                Some(Value::Error(fault)) => Some(self.always_fails(expr, fault)),
                _ => self.bad_pattern(expr, function, target.as_deref(), args),
            },
            _ => None,
        }
    }

    fn always_fails(&self, expr: &Expr, fault: Fault<'_>) -> ExprError {
        ExprError::new(&expr.span, format!("this constant cannot be converted: {fault}"))
            .help("the API server converts constants when the policy is created, even where they would never be used")
    }

    fn bad_pattern(&self, call: &Expr, function: &str, target: Option<&Expr>, args: &[Expr]) -> Option<ExprError> {
        matches!(self.checked.overloads.get(&call.id)?.first()?.entry, Entry::Regex { .. }).then_some(())?;
        // One of the API server's checks takes the first argument of `matches(text, pattern)` for the pattern.
        let mistaken = args.first().filter(|first| function == "matches" && matches!(first.kind, ExprKind::Literal(_)));
        target.into_iter().chain(args).nth(1).into_iter().chain(mistaken).find_map(|pattern| {
            let why = regex::validate(self.fold(pattern)?.as_str()?).err()?;
            Some(ExprError::new(&pattern.span, format!("this is no valid regular expression: {why}")))
        })
    }
}
