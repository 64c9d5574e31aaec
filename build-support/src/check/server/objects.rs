//! The fields that the API server declares for `request` and `namespaceObject`.
//!
//! They are not those of the data: `request.uid` is missing, and a namespace's `uid` is spelt `UID`.

use crate::functions::Type;

pub(super) const REQUEST: Type = Type::Object("kubernetes.AdmissionRequest");
pub(super) const NAMESPACE: Type = Type::Object("kubernetes.Namespace");
/// The type of `variables`, whose fields each policy declares.
pub(crate) const VARIABLES: Type = Type::Object("kubernetes.variables");

const KIND: Type = Type::Object("kubernetes.GroupVersionKind");
const RESOURCE: Type = Type::Object("kubernetes.GroupVersionResource");
const USER: Type = Type::Object("kubernetes.UserInfo");
const METADATA: Type = Type::Object("kubernetes.NamespaceMetadata");
const SPEC: Type = Type::Object("kubernetes.NamespaceSpec");
const STATUS: Type = Type::Object("kubernetes.NamespaceStatus");
const CONDITION: Type = Type::Object("kubernetes.NamespaceCondition");

/// The fields of a declared object other than `variables`.
pub(super) fn fields(object: &Type) -> Vec<(&'static str, Type)> {
    let strings = || Type::list(Type::String);
    let (string_fields, mut fields): (&[&str], Vec<_>) = match *object {
        REQUEST => (
            &["name", "namespace", "operation", "subResource", "requestSubResource"],
            vec![
                ("kind", KIND),
                ("requestKind", KIND),
                ("resource", RESOURCE),
                ("requestResource", RESOURCE),
                ("userInfo", USER),
                ("dryRun", Type::Bool),
                ("options", Type::Dyn),
            ],
        ),
        Type::Object("JSONPatch") => (&["op", "path", "from"], vec![("value", Type::Dyn)]),
        KIND => (&["group", "version", "kind"], vec![]),
        RESOURCE => (&["group", "version", "resource"], vec![]),
        USER => (&["username", "uid"], vec![("groups", strings()), ("extra", Type::map(Type::String, strings()))]),
        NAMESPACE => (&[], vec![("metadata", METADATA), ("spec", SPEC), ("status", STATUS)]),
        METADATA => (
            &["name", "generateName", "namespace", "UID", "resourceVersion"],
            vec![
                ("labels", Type::map(Type::String, Type::String)),
                ("annotations", Type::map(Type::String, Type::String)),
                ("finalizers", strings()),
                ("generation", Type::Int),
                ("creationTimestamp", Type::Timestamp),
                ("deletionTimestamp", Type::Timestamp),
                ("deletionGracePeriodSeconds", Type::Int),
            ],
        ),
        SPEC => (&[], vec![("finalizers", strings())]),
        STATUS => (&["phase"], vec![("conditions", Type::list(CONDITION))]),
        CONDITION => (&["type", "status", "reason", "message"], vec![("lastTransitionTime", Type::Timestamp)]),
        _ => (&[], crate::functions::kyverno_fields(object).collect()),
    };
    fields.extend(string_fields.iter().map(|name| (*name, Type::String)));
    fields
}
