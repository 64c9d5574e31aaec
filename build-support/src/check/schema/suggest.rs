//! Guesses what was meant by a field that a schema does not have.

use std::collections::{BTreeSet, VecDeque};

use celadmit_manifest::schema::{Object, Type, Version};

use crate::diagnostic::did_you_mean;

/// A CronJob's containers, at `jobTemplate.spec.template.spec`, are the deepest that people lose their way to.
const MAX_DETOUR: usize = 4;
const MAX_LISTED: usize = 12;

/// The help for reading `field` from one of `objects`, none of which has it.
pub(crate) fn instead_of(field: &str, objects: &[Object]) -> Option<String> {
    let known: BTreeSet<_> = objects.iter().flat_map(Object::fields).map(|own| own.name.as_str()).collect();
    in_other_versions(field, objects)
        .or_else(|| unescaped(field, &known).map(|key| format!("a policy sees names unescaped: write `['{key}']`")))
        .or_else(|| did_you_mean(field, known.iter().copied()))
        .or_else(|| further_down(field, objects).map(|path| format!("did you mean `{path}`?")))
        .or_else(|| {
            let listed = Vec::from_iter(known.iter().copied()).join("`, `");
            (1..=MAX_LISTED).contains(&known.len()).then(|| format!("the fields are `{listed}`"))
        })
}

fn in_other_versions(field: &str, objects: &[Object]) -> Option<String> {
    let versions: BTreeSet<_> = objects.iter().flat_map(|object| object.versions_with(field)).collect();
    let (first, last) = versions.first().zip(versions.last())?;
    let span = if *last == Version::NEWEST { format!("from {first} on") } else { format!("up to {last}") };
    Some(format!(
        "Kubernetes has this field {span}: compile for such a version, or annotate the policy with \
         `celadmit.dev/allow: unknown-field`"
    ))
}

/// The field for which this is the spelling in a CRD's own validation rules.
fn unescaped<'a>(field: &str, known: &BTreeSet<&'a str>) -> Option<&'a str> {
    let plain = field.replace("__dash__", "-").replace("__dot__", ".").replace("__slash__", "/");
    known.get(plain.trim_matches('_')).copied().filter(|_| field.contains("__"))
}

/// The shortest path to a field of this name in the objects below.
fn further_down(field: &str, objects: &[Object]) -> Option<String> {
    let mut queue: VecDeque<_> = objects.iter().map(|object| (Vec::new(), object)).collect();
    while let Some((path, object)) = queue.pop_front() {
        for child in object.fields() {
            let longer = [path.as_slice(), &[child.name.as_str()]].concat();
            match &child.schema {
                _ if child.name == field => return Some(longer.join(".")),
                Type::Object(inner) if path.len() < MAX_DETOUR => queue.push_back((longer, inner)),
                _ => {}
            }
        }
    }
    None
}
