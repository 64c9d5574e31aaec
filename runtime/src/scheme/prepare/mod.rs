//! What the API server does to an object around mutating admission: [`receive`] before it, and [`run`] after it.

mod gates;
mod generation;
mod identity;
mod kinds;
mod metadata;
pub mod stored;

use bumpalo::Bump;

pub use self::identity::Refusal;
pub use self::kinds::job::pod_labels as job_labels;
use super::edit::{copy, remove_all, set};
use super::{conversion, defaults};
use crate::values::Value;

/// The kind of an object.
#[derive(Clone, Copy, Debug)]
pub struct Kind<'a> {
    /// Empty for the core group.
    pub group: &'a str,
    /// The version within the group.
    pub version: &'a str,
    /// Such as `Pod`.
    pub name: &'a str,
    /// For a built-in kind, the minor version of the cluster. Any other is a custom resource.
    pub built_into: Option<u8>,
}

/// Who writes the status of a kind's objects.
#[derive(Clone, Copy, Debug)]
pub enum Status<'a> {
    /// Any request.
    Inline,
    /// Only a request for its subresource. A new object has this status, which is Go's empty struct, or none.
    Subresource(Option<Value<'a>>),
}

/// A request to create or replace an object.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The object's kind.
    pub kind: Kind<'a>,
    /// Who writes its status.
    pub status: Status<'a>,
    /// The namespace of an object that names none; `None` for a cluster-scoped kind.
    pub namespace: Option<&'a str>,
    /// The object that an update replaces.
    pub old: Option<Value<'a>>,
    /// The `userInfo`.
    pub user: Value<'a>,
    /// The object's metadata before mutation. [`receive`] sets it.
    pub received: Value<'a>,
    /// Whether a Job's labels are its template's very map in Go. [`receive`] sets it, and any mutation that succeeds ends it.
    pub shares_labels: bool,
}

/// Makes of a decoded object the one that the stock plugins get.
pub fn receive<'a>(arena: &'a Bump, request: &mut Request<'a>, object: &mut Value<'a>) {
    metadata::set_namespace(arena, object, request.namespace);
    metadata::drop_repeated_owners(arena, object);
    metadata::receive(arena, object, request.old.as_ref());
    fill_defaults(arena, object, request.kind);
    request.received = *object.at("metadata");
    request.shares_labels = kinds::job::shares_labels(object, request.kind);
}

/// Makes of a mutated object the one that validation sees.
///
/// # Errors
///
/// If a mutation has moved it to another namespace, or has made an update name another object.
pub fn run<'a>(arena: &'a Bump, request: &Request<'a>, object: &mut Value<'a>) -> Result<(), Refusal> {
    let (kind, old) = (request.kind, request.old.as_ref());
    let namespace = request.namespace.map(|_| request.received.str_at("namespace"));
    metadata::set_namespace(arena, object, namespace);
    identity::check(request, object.at("metadata"))?;
    metadata::drop_repeated_owners(arena, object);
    match old {
        Some(old) => metadata::update(arena, object, old),
        None => metadata::create(arena, object),
    }
    reset_status(arena, object, request);
    if let Some(minor) = kind.built_into {
        conversion::round_trip(arena, kind.group, kind.version, kind.name, object);
        if kinds::certificate_signing_request::is(kind) {
            kinds::certificate_signing_request::record_requester(arena, object, &request.user, old);
        }
        if gates::are_off(minor) {
            gates::drop_disabled(arena, object, kind, old);
        }
        kinds::prepare(arena, object, kind, request.shares_labels, old);
    }
    generation::count(arena, object, kind, old);
    Ok(())
}

/// What decoding does to a whole object, from a request or from storage.
fn fill_defaults<'a>(arena: &'a Bump, object: &mut Value<'a>, kind: Kind<'_>) {
    if kind.built_into.is_some() {
        defaults::of_kind(arena, kind.group, kind.version, kind.name, object);
        conversion::round_trip(arena, kind.group, kind.version, kind.name, object);
    }
}

/// Where status has a subresource, only that can write it. A Node alone is created with the status that it gives.
fn reset_status<'a>(arena: &'a Bump, object: &mut Value<'a>, request: &Request<'a>) {
    let Status::Subresource(empty) = request.status else { return };
    conversion::autoscaler::copy_status(arena, object, &request.old.unwrap_or(Value::Null));
    match (&request.old, empty) {
        (Some(old), _) => copy(arena, object, "status", old),
        _ if (request.kind.group, request.kind.name) == ("", "Node") => {}
        (None, Some(status)) => set(arena, object, "status", status),
        (None, None) => remove_all(arena, object, &["status"]),
    }
}
