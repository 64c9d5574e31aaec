//! What no mutation may change: an object's namespace, and in an update which object it is.

use super::Request;
use crate::scheme::edit::{equal, is_zero};
use crate::values::{Json, Value};

/// The API server's answer to a mutated object that it will not store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The HTTP status.
    pub code: u16,
    /// Such as `BadRequest`.
    pub reason: &'static str,
    /// In the API server's words.
    pub message: String,
}

/// Only what a mutation has changed is judged. What a manifest itself says may come from another cluster.
pub(super) fn check(request: &Request<'_>, metadata: &Value<'_>) -> Result<(), Refusal> {
    let is_mutated = |field: &str| !equal(metadata.at(field), request.received.at(field));
    if is_mutated("namespace") {
        let message = "the namespace of the provided object does not match the namespace sent on the request";
        return Err(Refusal { code: 400, reason: "BadRequest", message: message.to_owned() });
    }
    let Some(old) = request.old.map(|old| old.at("metadata")) else { return Ok(()) };
    let is_changed = |field: &&str| {
        let (given, stored) = (metadata.at(field), old.at(field));
        let is_restored = match *field {
            "name" => false,
            "deletionTimestamp" => !stored.is_null(),
            _ => given.is_null() || (*field == "uid" && is_zero(given)),
        };
        is_mutated(field) && !is_restored && !equal(given, stored)
    };
    let causes: Vec<_> = (["name", "uid", "deletionTimestamp", "deletionGracePeriodSeconds"].into_iter())
        .filter(is_changed)
        .map(|field| {
            let value = if metadata.at(field).is_null() { Value::text("") } else { *metadata.at(field) };
            format!("metadata.{field}: Invalid value: {}: field is immutable", Json(&value))
        })
        .collect();
    let causes = match causes.as_slice() {
        [] => return Ok(()),
        [only] => only.clone(),
        all => format!("[{}]", all.join(", ")),
    };
    let (kind, name) = (request.kind, Value::text(metadata.str_at("name")));
    let dot = if kind.group.is_empty() { "" } else { "." };
    let message = format!("{}{dot}{} {} is invalid: {causes}", kind.name, kind.group, Json(&name));
    Err(Refusal { code: 422, reason: "Invalid", message })
}
