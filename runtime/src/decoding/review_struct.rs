//! An AdmissionRequest that a host has already read into a struct, such as kube's.

use std::sync::LazyLock;

use bumpalo::Bump;
use serde::Serialize;

use super::review::complete;
use super::{Plan, Planner, Reads, parts, serialize};
use crate::values::{Admission, Error, Map, Operation, Qualified, Value};

static ENVELOPE_READS: Reads = parts!(
    "uid": Reads::SURFACE,
    "kind": Reads::Whole,
    "resource": Reads::Whole,
    "requestKind": Reads::Whole,
    "requestResource": Reads::Whole,
    "subResource": Reads::SURFACE,
    "name": Reads::SURFACE,
    "namespace": Reads::SURFACE,
    "operation": Reads::SURFACE,
    "dryRun": Reads::SURFACE,
);
static DETAILS_READS: Reads = parts!("userInfo": Reads::Whole, "options": Reads::Whole);
static TYPE_READS: Reads = parts!("apiVersion": Reads::SURFACE, "kind": Reads::SURFACE);

static ENVELOPE: LazyLock<Plan> = LazyLock::new(|| Plan::union(&[&ENVELOPE_READS]));
static DETAILS: LazyLock<Plan> = LazyLock::new(|| Plan::union(&[&DETAILS_READS]));
static TYPE: LazyLock<Plan> = LazyLock::new(|| Plan::union(&[&TYPE_READS]));

/// Decodes a request, and finds the route of its resource. The object and the old object are given beside it, since their
/// plans are known only once the rest has been read.
pub(crate) fn decode_review_struct<'a, 'r, P: Planner<'r>, T: Serialize>(
    request: &impl Serialize,
    [object, old_object]: [Option<&T>; 2],
    arena: &'a Bump,
    planner: P,
) -> Result<(Admission<'a>, P::Route), Error> {
    let envelope: &'a Value<'a> = arena.alloc(serialize(request, arena, &ENVELOPE)?);
    let qualified = |key: &'static str, name: &'static str| {
        let value = envelope.at(key);
        Qualified { group: value.str_at("group"), version: value.str_at("version"), name: value.str_at(name) }
    };
    let mut admission = Admission {
        uid: envelope.str_at("uid"),
        kind: qualified("kind", "kind"),
        resource: qualified("resource", "resource"),
        request_kind: qualified("requestKind", "kind"),
        request_resource: qualified("requestResource", "resource"),
        subresource: envelope.str_at("subResource"),
        name: envelope.str_at("name"),
        namespace: envelope.str_at("namespace"),
        dry_run: matches!(envelope.at("dryRun"), Value::Bool(true)),
        mentions_old_object: true,
        ..Admission::BLANK
    };
    let (route, plan) = planner.find(&admission);
    let mut fill = || -> Result<(), Error> {
        check_type(&serialize(&object.or(old_object), arena, &TYPE)?, admission.kind)?;
        admission.object = arena.alloc(serialize(&object, arena, &plan.object)?);
        admission.old_object = arena.alloc(serialize(&old_object, arena, &plan.old_object)?);
        if plan.details {
            let details: &'a Value<'a> = arena.alloc(serialize(request, arena, &DETAILS)?);
            (admission.user, admission.options) = (details.at("userInfo"), details.at("options"));
        }
        complete(&mut admission, envelope.str_at("operation"))
    };
    fill().map_err(|error| error.answering(&admission))?;
    if admission.operation == Operation::Connect {
        admission.object = without_empty_metadata(arena, admission.object);
    }
    Ok((admission, route))
}

/// A derived struct reads an object of any kind or version, and then claims its own. Policies would miss what it dropped.
fn check_type(object: &Value<'_>, kind: Qualified<'_>) -> Result<(), Error> {
    let (api_version, name) = (object.str_at("apiVersion"), object.str_at("kind"));
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    if api_version.is_empty() || name.is_empty() || kind == (Qualified { group, version, name }) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the request is for {} in {}, but its object was read as {name} in {api_version}: read it as a DynamicObject",
        kind.name,
        kind.api_version()
    )))
}

/// The options of a CONNECT have no metadata, but kube's `DynamicObject` always writes some.
fn without_empty_metadata<'a>(arena: &'a Bump, object: &'a Value<'a>) -> &'a Value<'a> {
    if object.at("metadata").size() != Some(0) {
        return object;
    }
    let rest = Vec::from_iter(object.entries().iter().copied().filter(|entry| entry.0.as_str() != Some("metadata")));
    arena.alloc(Value::Map(Map::build(arena, &rest)))
}
