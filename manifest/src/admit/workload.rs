//! The Pod that a workload's controller would create.

use celadmit::__private::scheme::prepare::job_labels;
use celadmit::__private::scheme::stand_in;
use serde_json::{Value, json};

use super::edit::{copy, fill, items, items_mut, push, set, text, within};

/// When a CronJob is taken to run, in minutes since 1970. That ends the name of its Job.
pub(super) const SCHEDULED_MINUTE: u32 = 30_000_000;

/// The manifest of the first Pod that a workload would create, to be [admitted](super::Admitter::admit_value) in turn.
/// `None` for a kind that creates no pods.
///
/// It is the template, with the name, owner, labels, volumes and tolerations that the controller adds. Hashes and
/// generated names have the right form, but not the values that a cluster would choose.
pub fn pod_of(workload: &Value) -> Option<Value> {
    let (api_version, kind) = (text(&workload["apiVersion"]), text(&workload["kind"]));
    let (name, hash) = (text(&workload["metadata"]["name"]), template_hash(workload));
    let (spec, owner_kind, owner) = match (api_version, kind) {
        ("apps/v1", "Deployment") => (&workload["spec"], "ReplicaSet", format!("{name}-{hash}")),
        ("batch/v1", "CronJob") => {
            (&workload["spec"]["jobTemplate"]["spec"], "Job", format!("{name}-{SCHEDULED_MINUTE}"))
        }
        ("apps/v1", "ReplicaSet" | "DaemonSet" | "StatefulSet")
        | ("batch/v1", "Job")
        | ("v1", "ReplicationController") => (&workload["spec"], kind, name.to_owned()),
        _ => return None,
    };
    let template = &spec["template"];
    let mut pod_spec = template["spec"].as_object()?.clone().into();
    let uid = match workload["metadata"]["uid"].as_str() {
        Some(uid) if owner_kind == kind => uid.to_owned(),
        _ => stand_in::uid(!seed(workload)),
    };
    // The controllers keep a long name's prefix within the length of a name.
    let prefix = &owner[..owner.floor_char_boundary(252)];
    let mut metadata = json!({
        "generateName": format!("{}-", prefix.trim_end_matches('.')),
        "ownerReferences": [controller_reference(api_version, owner_kind, &owner, &uid)],
    });
    copy(&mut metadata, "namespace", &workload["metadata"]);
    for field in ["labels", "annotations", "finalizers"] {
        copy(&mut metadata, field, &template["metadata"]);
    }
    let mut labels = Vec::new();
    match kind {
        "Deployment" => labels.push(("pod-template-hash", hash)),
        "DaemonSet" => {
            labels.extend([("controller-revision-hash", hash), ("pod-template-generation", "1".to_owned())]);
            tolerate_node_conditions(&mut pod_spec);
        }
        "StatefulSet" => {
            let ordinal = spec["ordinals"]["start"].as_i64().unwrap_or(0);
            let pod = format!("{name}-{ordinal}");
            set(&mut metadata, "name", pod.as_str());
            give_identity(&mut pod_spec, &pod, spec);
            labels.push(("controller-revision-hash", format!("{name}-{hash}")));
            labels.push(("apps.kubernetes.io/pod-index", ordinal.to_string()));
            labels.push(("statefulset.kubernetes.io/pod-name", pod));
        }
        "Job" | "CronJob" => {
            push(&mut metadata, "finalizers", "batch.kubernetes.io/job-tracking");
            if spec["manualSelector"] != true {
                labels.extend(job_labels(&owner, &uid).map(|(key, value)| (key, value.to_owned())));
            }
        }
        _ => {}
    }
    for (key, value) in labels {
        within(&mut metadata, "labels", |labels| fill(labels, key, value));
    }
    Some(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec}))
}

fn seed(workload: &Value) -> u64 {
    let [namespace, name, generated] =
        ["namespace", "name", "generateName"].map(|key| text(&workload["metadata"][key]));
    stand_in::seed([text(&workload["kind"]), namespace, name, generated])
}

/// Stands in for the hash of a workload's template.
pub(super) fn template_hash(workload: &Value) -> String {
    let seed = seed(workload);
    stand_in::suffix(seed).chain(stand_in::suffix(seed >> 32)).collect()
}

pub(super) fn controller_reference(api_version: &str, kind: &str, name: &str, uid: &str) -> Value {
    json!({
        "apiVersion": api_version, "kind": kind, "name": name, "uid": uid,
        "controller": true, "blockOwnerDeletion": true,
    })
}

fn tolerate_node_conditions(spec: &mut Value) {
    let network = (spec["hostNetwork"] == true).then_some("network-unavailable");
    let conditions = ["not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"];
    for condition in conditions.into_iter().chain(network) {
        let effect = if matches!(condition, "not-ready" | "unreachable") { "NoExecute" } else { "NoSchedule" };
        let wanted = json!({"key": format!("node.kubernetes.io/{condition}"), "operator": "Exists", "effect": effect});
        let is_alike = |given: &&mut Value| ["key", "operator", "effect"].iter().all(|key| given[key] == wanted[key]);
        match items_mut(spec, "tolerations").iter_mut().find(is_alike) {
            Some(given) => *given = wanted,
            None => push(spec, "tolerations", wanted),
        }
    }
}

/// A StatefulSet's pod has a host name of its own, and a claim for each template in place of any volume of that name.
fn give_identity(spec: &mut Value, pod: &str, set_spec: &Value) {
    set(spec, "hostname", pod);
    set(spec, "subdomain", text(&set_spec["serviceName"]));
    let claims: Vec<_> =
        items(&set_spec["volumeClaimTemplates"]).iter().map(|claim| text(&claim["metadata"]["name"])).collect();
    let volumes: Value = (claims.iter())
        .map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": format!("{name}-{pod}")}}))
        .chain(items(&spec["volumes"]).iter().filter(|it| !claims.contains(&text(&it["name"]))).cloned())
        .collect();
    set(spec, "volumes", volumes);
}
