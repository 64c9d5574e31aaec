//! Holds the mutated object against what a case expects of it: the whole of it, some fields, or whether it changed.

use serde_json::Value;

use super::field::Field;
use super::model::Fixture;
use crate::offline::diff::Diff;
use crate::offline::pipeline::Prepared;
use crate::report::mutation::{self, Shown};
use crate::report::secrets::Censor;

/// The most differences, and the most changes, that a failure shows.
const SHOWN: usize = 40;

#[derive(Default)]
pub(super) struct ExpectedObject {
    /// A manifest, which gets its defaults as any other.
    pub(super) whole: Option<Fixture>,
    fields: Vec<ExpectedField>,
    is_mutated: Option<bool>,
}

struct ExpectedField {
    path: String,
    steps: Vec<Step>,
    /// Null if the field must be absent.
    value: Value,
}

#[derive(Debug, PartialEq)]
enum Step {
    /// A map's key, or a list's index.
    Key(String),
    /// The first item of a list in which this field has this value.
    Item(String, String),
}

impl ExpectedObject {
    pub(super) fn read(expect: &Field<'_>) -> Result<Self, String> {
        let mut fields = Vec::new();
        if let Some(map) = expect.get("fields") {
            for (path, field) in map.entries()? {
                let form = "must be a path such as `spec.containers[0].image` or `spec.containers[name=app].image`";
                let steps = steps(path).ok_or_else(|| field.error(format_args!("`{path}` {form}")))?;
                fields.push(ExpectedField { path: path.into(), steps, value: field.value.clone() });
            }
            if fields.is_empty() {
                return Err(map.must_be("a map of at least one path to its value"));
            }
        }
        let is_mutated = expect.get("mutated").map(|_| expect.flag_at("mutated")).transpose()?;
        Ok(ExpectedObject { whole: expect.fixture_at("object")?, fields, is_mutated })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.whole.is_none() && self.fields.is_empty() && self.is_mutated.is_none()
    }

    /// How the object differs, as lines. `whole` is the expected manifest with its defaults.
    pub(super) fn differences(&self, prepared: &Prepared, whole: Option<&Value>, censor: &Censor) -> Vec<String> {
        let (actual, mutations) = (&prepared.admitted.object, &prepared.mutations);
        let is_opaque = mutations.applied().any(|policy| censor.is_read_by(policy));
        let mut lines = Vec::new();
        match self.is_mutated {
            Some(true) if !mutations.is_changed => lines.push("expected a mutation, and nothing changed".to_owned()),
            Some(false) if mutations.is_changed => lines.push("expected no mutation, and the object changed".into()),
            _ => {}
        }
        if let Some(whole) = whole {
            let diff = Diff::between(&in_stock_order(whole), &in_stock_order(actual));
            lines.extend((!diff.changes.is_empty()).then(|| "the object differs (- expected, + actual):".to_owned()));
            lines.extend(listed(diff.changes.iter().map(|change| Shown::of(change, censor, is_opaque).line())));
        }
        for ExpectedField { path, steps, value } in &self.fields {
            let found = steps.iter().try_fold(actual, follow).unwrap_or(&Value::Null);
            let shown = |value: &Value| match value {
                Value::Null => "no such field".to_owned(),
                _ => censor
                    .value_at(path.trim_start_matches('[').replace(']', "").as_str(), value, is_opaque)
                    .to_string(),
            };
            if found != value {
                lines.push(format!("{path}: expected {}, found {}", shown(value), shown(found)));
            }
        }
        if !lines.is_empty() {
            lines.extend(changes(prepared, censor));
        }
        lines
    }
}

/// What each policy did.
fn changes(prepared: &Prepared, censor: &Censor) -> Vec<String> {
    let mut lines = Vec::new();
    for changed in mutation::changes(&prepared.mutations, censor) {
        lines.push(format!("note: {} changed:", changed.policy.unwrap_or("the stock admission plugins")));
        lines.extend(listed(changed.changes.iter().map(Shown::line)));
    }
    lines
}

fn listed(lines: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = (lines.len() > SHOWN).then(|| format!("and {} more", lines.len() - SHOWN));
    lines.take(SHOWN).chain(more).map(|line| format!("  {line}"))
}

/// The stock plugins append a pod's token and tolerations before the policies run, but after all that an expected
/// manifest has. So those go last on both sides.
fn in_stock_order(object: &Value) -> Value {
    let mut object = object.clone();
    let put_last = |list: Option<&mut Value>, field: &str, prefix: &str| {
        if let Some(Value::Array(items)) = list {
            items.sort_by_key(|item| item[field].as_str().is_some_and(|text| text.starts_with(prefix)));
        }
    };
    if object["kind"] == "Pod"
        && let Some(spec) = object.get_mut("spec")
    {
        put_last(spec.get_mut("volumes"), "name", "kube-api-access-");
        put_last(spec.get_mut("tolerations"), "key", "node.kubernetes.io/not-ready");
        put_last(spec.get_mut("tolerations"), "key", "node.kubernetes.io/unreachable");
        for list in ["containers", "initContainers"] {
            for container in spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                put_last(container.get_mut("volumeMounts"), "name", "kube-api-access-");
            }
        }
    }
    object
}

fn steps(path: &str) -> Option<Vec<Step>> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (text, after) = match rest.strip_prefix('[') {
            Some(inner) => inner.split_once(']')?,
            None => {
                let word = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
                word.split_at(word.find(['.', '[', ']', '=']).unwrap_or(word.len()))
            }
        };
        steps.push(match text.split_once('=') {
            _ if text.is_empty() => return None,
            Some((field, value)) => Step::Item(field.into(), value.into()),
            None => Step::Key(text.into()),
        });
        rest = after;
    }
    (!steps.is_empty()).then_some(steps)
}

fn follow<'v>(value: &'v Value, step: &Step) -> Option<&'v Value> {
    match (value, step) {
        (Value::Array(items), Step::Key(index)) => items.get(index.parse::<usize>().ok()?),
        (Value::Array(items), Step::Item(field, wanted)) => items.iter().find(|item| match &item[field] {
            Value::String(text) => text == wanted,
            other => wanted.parse::<Value>().is_ok_and(|wanted| wanted == *other),
        }),
        (_, Step::Key(key)) => value.get(key),
        (_, Step::Item(start, end)) => value.get(format!("{start}={end}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{follow, steps};

    #[test]
    fn a_path_names_keys_indexes_and_items() {
        let object = json!({"labels": {"a.b/c": "x"}, "list": [{"name": "a", "port": 1}, {"name": "b.c", "port": 2}]});
        for (path, value) in [
            ("labels[a.b/c]", Some(json!("x"))),
            ("list[1].port", Some(json!(2))),
            ("list[name=b.c].port", Some(json!(2))),
            ("list[port=1].name", Some(json!("a"))),
            ("list[2]", None),
            ("list[name=z].port", None),
        ] {
            assert_eq!(steps(path).unwrap().iter().try_fold(&object, follow), value.as_ref(), "{path}");
        }
        for path in ["", ".a", "a.", "a..b", "a[", "a[]", "a[0]b", "a]", "a=b"] {
            assert_eq!(steps(path), None, "{path}");
        }
    }
}
