//! Holds the mutated object against what a case expects of it: the whole of it, some fields, or whether it changed.

use celadmit_manifest::schema::Type;
use serde_json::Value;

use super::field::Field;
use super::model::Expectation;
use super::path::{Step, fault, follow, steps};
use crate::offline::diff::Diff;
use crate::offline::pipeline::Prepared;
use crate::report::mutation::{self, Shown};
use crate::report::secrets::Censor;

/// The most differences, and the most changes, that a failure shows.
const SHOWN: usize = 40;

#[derive(Default)]
pub(super) struct ExpectedObject {
    /// Whether each request has its [expected object](super::model::Objects::expected).
    has_whole: bool,
    fields: Vec<ExpectedField>,
    is_mutated: Option<bool>,
}

struct ExpectedField {
    path: String,
    steps: Vec<Step>,
    /// Null if the field must be absent.
    value: Value,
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
        Ok(ExpectedObject { has_whole: expect.get("object").is_some(), fields, is_mutated })
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_whole && self.fields.is_empty() && self.is_mutated.is_none()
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

impl Expectation {
    /// Refuses a path that must be absent and that the object's kind cannot have, since a misspelt one would always hold.
    pub(super) fn check_paths(&self, kind: &str, schema: &Type) -> Result<(), String> {
        let mut absent = self.object.fields.iter().filter(|field| field.value.is_null());
        absent.try_for_each(|ExpectedField { path, steps, .. }| match fault(schema, steps) {
            Some(why) => Err(self.location.says(format_args!("no {kind} has `{path}`: {why}"))),
            None => Ok(()),
        })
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

pub(super) fn listed(lines: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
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
