//! Finds suites and reads them. `suite.schema.json` describes the same format for editors.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use celadmit_manifest::document::{self, Document, gator, kyverno};
use serde_json::Value;

use super::field::Field;
use super::model::{Case, Expectation, ExpectedCause, Fixture, Location, Suite, TestSource, Verdict};
use super::object::ExpectedObject;
use super::pairing;
use crate::offline::subresource;

pub(super) const API_VERSION: &str = crate::offline::SUITE_VERSION;
pub(super) const SUITE_FIELDS: &[&str] =
    &["apiVersion", "kind", "metadata", "now", "validate", "params", "cluster", "cases"];
pub(super) const METADATA_FIELDS: &[&str] = &["name"];
pub(super) const CASE_FIELDS: &[&str] = &[
    "name",
    "object",
    "oldObject",
    "select",
    "operation",
    "subresource",
    "namespace",
    "user",
    "now",
    "validate",
    "params",
    "cluster",
    "expect",
];
pub(super) const USER_FIELDS: &[&str] = &["username", "groups"];
pub(super) const EXPECT_FIELDS: &[&str] = &[
    "verdict",
    "policy",
    "message",
    "messageContains",
    "annotations",
    "error",
    "cause",
    "object",
    "fields",
    "mutated",
    "matched",
];
pub(super) const CAUSE_FIELDS: &[&str] = &["field", "reason", "message", "messageContains"];
pub(super) const CAUSE_REASONS: [&str; 10] = [
    "FieldValueRequired",
    "FieldValueInvalid",
    "FieldValueNotSupported",
    "FieldValueDuplicate",
    "FieldValueForbidden",
    "FieldValueNotFound",
    "FieldValueTooLong",
    "FieldValueTooMany",
    "FieldValueTypeInvalid",
    "InternalError",
];
pub(super) const OPERATIONS: [&str; 4] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

/// The suites and `.rego` files under the paths, each once. A broken suite or case adds to `errors`, and hides no other.
pub(super) fn suites(paths: &[PathBuf], errors: &mut Vec<String>) -> Vec<TestSource> {
    let mut suites = Vec::new();
    let mut seen = HashSet::new();
    for path in paths {
        let listing = kyverno::list_with_suites(path);
        errors.extend(listing.errors.iter().map(ToString::to_string));
        let mut is_empty = listing.errors.is_empty();
        for file in listing.files.iter().chain(&listing.other_files).filter(|file| is_rego(file)) {
            is_empty = false;
            if seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())) {
                suites.push(TestSource::Rules(file.clone()));
            }
        }
        for file in listing.files.iter().filter(|file| !is_rego(file)) {
            let mut contents = document::read_file(file);
            contents.documents.retain(|document| {
                gator::is_suite(document) || kyverno::is_suite(document) || is_meant_as_suite(document)
            });
            is_empty &= contents.documents.is_empty() && contents.errors.is_empty();
            if !seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())) {
                continue;
            }
            errors.extend(contents.errors.iter().map(ToString::to_string));
            for document in contents.documents {
                let folder = file.parent().unwrap_or(Path::new(""));
                if gator::is_suite(&document) {
                    suites.push(TestSource::Gator(document, folder.into()));
                    continue;
                }
                if kyverno::is_suite(&document) {
                    suites.push(TestSource::Kyverno(document, folder.into()));
                    continue;
                }
                match suite(document, folder, errors) {
                    Ok(suite) => suites.push(TestSource::Suite(suite)),
                    Err(error) => errors.push(error),
                }
            }
        }
        if is_empty {
            let what = format!("a suite has `apiVersion: {API_VERSION}` and `kind: Suite`");
            errors.push(format!("{} holds no suite; {what}", path.display()));
        }
    }
    suites
}

fn is_rego(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rego"))
}

fn has_gators_tests(document: &Document) -> bool {
    document.value.pointer("/tests/0/constraint").is_some()
}

/// A suite with a slip in its first lines must be refused, not passed over as some other object.
fn is_meant_as_suite(document: &Document) -> bool {
    let has_cases = document.value.get("cases").is_some();
    (document.api_version().starts_with("celadmit") && !document.configures_celadmit())
        || has_gators_tests(document)
        || (has_cases && matches!(document.kind(), "Suite" | ""))
}

fn suite(mut shell: Document, folder: &Path, errors: &mut Vec<String>) -> Result<Suite, String> {
    let location_of = |field| Location::of(&shell, field);
    if has_gators_tests(&shell) {
        return Err(
            location_of("").says("a suite of gator's has `apiVersion: test.gatekeeper.sh/v1alpha1` and `kind: Suite`")
        );
    }
    // The version comes first, as another version may have other fields.
    if shell.api_version() != API_VERSION {
        let message = format!("unknown suite version {:?}; use `apiVersion: {API_VERSION}`", shell.api_version());
        return Err(location_of("apiVersion").says(message));
    }
    if shell.kind() != "Suite" {
        return Err(location_of("kind").says(format_args!("unknown kind {:?}; use `kind: Suite`", shell.kind())));
    }
    if let Some(field) = shell.duplicate_keys.first() {
        return Err(location_of(field).says(format_args!("duplicate field `{field}`")));
    }
    let value = shell.value.take();
    let root = Field::root(&shell, folder, &value);
    root.only(SUITE_FIELDS)?;
    let mut suite = Suite { name: None, location: root.location(), state: state(&root)?, cases: Vec::new() };
    if let Some(metadata) = root.get("metadata") {
        metadata.only(METADATA_FIELDS)?;
        suite.name = metadata.text_at("name")?;
    }
    let items = root.items_at("cases")?;
    if items.is_empty() {
        return Err(Location::of(&shell, "cases").says("the suite has no case"));
    }
    let (now, validates) = (root.time_at("now")?, root.flag_at("validate")?);
    let mut names = HashSet::new();
    for item in &items {
        match case(item, now, validates) {
            Ok(case) if names.insert(case.name.clone()) => suite.cases.push(case),
            Ok(case) => errors.push(item.error(format_args!("an earlier case is also named {:?}", case.name))),
            Err(error) => errors.push(error),
        }
    }
    Ok(suite)
}

fn state(parent: &Field<'_>) -> Result<Vec<Fixture>, String> {
    let mut fixtures = Vec::new();
    for item in parent.items_at("cluster")?.iter().chain(&parent.items_at("params")?) {
        fixtures.extend(item.fixtures()?);
    }
    Ok(fixtures)
}

fn case(field: &Field<'_>, now: Option<SystemTime>, validates: bool) -> Result<Case, String> {
    field.only(CASE_FIELDS)?;
    let mut case = Case {
        name: field.text_at("name")?.ok_or_else(|| field.error("a case needs a `name`"))?,
        location: field.location(),
        requests: Vec::new(),
        subresource: field.text_at("subresource")?,
        namespace: field.text_at("namespace")?,
        username: None,
        groups: Vec::new(),
        now: field.time_at("now")?.or(now),
        validates: if field.get("validate").is_some() { field.flag_at("validate")? } else { validates },
        state: state(field)?,
        expectation: expectation(&field.get("expect").ok_or_else(|| expects_nothing(field))?)?,
    };
    if let Some(user) = field.get("user") {
        user.only(USER_FIELDS)?;
        case.username = user.text_at("username")?;
        case.groups = user.items_at("groups")?.iter().map(Field::text).collect::<Result<Vec<String>, String>>()?;
    }
    let given = (field.get("object").is_some(), field.get("oldObject").is_some());
    if let Some(operation) = field.get("operation") {
        check_operation(&operation, given, case.subresource.as_deref())?;
    }
    case.requests = pairing::requests(field, case.namespace.as_deref())?;
    if case.expectation.cause.is_some() && case.subresource.is_some() {
        return Err(case
            .expectation
            .location
            .says("a request for a subresource is not validated, so it has no `cause`"));
    }
    if !case.expectation.object.is_empty() && !given.0 && case.subresource.is_none() {
        return Err(case.expectation.location.says("a delete has no object to expect"));
    }
    if case.expectation.cause.is_some() && !(case.validates && given.0) {
        let needs = "a `cause` needs an `object`, and `validate: true` on the case or its suite";
        return Err(case.expectation.location.says(needs));
    }
    Ok(case)
}

/// `given` is whether the case has an object and an old object.
fn check_operation(field: &Field<'_>, given: (bool, bool), subresource: Option<&str>) -> Result<(), String> {
    let name = OPERATIONS.into_iter().find(|name| field.value == name);
    let name = name.ok_or_else(|| field.must_be("`CREATE`, `UPDATE`, `DELETE` or `CONNECT`"))?;
    if let Some(subresource) = subresource {
        let only = subresource::operation(subresource);
        let refusal =
            format!("there is no {name} of a subresource `{subresource}`; mend its name, or leave `operation` out");
        return if name == only { Ok(()) } else { Err(field.error(refusal)) };
    }
    if name == "CONNECT" {
        return Err(field.error("CONNECT takes a `subresource`: `exec`, `attach`, `portforward` or `proxy`"));
    }
    let needed = (name != "DELETE", name != "CREATE");
    if given == needed {
        return Ok(());
    }
    let article = |is_needed| if is_needed { "an" } else { "no" };
    Err(field.error(format_args!("{name} takes {} `object` and {} `oldObject`", article(needed.0), article(needed.1))))
}

fn expects_nothing(field: &Field<'_>) -> String {
    field.error("the case expects nothing; give it `expect: allow`, `warn` or `deny`")
}

fn expectation(field: &Field<'_>) -> Result<Expectation, String> {
    let verdict_field = match field.value {
        Value::Null => return Err(expects_nothing(field)),
        Value::Object(_) => field.only(EXPECT_FIELDS).map(|()| field.get("verdict"))?,
        _ => Some(field.clone()),
    };
    let mut annotations = Vec::new();
    if let Some(map) = field.get("annotations") {
        for (key, value) in map.entries()? {
            annotations.push((key.to_owned(), value.text()?));
        }
    }
    let is_error = field.flag_at("error")?;
    let is_matched = field.get("matched").map(|_| field.flag_at("matched")).transpose()?;
    let mut expectation = Expectation {
        location: field.location(),
        verdict: verdict_field.as_ref().map(verdict).transpose()?,
        policy: field.text_at("policy")?,
        message: field.text_at("message")?,
        message_part: field.text_at("messageContains")?,
        annotations,
        is_error,
        is_matched,
        cause: field.get("cause").as_ref().map(cause).transpose()?,
        object: ExpectedObject::read(field)?,
    };
    if is_matched == Some(false) {
        if expectation.needs_violation() || expectation.cause.is_some() {
            return Err(field.error("`matched: false` expects `allow`, since only a policy that matches can object"));
        }
        expectation.verdict = Some(Verdict::Allow);
    }
    match (&expectation.cause, expectation.verdict, expectation.concerns_policies()) {
        (None, None, false) if expectation.object.is_empty() => Err(expects_nothing(field)),
        (Some(_), Some(Verdict::Allow | Verdict::Warn), _) | (Some(_), _, true) => {
            Err(field.error("only `verdict: deny` may stand beside `cause`, since no policy sees an invalid object"))
        }
        _ => Ok(expectation),
    }
}

fn cause(field: &Field<'_>) -> Result<ExpectedCause, String> {
    field.only(CAUSE_FIELDS)?;
    if let Some(reason) = field.get("reason").filter(|reason| !CAUSE_REASONS.iter().any(|known| reason.value == known))
    {
        return Err(reason.must_be(&format!("one of `{}`", CAUSE_REASONS.join("`, `"))));
    }
    Ok(ExpectedCause {
        field: field.text_at("field")?,
        reason: field.text_at("reason")?,
        message: field.text_at("message")?,
        message_part: field.text_at("messageContains")?,
    })
}

fn verdict(field: &Field<'_>) -> Result<Verdict, String> {
    let named = Verdict::ALL.into_iter().find(|verdict| field.value == verdict.word());
    named.ok_or_else(|| field.must_be("`allow`, `warn` or `deny`"))
}
