//! `resource.Get` and `resource.List`: the cluster's objects, as Kyverno's dynamic client would fetch them.

use bumpalo::collections::Vec;

use crate::languages::context::{Context, Halt, Objects};
use crate::values::{Fault, Lookup, Map, Need, Value, exactly, is_label_value, is_path_segment, is_qualified_name};

type Fetched<'a> = Result<Value<'a>, Fault<'a>>;

const NOT_SERVED: &str = "the server could not find the requested resource";

/// `resource.ToGVR(apiVersion, kind)`. The compiler has found the kind's resource.
pub fn to_gvr<'a>(cx: &Context<'a>, api_version: &'a str, _kind: &str, resource: &'a str) -> Fetched<'a> {
    Ok(exactly(cx.arena(), [("apiVersion", api_version.into()), ("resource", resource.into())]))
}

/// `resource.Get(apiVersion, resource, namespace, name)`. It is null if there is no such object.
pub fn get<'a>(cx: &Context<'a>, api_version: &str, resource: &str, namespace: &str, name: &str) -> Fetched<'a> {
    if name.is_empty() {
        return Err(cx.fault(format_args!("failed to get resource: name is required")));
    }
    check_segment(cx, "get", "namespace", namespace)?;
    check_segment(cx, "get", "resource name", name)?;
    let mut object = Value::Null;
    search(cx, Objects { api_version, resource, namespace, name: Some(name) }, &mut |found| object = *found)?;
    Ok(object)
}

/// `resource.Get(gvr, namespace, name)`.
pub fn get_gvr<'a>(cx: &Context<'a>, gvr: &Value<'a>, namespace: &str, name: &str) -> Fetched<'a> {
    get(cx, gvr.str_at("apiVersion"), gvr.str_at("resource"), namespace, name)
}

/// `resource.List(apiVersion, resource, namespace, labels)`. An empty namespace stands for all.
pub fn select<'a>(
    cx: &Context<'a>,
    api_version: &'a str,
    resource: &str,
    namespace: &str,
    labels: &Map<'a>,
) -> Fetched<'a> {
    check_segment(cx, "list", "namespace", namespace)?;
    let mut wanted = Vec::with_capacity_in(labels.len(), cx.arena());
    for (key, value) in labels.entries() {
        let (key, value) = key.as_str().zip(value.as_str()).ok_or(Fault::NO_SUCH_OVERLOAD)?;
        if !is_qualified_name(key) || !is_label_value(value) {
            let why = format_args!("unable to parse requirement: {key:?} with the value {value:?} is no valid label");
            return Err(cx.fault(format_args!("failed to list resource: {why}")));
        }
        wanted.push((key, value));
    }
    let mut items = std::vec::Vec::new();
    let kind = search(cx, Objects { api_version, resource, namespace, name: None }, &mut |object| {
        let labels = object.at("metadata").at("labels");
        if wanted.iter().all(|(key, value)| labels.at(key).as_str() == Some(value)) {
            items.push(*object);
        }
    })?;
    let kind = kind.ok_or_else(|| cx.fault(format_args!("failed to list resource: {NOT_SERVED}")))?;
    cx.reserve(size_of_val(&items[..]))?;
    let fields = [
        ("apiVersion", api_version.into()),
        ("items", Value::List(cx.arena().alloc_slice_copy(&items))),
        ("kind", cx.print(format_args!("{kind}List")).into()),
        ("metadata", exactly(cx.arena(), [("resourceVersion", "1".into())])),
    ];
    Ok(exactly(cx.arena(), fields))
}

/// `resource.List(gvr, namespace, labels)`.
pub fn select_gvr<'a>(cx: &Context<'a>, gvr: &Value<'a>, namespace: &str, labels: &Map<'a>) -> Fetched<'a> {
    select(cx, gvr.str_at("apiVersion"), gvr.str_at("resource"), namespace, labels)
}

/// `resource.List(apiVersion, resource, namespace)`.
pub fn list<'a>(cx: &Context<'a>, api_version: &'a str, resource: &str, namespace: &str) -> Fetched<'a> {
    select(cx, api_version, resource, namespace, &Map::new(&[]))
}

/// `resource.List(gvr, namespace)`.
pub fn list_gvr<'a>(cx: &Context<'a>, gvr: &Value<'a>, namespace: &str) -> Fetched<'a> {
    select_gvr(cx, gvr, namespace, &Map::new(&[]))
}

fn check_segment<'a>(cx: &Context<'a>, verb: &str, role: &str, name: &str) -> Result<(), Fault<'a>> {
    let why = match name {
        _ if is_path_segment(name) => return Ok(()),
        "." => "may not be '.'",
        ".." => "may not be '..'",
        _ if !name.contains('%') => "may not contain '/'",
        _ if !name.contains('/') => "may not contain '%'",
        _ => "may not contain '/' may not contain '%'",
    };
    Err(cx.fault(format_args!("failed to {verb} resource: invalid {role} {name:?}: [{why}]")))
}

/// Gives the objects' kind, or `None` if the API server has no such path.
fn search<'a>(
    cx: &Context<'a>,
    objects: Objects<'_>,
    each: &mut dyn FnMut(&'a Value<'a>),
) -> Result<Option<&'a str>, Fault<'a>> {
    // An expression that is already over its limit asks nothing: its result is discarded.
    let stored = cx.inputs.stored.filter(|_| !cx.stopped()).ok_or(Fault::NO_SUCH_OVERLOAD)?;
    let need = || Need::Objects { api_version: objects.api_version.into(), resource: objects.resource.into() };
    match stored.search(objects, each) {
        Lookup::Found(kind) => Ok(Some(kind)),
        Lookup::Absent => Ok(None),
        Lookup::Pending => Err(cx.wait_for(need())),
        // Kyverno would have had the objects, so neither `||` nor `failurePolicy: Ignore` may absorb this.
        Lookup::Failed(why) => {
            cx.need.set(Some(need()));
            cx.inputs.fetch_failure.set(Some(cx.arena().alloc_str(&why)));
            Err(cx.stop(Halt::Pending))
        }
    }
}
