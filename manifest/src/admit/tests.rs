//! What recordings cannot show: refusals, guesses and the library's own calls. Defaults are held to `tests/conformance`.

use serde_json::{Value, json};

use super::{Admitted, Admitter, Context, Problem, guess_plural, pod_of, stored};
use crate::document::read_text;
use crate::schema::{Schemas, Version};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Cluster
  names: {kind: Goose, plural: geese}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object}
          spec:
            type: object
            default: {}
            properties:
              wings: {type: integer, default: 2}
              name: {type: string, nullable: true, default: Gus}
              eggs: {type: array, items: {type: array, default: [null], items: {type: integer, default: 1}}}
              nests: {type: object, additionalProperties: {type: string, default: straw}}
              gaps: {type: array, items: {type: string, nullable: true, default: a}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              untyped: {x-kubernetes-preserve-unknown-fields: true}
              flock: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
              open: {type: object, additionalProperties: true}
              closed: {type: object, additionalProperties: false}
";

fn schemas() -> Schemas {
    let mut schemas = Schemas::new(Version::default());
    schemas.add_crd(&read_text("crd.yaml", CRD).documents[0].value).unwrap();
    schemas
}

fn admit(yaml: &str) -> Result<Admitted, Vec<Problem>> {
    let context = Context { namespace: Some("shop"), old: None };
    Admitter::new(&schemas()).admit(&read_text("object.yaml", yaml).documents[0], &context)
}

#[test]
fn a_wrong_type_names_its_field_and_not_its_value() {
    for (yaml, expected) in [
        (
            "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: '3'}",
            "spec.replicas: must be an integer, not a string; write it without quotes",
        ),
        (
            "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: 3000000000}",
            "spec.replicas: must be a whole number that fits in 32 bits",
        ),
        ("apiVersion: v1\nkind: Secret\ndata: {key: hunter2}", "data.key: must be valid base64"),
        (
            "apiVersion: v1\nkind: Secret\nstringData: {pin: 1234}",
            "stringData.pin: must be a string, not a number; put it in quotes",
        ),
        (
            "apiVersion: v1\nkind: ConfigMap\ndata: {flag: n}",
            "data.flag: must be a string, not a boolean; put it in quotes",
        ),
        ("apiVersion: v1\nkind: Pod\nspec: {containers: {}}", "spec.containers: must be a list, not an object"),
        (
            "apiVersion: v1\nkind: Pod\nspec: {containers: [{resources: {limits: {cpu: 1GB}}}]}",
            "spec.containers[0].resources.limits.cpu: must be a quantity, such as 500m or 2Gi",
        ),
        (
            "apiVersion: v1\nkind: Pod\nmetadata: {creationTimestamp: '2030-01-01'}",
            "metadata.creationTimestamp: must be a time in RFC 3339, such as 2030-01-31T12:00:00Z",
        ),
        ("apiVersion: example.com/v1\nkind: Goose\nspec: {wings: []}", "spec.wings: must be an integer, not a list"),
        ("kind: Pod", "apiVersion: a string is required"),
    ] {
        assert_eq!(admit(yaml).unwrap_err().iter().map(Problem::to_string).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn unknown_fields_are_pruned_and_listed() {
    let admitted = admit("apiVersion: v1\nkind: Pod\nspec: {hostPid: true, containers: [{imagee: a}]}").unwrap();
    assert_eq!(admitted.unknown_fields, ["spec.containers[0].imagee", "spec.hostPid"]);
    assert_eq!(admitted.object["spec"].get("hostPid"), None);
    assert_eq!(admitted.object["metadata"]["namespace"], "shop");
}

#[test]
fn a_custom_resource_is_pruned_and_defaulted() {
    for (rest, spec) in [
        ("status: {}", json!({"wings": 2, "name": "Gus"})),
        ("spec: {wings: null, name: null, legs: 2}", json!({"wings": 2, "name": null})),
        (
            "spec: {eggs: [null, [2, null]], nests: {a: null, b: mud}, gaps: [null]}",
            json!({"wings": 2, "name": "Gus", "eggs": [[1], [2, 1]], "nests": {"a": "straw", "b": "mud"}, "gaps": [null]}),
        ),
        ("spec: {wings: 0, free: {a: null}}", json!({"wings": 0, "name": "Gus", "free": {"a": null}})),
        ("spec: {untyped: null, flock: [{a: 1}]}", json!({"wings": 2, "name": "Gus", "flock": [{"a": 1}]})),
        (
            "spec: {open: {a: [1, {b: 2}]}, closed: {a: 1}}",
            json!({"wings": 2, "name": "Gus", "open": {"a": [1, {}]}, "closed": {"a": 1}}),
        ),
    ] {
        let yaml = format!("apiVersion: example.com/v1\nkind: Goose\nmetadata: {{name: a, namespace: b}}\n{rest}");
        let Admitted { object, resource, .. } = admit(&yaml).unwrap();
        assert_eq!((&object["spec"], object.get("status"), resource.as_str()), (&spec, None, "geese"));
        assert_eq!((object["metadata"].get("namespace"), &object["metadata"]["generation"]), (None, &json!(1)));
    }
}

#[test]
fn a_kind_without_a_crd_passes_through() {
    let admitted =
        admit("apiVersion: other.io/v2\nkind: Proxy\nmetadata: {generateName: a-}\nspec: {a: null}").unwrap();
    assert_eq!((admitted.known_kind, admitted.namespaced, admitted.resource.as_str()), (false, true, "proxies"));
    assert_eq!(admitted.object["spec"], json!({"a": null}));
    assert_eq!(admitted.object["metadata"]["name"].as_str().map(str::len), Some(7));
    assert!(!admit("apiVersion: other.io/v2\nkind: ClusterIssuer").unwrap().namespaced);
    let plurals = ["Gateway", "Ingress", "Prometheus", "Settings", "Mesh"].map(guess_plural);
    assert_eq!(plurals, ["gateways", "ingresses", "prometheuses", "settings", "meshes"]);
}

#[test]
fn a_struct_that_nests_too_deep_is_refused() {
    let deep = (0..200).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
    let problems = Admitter::new(&schemas()).admit_value(&deep, &Context::default()).unwrap_err();
    assert_eq!(problems[0].to_string(), "the object cannot be written as JSON: it nests more than 120 levels deep");
}

#[test]
fn any_old_object_and_any_empty_kind_is_survived() {
    let schemas = schemas();
    let admitter = Admitter::new(&schemas);
    for kind in schemas.kinds() {
        for old in [None, Some(json!(1)), Some(json!({"metadata": [], "spec": "a", "status": 1}))] {
            let manifest = json!({"apiVersion": kind.api_version(), "kind": kind.kind});
            let admitted = admitter.admit_value(&manifest, &Context { namespace: None, old: old.as_ref() }).unwrap();
            assert_eq!(admitted.resource, kind.resource);
        }
    }
}

#[test]
fn cluster_state_keeps_its_status_and_newer_fields() {
    let yaml = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\nspec: {newer: 1}\nstatus: {phase: Terminating}";
    let expected = json!({
        "apiVersion": "v1", "kind": "Namespace",
        "metadata": {"name": "a", "labels": {"kubernetes.io/metadata.name": "a"}},
        "spec": {"newer": 1, "finalizers": ["kubernetes"]}, "status": {"phase": "Terminating"},
    });
    assert_eq!(stored(&read_text("a.yaml", yaml).documents[0], &schemas()), expected);
}

#[test]
fn a_workloads_pod_has_what_its_controller_adds() {
    let template = "template: {spec: {containers: [{name: c}]}}";
    for (kind, rest, pointer, expected) in [
        ("apps/v1 Deployment", "", "/metadata/ownerReferences/0/kind", "ReplicaSet"),
        ("apps/v1 DaemonSet", "", "/spec/tolerations/5/key", "node.kubernetes.io/unschedulable"),
        (
            "apps/v1 StatefulSet",
            "volumeClaimTemplates: [{metadata: {name: d}}]",
            "/spec/volumes/0/persistentVolumeClaim/claimName",
            "d-a-0",
        ),
        ("batch/v1 Job", "", "/metadata/labels/job-name", "a"),
        ("batch/v1 CronJob", &format!("jobTemplate: {{spec: {{{template}}}}}"), "/spec/containers/0/name", "c"),
    ] {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        let yaml =
            format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\nspec: {{{template}, {rest}}}");
        let pod = pod_of(&admit(&yaml).unwrap().object).unwrap();
        let pod = Admitter::new(&schemas()).admit_value(&pod, &Context::default()).unwrap();
        assert_eq!(pod.object.pointer(pointer), Some(&json!(expected)), "{kind}");
        assert_eq!((&pod.object["metadata"]["namespace"], pod.unknown_fields.len()), (&json!("shop"), 0));
    }
    assert_eq!(pod_of(&json!({"apiVersion": "v1", "kind": "Service"})), None);
}

#[test]
fn gated_fields_are_dropped_only_up_to_1_34() {
    let requests = json!({"devices": {"requests": [{"exactly": {"capacity": {"requests": {"a": "1"}}}}]}});
    for (kind, spec, field) in [
        (
            "autoscaling/v2 HorizontalPodAutoscaler",
            json!({"behavior": {"scaleUp": {"tolerance": "1"}}}),
            "behavior/scaleUp/tolerance",
        ),
        ("coordination.k8s.io/v1 Lease", json!({"preferredHolder": "a"}), "preferredHolder"),
        (
            "storage.k8s.io/v1 CSIDriver",
            json!({"nodeAllocatableUpdatePeriodSeconds": 10}),
            "nodeAllocatableUpdatePeriodSeconds",
        ),
        ("resource.k8s.io/v1 DeviceClass", json!({"extendedResourceName": "a"}), "extendedResourceName"),
        ("resource.k8s.io/v1 ResourceClaim", requests, "devices/requests/0/exactly/capacity"),
        ("resource.k8s.io/v1 ResourceSlice", json!({"devices": [{"nodeName": "a"}]}), "devices/0/nodeName"),
        ("v1 PersistentVolumeClaim", json!({"dataSourceRef": {"namespace": "a"}}), "dataSourceRef"),
    ] {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        let manifest = json!({"apiVersion": api_version, "kind": kind, "spec": spec});
        for version in Version::all().filter(|version| version.minor() >= 34) {
            let admitted = Admitter::new(&Schemas::new(version)).admit_value(&manifest, &Context::default()).unwrap();
            let is_kept = admitted.object.pointer(&format!("/spec/{field}")).is_some();
            assert_eq!(is_kept, version.minor() > 34, "{kind} in {version}");
        }
    }
}

#[test]
fn what_happens_only_on_creation_does_not_happen_again() {
    let spread = "{matchLabelKeys: [a], labelSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}}";
    let apparmor = "annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}";
    for (kind, spec, added) in [
        (
            "v1 Pod",
            format!("topologySpreadConstraints: [{spread}]"),
            "/spec/topologySpreadConstraints/0/labelSelector/matchExpressions/1",
        ),
        ("v1 Pod", "containers: [{name: c}]".into(), "/spec/containers/0/securityContext"),
        ("v1 Pod", "containers: [{name: c}]".into(), "/spec/volumes"),
        ("batch/v1 Job", "template: {}".into(), "/spec/template/metadata/labels"),
        ("v1 Namespace", String::new(), "/spec/finalizers"),
        ("certificates.k8s.io/v1 CertificateSigningRequest", String::new(), "/spec/username"),
    ] {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        for uid in ["", "uid: u"] {
            let metadata = format!("metadata: {{name: a, labels: {{a: b}}, {apparmor}, {uid}}}");
            let yaml = format!("apiVersion: {api_version}\nkind: {kind}\n{metadata}\nspec: {{{spec}}}");
            let admitter = Admitter::new(&schemas());
            let old = admitter.existing(&read_text("a.yaml", &yaml).documents[0], None).unwrap().object;
            assert_eq!(old.pointer(added).is_some(), uid.is_empty(), "{added} with {uid:?}");
        }
    }
}

#[test]
fn an_update_keeps_the_gated_fields_that_the_old_object_uses() {
    let pod = |spec| json!({"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": spec}});
    let old = pod(json!({"volumes": [{"name": "a", "image": {"reference": "a"}}]}));
    let new = pod(json!({"volumes": [{"name": "b", "image": {"reference": "b"}}], "hostnameOverride": "a"}));
    let admitted = Admitter::new(&schemas()).admit_value(&new, &Context { namespace: None, old: Some(&old) }).unwrap();
    let spec = &admitted.object["template"]["spec"];
    assert_eq!((&spec["volumes"][0]["image"]["reference"], spec.get("hostnameOverride")), (&json!("b"), None));
}

#[test]
fn a_struct_is_learnt_and_problems_are_one_error() {
    struct Class;
    impl serde::Serialize for Class {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let (version, metadata) = ("scheduling.k8s.io/v1", json!({"name": "high"}));
            json!({"apiVersion": version, "kind": "PriorityClass", "metadata": metadata, "value": 7})
                .serialize(serializer)
        }
    }
    let mut admitter = Admitter::new(&schemas());
    admitter.learn_object(&Class);
    let priority = |spec: Value| -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": spec});
        Ok(admitter.admit_object(&pod, &Context::default())?.object["spec"]["priority"].take())
    };
    assert_eq!(priority(json!({"priorityClassName": "high"})).unwrap(), 7);
    assert_eq!(
        priority(json!({"hostIPC": 1, "hostPID": 1})).unwrap_err().to_string(),
        "spec.hostIPC: must be a boolean, not a number; spec.hostPID: must be a boolean, not a number"
    );
}
