//! `invalid-param`: an embedded param that the API server would refuse, or would store without some of its fields.

use celadmit::__private::library::bounds::Measure;
use celadmit::__private::library::regex;
use celadmit::__private::{Context, Value as CelValue};
use celadmit::Scratch;
use celadmit_manifest::schema::{Object, OpenApi, Type};
use serde_json::{Map, Value};

use super::LintInput;
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    for param in &input.loaded.params {
        let Some(kind) = input.loaded.schemas.find(param.api_version(), param.kind()) else { continue };
        let stored = celadmit_manifest::stored(param, &input.loaded.schemas);
        let described = (&kind.schema, kind.openapi.as_deref());
        Validator { diagnostics }.value(&stored, &param.value, described, &Site::new(param, ""));
    }
}

/// A value's type, and in a custom resource its schema, which has the bounds.
type Described<'s, T> = (&'s T, Option<&'s OpenApi>);

struct Validator<'w> {
    diagnostics: &'w mut Diagnostics,
}

impl Validator<'_> {
    /// `stored` is `written` after pruning and defaulting, which is what the API server validates.
    fn value(&mut self, stored: &Value, written: &Value, (schema, rules): Described<'_, Type>, site: &Site) {
        let expected = match (stored, schema) {
            (Value::Null, _) | (_, Type::Any) => return,
            (_, Type::Nullable(inner)) => return self.value(stored, written, (inner, rules), site),
            (Value::Object(members), Type::Object(object)) => {
                return self.object(members, written, (object, rules), site);
            }
            (Value::Object(members), Type::Map(element)) => {
                for (key, member) in members {
                    self.value(member, &written[key], (element, rules.and_then(OpenApi::element)), &site.child(key));
                }
                ""
            }
            (Value::Array(items), Type::List(element)) => {
                for (at, item) in items.iter().enumerate() {
                    self.value(item, &written[at], (element, rules.and_then(OpenApi::element)), &site.item(at));
                }
                ""
            }
            (Value::Number(number), Type::Int | Type::IntOrString)
                if number.as_f64().is_some_and(|it| it.fract() == 0.0) =>
            {
                ""
            }
            (Value::Bool(_), Type::Bool) | (Value::Number(_), Type::Double | Type::Quantity) => "",
            (_, Type::Object(_) | Type::Map(_)) => "an object",
            (_, Type::List(_)) => "a list",
            (_, Type::Bool) => "true or false",
            (_, Type::Int) => "an integer",
            (_, Type::Double) => "a number",
            (Value::String(_), _) => "",
            _ => "a string; put it in quotes",
        };
        let demand = if expected.is_empty() {
            rules.and_then(|rules| broken_rule(stored, rules))
        } else {
            Some(format!("be {expected}"))
        };
        if let Some(demand) = demand {
            self.diagnostics.push(site.diagnostic(Code::InvalidParam, format!("`{}` must {demand}", site.field())));
        }
    }

    fn object(
        &mut self,
        members: &Map<String, Value>,
        written: &Value,
        (object, rules): Described<'_, Object>,
        site: &Site,
    ) {
        for field in object.fields() {
            let (name, child) = (&field.name, site.child(&field.name));
            let rules = rules.and_then(|rules| rules.property(name));
            match members.get(name) {
                Some(member) => self.value(member, &written[name], (&field.schema, rules), &child),
                None if field.required => {
                    self.diagnostics
                        .push(child.diagnostic(Code::InvalidParam, format!("`{}` is required", child.field())));
                }
                None => {}
            }
        }
        let keys = written.as_object().into_iter().flat_map(Map::keys);
        for key in keys.filter(|key| object.field(key).is_none() && !object.preserves_unknown_fields()) {
            let child = site.child(key);
            let message = format!("the schema has no field `{}`, so the API server would drop it", child.field());
            let near = did_you_mean(key, object.fields().iter().map(|field| field.name.as_str()));
            self.diagnostics.push(child.key_diagnostic(Code::InvalidParam, message).maybe_help(near));
        }
    }
}

/// What the value must do, if it does not.
fn broken_rule(value: &Value, rules: &OpenApi) -> Option<String> {
    if let Some(choices) = rules.values.as_deref().filter(|choices| !choices.contains(value)) {
        return Some(format!("be one of {}", Value::from(choices)));
    }
    let (measure, measured, verb, unit) = match value {
        Value::Number(number) => (Measure::Number, number.as_f64()?, "be", ""),
        Value::String(text) => (Measure::Length, text.chars().count() as f64, "have", " characters"),
        Value::Array(items) => (Measure::Items, items.len() as f64, "have", " items"),
        Value::Object(members) => (Measure::Properties, members.len() as f64, "have", " entries"),
        Value::Null | Value::Bool(_) => return None,
    };
    for bound in rules.bounds.iter().filter(|bound| bound.measure == measure) {
        if bound.excludes(measured.partial_cmp(&bound.limit)?) {
            let words = if bound.is_upper { ["at most", "less than"] } else { ["at least", "more than"] };
            return Some(format!("{verb} {} {}{unit}", words[usize::from(bound.is_exclusive)], bound.limit));
        }
    }
    let (text, pattern, scratch) = (value.as_str()?, rules.pattern.as_deref()?, Scratch::new());
    let fits = regex::matches(&Context::detached(&scratch), &CelValue::text(text), &CelValue::text(pattern)).ok()?;
    (!fits).then(|| format!("match `{pattern}`"))
}
