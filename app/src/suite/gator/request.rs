//! Makes a whole AdmissionReview of a case's object, which is a manifest or a part of a review.

use celadmit::__private::{Kind, Program};
use serde_json::{Map, Value, json};

use crate::offline;
use crate::suite::model::Fixture;

const REQUEST_FIELDS: [&str; 15] = [
    "uid",
    "kind",
    "resource",
    "subResource",
    "requestKind",
    "requestResource",
    "requestSubResource",
    "name",
    "namespace",
    "operation",
    "userInfo",
    "object",
    "oldObject",
    "dryRun",
    "options",
];

/// The review's JSON, and whether the fixture names no operation. Objects stay as they are written.
pub(super) fn review(fixture: &Fixture, program: &Program) -> Result<(Vec<u8>, bool), String> {
    let Fixture { document, .. }: &Fixture = fixture;
    let mut request: Map<String, Value> = match (offline::group(document), document.kind()) {
        ("admission.k8s.io", "AdmissionReview") => written_request(fixture)?,
        _ => Map::from_iter([
            ("name".into(), document.name().into()),
            ("namespace".into(), document.namespace().into()),
            ("object".into(), document.value.clone()),
        ]),
    };
    request.retain(|_: &String, member: &mut Value| !member.is_null() && member != "");
    let is_bare: bool = !request.contains_key("operation");
    let (operation, object): (&str, &Value) = match (request.get("object"), request.get("oldObject")) {
        (Some(object), _) => ("CREATE", object),
        (None, Some(old)) => ("DELETE", old),
        (None, None) => return Err(fixture.place("request").says("the request needs an `object` or an `oldObject`")),
    };
    let api_version: &str = object["apiVersion"].as_str().unwrap_or("v1");
    let (group, version): (&str, &str) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind: &str =
        object["kind"].as_str().ok_or_else(|| fixture.place("request").says("its object needs a `kind`"))?;
    let resource: String = (program.kinds.iter().find(|known: &&Kind| (known.group, known.kind) == (group, kind)))
        .map_or_else(|| format!("{}s", kind.to_ascii_lowercase()), |known: &Kind| known.resource.into());
    // gator matches a constraint by the object's own kind and namespace, and a cluster by the request's.
    let own_namespace: Option<&str> = object["metadata"]["namespace"].as_str();
    let given = |key: &str| request.get("kind").and_then(|kind: &Value| kind[key].as_str());
    for (field, given, own) in [
        ("kind.group", given("group"), Some(group).filter(|_: &&str| object["apiVersion"].is_string())),
        ("kind.kind", given("kind"), Some(kind)),
        (
            "namespace",
            request.get("namespace").and_then(Value::as_str),
            own_namespace.filter(|own: &&str| !own.is_empty()),
        ),
    ] {
        if let Some((given, own)) = given.zip(own).filter(|(given, own): &(&str, &str)| given != own) {
            let field: String = format!("request.{field}");
            return Err(fixture
                .place(&field)
                .says(format_args!("`{field}` is {given:?}, but the object's is {own:?}")));
        }
    }
    let implied: [(&str, Value); 2] = [
        ("kind", json!({"group": group, "version": version, "kind": kind})),
        ("resource", json!({"group": group, "version": version, "resource": resource})),
    ];
    for (key, whole) in implied {
        match request.get_mut(key) {
            Some(Value::Object(given)) if given.contains_key(key) => {
                for part in ["group", "version"] {
                    given.entry(part).or_insert_with(|| whole[part].clone());
                }
            }
            _ => drop(request.insert(key.into(), whole)),
        }
    }
    request.entry("operation").or_insert_with(|| operation.into());
    request.entry("oldObject").or_insert(Value::Null);
    Ok((json!({"request": request}).to_string().into_bytes(), is_bare))
}

fn written_request(fixture: &Fixture) -> Result<Map<String, Value>, String> {
    let request: &Map<String, Value> = (fixture.document.value["request"].as_object())
        .ok_or_else(|| fixture.place("request").says("the AdmissionReview has no request"))?;
    if let Some(key) = request.keys().find(|key: &&String| !REQUEST_FIELDS.contains(&key.as_str())) {
        return Err(fixture.place(&format!("request.{key}")).says(format_args!("unknown field `request.{key}`")));
    }
    if request.get("operation").is_some_and(|given: &Value| given == "DELETE")
        && request.get("oldObject").is_none_or(Value::is_null)
    {
        return Err(fixture.place("request").says("a DELETE request needs an `oldObject`"));
    }
    Ok(request.clone())
}
