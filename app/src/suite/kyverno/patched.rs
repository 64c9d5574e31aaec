//! Holds a mutated resource against its like in `patchedResources`.

use std::collections::HashMap;

use celadmit_manifest::document::Document;
use serde_json::Value;

use super::evaluate::{Engine, Mutated};
use super::policies::Kind;
use super::{read, resource};
use crate::offline::ClusterState;
use crate::offline::diff::Diff;
use crate::report::mutation::Shown;
use crate::report::secrets::Censor;
use crate::suite::field::Field;
use crate::suite::object::listed;

/// The objects of a result's `patchedResources`, by [`key`].
pub(super) struct Patched(HashMap<[String; 4], Document>);

fn key(object: &Value) -> [String; 4] {
    let metadata = &object["metadata"];
    [&object["apiVersion"], &object["kind"], &metadata["namespace"], &metadata["name"]].map(read::text)
}

impl Patched {
    pub(super) fn read(field: &Field<'_>, state: &ClusterState) -> Result<Self, String> {
        let mut all = HashMap::new();
        for mut document in read::objects_of(field)?.into_iter().map(|fixture| fixture.document) {
            document.value = resource::as_loaded(&document, state);
            all.entry(key(&document.value)).or_insert(document);
        }
        Ok(Patched(all))
    }

    /// How the object differs, as lines. `None` if there is nothing to hold it against.
    pub(super) fn differences(&self, mutated: &Mutated, engine: &Engine<'_>) -> Option<Vec<String>> {
        let expected = self.0.get(&key(&mutated.object))?;
        let tested = &engine.policies.tested;
        // As in an API server, an object gets its defaults after a MutatingAdmissionPolicy. So both sides get them.
        let needs_defaults = tested.iter().any(|own| own.kind == Kind::MutatingAdmission);
        let [before, after] = [&expected.value, &mutated.object].map(|object| {
            let mut document = expected.clone();
            // An empty `status` would keep the defaults of a status from one side.
            document.value = comparable(object.clone());
            comparable(if needs_defaults {
                celadmit_manifest::stored(&document, &engine.state.schemas)
            } else {
                document.value
            })
        });
        let censor = Censor::of([&expected.value, &mutated.object]).and(&engine.state.secrets);
        let mut mutating = tested.iter().filter(|own| own.kind.is_mutating()).flat_map(|own| &own.parts);
        let is_opaque = mutating.any(|policy| mutated.censor.is_read_by(policy));
        let changes = Diff::between(&before, &after).changes;
        let place = format!("{}:{}", expected.file.name, expected.line);
        let title = (!changes.is_empty()).then(|| format!("the object differs from {place} (- expected, + actual):"));
        let lines = listed(changes.iter().map(|change| Shown::of(change, &censor, is_opaque).line()));
        Some(title.into_iter().chain(lines).collect())
    }
}

/// Without the labels that Kyverno puts on what it generates, and without all that is null or empty.
fn comparable(mut object: Value) -> Value {
    if let Some(Value::Object(labels)) = object.pointer_mut("/metadata/labels") {
        labels.retain(|key, value| {
            !(key.starts_with("generate.kyverno.io/") || (key == "app.kubernetes.io/managed-by" && value == "kyverno"))
        });
    }
    tidy(&mut object);
    object
}

/// Says whether anything is left.
fn tidy(value: &mut Value) -> bool {
    match value {
        Value::Null => return false,
        Value::Array(items) => items.retain_mut(tidy),
        Value::Object(members) => members.retain(|_, member| tidy(member)),
        // To Go, 1.0 is 1.
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|own| own.fract() == 0.0 && own.abs() < 1e15);
            whole.into_iter().for_each(|whole| *number = (whole as i64).into());
        }
        _ => {}
    }
    !(value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|members| members.is_empty()))
}
