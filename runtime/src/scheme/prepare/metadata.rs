//! What the API server writes into every object's metadata.

use std::collections::HashSet;
use std::time::SystemTime;

use bumpalo::Bump;

use crate::scheme::edit::{boolean, copy, fill_zero, formatted, remove, remove_all, retain_items, set, within};
use crate::scheme::stand_in;
use crate::values::timestamp::Rfc3339;
use crate::values::{Timestamp, Value};

/// What a request cannot give a new object, though a mutation can.
const SYSTEM_FIELDS: [&str; 5] =
    ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "selfLink", "uid"];

/// Gives a namespaced object its namespace if it names none, and takes it from any other.
pub fn set_namespace<'a>(arena: &'a Bump, object: &mut Value<'a>, namespace: Option<&'a str>) {
    within(arena, object, "metadata", |metadata| match namespace {
        Some(namespace) => fill_zero(arena, metadata, "namespace", namespace),
        None => remove_all(arena, metadata, &["namespace"]),
    });
}

/// Of owner references that are equal in every field, the first stays.
pub(super) fn drop_repeated_owners<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    if object.at("metadata").at("ownerReferences").items().len() < 2 {
        return;
    }
    let mut seen = HashSet::new();
    within(arena, object, "metadata", |metadata| {
        retain_items(arena, metadata, "ownerReferences", |owner| {
            let names = ["apiVersion", "kind", "name", "uid"].map(|field| owner.str_at(field));
            seen.insert((names, ["controller", "blockOwnerDeletion"].map(|field| boolean(owner.at(field)))))
        });
    });
}

/// Before mutation, a new object loses what only the server sets, and an update is based on the version that it replaces.
pub(super) fn receive<'a>(arena: &'a Bump, object: &mut Value<'a>, old: Option<&Value<'a>>) {
    within(arena, object, "metadata", |metadata| match old {
        Some(old) => inherit(arena, metadata, old, &["resourceVersion", "managedFields"]),
        None => {
            for field in SYSTEM_FIELDS {
                if !metadata.at(field).is_null() {
                    remove(arena, metadata, field);
                }
            }
        }
    });
}

pub(super) fn create<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    let (name, uid) = (stand_in::generated_name(object), stand_in::uid(stand_in::seed(stand_in::identity(object))));
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
    within(arena, object, "metadata", |metadata| {
        if let Some(name) = name {
            set(arena, metadata, "name", formatted(arena, name));
        }
        set(arena, metadata, "uid", formatted(arena, uid));
        let now = Rfc3339(Timestamp { seconds, nanos: 0, offset: 0 });
        set(arena, metadata, "creationTimestamp", formatted(arena, now));
    });
}

pub(super) fn update<'a>(arena: &'a Bump, object: &mut Value<'a>, old: &Value<'a>) {
    within(arena, object, "metadata", |metadata| {
        remove(arena, metadata, "selfLink");
        copy(arena, metadata, "generation", old.at("metadata"));
        for field in ["creationTimestamp", "deletionTimestamp"] {
            if !old.at("metadata").at(field).is_null() {
                copy(arena, metadata, field, old.at("metadata"));
            }
        }
        inherit(arena, metadata, old, &["uid", "resourceVersion", "deletionGracePeriodSeconds"]);
    });
}

fn inherit<'a>(arena: &'a Bump, metadata: &mut Value<'a>, old: &Value<'a>, fields: &[&'a str]) {
    for field in fields {
        if metadata.at(field).is_null() {
            copy(arena, metadata, field, old.at("metadata"));
        }
    }
}
