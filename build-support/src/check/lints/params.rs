//! `invalid-param`: an embedded param that the API server would refuse, or would store without some of its fields.

use celadmit::__private::library::regex;
use celadmit::__private::{Context, Value as CelValue};
use celadmit::Scratch;
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Object, Type};
use serde_json::{Map, Value};

use super::Subject;
use crate::check::suggest::did_you_mean;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site};

pub(super) fn check(subject: Subject<'_>, diagnostics: &mut Diagnostics) {
    for param in &subject.loaded.params {
        let Some(kind) = subject.loaded.schemas.find(param.api_version(), param.kind()) else { continue };
        let rules = subject.loaded.definitions.iter().find_map(|crd| openapi(crd, kind)).unwrap_or(&Value::Null);
        let stored = celadmit_manifest::stored(param, &subject.loaded.schemas);
        Walk { diagnostics }.value(&stored, &param.value, (&kind.schema, rules), &Site::new(param, ""));
    }
}

/// A CRD's own schema for a kind. It has the bounds, which the type tree leaves out.
fn openapi<'d>(crd: &'d Document, kind: &Kind) -> Option<&'d Value> {
    let spec = &crd.value["spec"];
    let version = spec["versions"].as_array()?.iter().find(|version| version["name"] == kind.version)?;
    (spec["group"] == kind.group && spec["names"]["kind"] == kind.kind).then(|| &version["schema"]["openAPIV3Schema"])
}

struct Walk<'w> {
    diagnostics: &'w mut Diagnostics,
}

impl Walk<'_> {
    /// `stored` is `written` after pruning and defaulting, which is what the API server validates.
    fn value(&mut self, stored: &Value, written: &Value, (schema, rules): (&Type, &Value), site: &Site) {
        let expected = match (stored, schema) {
            (Value::Null, _) | (_, Type::Any) => return,
            (_, Type::Nullable(inner)) => return self.value(stored, written, (inner, rules), site),
            (Value::Object(members), Type::Object(object)) => {
                return self.object(members, written, (object, rules), site);
            }
            (Value::Object(members), Type::Map(element)) => {
                for (key, member) in members {
                    self.value(member, &written[key], (element, &rules["additionalProperties"]), &site.child(key));
                }
                ""
            }
            (Value::Array(items), Type::List(element)) => {
                for (at, item) in items.iter().enumerate() {
                    self.value(item, &written[at], (element, &rules["items"]), &site.item(at));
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
        if let Some(demand) =
            if expected.is_empty() { broken_bound(stored, rules) } else { Some(format!("be {expected}")) }
        {
            self.diagnostics.push(site.diagnostic(Code::InvalidParam, format!("`{}` must {demand}", site.field())));
        }
    }

    fn object(
        &mut self,
        members: &Map<String, Value>,
        written: &Value,
        (object, rules): (&Object, &Value),
        site: &Site,
    ) {
        for field in object.fields() {
            let (name, child) = (&field.name, site.child(&field.name));
            match members.get(name) {
                Some(member) => self.value(member, &written[name], (&field.schema, &rules["properties"][name]), &child),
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
            self.diagnostics
                .push(near.into_iter().fold(child.key_diagnostic(Code::InvalidParam, message), Diagnostic::with_help));
        }
    }
}

/// What the value must do, if it does not.
fn broken_bound(value: &Value, rules: &Value) -> Option<String> {
    if rules["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
        return Some(format!("be one of {}", rules["enum"]));
    }
    let (measure, low, high, verb, unit) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum", "be", ""),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", "have", " characters"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", "have", " items"),
        Value::Object(members) => (members.len() as f64, "minProperties", "maxProperties", "have", " entries"),
        Value::Null | Value::Bool(_) => return None,
    };
    let bounds: [(&str, f64, &str, [&str; 2]); 2] = [
        (low, -1.0, "exclusiveMinimum", ["at least", "more than"]),
        (high, 1.0, "exclusiveMaximum", ["at most", "less than"]),
    ];
    for (key, direction, exclusive, words) in bounds {
        let (Some(bound), exclusive) = (rules[key].as_f64(), rules[exclusive] == true) else {
            continue;
        };
        if (measure - bound) * direction > 0.0 || (exclusive && measure == bound) {
            return Some(format!("{verb} {} {bound}{unit}", words[usize::from(exclusive)]));
        }
    }
    let (text, pattern, scratch) = (value.as_str()?, rules["pattern"].as_str()?, Scratch::new());
    let fits = regex::matches(&Context::detached(&scratch), &CelValue::text(text), &CelValue::text(pattern)).ok()?;
    (!fits).then(|| format!("match `{pattern}`"))
}
