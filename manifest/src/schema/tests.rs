//! Tests of the built-in table and of CRDs.

use serde_json::json;

use super::*;

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

fn object(schema: &Type) -> Object {
    match schema {
        Type::Object(object) => object.clone(),
        Type::List(part) | Type::Map(part) | Type::Nullable(part) => object(part),
        other => panic!("{other:?} is no object"),
    }
}

fn field(root: &Type, path: &str) -> Option<Field> {
    let start = Field::new("", root.clone(), true);
    path.split('.').try_fold(start, |parent, name| object(&parent.schema).field(name).cloned())
}

fn crd(properties: Value) -> Value {
    json!({"apiVersion": "apiextensions.k8s.io/v1", "spec": {
        "group": "shop.example.com", "scope": "Cluster", "names": {"kind": "Order", "plural": "orders"},
        "versions": [
            {"name": "v1", "served": true, "subresources": {"status": {}, "scale": {}},
             "schema": {"openAPIV3Schema": {"type": "object", "required": ["count"], "properties": properties}}},
            {"name": "v0", "served": false, "schema": {"openAPIV3Schema": {"type": "object"}}},
        ],
    }})
}

#[test]
fn a_version_is_read_only_if_it_has_schemas() {
    for (text, minor) in [("1.33", 33), ("1.37", 37), ("v1.34", 34), ("v1.35.2", 35)] {
        assert_eq!(version(text).minor(), minor);
    }
    for text in ["", "1", "1.", "34", "1.32", "1.38", "2.34", "1.+34", "1.34.", "1.34.x", "1.290", "latest"] {
        assert!(text.parse::<Version>().unwrap_err().to_string().ends_with("from 1.33 to 1.37"), "{text}");
    }
}

#[test]
fn built_in_fields_have_their_types() {
    let schemas = Schemas::new(Version::default());
    for (kind, path, schema, required) in [
        ("Pod", "spec.containers.name", Type::String, true),
        ("Pod", "spec.containers.resources.limits", Type::Map(Type::Quantity.into()), false),
        ("Pod", "spec.containers.livenessProbe.httpGet.port", Type::IntOrString, true),
        ("Pod", "spec.hostPID", Type::Bool, false),
        ("Pod", "spec.securityContext.supplementalGroups", Type::List(Type::Int.into()), false),
        ("Pod", "metadata.creationTimestamp", Type::Time, false),
        ("Pod", "metadata.managedFields.fieldsV1", Type::Any, false),
        ("Secret", "data", Type::Map(Type::Bytes.into()), false),
        ("Event", "eventTime", Type::MicroTime, false),
    ] {
        let found = field(&schemas.find("v1", kind).unwrap().schema, path).unwrap();
        assert_eq!((found.schema, found.required), (schema, required), "{path}");
    }
    let definition = &schemas.find("apiextensions.k8s.io/v1", "CustomResourceDefinition").unwrap().schema;
    let recursive = field(definition, "spec.versions.schema.openAPIV3Schema.properties.not.allOf.maximum");
    assert_eq!(recursive.unwrap().schema, Type::Double);
}

#[test]
fn kinds_and_fields_exist_only_in_their_versions() {
    let has_claims = |text| Schemas::new(version(text)).find("resource.k8s.io/v1", "ResourceClaim").is_some();
    assert_eq!((has_claims("1.33"), has_claims("1.34")), (false, true));

    let spec = Object::built_in("core.v1.PodSpec", Version::OLDEST);
    assert_eq!(spec.field("hostnameOverride"), None);
    assert_eq!(spec.versions_with("hostnameOverride").first(), Some(&version("1.34")));
}

#[test]
fn a_subresource_has_the_kind_that_admission_sees() {
    let schemas = Schemas::new(Version::default());
    for (api_version, parent, name, group, kind, own_field) in [
        ("v1", "Pod", "status", "", "Pod", "spec"),
        ("v1", "Pod", "resize", "", "Pod", "spec"),
        ("v1", "Pod", "exec", "", "PodExecOptions", "command"),
        ("v1", "Pod", "binding", "", "Binding", "target"),
        ("v1", "Pod", "eviction", "policy", "Eviction", "deleteOptions"),
        ("v1", "ServiceAccount", "token", "authentication.k8s.io", "TokenRequest", "spec.audiences"),
        ("apps/v1", "Deployment", "scale", "autoscaling", "Scale", "status.selector"),
    ] {
        let parts = &schemas.find(api_version, parent).unwrap().subresources;
        let part = parts.iter().find(|part| part.name == name).unwrap();
        assert_eq!((part.group.as_str(), part.kind.as_str()), (group, kind));
        assert!(field(&part.schema, own_field).is_some(), "{name}");
    }
}

#[test]
fn every_type_that_a_kind_leads_to_is_in_the_table() {
    for version in Version::all() {
        let schemas = Schemas::new(version);
        let parts = schemas.kinds().flat_map(|kind| &kind.subresources).map(|part| &part.schema);
        let mut pending: Vec<_> = schemas.kinds().map(|kind| &kind.schema).chain(parts).cloned().collect();
        let mut seen = std::collections::HashSet::new();
        while let Some(schema) = pending.pop() {
            match schema {
                Type::List(part) | Type::Map(part) => pending.push((*part).clone()),
                Type::Object(object) if seen.insert(object.name()) => {
                    assert!(!object.fields().is_empty(), "{:?} in {version}", object.name());
                    pending.extend(object.fields().iter().map(|field| field.schema.clone()));
                }
                _ => {}
            }
        }
        assert!(seen.len() > 400, "{version}");
    }
}

#[test]
fn a_crd_adds_its_served_versions() {
    let mut schemas = Schemas::new(Version::default());
    let mut definition = crd(json!({"old": {"type": "string"}}));
    schemas.add_crd(&definition).unwrap();
    definition["spec"]["conversion"] = json!({"strategy": "Webhook"});
    schemas.add_crd(&definition).unwrap();

    let custom: Vec<_> = schemas.kinds().filter(|kind| kind.origin != Origin::BuiltIn).collect();
    let [order] = custom[..] else { panic!("{custom:?}") };
    assert_eq!((order.api_version().as_str(), order.resource.as_str()), ("shop.example.com/v1", "orders"));
    assert_eq!((order.namespaced, order.origin), (false, Origin::Crd(Conversion::Webhook)));
    assert_eq!(order.subresources.iter().map(|part| &part.kind).collect::<Vec<_>>(), ["Scale", "Order"]);
}

#[test]
fn a_crd_schema_becomes_a_type_tree() {
    let mut schemas = Schemas::new(Version::default());
    let properties = json!({
        "metadata": {"type": "object", "properties": {"name": {"type": "string"}}},
        "count": {"type": "integer", "default": 1},
        "port": {"x-kubernetes-int-or-string": true},
        "note": {"type": "string", "format": "date-time", "nullable": true},
        "raw": {"x-kubernetes-preserve-unknown-fields": true},
        "prices": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "number"}}},
        "pod": {"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true},
    });
    schemas.add_crd(&crd(properties)).unwrap();
    let root = &schemas.find("shop.example.com/v1", "Order").unwrap().schema;
    for (path, schema) in [
        ("metadata.labels", Type::Map(Type::String.into())),
        ("kind", Type::String),
        ("port", Type::IntOrString),
        ("note", Type::Nullable(Type::String.into())),
        ("raw", Type::Any),
        ("prices", Type::Map(Type::List(Type::Double.into()).into())),
        ("pod.metadata.name", Type::String),
    ] {
        assert_eq!(field(root, path).unwrap().schema, schema, "{path}");
    }
    let count = field(root, "count").unwrap();
    assert_eq!((count.required, count.default), (true, Some(json!(1))));
    assert!(object(&field(root, "pod").unwrap().schema).preserves_unknown_fields());
    assert!(!object(root).preserves_unknown_fields());
}

#[test]
fn a_broken_crd_is_refused_at_its_field() {
    let deep = (0..200).fold(json!({"type": "string"}), |items, _| json!({"type": "array", "items": items}));
    let root = "/spec/versions/0/schema/openAPIV3Schema";
    for (pointer, value, ending) in [
        ("/apiVersion", json!("apiextensions.k8s.io/v1beta1"), "apiVersion"),
        ("/spec", json!([]), "spec.group"),
        ("/spec/names/plural", json!(3), "spec.names.plural"),
        ("/spec/scope", json!("Global"), "spec.scope"),
        ("/spec/versions", json!([]), "spec.versions"),
        (root, json!(null), "spec.versions[0].schema.openAPIV3Schema"),
        (&format!("{root}/properties"), json!({"a": {"type": "int"}}), "properties.a.type"),
        (&format!("{root}/properties"), json!({"a": {}}), "properties.a"),
        (&format!("{root}/properties"), json!({"a": {"type": "array"}}), "properties.a.items"),
        (&format!("{root}/properties"), json!({"a": deep}), "items.items"),
    ] {
        let mut definition = crd(json!({}));
        *definition.pointer_mut(pointer).unwrap() = value;
        let mut schemas = Schemas::new(Version::default());
        let error = schemas.add_crd(&definition).unwrap_err();
        assert!(error.field.ends_with(ending), "{error}");
        assert!(schemas.kinds().all(|kind| kind.origin == Origin::BuiltIn));
    }
}

#[test]
fn every_presence_row_names_a_real_field() {
    let find = |subject: &'static str, name| {
        let owner = subject.split('/').next().unwrap();
        let found = Version::all().find_map(|version| Object::built_in(owner, version).field(name).cloned());
        found.unwrap_or_else(|| panic!("{owner} has no field {name}"))
    };
    for row in presence::rows() {
        match row[..] {
            ["when", subject, name, values, ref paths @ ..] if !paths.is_empty() => {
                let listed = find(subject, name).values().to_vec();
                assert!(listed.is_empty() || values.split(',').all(|value| listed.contains(&json!(value))), "{row:?}");
                for path in paths {
                    let mut steps = path.split('/');
                    steps.clone().skip(1).fold(find(subject, steps.next().unwrap()), |parent, step| {
                        match parent.schema {
                            Type::Map(_) => parent,
                            _ => field(&parent.schema, step).unwrap(),
                        }
                    });
                }
            }
            ["always" | "sometimes" | "null", subject, ref names @ ..] if !names.is_empty() => {
                for name in names {
                    find(subject, name);
                }
            }
            ["view", view, subject, name] => {
                let viewed = object(&find(subject, name).schema).name().unwrap();
                assert!(presence::views().any(|known| known == (viewed, view)), "{viewed}/{view} has no row");
            }
            _ => panic!("{row:?} is no row"),
        }
    }
}

#[test]
fn every_enum_row_reaches_its_field() {
    assert_eq!(enums::rows().count(), 103);
    for (owner, name, values) in enums::rows() {
        let found = Version::all().find_map(|version| Object::built_in(owner, version).field(name).cloned());
        assert_eq!(found.map(|field| json!(field.values()).to_string()).as_deref(), Some(values), "{owner} {name}");
    }
}

#[test]
fn versions_that_differ_only_in_an_enum_are_alike() {
    let [first, second] = ["a", "b"].map(|value| {
        let mut schemas = Schemas::new(Version::default());
        schemas.add_crd(&crd(json!({"mode": {"type": "string", "enum": [value]}}))).unwrap();
        schemas.find("shop.example.com/v1", "Order").unwrap().clone()
    });
    assert!(first.differs_only_in_version(&second));
}

#[test]
fn presence_follows_the_way_to_a_field() {
    let mut schemas = Schemas::new(version("1.34"));
    let properties =
        json!({"count": {"type": "integer"}, "size": {"type": "integer", "default": 1}, "note": {"type": "string"}});
    schemas.add_crd(&crd(properties)).unwrap();
    for (api_version, kind, always, sometimes) in [
        ("v1", "Pod", "kind metadata.name metadata.namespace status", "metadata.labels metadata.resourceVersion"),
        ("v1", "Pod", "spec.containers.image spec.containers.resources", "spec.containers.resources.limits"),
        ("v1", "Pod", "spec.serviceAccountName spec.securityContext", "spec.imagePullSecrets.name"),
        ("v1", "Namespace", "metadata.labels", "metadata.namespace metadata.annotations"),
        ("apps/v1", "Deployment", "metadata.generation spec.template.metadata", "spec.template.metadata.name"),
        ("apps/v1", "Deployment", "spec.template.spec.dnsPolicy", "spec.template.spec.serviceAccountName"),
        ("apps/v1", "StatefulSet", "spec.volumeClaimTemplates.spec", "spec.volumeClaimTemplates.metadata.uid"),
        ("batch/v1", "Job", "spec.backoffLimit", "spec.completions"),
        ("batch/v1", "CronJob", "spec.jobTemplate.spec.template", "spec.jobTemplate.spec.backoffLimit"),
        ("rbac.authorization.k8s.io/v1", "ClusterRole", "metadata.name rules rules.verbs", "metadata.namespace"),
        ("shop.example.com/v1", "Order", "count size metadata.name", "note metadata.namespace"),
    ] {
        let root = &schemas.find(api_version, kind).unwrap().schema;
        for (paths, expected) in [(always, true), (sometimes, false)] {
            for path in paths.split(' ') {
                assert_eq!(field(root, path).unwrap().always_present, expected, "{kind} {path}");
            }
        }
    }
    assert!(field(&schemas.unknown_kind(), "metadata.name").unwrap().always_present);
}
