//! Words for a call that nothing in the function table fits.

use std::ops::Range;

use super::Refusal;
use crate::diagnostic::did_you_mean;
use crate::functions::{self, Dialect, Type, kyverno};
use crate::parse::{ExprError, macros};

/// What other languages call a function, and what to write in CEL.
const ELSEWHERE: &[(&[&str], &str)] = &[
    (&["len", "length", "count"], "use `size`"),
    (&["toLowerCase", "toLower", "lower"], "use `lowerAscii`"),
    (&["toUpperCase", "toUpper", "upper"], "use `upperAscii`"),
    (&["any", "some"], "use `exists`"),
    (&["every"], "use `all`"),
    (&["includes", "containsKey"], "use the `in` operator"),
    (&["keys"], "`map.map(k, k)` gives the keys"),
    (&["values"], "`map.map(k, map[k])` gives the values"),
    (&["now"], "an admission policy cannot read the clock"),
];

/// The namespaces of CEL's libraries, in Kubernetes or not. They tell `sets.contains` from a misspelt receiver.
const NAMESPACES: &[&str] =
    &["base64", "cel", "format", "ip", "jsonpatch", "lists", "math", "optional", "regex", "sets", "strings"];

pub(super) fn is_namespace(name: &str, dialect: Dialect) -> bool {
    NAMESPACES.contains(&name) || (dialect == Dialect::Kyverno && kyverno::NAMESPACES.contains(&name))
}

/// Refuses a function that Kyverno has and celadmit cannot run.
pub(super) fn refuse_unsupported(span: &Range<usize>, name: &str, dialect: Dialect) -> Result<(), Refusal> {
    let is_meant = |listed: &&str| *listed == name || name.split('.').next() == Some(listed);
    match kyverno::REFUSED.iter().find(|row| dialect == Dialect::Kyverno && row.0.iter().any(is_meant)) {
        Some((_, help)) => {
            Err(Refusal::Unsupported(ExprError::new(span, format!("celadmit cannot run `{name}`")).help(*help)))
        }
        None => Ok(()),
    }
}

pub(super) fn no_function(span: &Range<usize>, name: &str, dialect: Dialect) -> ExprError {
    if let Some(usage) = macros::usage(name) {
        return ExprError::new(span, format!("wrong arguments for the macro `{name}`"))
            .help(format!("write `{usage}`"));
    }
    if functions::overloads(name, Dialect::Kubernetes(u8::MAX)).next().is_some() {
        return too_new(span, name, name, dialect.minor());
    }
    let known = functions::table().iter().filter(|it| dialect.accepts(it) && it.function != functions::WITH_FIELD);
    let names = known.map(|overload| overload.function).chain(macros::names());
    let help = match ELSEWHERE.iter().find(|row| row.0.contains(&name)) {
        Some((_, help)) => Some((*help).to_owned()),
        None => did_you_mean(name, names),
    };
    ExprError::new(span, format!("unknown or unsupported function `{name}`")).maybe_help(help)
}

/// `name` is `function`, or a macro that calls it, and only a later version has it.
pub(super) fn too_new(span: &Range<usize>, name: &str, function: &str, minor: u8) -> ExprError {
    let since = functions::overloads(function, Dialect::Kubernetes(u8::MAX)).map(|overload| overload.since).min();
    ExprError::new(span, format!("Kubernetes 1.{minor} does not accept `{name}` in a new policy"))
        .maybe_help(since.map(|since| format!("it needs `--kubernetes 1.{since}` or later")))
}

pub(super) fn no_overload(span: &Range<usize>, name: &str, method: bool, args: &[Type], dialect: Dialect) -> ExprError {
    let symbol = name.trim_matches(['_', '@']);
    if symbol != name {
        let operands: Vec<_> = args.iter().map(|ty| format!("`{ty}`")).collect();
        return ExprError::new(span, format!("`{symbol}` cannot be applied to {}", operands.join(" and ")))
            .maybe_help(operator_help(symbol, args));
    }
    let forms: Vec<_> = functions::overloads(name, dialect)
        .map(|overload| signature(name, overload.method, &overload.params))
        .collect();
    ExprError::new(span, format!("there is no function `{}`", signature(name, method, args)))
        .help(format!("`{name}` can be called as `{}`", forms.join("`, `")))
}

fn operator_help(symbol: &str, args: &[Type]) -> Option<&'static str> {
    let number = |ty: &Type| matches!(ty, Type::Int | Type::Uint | Type::Double);
    Some(match (symbol, args) {
        (_, [Type::Optional(_), ..] | [_, Type::Optional(_)]) => "unwrap the optional with `.orValue(...)`",
        ("in", [Type::String, Type::String]) => "to search a string, use `contains`",
        ("in", _) => return None,
        ("==" | "!=", [Type::Null, _] | [_, Type::Null]) => "this type is never null: test a field with `has(...)`",
        ("+", [Type::String, _] | [_, Type::String]) => "convert with `string(...)`",
        (_, [left, right]) if number(left) && number(right) && left != right => {
            "convert one side with `int(...)`, `uint(...)` or `double(...)`"
        }
        ("<" | "<=" | ">" | ">=", [Type::Opaque { variant: "Quantity" | "Semver", .. }, _]) => {
            "use `isLessThan`, `isGreaterThan` or `compareTo`"
        }
        _ => return None,
    })
}

fn signature(name: &str, method: bool, types: &[Type]) -> String {
    let mut shown = types.iter().map(Type::to_string);
    let receiver = if method { shown.next().unwrap_or_default() + "." } else { String::new() };
    format!("{receiver}{name}({})", shown.collect::<Vec<String>>().join(", "))
}
