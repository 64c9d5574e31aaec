//! Reads a suite, and the files that it names, by gator's rules.

use std::path::Path;

use celadmit_manifest::document::{Document, Error, gator};
use serde_json::Value;

use crate::offline;
use crate::suite::field::Field;
use crate::suite::model::Fixture;

/// The fields of a suite for which kubectl's YAML takes all that gator's does, and `skip: yes` too.
const FLAGS: [&str; 3] = ["skip", "invalid", "violations"];
/// The fields that hold lists of tests, cases and assertions.
const LISTS: [&str; 3] = ["tests", "cases", "assertions"];

/// The value of a suite, as gator's decoder takes it.
pub(super) fn suite(document: &Document) -> Value {
    let mut value = gator::reread(document).unwrap_or_else(|| document.value.clone());
    normalise(&mut value, &document.value);
    value
}

/// To Go, a field that is null is absent, and the case of a field's name does not count.
fn normalise(value: &mut Value, as_kubectl: &Value) {
    let Value::Object(members) = value else { return };
    for (written, mut member) in std::mem::take(members).into_iter().filter(|(_, member)| !member.is_null()) {
        let key = if written == "apiVersion" { written.clone() } else { written.to_ascii_lowercase() };
        match (&mut member, &as_kubectl[&written]) {
            (Value::String(_), flag @ Value::Bool(_)) if FLAGS.contains(&key.as_str()) => member = flag.clone(),
            (Value::Array(items), others) if LISTS.contains(&key.as_str()) => {
                items.iter_mut().enumerate().for_each(|(index, item)| normalise(item, &others[index]));
            }
            _ => {}
        }
        members.insert(key, member);
    }
}

/// The objects of a case's `object`, of an item of its `inventory`, or of a test's `expansion`.
pub(super) fn objects(field: &Field<'_>) -> Result<Vec<Fixture>, String> {
    read(field, gator::read_objects)
}

/// The first object in the file that a test names, which must be of the given group.
pub(super) fn first(test: &Field<'_>, key: &str, group: &str) -> Result<Fixture, String> {
    let field = test.get(key).ok_or_else(|| test.error(format_args!("a test needs a `{key}`")))?;
    (read(&field, |path| gator::read_first(path).map(Vec::from_iter))?.into_iter().next())
        .filter(|first| offline::group(&first.document) == group)
        .ok_or_else(|| field.must_be(&format!("the path of a {key}, whose API group is {group}")))
}

fn read(field: &Field<'_>, reader: fn(&Path) -> Result<Vec<Document>, Error>) -> Result<Vec<Fixture>, String> {
    // Unlike gator, we also take a folder or an inline object.
    let named = field.value.as_str().filter(|path| !path.is_empty()).map(|path| field.folder.join(path));
    let Some(path) = named.filter(|path| !path.is_dir()) else { return field.fixtures() };
    let documents = reader(&path).map_err(|error| field.error(error))?;
    if documents.is_empty() {
        return Err(field.error(format_args!("{} holds no object", path.display())));
    }
    let fixture = |document| {
        let fixture = Fixture { document, prefix: String::new() };
        match fixture.document.duplicate_keys.first() {
            Some(field) => Err(fixture.location(field).says(format_args!("duplicate field `{field}`"))),
            None if fixture.document.kind().is_empty() => Err(fixture.location("").says("an object needs a `kind`")),
            None => Ok(fixture),
        }
    };
    documents.into_iter().map(fixture).collect()
}
