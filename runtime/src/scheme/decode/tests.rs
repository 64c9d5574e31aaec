//! Shapes, and decoding after each type of patch. The messages are those of a real API server.

use bumpalo::Bump;
use serde_json::json;

use super::{Patched, after_mutation, decode};
use crate::decoding::decode_struct;
use crate::scheme::types::table::{Definition, NEWEST, OLDEST};
use crate::scheme::types::{CustomSchemas, ListKind, Node, Scalar, Shape};
use crate::values::{Json, Value, identical, set, update};

fn pod() -> Node<'static> {
    Node::of_kind(34, "", "v1", "Pod").unwrap()
}

fn at<'s>(root: Node<'s>, path: &str) -> Node<'s> {
    path.split('.').fold(root, |node, key| match (key, node.shape()) {
        ("*", Shape::List { element, .. }) => element,
        _ => node.member(key).unwrap(),
    })
}

fn list_kind(node: Node<'_>) -> ListKind<'_> {
    let Shape::List { kind, .. } = node.shape() else { panic!("{node:?}") };
    kind
}

fn as_json(value: &Value<'_>) -> serde_json::Value {
    serde_json::from_str(&Json(value).to_string()).unwrap()
}

/// A bare pod, with some of its fields replaced.
fn patched(fields: &serde_json::Value, how: Patched) -> Result<serde_json::Value, String> {
    let arena = Bump::new();
    let before = decode_struct(&json!({"apiVersion": "v1", "kind": "Pod"}), &arena).unwrap();
    let mut after = before;
    for (key, value) in decode_struct(fields, &arena).unwrap().entries() {
        set(&arena, &mut after, key.as_str().unwrap(), *value);
    }
    after_mutation(&arena, pod(), &before, &after, how).map(|object| as_json(&object))
}

#[test]
fn every_field_of_every_version_is_found() {
    for (definition, minor) in Definition::all().iter().flat_map(|it| (OLDEST..=NEWEST).map(move |minor| (it, minor))) {
        for row in definition.rows(minor) {
            assert!(definition.in_version(minor).field(row[0]).is_some(), "{} {row:?}", definition.name);
        }
    }
}

#[test]
fn built_in_kinds_have_the_shapes_of_their_openapi() {
    assert_eq!(list_kind(at(pod(), "spec.containers")), ListKind::Keyed(&["name"]));
    assert_eq!(list_kind(at(pod(), "spec.containers.*.ports")), ListKind::Keyed(&["containerPort", "protocol"]));
    assert_eq!(list_kind(at(pod(), "spec.tolerations")), ListKind::Atomic);
    assert_eq!(list_kind(at(pod(), "metadata.finalizers")), ListKind::Set);
    for (path, expected) in [("spec.nodeSelector", true), ("spec.imagePullSecrets.*", true), ("metadata.labels", false)]
    {
        assert!(matches!(at(pod(), path).shape(), Shape::Map { is_atomic } if is_atomic == expected), "{path}");
    }
    assert!(matches!(at(pod(), "spec.overhead.cpu").shape(), Shape::Scalar(Scalar::Untyped)));
    let port = at(pod(), "spec.containers.*.ports.*");
    assert_eq!(
        ["containerPort", "protocol"].map(|key| as_json(&port.key_default(key).unwrap())),
        [json!(0), json!("TCP")]
    );
    assert!(pod().has_openapi() && !Node::of_kind(34, "autoscaling", "v1", "Scale").unwrap().has_openapi());
}

#[test]
fn a_json_patch_is_decoded_strictly() {
    let field = "json: cannot unmarshal";
    for (fields, expected) in [
        (
            json!({"spec": {"zone": 1, "containers": [{"Image": "a"}]}}),
            r#"strict decoding error: unknown field "spec.containers[0].Image", unknown field "spec.zone""#.to_owned(),
        ),
        (
            json!({"spec": {"zone": 1, "priority": 2.5}}),
            format!("{field} number 2.5 into Go struct field PodSpec.spec.priority of type int32"),
        ),
        (
            json!({"spec": {"priority": 4_294_967_299_i64}}),
            format!("{field} number 4294967299 into Go struct field PodSpec.spec.priority of type int32"),
        ),
        (
            json!({"metadata": {"labels": {"a": true}}}),
            format!("{field} bool into Go struct field ObjectMeta.metadata.labels of type string"),
        ),
        (
            json!({"spec": {"containers": {}}}),
            format!("{field} object into Go struct field PodSpec.spec.containers of type []v1.Container"),
        ),
        (
            json!({"spec": {"dnsPolicy": 1}}),
            format!("{field} number into Go struct field PodSpec.spec.dnsPolicy of type v1.DNSPolicy"),
        ),
        (json!({"spec": {"hostname": 1, "overhead": {"cpu": "1mm"}}}), "unable to parse quantity's suffix".to_owned()),
        (
            json!({"status": {"startTime": "2030-01-02T03:04:05"}}),
            r#"parsing time "2030-01-02T03:04:05" as "2006-01-02T15:04:05Z07:00": cannot parse "" as "Z07:00""#
                .to_owned(),
        ),
        (
            json!({"kind": "Node"}),
            "failed to convert object: converting (v1.Node) to (core.Pod): unknown conversion".to_owned(),
        ),
        (
            json!({"apiVersion": "v2"}),
            r#"no kind "Pod" is registered for version "v2" in scheme "pkg/api/legacyscheme/scheme.go:30""#.to_owned(),
        ),
    ] {
        assert_eq!(patched(&fields, Patched::Json), Err(expected));
    }
    assert_eq!(patched(&json!({"kind": null}), Patched::Json).unwrap()["kind"], "Pod");
}

#[test]
fn a_malformed_time_is_refused_in_go_s_words() {
    let arena = Bump::new();
    let lease = Node::of_kind(34, "coordination.k8s.io", "v1", "Lease").unwrap();
    for (part, key, text, end) in [
        ("metadata", "deletionTimestamp", "2030-02-30T03:04:05+01:00", ": day out of range"),
        ("metadata", "deletionTimestamp", "2030-01-02T03:04:05+0100", r#"cannot parse "+0100" as "Z07:00""#),
        ("metadata", "deletionTimestamp", "2030-01-02T03:04:05Zx", r#": extra text: "x""#),
        ("spec", "renewTime", "2030-01-02T03:04:05.123Z", r#"cannot parse ".123Z" as ".000000""#),
        ("spec", "renewTime", "2030-01-02T03:04:05.1234567Z", r#"cannot parse "7Z" as "Z07:00""#),
    ] {
        let after = decode_struct(&json!({part: {key: text}}), &arena).unwrap();
        let error = after_mutation(&arena, lease, &Value::Null, &after, Patched::Json).unwrap_err();
        assert!(error.ends_with(end), "{error}");
    }
}

#[test]
fn an_apply_configuration_is_converted() {
    let spec = json!({"priority": 4_294_967_299_i64, "hostname": "", "overhead": {"cpu": 0.5, "memory": "1024Mi"}});
    let spec = &patched(&json!({"spec": spec}), Patched::Apply).unwrap()["spec"];
    assert_eq!((&spec["priority"], spec.get("hostname")), (&json!(3), None));
    assert_eq!(spec["overhead"], json!({"cpu": "500m", "memory": "1Gi"}));
    assert_eq!(
        patched(&json!({"spec": {"priority": 2.5}}), Patched::Apply).unwrap_err(),
        "unable to convert unstructured object to /v1, Kind=Pod: cannot convert float64 to int32"
    );
}

#[test]
fn what_a_patch_leaves_or_moves_keeps_the_fields_of_a_newer_version() {
    let arena = Bump::new();
    let given = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "newer": 1}]}});
    let before = decode(&arena, pod(), &Value::Null, &decode_struct(&given, &arena).unwrap());
    let (containers, mut after) = (*before.at("spec").at("containers"), before);
    update(&arena, &mut after, "spec", |spec| set(&arena, spec, "initContainers", containers));
    let object = after_mutation(&arena, pod(), &before, &after, Patched::Json).unwrap();
    assert!(identical(object.at("spec").at("containers"), &containers));
    assert_eq!(as_json(&object)["spec"]["initContainers"][0]["newer"], 1);
}

#[test]
fn a_custom_resource_gets_its_defaults_and_is_not_pruned() {
    let spec = json!({"type": "object", "properties": {
        "size": {"type": "integer", "default": 1},
        "sealed": {"type": "object", "x-kubernetes-map-type": "atomic", "additionalProperties": {"type": "string"}},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {
            "inner": {"type": "object", "properties": {"a": {"type": "string"}}}}},
    }});
    let version =
        json!({"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
    let crd = json!({"spec": {"group": "example.com", "names": {"kind": "Widget"}, "versions": [version]}});
    let schemas = CustomSchemas::read(&crd.to_string(), 34).unwrap();
    let (arena, root) = (Bump::new(), schemas.node("v1").unwrap());
    assert!(matches!(at(root, "spec.sealed").shape(), Shape::Map { is_atomic: true }));
    assert!(matches!(at(root, "spec.free.inner.other").shape(), Shape::Untyped { is_atomic: false }));
    assert!(at(root, "spec").member("colour").is_none());
    assert_eq!(list_kind(at(root, "metadata.finalizers")), ListKind::Set);

    let before = decode_struct(&json!({"kind": "Widget"}), &arena).unwrap();
    let after = decode_struct(&json!({"kind": "Widget", "spec": {"size": null, "colour": 2.0}}), &arena).unwrap();
    let object = after_mutation(&arena, root, &before, &after, Patched::Json).unwrap();
    assert_eq!(as_json(&object)["spec"], json!({"size": 1, "colour": 2}));
}
