//! Defaults and checks a constraint's parameters by its template's OpenAPI schema.
//!
//! Constraints arrive at run time, where neither `celadmit-manifest` nor serde_json is linked. So this reads the schema
//! as a constant value, and the compiler calls it for the constraints that it embeds.

use bumpalo::Bump;

use crate::languages::cel;
use crate::languages::cel::bounds::Measure;
use crate::languages::context::Context;
use crate::languages::rego::{Shown, compare, equal, get};
use crate::program::binding::Problem;
use crate::values::{Map, Scratch, Value};

/// Far deeper than any schema.
const MAX_DEPTH: usize = 100;

/// A template's `openAPIV3Schema`.
#[derive(Clone, Copy, Debug)]
pub struct Schema<'a> {
    /// Null if it has none.
    pub value: &'a Value<'a>,
    /// Whether a cluster would drop the fields that it does not name.
    pub prunes: bool,
    /// [`matches_pattern`], if the schema has a `pattern`. Naming it links the regex engine.
    pub matches: Option<fn(&str, &str) -> bool>,
}

impl Schema<'_> {
    /// It takes any parameters as they are.
    pub(crate) const NONE: Schema<'static> = Schema { value: &Value::Null, prunes: false, matches: None };
}

/// Whether a pattern finds something in a text.
pub fn matches_pattern(pattern: &str, text: &str) -> bool {
    let scratch = Scratch::new();
    cel::regex::matches(&Context::detached(&scratch), &Value::text(text), &Value::text(pattern)).unwrap_or(false)
}

/// Whether a value is defaulted before it is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defaults {
    /// As by the API server, which also drops the nulls that are not allowed.
    Applied,
    /// As by gator.
    Ignored,
}

pub(super) struct Checker<'a> {
    schema: Schema<'a>,
    arena: &'a Bump,
    pub defaults: Defaults,
    /// Checks a value by further keywords of its schema.
    pub further: fn(&Value<'_>, &Value<'_>) -> Option<String>,
    pub problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    pub fn new(schema: Schema<'a>, arena: &'a Bump) -> Self {
        Checker { schema, arena, defaults: Defaults::Applied, further: |_, _| None, problems: Vec::new() }
    }

    /// The value with its defaults, and without nulls that are not allowed.
    pub fn complete(&mut self, value: &Value<'a>, schema: &'a Value<'a>, path: &str, depth: usize) -> Value<'a> {
        if schema.entries().is_empty() || depth > MAX_DEPTH {
            return *value;
        }
        let arena = self.arena;
        let completed = match *value {
            Value::List(items) => {
                let item = |(at, item)| self.complete(item, schema.at("items"), &format!("{path}[{at}]"), depth + 1);
                Value::List(arena.alloc_slice_fill_iter(items.iter().enumerate().map(item)))
            }
            Value::Map(map) => self.object(map, schema, path, depth),
            _ => *value,
        };
        if let Some(message) = self.fault(&completed, schema, depth) {
            self.problems.push(Problem { field: path.into(), message });
        }
        completed
    }

    fn object(&mut self, map: &Map<'a>, schema: &'a Value<'a>, path: &str, depth: usize) -> Value<'a> {
        let (properties, others) = (schema.at("properties"), schema.at("additionalProperties"));
        let applies_defaults = self.defaults == Defaults::Applied;
        let absent = (properties.entries().iter())
            .filter(|(key, of)| applies_defaults && map.get(key).is_none() && !of.at("default").is_null())
            .map(|(key, of)| (*key, *of.at("default")));
        let mut entries = Vec::new();
        for (key, mut member) in map.entries().iter().copied().chain(absent) {
            let name = key.as_str().unwrap_or_default();
            let field = format!("{path}.{name}");
            let own = if properties.at(name).is_null() { others } else { properties.at(name) };
            if applies_defaults && member.is_null() && !own.entries().is_empty() && !own.is_true_at("nullable") {
                member = *own.at("default");
                if member.is_null() {
                    continue;
                }
            }
            entries.push((key, self.complete(&member, own, &field, depth + 1)));
        }
        Value::Map(Map::build(self.arena, &entries))
    }

    /// What is wrong with the value itself. Its members have been checked.
    fn fault(&self, value: &Value<'a>, schema: &'a Value<'a>, depth: usize) -> Option<String> {
        let is_integer =
            matches!(*value, Value::Int(_)) || matches!(*value, Value::Double(number) if number.fract() == 0.0);
        let (wanted, fits) = match schema.str_at("type") {
            _ if value.is_null() && schema.is_true_at("nullable") => return None,
            _ if schema.is_true_at("x-kubernetes-int-or-string") => {
                ("an integer or a string", is_integer || value.as_str().is_some())
            }
            "string" => ("a string; put it in quotes", value.as_str().is_some()),
            "integer" => ("an integer", is_integer),
            "number" => ("a number", is_number(value)),
            "boolean" => ("true or false", matches!(value, Value::Bool(_))),
            "array" => ("a list", matches!(value, Value::List(_))),
            "object" => ("an object", matches!(value, Value::Map(_))),
            _ => ("", true),
        };
        let choices = schema.at("enum").items();
        let missing = || (schema.at("required").items().iter()).find(|key| get(value, key).is_none());
        if !fits {
            Some(format!("must be {wanted}"))
        } else if !choices.is_empty() && !choices.iter().any(|choice| equal(choice, value)) {
            Some(format!("must be one of {}", Shown(schema.at("enum"))))
        } else if let Some(key) = matches!(value, Value::Map(_)).then(missing).flatten() {
            Some(format!("lacks the required field {}", Shown(key)))
        } else if let (Some(pattern), Some(text), Some(matches)) =
            (schema.at("pattern").as_str(), value.as_str(), self.schema.matches)
            && !matches(pattern, text)
        {
            Some(format!("must match the pattern {pattern:?}"))
        } else {
            out_of_bounds(value, schema)
                .or_else(|| (self.further)(value, schema))
                .or_else(|| self.combined(value, schema, depth))
        }
    }

    fn combined(&self, value: &Value<'a>, schema: &'a Value<'a>, depth: usize) -> Option<String> {
        let meets = |part: &&'a Value<'a>| {
            let mut trial = Checker { problems: Vec::new(), ..*self };
            trial.complete(value, part, "", depth + 1);
            trial.problems.is_empty()
        };
        let holds = |keyword: &&str| {
            let (part, parts) = (schema.at(keyword), schema.at(keyword).items());
            match (*keyword, parts.iter().filter(meets).count()) {
                _ if part.is_null() => true,
                ("allOf", met) => met == parts.len(),
                ("anyOf", met) => met > 0,
                ("oneOf", met) => met == 1,
                _ => !meets(&part),
            }
        };
        let broken = ["allOf", "anyOf", "oneOf", "not"].into_iter().find(|keyword| !holds(keyword))?;
        Some(format!("does not meet the schema's `{broken}`"))
    }
}

fn out_of_bounds(value: &Value<'_>, schema: &Value<'_>) -> Option<String> {
    let size = Value::Int(value.size().and_then(|size| i64::try_from(size).ok()).unwrap_or_default());
    let (measure, measured) = match value {
        Value::Str(..) => (Measure::Length, &size),
        Value::List(_) => (Measure::Items, &size),
        Value::Map(_) => (Measure::Properties, &size),
        _ if is_number(value) => (Measure::Number, value),
        _ => return None,
    };
    let number = |keyword: &str| Some(schema.at(keyword)).filter(|limit| is_number(limit));
    let mut bounds = measure.bounds(number, |keyword| schema.is_true_at(keyword));
    let bound = bounds.find(|bound| bound.excludes(compare(measured, bound.limit)))?;
    Some(format!("is beyond the schema's `{}` of {}", bound.keyword, Shown(bound.limit)))
}

fn is_number(value: &Value<'_>) -> bool {
    matches!(value, Value::Int(_) | Value::Double(_))
}
