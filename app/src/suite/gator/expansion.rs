//! A test's ExpansionTemplates, which make of an object those that it would generate, such as a Deployment's Pod.

use serde_json::{Value, json};

use super::files;
use super::request::{kind_of, text};
use crate::offline;
use crate::suite::field::Field;
use crate::suite::model::Fixture;

/// Templates that lead round in a circle would generate objects without end.
const MAX_GENERATED: usize = 1_000;

#[derive(Default)]
pub(super) struct Expansions(Vec<Fixture>);

/// An object that was generated.
pub(super) struct Generated<'e> {
    /// The name of the ExpansionTemplate.
    pub(super) template: &'e str,
    pub(super) object: Value,
}

impl Expansions {
    pub(super) fn read(test: &Field<'_>) -> Result<Self, String> {
        let Some(field) = test.get("expansion").filter(|field| field.value != "") else { return Ok(Self::default()) };
        let mut templates: Vec<Fixture> = Vec::new();
        for template in files::objects(&field)? {
            let document = &template.document;
            if (offline::group(document), document.kind()) != ("expansion.gatekeeper.sh", "ExpansionTemplate") {
                return Err(field.must_be("the path of a file that holds only ExpansionTemplates"));
            }
            let is_empty = |value: &Value| [Value::Null, json!(""), json!([]), json!({})].contains(value);
            for required in ["metadata/name", "spec/applyTo", "spec/templateSource", "spec/generatedGVK"] {
                if document.value.pointer(&format!("/{required}")).is_none_or(is_empty) {
                    let field = required.replace('/', ".");
                    return Err(template.location(&field).says(format_args!("an ExpansionTemplate needs `{field}`")));
                }
            }
            templates.retain(|earlier| earlier.document.name() != document.name());
            templates.push(template);
        }
        Ok(Self(templates))
    }

    /// What an object generates, and what those generate in turn.
    pub(super) fn expand(&self, object: &Value) -> Result<Vec<Generated<'_>>, String> {
        let (mut all, mut next) = (self.children(object)?, 0);
        while let Some(parent) = all.get(next) {
            if all.len() > MAX_GENERATED {
                return Err(format!("it expands to over {MAX_GENERATED} objects; do the templates form a cycle?"));
            }
            all.extend(self.children(&parent.object)?);
            next += 1;
        }
        Ok(all)
    }

    fn children(&self, parent: &Value) -> Result<Vec<Generated<'_>>, String> {
        let mut children = Vec::new();
        for Fixture { document, .. } in &self.0 {
            let (template, spec) = (document.name(), &document.value["spec"]);
            if applies(spec, parent) {
                let object = generate(spec, parent).ok_or_else(|| {
                    format!("the ExpansionTemplate {template:?} finds no object at {}", spec["templateSource"])
                })?;
                children.push(Generated { template, object });
            }
        }
        Ok(children)
    }
}

fn applies(spec: &Value, object: &Value) -> bool {
    spec["applyTo"].as_array().into_iter().flatten().any(|entry| {
        (["groups", "versions", "kinds"].into_iter().zip(kind_of(object)))
            .all(|(key, own)| entry[key].as_array().into_iter().flatten().any(|listed| listed == own))
    })
}

fn generate(spec: &Value, parent: &Value) -> Option<Value> {
    let source = text(&spec["templateSource"]).split('.').try_fold(parent, |at, key| at.get(key))?;
    let mut object = source.as_object()?.clone();
    let [group, version, kind] = ["group", "version", "kind"].map(|key| text(&spec["generatedGVK"][key]));
    let api_version = if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") };
    let mut metadata = source["metadata"].as_object().cloned().unwrap_or_default();
    metadata.insert("name".into(), format!("{}-{kind}", text(&parent["metadata"]["name"])).to_lowercase().into());
    match text(&parent["metadata"]["namespace"]) {
        "" => metadata.remove("namespace"),
        namespace => metadata.insert("namespace".into(), namespace.into()),
    };
    let set = [("apiVersion", api_version.into()), ("kind", kind.into()), ("metadata", metadata.into())];
    object.extend(set.map(|(key, value)| (key.to_owned(), value)));
    Some(object.into())
}
