//! Makes a case's requests of the objects that it names: picks among them, and pairs each with its old and its expected one.

use std::collections::HashMap;

use super::field::Field;
use super::model::{Fixture, Objects};
use crate::offline;

pub(super) const SELECT_FIELDS: &[&str] = &["kind", "name", "namespace"];

/// A group, a kind, a namespace and a name.
type Identity<'f> = [&'f str; 4];

struct Pairing<'c> {
    case: &'c Field<'c>,
    /// That of an object that names none.
    namespace: &'c str,
    /// A subresource's object may be of another kind than the stored one.
    has_subresource: bool,
}

/// At least one, or an error. A case of one object and one old object pairs them whatever their names.
pub(super) fn requests(case: &Field<'_>, namespace: Option<&str>) -> Result<Vec<Objects>, String> {
    let has_subresource = case.get("subresource").is_some();
    let pairing = Pairing { case, namespace: namespace.unwrap_or("default"), has_subresource };
    let (new, old) = (case.objects_at("object")?, case.objects_at("oldObject")?);
    let expected = case.get("expect").map(|expect| expect.objects_at("object")).transpose()?.unwrap_or_default();
    if has_subresource && old.is_empty() {
        return Err(
            case.error("a case with a `subresource` needs an `oldObject`: the stored object that the request is for")
        );
    }
    // One body that names nothing, such as the options of `exec`, goes to each stored object.
    let is_shared = has_subresource && matches!(&new[..], [only] if only.document.name().is_empty());
    let is_led_by_old = new.is_empty() || is_shared;
    let (leading, others) = if is_led_by_old { (&old, &new) } else { (&new, &old) };
    if leading.is_empty() {
        return Err(case.error("a case needs an `object`, or an `oldObject` to delete"));
    }
    let picked = pairing.picked(leading)?;
    let partners = match is_led_by_old {
        true => vec![others.first(); picked.len()],
        false => pairing.partners(&picked, others, "oldObject")?,
    };
    let expected = pairing.partners(&picked, &expected, "expect.object")?;
    let (mut requests, mut seen) = (Vec::new(), HashMap::new());
    for ((own, partner), expected) in picked.into_iter().zip(partners).zip(expected) {
        let label = (leading.len() > 1).then(|| {
            let count = seen.entry(label(own)).and_modify(|count| *count += 1).or_insert(1usize);
            if *count == 1 { label(own) } else { format!("{} #{count}", label(own)) }
        });
        let (object, old_object) = if is_led_by_old { (partner, Some(own)) } else { (Some(own), partner) };
        requests.push(Objects {
            label,
            object: object.cloned(),
            old_object: old_object.cloned(),
            expected: expected.cloned(),
        });
    }
    Ok(requests)
}

impl<'c> Pairing<'c> {
    fn identity(&self, fixture: &'c Fixture) -> Identity<'c> {
        let document = &fixture.document;
        let namespace = Some(document.namespace()).filter(|own| !own.is_empty()).unwrap_or(self.namespace);
        [offline::group(document), document.kind(), namespace, document.name()]
    }

    /// Those that `select` describes, or all without it.
    fn picked(&self, all: &'c [Fixture]) -> Result<Vec<&'c Fixture>, String> {
        let Some(select) = self.case.get("select") else { return Ok(all.iter().collect()) };
        select.only(SELECT_FIELDS)?;
        let wanted = [None, select.text_at("kind")?, select.text_at("namespace")?, select.text_at("name")?];
        if wanted.iter().all(Option::is_none) {
            return Err(select.must_be("a map with a `kind`, a `name` or a `namespace`"));
        }
        let picked = Vec::from_iter(all.iter().filter(|fixture| {
            wanted
                .iter()
                .zip(self.identity(fixture))
                .all(|(wanted, own)| wanted.as_ref().is_none_or(|text| text == own))
        }));
        if picked.is_empty() {
            let mut labels = Vec::from_iter(all.iter().take(10).map(label));
            labels.extend((all.len() > labels.len()).then(|| format!("and {} more", all.len() - 10)));
            return Err(select.error(format_args!("`select` matches none of the objects: {}", labels.join(", "))));
        }
        Ok(picked)
    }

    /// For each object, its like among the `others` of a field. One that has none is not quietly taken for a creation.
    fn partners(
        &self,
        objects: &[&'c Fixture],
        others: &'c [Fixture],
        field: &str,
    ) -> Result<Vec<Option<&'c Fixture>>, String> {
        if others.is_empty() || (objects.len(), others.len()) == (1, 1) {
            return Ok(vec![others.first(); objects.len()]);
        }
        let (mut by_identity, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for other in others {
            let identity @ [_, _, namespace, name] = self.identity(other);
            by_identity.entry(identity).or_default().push(other);
            by_name.entry([namespace, name]).or_default().push(other);
        }
        let partner = |object: &&'c Fixture| {
            let identity @ [_, _, namespace, name] = self.identity(object);
            let named = by_name.get(&[namespace, name]).filter(|_| self.has_subresource);
            match by_identity.get(&identity).or(named).map(Vec::as_slice) {
                Some([only]) => Ok(Some(*only)),
                Some(_) => Err(self.case.error(format_args!("`{field}` holds several objects for {}", label(object)))),
                None => Err(self.case.error(format_args!(
                    "`{field}` holds no object for {}; add one, or pick the objects to judge with `select`",
                    label(object)
                ))),
            }
        };
        objects.iter().map(partner).collect()
    }
}

fn label(fixture: &Fixture) -> String {
    let document = &fixture.document;
    let prefix = document.value["metadata"]["generateName"].as_str().unwrap_or_default();
    let name = if document.name().is_empty() { prefix } else { document.name() };
    let slash = if document.namespace().is_empty() { "" } else { "/" };
    format!("{} {}{slash}{name}", document.kind(), document.namespace()).trim_end().into()
}
