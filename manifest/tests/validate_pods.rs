//! Validation of Pods, workloads, jobs and claims: one case for each file of rules, and what no recording can show.
#![cfg(test)]

use celadmit::validation::Cause;
use celadmit_manifest::admit::{Admitter, Context};
use celadmit_manifest::document::{Document, read_text};
use celadmit_manifest::schema::Schemas;
use celadmit_manifest::validate::validate;

const EXPORTED: &str = "name: web, uid: u, resourceVersion: '812'";

fn document(yaml: &str) -> Document {
    read_text("case.yaml", yaml).documents.remove(0)
}

fn causes(version: &str, manifest: &str, old: Option<&str>) -> Vec<Cause> {
    let admitter = Admitter::new(&Schemas::new(version.parse().unwrap()));
    let old = old.map(|old| admitter.existing(&document(old), None).unwrap().object);
    let admitted = admitter.admit(&document(manifest), &Context { namespace: None, old: old.as_ref() }).unwrap();
    assert_eq!(admitted.unknown_fields, [""; 0]);
    validate(&admitted, old.as_ref())
}

/// Each cause as its field and reason.
fn faults(version: &str, manifest: &str, old: Option<&str>) -> String {
    let spell = |cause: &Cause| format!("{} {:?}", cause.field, cause.reason);
    causes(version, manifest, old).iter().map(spell).collect::<Vec<_>>().join(", ")
}

fn object(kind: &str, spec: &str) -> String {
    let api_version = match kind {
        "Job" | "CronJob" => "batch/v1",
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" => "apps/v1",
        _ => "v1",
    };
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: web}}\nspec: {{{spec}}}\n")
}

fn pod(container: &str, spec: &str) -> String {
    object("Pod", &format!("containers: [{{name: web, image: web, {container}}}], {spec}"))
}

fn template(spec: &str) -> String {
    format!(
        "template: {{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: web, image: web}}], {spec}}}}}"
    )
}

fn workload(kind: &str, spec: &str) -> String {
    object(kind, &format!("selector: {{matchLabels: {{app: web}}}}, {}, {spec}", template("")))
}

fn job(spec: &str) -> String {
    object("Job", &format!("{}, {spec}", template("restartPolicy: Never")))
}

fn cron_job(spec: &str) -> String {
    object("CronJob", &format!("jobTemplate: {{spec: {{{}}}}}, {spec}", template("restartPolicy: Never")))
}

fn claim(storage: &str) -> String {
    let spec = format!("accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {storage}}}}}");
    object("PersistentVolumeClaim", &spec)
}

#[test]
fn a_fault_has_the_api_servers_field_and_reason() {
    let many_ports: String = (1..20).chain([19]).map(|it| format!("{{name: p{it}, containerPort: {it}}},")).collect();
    for (manifest, expected) in [
        (pod("", ""), ""),
        (pod("", "").replace("{name: web}", "{generateName: web-}"), ""),
        (pod("", "").replace("{name: web}", "{name: Web}"), "metadata.name Invalid"),
        (object("LimitRange", "limits: []").replace("name: web", ""), ""),
        (pod(&format!("ports: [{many_ports}]"), ""), "spec.containers[0].ports[19].name Duplicate"),
        (pod("env: [{name: A=b}]", ""), "spec.containers[0].env[0].name Invalid"),
        (
            pod("resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}", ""),
            "spec.containers[0].resources.requests Invalid",
        ),
        (pod("livenessProbe: {}", ""), "spec.containers[0].livenessProbe Required"),
        (
            pod("securityContext: {seccompProfile: {}}", ""),
            "spec.containers[0].securityContext.seccompProfile.type Required",
        ),
        (
            pod("volumeMounts: [{name: a, mountPath: /a}]", "volumes: [{name: a, secret: {}}]"),
            "spec.volumes[0].secret.secretName Required, spec.containers[0].volumeMounts[0].name NotFound",
        ),
        (pod("", "tolerations: [{key: a, operator: Exists, value: b}]"), "spec.tolerations[0].operator Invalid"),
        (workload("Deployment", "minReadySeconds: 600"), "spec.progressDeadlineSeconds Invalid"),
        (workload("ReplicaSet", "").replacen("app: web", "app: db", 1), "spec.template.metadata.labels Invalid"),
        (workload("DaemonSet", "updateStrategy: {type: Recreate}"), "spec.updateStrategy NotSupported"),
        (workload("StatefulSet", "podManagementPolicy: parallel"), "spec.podManagementPolicy Invalid"),
        (
            object("ReplicationController", &template("restartPolicy: Never")),
            "spec.template.spec.restartPolicy NotSupported",
        ),
        (job("selector: {matchLabels: {app: web}}"), "spec.selector Invalid"),
        (cron_job("schedule: '*/90 ? 31 feb MON-fri', timeZone: Europe/Paris"), ""),
        (cron_job("schedule: '0 3 * * 7', timeZone: europe/paris"), "spec.schedule Invalid, spec.timeZone Invalid"),
        (claim("0"), "spec.resources[storage] Invalid"),
    ] {
        assert_eq!(faults("1.34", &manifest, None), expected, "{manifest}");
    }
}

#[test]
fn a_message_says_how_to_mend_the_fault() {
    let causes = causes("1.34", &pod("livenessProbe: {tcpSocket: {port: '80'}}", ""), None);
    assert_eq!(
        causes[0].message,
        r#"Invalid value: "80": a quoted number is read as a port's name: remove the quotes"#
    );
}

#[test]
fn what_another_version_may_allow_passes_there() {
    for (manifest, version) in [
        (pod("", "tolerations: [{key: a, operator: Gt, value: '1'}]"), "1.35"),
        (object("Service", "ports: [{port: 80}]").replace("name: web", "name: 1web"), "1.36"),
        (workload("StatefulSet", "updateStrategy: {type: Recreate}"), "1.37"),
        (workload("StatefulSet", "").replace(", image: web", ""), "1.33"),
    ] {
        assert_ne!(faults("1.34", &manifest, None), "", "{manifest}");
        assert_eq!(faults(version, &manifest, None), "", "{manifest}");
    }
}

#[test]
fn what_the_cluster_added_does_not_fail_an_unchanged_manifest() {
    let injected = "containers: [{name: proxy, image: proxy}, {name: web, image: web, env: [{name: ZONE, value: a}]}], \
        nodeName: node-1, tolerations: [{key: pool, operator: Exists}], priority: 5";
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, \
        labelSelector: {}, matchLabelKeys: [app]}]";
    let spread = pod("", spread).replace("{name: web}", "{name: web, labels: {app: web}}");
    let exported_job = job("selector: {matchLabels: {controller-uid: u}}")
        .replace("{app: web}", "{app: web, controller-uid: u, job-name: web}")
        .replacen("name: web", EXPORTED, 1);
    for (manifest, old) in [
        (pod("", ""), pod("", "")),
        (pod("", ""), pod("", "nodeName: node-1")),
        (pod("", ""), object("Pod", injected).replacen("name: web", EXPORTED, 1)),
        (spread.clone(), spread),
        (job(""), job("")),
        (job(""), exported_job.clone()),
        (exported_job.clone(), exported_job.clone()),
        (exported_job.clone(), job("")),
        (job("parallelism: 2"), job("")),
        (pod("", "").replace("image: web", "image: web:2"), pod("", "")),
    ] {
        assert_eq!(faults("1.34", &manifest, Some(&old)), "", "{old}");
    }
    assert_eq!(faults("1.34", &exported_job, None), "");
}

#[test]
fn an_update_is_refused_only_for_what_it_changes() {
    let variable = pod("env: [{name: A, value: b}]", "");
    let bound = claim("2Gi") + "status: {phase: Bound, capacity: {storage: 2Gi}}";
    for (manifest, old, expected) in [
        (pod("", ""), variable.clone(), "spec Forbidden"),
        (variable, pod("", "").replacen("name: web", EXPORTED, 1), "spec Forbidden"),
        (job("").replace("image: web", "image: db"), job(""), "spec.template Invalid"),
        (workload("StatefulSet", "serviceName: db"), workload("StatefulSet", ""), "spec Forbidden"),
        (workload("Deployment", "replicas: -1"), workload("Deployment", "replicas: -1"), ""),
        (workload("Deployment", "replicas: -2"), workload("Deployment", "replicas: -1"), "spec.replicas Invalid"),
        (cron_job("schedule: TZ=UTC 0 4 * * *"), cron_job("schedule: TZ=UTC 0 3 * * *"), ""),
        (claim("3Gi"), claim("2Gi"), ""),
        (claim("1Gi"), bound, "spec.resources.requests.storage Forbidden"),
    ] {
        assert_eq!(faults("1.34", &manifest, Some(&old)), expected, "{manifest}");
    }
}

#[test]
fn only_a_stateful_set_overwrites_its_pods_hostname() {
    for (kind, count) in [("StatefulSet", 0), ("Deployment", 2)] {
        let spec = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, \
            spec: {hostname: a.b, subdomain: a.b, containers: [{name: web, image: web}]}}";
        let manifest = format!("apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: web}}\nspec: {{{spec}}}");
        assert_eq!(causes("1.34", &manifest, None).len(), count, "{kind}");
    }
}
