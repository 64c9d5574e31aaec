//! Recognises CEL's macros among calls. A macro's name with another number of arguments is an ordinary call.

use super::ExprError;
use super::ast::{Expr, ExprKind, Loop, LoopKind};

/// The name that cel-go keeps for a comprehension's accumulator.
const ACCUMULATOR: &str = "__result__";

/// Each comprehension: its name and kind, how many variables it binds, and whether a filter may follow them.
const LOOPS: &[(&str, LoopKind, usize, bool)] = &[
    ("all", LoopKind::All, 1, false),
    ("all", LoopKind::All, 2, false),
    ("exists", LoopKind::Exists, 1, false),
    ("exists", LoopKind::Exists, 2, false),
    ("exists_one", LoopKind::ExistsOne, 1, false),
    ("exists_one", LoopKind::ExistsOne, 2, false),
    ("existsOne", LoopKind::ExistsOne, 1, false),
    ("existsOne", LoopKind::ExistsOne, 2, false),
    ("filter", LoopKind::Filter, 1, false),
    ("map", LoopKind::Map, 1, true),
    ("sortBy", LoopKind::SortBy, 1, false),
    ("transformList", LoopKind::Map, 2, true),
    ("transformMap", LoopKind::TransformMap, 2, true),
    ("transformMapEntry", LoopKind::TransformMapEntry, 2, true),
];

/// The names of all macros.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    LOOPS.iter().map(|row| row.0).chain(["has", "optMap", "optFlatMap"])
}

/// How the macro `name` is written, if there is one.
pub(crate) fn usage(name: &str) -> Option<String> {
    match name {
        "has" => return Some("has(object.field)".to_owned()),
        "optMap" | "optFlatMap" => return Some(format!("optional.{name}(x, expression)")),
        _ => {}
    }
    let &(_, _, variables, _) = LOOPS.iter().find(|row| row.0 == name)?;
    Some(format!("list.{name}({}, expression)", if variables == 1 { "x" } else { "i, x" }))
}

/// The macro that this call spells, or else the call.
pub(super) fn recognise(function: String, target: Option<Expr>, mut args: Vec<Expr>) -> Result<ExprKind, ExprError> {
    let count = args.len();
    let comprehension = LOOPS.iter().find(|&&(name, _, variables, filters)| {
        name == function && (count == variables + 1 || (filters && count == variables + 2))
    });
    let last = args.pop();
    match (function.as_str(), target, last, comprehension) {
        ("has", None, Some(argument), _) if count == 1 => presence_test(argument),
        ("optMap" | "optFlatMap", Some(target), Some(body), _) if count == 2 => Ok(ExprKind::OptMap {
            target: Box::new(target),
            variable: args.iter().map(simple_name).collect::<Result<String, ExprError>>()?,
            body: Box::new(body),
            flat: function == "optFlatMap",
        }),
        (_, Some(range), Some(body), Some(&(_, kind, variables, _))) => {
            let filter = if args.len() > variables { args.pop() } else { None };
            let mut names = loop_variables(&args)?;
            let second_variable = if variables == 2 { names.pop() } else { None };
            let variable = names.pop().unwrap_or_default();
            Ok(ExprKind::Loop(Box::new(Loop { kind, range, variable, second_variable, filter, body })))
        }
        (_, target, last, _) => {
            args.extend(last);
            Ok(ExprKind::Call { function, target: target.map(Box::new), args })
        }
    }
}

fn presence_test(argument: Expr) -> Result<ExprKind, ExprError> {
    let help = match argument.kind {
        // cel-go holds a presence test as a selection, so `has(has(a.b))` is `has(a.b)`.
        ExprKind::Select { operand, field, optional: false } | ExprKind::Has { operand, field } => {
            return Ok(ExprKind::Has { operand, field });
        }
        ExprKind::Select { .. } => "drop the last `?`, or write `a.?b.hasValue()`",
        ExprKind::Index { .. } => "test for a key with `'key' in map`",
        _ => "write `has(object.field)`; to test a variable, compare it with `null`",
    };
    Err(ExprError::new(&argument.span, "the argument of `has` must end in a field selection").help(help))
}

fn loop_variables(args: &[Expr]) -> Result<Vec<String>, ExprError> {
    let mut names = Vec::new();
    for argument in args {
        let name = simple_name(argument)?;
        if name == ACCUMULATOR {
            return Err(ExprError::new(&argument.span, format!("`{name}` is reserved for the macro's own use")));
        }
        if names.contains(&name) {
            return Err(ExprError::new(&argument.span, format!("both variables are named `{name}`")));
        }
        names.push(name);
    }
    Ok(names)
}

fn simple_name(argument: &Expr) -> Result<String, ExprError> {
    match &argument.kind {
        ExprKind::Ident(name) if !name.starts_with('.') => Ok(name.clone()),
        _ => {
            Err(ExprError::new(&argument.span, "this argument names the macro's variable, so it must be a plain name"))
        }
    }
}
