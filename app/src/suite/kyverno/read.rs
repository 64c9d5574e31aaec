//! Reads a suite's fields and its expected results, by the rules of Go's decoder.

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::status::Status;
use crate::suite::field::Field;
use crate::suite::model::Fixture;

const SUITE_FIELDS: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "policies",
    "exceptions",
    "resources",
    "paramResources",
    "clusterResources",
    "variables",
    "values",
    "userinfo",
    "context",
    "results",
    "checks",
];
/// The fields of a suite that serve only policies which celadmit does not run, and what those do.
const REFUSED_FIELDS: [(&str, &str); 7] = [
    ("jsonPayload", "judge JSON payloads"),
    ("jsonPayloads", "judge JSON payloads"),
    ("httpPayloads", "judge HTTP requests"),
    ("envoyPayloads", "judge Envoy's requests"),
    ("targetResources", "change existing objects"),
    ("apiCallResponses", "call out over HTTP"),
    ("globalContextEntries", "read the global context"),
];
const RESULT_FIELDS: &[&str] = &[
    "policy",
    "rule",
    "result",
    "kind",
    "operation",
    "resources",
    "resourceSpecs",
    "patchedResources",
    "failOnMissingResources",
    "isValidatingPolicy",
    "isMutatingPolicy",
    "isValidatingAdmissionPolicy",
    "isMutatingAdmissionPolicy",
];
const REFUSED_RESULT_FIELDS: [(&str, &str); 6] = [
    ("generatedResource", "generate objects"),
    ("generatedResources", "generate objects"),
    ("cloneSourceResource", "generate objects"),
    ("isGeneratingPolicy", "generate objects"),
    ("isDeletingPolicy", "delete objects"),
    ("isImageValidatingPolicy", "read image registries"),
];
pub(super) const OPERATIONS: [&str; 3] = ["CREATE", "UPDATE", "DELETE"];

/// An item of `results`.
pub(super) struct Expected<'s> {
    pub(super) field: Field<'s>,
    /// Without the namespace that may stand before it, which Kyverno does not look at.
    pub(super) policy: String,
    pub(super) status: Status,
    pub(super) operation: Option<&'static str>,
    /// Whether a resource that `patchedResources` lacks is a failure.
    pub(super) needs_patched: bool,
}

/// The value of a suite, as Kyverno's decoder takes it.
pub(super) fn suite(mut value: Value) -> Value {
    normalise(&mut value, &known(SUITE_FIELDS, &REFUSED_FIELDS));
    let fields = known(RESULT_FIELDS, &REFUSED_RESULT_FIELDS);
    for result in value.get_mut("results").and_then(Value::as_array_mut).into_iter().flatten() {
        normalise(result, &fields);
    }
    value
}

fn known(fields: &[&'static str], refused: &[(&'static str, &str)]) -> Vec<&'static str> {
    fields.iter().copied().chain(refused.iter().map(|(key, _)| *key)).collect()
}

/// To Go, the case of a field's name does not count, and a field that is null or empty is absent.
pub(super) fn normalise(value: &mut Value, known: &[&str]) {
    let Value::Object(members) = value else { return };
    let is_absent = |member: &Value| member.is_null() || member == "" || member.as_array().is_some_and(Vec::is_empty);
    for (key, member) in std::mem::take(members).into_iter().filter(|(_, member)| !is_absent(member)) {
        let spelt = known.iter().find(|known| known.eq_ignore_ascii_case(&key));
        members.insert(spelt.map_or(key, |known| (*known).into()), member);
    }
}

pub(super) fn check_suite(root: &Field<'_>) -> Result<(), String> {
    check_fields(root, SUITE_FIELDS, &REFUSED_FIELDS)
}

fn check_fields(parent: &Field<'_>, fields: &[&'static str], refused: &[(&'static str, &str)]) -> Result<(), String> {
    for (key, what) in refused {
        if let Some(field) = parent.get(key).filter(|field| *field.value != false) {
            let why = format!("`{key}` is for policies that {what}, which celadmit does not run");
            return Err(field.error(format_args!("{why}; leave this to `kyverno test`")));
        }
    }
    parent.only(&known(fields, refused))
}

impl<'s> Expected<'s> {
    pub(super) fn read(field: &Field<'s>) -> Result<Self, String> {
        check_fields(field, RESULT_FIELDS, &REFUSED_RESULT_FIELDS)?;
        let policy = field.text_at("policy")?.ok_or_else(|| field.error("a result needs a `policy`"))?;
        let result = field.get("result").ok_or_else(|| field.error("a result needs a `result`"))?;
        let status = Status::ALL.into_iter().find(|status| result.value == status.word());
        let operation = |own: Field<'_>| {
            OPERATIONS
                .into_iter()
                .find(|name| own.value == name)
                .ok_or_else(|| own.must_be("`CREATE`, `UPDATE` or `DELETE`"))
        };
        Ok(Expected {
            field: field.clone(),
            policy: policy.rsplit('/').next().unwrap_or_default().into(),
            status: status.ok_or_else(|| result.must_be("`pass`, `fail`, `warn`, `error` or `skip`"))?,
            operation: field.get("operation").map(operation).transpose()?,
            needs_patched: field.flag_at("failOnMissingResources")?,
        })
    }
}

/// Where Go expects a string, it takes a number or a boolean for its text.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The file or folder that a field names.
pub(super) fn path(field: &Field<'_>) -> Result<std::path::PathBuf, String> {
    let written = field.text()?;
    match written.starts_with("http://") || written.starts_with("https://") {
        true => Err(field.error(format_args!("celadmit does not fetch {written}; save it, and name the file"))),
        false => Ok(field.folder.join(written)),
    }
}

/// The documents of the file or folder that a field names.
pub(super) fn documents(field: &Field<'_>) -> Result<Vec<Document>, String> {
    let contents = document::read_path(&path(field)?);
    contents.errors.first().map_or(Ok(contents.documents), |error| Err(field.error(error)))
}

/// The objects of the files and folders that are listed at `key`.
pub(super) fn objects(parent: &Field<'_>, key: &str) -> Result<Vec<Fixture>, String> {
    let mut objects = Vec::new();
    for item in parent.items_at(key)? {
        objects.extend(objects_of(&item)?);
    }
    Ok(objects)
}

/// Unlike `Field::fixtures`, it takes a field that is written twice, as Kyverno does.
pub(super) fn objects_of(field: &Field<'_>) -> Result<Vec<Fixture>, String> {
    let fixture = |document| {
        let fixture = Fixture { document, prefix: String::new() };
        match fixture.document.api_version().is_empty() || fixture.document.kind().is_empty() {
            true => Err(fixture.location("").says("an object needs `apiVersion` and `kind`")),
            false => Ok(fixture),
        }
    };
    // A suite may name its own folder.
    let is_object =
        |own: &Document| !document::kyverno::is_suite(own) && !own.api_version().starts_with("cli.kyverno.io/");
    documents(field)?.into_iter().filter(is_object).map(fixture).collect()
}
