//! Pod Security from Rust: one pod against a standard, and the plugin in a policy set.
#![cfg(test)]

use std::time::Instant;

use celadmit::pod_security::{self, Configuration, Level, Standard};
use celadmit::{Evaluator, MemoryCluster, PolicySet, Request, Scratch};
use serde_json::{Value, json};

fn spec() -> Value {
    let security = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    json!({
        "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [{"name": "app", "image": "registry.k8s.io/pause:3.10", "securityContext": security}],
    })
}

/// A pod that passes `restricted`, with values set at paths in its spec.
fn pod(edits: &[(&str, Value)]) -> Value {
    let mut spec = spec();
    for (path, value) in edits {
        *path.split('.').fold(&mut spec, |at, key| match key.parse::<usize>() {
            Ok(position) => &mut at[position],
            Err(_) => &mut at[key],
        }) = value.clone();
    }
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec})
}

fn namespace(level: &str, version: &str) -> Value {
    let labels =
        json!({"pod-security.kubernetes.io/enforce": level, "pod-security.kubernetes.io/enforce-version": version});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}})
}

fn enforcing(policies: &PolicySet, level: &str, version: &str) -> MemoryCluster {
    let mut cluster = policies.cluster();
    assert!(cluster.apply(&namespace(level, version)).unwrap());
    cluster
}

fn stock() -> PolicySet {
    PolicySet::empty().with_pod_security(Configuration::default())
}

fn reasons(pod: &Value, standard: impl Into<Standard>) -> Vec<&'static str> {
    pod_security::check(pod, standard).unwrap().violations().iter().map(|violation| violation.reason).collect()
}

fn denial(policies: &PolicySet, cluster: &MemoryCluster, object: &Value) -> Option<String> {
    let (request, mut scratch) = (Request::create(object), Scratch::new());
    let decision = policies.evaluator(cluster).validate(&request, &mut scratch).unwrap();
    decision.denial().map(|denial| denial.message.to_owned())
}

/// Takes the namespace from `privileged` to `baseline`, which must be allowed.
fn warnings_on_tightening(evaluator: Evaluator<'_>) -> Vec<String> {
    let (new, old) = (namespace("baseline", "latest"), namespace("privileged", "latest"));
    let (request, mut scratch) = (Request::update(&new, &old), Scratch::new());
    let decision = evaluator.validate(&request, &mut scratch).unwrap();
    assert!(decision.allowed());
    decision.warnings().map(|warning| warning.message.to_owned()).collect()
}

fn root_in_user_namespace() -> Value {
    pod(&[
        ("hostUsers", json!(false)),
        ("securityContext.runAsNonRoot", json!(false)),
        ("securityContext.runAsUser", json!(0)),
    ])
}

#[test]
fn from_1_35_a_user_namespace_may_run_as_root() {
    let mut pod = root_in_user_namespace();
    assert_eq!(reasons(&pod, Level::Restricted.at(34)), ["runAsNonRoot != true", "runAsUser=0"]);
    assert!(reasons(&pod, Level::Restricted.at(35)).is_empty());
    assert!(reasons(&pod, Level::Restricted).is_empty());
    pod["spec"]["hostUsers"] = json!(true);
    assert_eq!(reasons(&pod, Level::Restricted.at(35)), ["runAsNonRoot != true", "runAsUser=0"]);
}

#[test]
fn from_1_35_only_baseline_lets_a_user_namespace_unmask_proc() {
    let unmasked = ("containers.0.securityContext.procMount", json!("Unmasked"));
    let own = pod(&[unmasked.clone(), ("hostUsers", json!(false))]);
    assert_eq!(reasons(&own, Level::Baseline.at(34)), ["procMount"]);
    assert!(reasons(&own, Level::Baseline.at(35)).is_empty());
    assert_eq!(reasons(&own, Level::Restricted.at(35)), ["procMount"]);
    let shared = pod(&[unmasked]);
    assert_eq!(reasons(&shared, Level::Baseline.at(35)), ["procMount"]);
    assert_eq!(reasons(&shared, Level::Restricted.at(35)), ["procMount"]);
}

#[test]
fn two_more_sysctls_are_safe_from_1_37() {
    for name in ["net.ipv4.tcp_notsent_lowat", "net.ipv4.tcp_slow_start_after_idle"] {
        let pod = pod(&[("securityContext.sysctls", json!([{"name": name, "value": "1"}]))]);
        assert_eq!(reasons(&pod, Level::Baseline.at(36)), ["forbidden sysctls"]);
        assert!(reasons(&pod, Level::Baseline.at(37)).is_empty());
    }
}

#[test]
fn a_set_knows_no_rules_later_than_its_kubernetes() {
    let older = celadmit_macros::policies!("../examples/admission-binary/policies", kubernetes = "1.34");
    let newer = celadmit_macros::policies!("../examples/admission-binary/policies", kubernetes = "1.35");
    for (set, version, refused) in [
        (&older, "latest", true),
        (&older, "v1.35", true),
        (&newer, "v1.34", true),
        (&newer, "v1.35", false),
        (&newer, "v1.99", false),
        (&newer, "latest", false),
    ] {
        let set = set.with_pod_security(Configuration::default());
        let denial = denial(&set, &enforcing(&set, "restricted", version), &root_in_user_namespace());
        let start = format!("violates PodSecurity \"restricted:{version}\": runAsNonRoot");
        assert_eq!(denial.as_ref().is_some_and(|message| message.starts_with(&start)), refused, "{version} {denial:?}");
    }
}

#[test]
fn a_field_path_starts_at_the_value_that_was_given() {
    let pod = pod(&[("containers.0.securityContext.privileged", json!(true))]);
    let workload = json!({"spec": {"template": pod}});
    for (value, within) in [
        (pod["spec"].clone(), ""),
        (pod.clone(), "spec."),
        (json!({"template": pod}), "template.spec."),
        (workload.clone(), "spec.template.spec."),
        (json!({"spec": {"jobTemplate": workload}}), "spec.jobTemplate.spec.template.spec."),
    ] {
        let report = pod_security::check(&value, Level::Baseline).unwrap();
        assert_eq!(report.violations()[0].fields, [format!("{within}containers[0].securityContext.privileged")]);
        assert_eq!(pod_security::check_json(value.to_string().as_bytes(), Level::Baseline).unwrap(), report);
    }
}

#[test]
fn a_value_without_exactly_one_pod_is_an_error() {
    let stray = json!({"kind": "Deployment", "spec": {"containers": [], "template": pod(&[("hostPID", json!(true))])}});
    for (value, why) in [(json!({"kind": "Service", "spec": {}}), "no list"), (stray, "more than one place")] {
        let error = pod_security::check(&value, Level::Baseline).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    assert!(pod_security::check_json(br#"{"containers": []"#, Level::Baseline).is_err());
}

#[test]
fn read_plans_keep_what_each_check_reads() {
    let host = json!({"host": "example.com"});
    let mut pods: Vec<_> = [
        ("hostNetwork", json!(true)),
        ("hostPID", json!(true)),
        ("hostIPC", json!(true)),
        ("volumes", json!([{"name": "v", "hostPath": {"path": "/"}}, {"name": "w", "nfs": {}}])),
        ("securityContext.sysctls", json!([{"name": "kernel.msgmax"}])),
        ("securityContext.seLinuxOptions.user", json!("root")),
        ("securityContext.windowsOptions.hostProcess", json!(true)),
        ("securityContext.appArmorProfile.type", json!("Unconfined")),
        ("securityContext.seccompProfile.type", json!("Unconfined")),
        ("securityContext.seLinuxOptions.role", json!("admin")),
        ("securityContext.seLinuxOptions.type", json!("spc_t")),
        ("securityContext.runAsUser", json!(0)),
        ("containers.0.securityContext.runAsNonRoot", json!(false)),
        ("containers.0.securityContext.privileged", json!(true)),
        ("containers.0.securityContext.procMount", json!("Unmasked")),
        ("initContainers", json!([{"name": "first"}])),
        ("ephemeralContainers", json!([{"name": "debug"}])),
        ("containers.0.ports", json!([{"hostPort": 80}])),
        ("containers.0.securityContext.capabilities.add", json!(["SYS_ADMIN"])),
        ("containers.0.livenessProbe.httpGet", host.clone()),
        ("containers.0.readinessProbe.tcpSocket", host.clone()),
        ("containers.0.startupProbe.httpGet", host.clone()),
        ("containers.0.lifecycle.postStart.httpGet", host.clone()),
        ("containers.0.lifecycle.preStop.tcpSocket", host),
    ]
    .map(|edit| pod(&[edit]))
    .into();
    pods.push(pod(&[]));
    pods.last_mut().unwrap()["metadata"]["annotations"] =
        json!({"container.apparmor.security.beta.kubernetes.io/app": "unconfined"});
    let planned = PolicySet::empty().with_pod_security(Configuration::default().at_least(Level::Restricted));
    let whole = planned.keeping_everything();
    for pod in pods {
        let job =
            json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": pod["metadata"], "spec": {"template": pod}});
        for object in [pod, job] {
            let expected = denial(&whole, &whole.cluster(), &object);
            assert_eq!(expected, Some(pod_security::check(&object, Level::Restricted).unwrap().to_string()));
            assert_eq!(denial(&planned, &planned.cluster(), &object), expected);
        }
    }
}

#[test]
fn of_more_than_3000_pods_a_controllers_replicas_are_the_ones_left_out() {
    let policies = stock();
    let mut cluster = policies.cluster();
    let mut replica = pod(&[]);
    replica["metadata"]["ownerReferences"] = json!([{"uid": "1", "controller": true}]);
    for number in 0..3005 {
        replica["metadata"]["name"] = json!(format!("replica-{number:04}"));
        cluster.apply(&replica).unwrap();
    }
    // It is the last both by name and by age.
    cluster.apply(&pod(&[("hostPID", json!(true))])).unwrap();
    assert_eq!(
        warnings_on_tightening(policies.evaluator(&cluster)),
        [
            "new PodSecurity enforce level only checked against the first 3000 of 3006 existing pods",
            r#"existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest""#,
            "web: host namespaces",
        ]
    );
}

#[test]
fn existing_pods_are_checked_only_while_there_is_time() {
    let policies = stock();
    let mut cluster = policies.cluster();
    let mut offender = pod(&[("hostPID", json!(true))]);
    for name in ["a", "b", "c"] {
        offender["metadata"]["name"] = json!(name);
        cluster.apply(&offender).unwrap();
    }
    assert_eq!(
        warnings_on_tightening(policies.evaluator(&cluster).deadline(Instant::now())),
        [
            "new PodSecurity enforce level only checked against the first 1 of 3 existing pods",
            r#"existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest""#,
            "a: host namespaces",
        ]
    );
}

#[test]
fn a_passing_pod_allocates_nothing_once_warm() {
    let (policies, pod) = (stock(), pod(&[]));
    let cluster = enforcing(&policies, "restricted", "latest");
    let request = json!({
        "uid": "1", "operation": "CREATE", "name": "web", "namespace": "shop", "userInfo": {}, "object": pod,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let (review, bytes, mut scratch, mut response) = (review.to_string(), pod.to_string(), Scratch::new(), Vec::new());
    let mut answer = || {
        response.clear();
        let decision = policies.evaluator(&cluster).review(review.as_bytes(), &mut scratch).unwrap();
        decision.write_review(&mut response);
        assert!(decision.allowed() && decision.audit_annotations().any(|(_, told)| told == "restricted:latest"));
        assert!(pod_security::check_json(bytes.as_bytes(), Level::Restricted).unwrap().allowed());
        assert!(pod_security::check(&pod, Level::Restricted).unwrap().allowed());
    };
    assert!(allocation_counter::measure(|| (0..4).for_each(|_| answer())).count_total > 0);
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| answer())).count_total, 0);
}

#[test]
fn a_malformed_configuration_names_its_field() {
    for (key, value, field) in [
        ("apiVersion", json!("v1"), "apiVersion:"),
        ("kind", json!("Other"), "kind:"),
        ("defaults", json!([]), "defaults:"),
        ("defaults", json!({"enforce": "strict"}), "defaults.enforce:"),
        ("defaults", json!({"warn-version": "1.30"}), "defaults.warn-version:"),
        ("defaults", json!({"audit-version": 1.3}), "defaults.audit-version:"),
        ("exemptions", json!({"runtimeClassNames": []}), "\"exemptions.runtimeClassNames\""),
        ("exemptions", json!({"namespaces": ["a", "B"]}), "exemptions.namespaces[1]:"),
        ("exemptions", json!({"usernames": ["a", "a"]}), "exemptions.usernames[1]: Duplicate"),
        ("exemptions", json!({"usernames": "a"}), "exemptions.usernames:"),
    ] {
        let mut file =
            json!({"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration"});
        assert_eq!(Configuration::read(&file).unwrap(), Configuration::default());
        file[key] = value;
        let error = Configuration::read(&file).unwrap_err().to_string();
        assert!(error.contains(field), "{error}");
    }
}

#[test]
fn a_value_of_the_wrong_type_is_not_taken_for_an_absent_one() {
    let policies = stock();
    let cluster = enforcing(&policies, "baseline", "latest");
    assert_eq!(denial(&policies, &cluster, &pod(&[])), None);
    for (path, value) in [
        ("containers", json!({"a": {"securityContext": {"privileged": true}}})),
        ("containers.0", json!("app")),
        ("containers.0.securityContext", json!("privileged")),
        ("containers.0.securityContext.capabilities", json!(["SYS_ADMIN"])),
        ("containers.0.securityContext.capabilities.add", json!("SYS_ADMIN")),
        ("containers.0.ports", json!({"hostPort": 80})),
        ("securityContext.seLinuxOptions", json!("spc_t")),
        ("securityContext.sysctls", json!({"name": "kernel.msgmax"})),
        ("volumes", json!({"hostPath": {"path": "/"}})),
    ] {
        assert!(denial(&policies, &cluster, &pod(&[(path, value)])).is_some(), "{path}");
    }
}
