//! What runs the webhook in a cluster: its Deployment, Service and PodDisruptionBudget.

use serde_json::{Value, json};

use super::arguments::{Arguments, PLACEHOLDER_IMAGE};
use super::pod_security::{FOLDER, PodSecuritySetup};
use crate::memory::Size;

const PORT: u16 = 8443;
/// The container's memory beyond the budget: for bodies, connections, cluster state and what the allocator keeps.
const LEAST_HEADROOM: usize = 256 << 20;
/// The user of the image that `celadmit build --image` writes.
const USER: u32 = 65532;
/// `serve` goes on accepting for 5 s after SIGTERM, and then drains for up to 30 s.
const TERMINATION_SECONDS: u8 = 40;

pub(super) fn objects(setup: &PodSecuritySetup, arguments: &Arguments) -> [Value; 3] {
    let object = |version, kind, spec| json!({ "apiVersion": version, "kind": kind, "metadata": arguments.metadata(&arguments.name), "spec": spec });
    let labels = arguments.labels();
    let metadata = match setup.hash() {
        Some(hash) => json!({ "labels": labels, "annotations": { "celadmit.dev/pod-security-hash": hash } }),
        None => json!({ "labels": labels }),
    };
    let deployment = json!({
        "replicas": arguments.replicas,
        "selector": { "matchLabels": labels },
        "strategy": { "type": "RollingUpdate", "rollingUpdate": { "maxUnavailable": 0, "maxSurge": 1 } },
        "template": { "metadata": metadata, "spec": pod(setup, arguments) },
    });
    let service = json!({ "selector": labels, "ports": [{ "name": "https", "port": 443, "targetPort": PORT }] });
    // Pods that cannot become ready would otherwise hold up the draining of their nodes.
    let budget = json!({ "maxUnavailable": 1, "unhealthyPodEvictionPolicy": "AlwaysAllow", "selector": { "matchLabels": labels } });
    [
        object("apps/v1", "Deployment", deployment),
        object("v1", "Service", service),
        object("policy/v1", "PodDisruptionBudget", budget),
    ]
}

pub(super) fn note(arguments: &Arguments) -> Option<String> {
    (arguments.image == PLACEHOLDER_IMAGE).then(|| {
        "the image is a placeholder, so pass --image: with no Pod to answer, the cluster refuses what a fail-closed \
         webhook matches"
            .into()
    })
}

fn pod(setup: &PodSecuritySetup, arguments: &Arguments) -> Value {
    let mut volumes =
        vec![json!({ "name": "tls", "secret": { "secretName": arguments.secret(), "defaultMode": 0o440 } })];
    let mut mounts = vec![json!({ "name": "tls", "mountPath": "/tls", "readOnly": true })];
    if arguments.admission_config.is_some() {
        volumes.push(json!({ "name": "pod-security", "configMap": { "name": arguments.config_map() } }));
        mounts.push(json!({ "name": "pod-security", "mountPath": FOLDER, "readOnly": true }));
    }
    json!({
        "serviceAccountName": arguments.name,
        "terminationGracePeriodSeconds": TERMINATION_SECONDS,
        "nodeSelector": { "kubernetes.io/os": "linux" },
        "securityContext": {
            "runAsNonRoot": true,
            "runAsUser": USER,
            "runAsGroup": USER,
            "fsGroup": USER,
            "seccompProfile": { "type": "RuntimeDefault" },
        },
        // A preference only, so that a cluster of one node can still run every replica.
        "topologySpreadConstraints": [{
            "maxSkew": 1,
            "topologyKey": "kubernetes.io/hostname",
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": { "matchLabels": arguments.labels() },
        }],
        "containers": [container(setup, &mounts, arguments)],
        "volumes": volumes,
    })
}

fn container(setup: &PodSecuritySetup, mounts: &[Value], arguments: &Arguments) -> Value {
    let address = format!("0.0.0.0:{PORT}");
    let mut command = vec!["serve", "--listen", &address];
    command.extend(["--tls-cert", "/tls/tls.crt", "--tls-key", "/tls/tls.key", "--name", &arguments.name]);
    let budget = arguments.memory.memory_budget;
    let budget_text = budget.to_string();
    command.extend(["--memory-budget", &budget_text]);
    let limit = Size(budget.0.saturating_add(LEAST_HEADROOM.max(budget.0 / 2))).to_string();
    command.extend(setup.flags.iter().map(String::as_str));
    let probe = |path, period| {
        let request = json!({ "path": path, "port": PORT, "scheme": "HTTPS" });
        json!({ "httpGet": request, "periodSeconds": period, "timeoutSeconds": 3 })
    };
    json!({
        "name": "webhook",
        "image": arguments.image,
        "args": command,
        "ports": [{ "name": "https", "containerPort": PORT }],
        "livenessProbe": probe("/healthz", 10),
        "readinessProbe": probe("/readyz", 3),
        // No CPU limit: throttling would delay every write in the cluster.
        "resources": { "requests": { "cpu": "100m", "memory": "64Mi" }, "limits": { "memory": limit } },
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": { "drop": ["ALL"] },
        },
        "volumeMounts": mounts,
    })
}
