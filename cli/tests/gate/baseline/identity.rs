//! Which findings are known, and which are new.

use serde_json::{Value, json};

use super::{CHECK, adopted};
use crate::samples::{PINNED, containers, pinned, pod, pod_with, policy, yaml};

/// Writes a baseline of the first manifests, and asserts the status of each of the others.
#[track_caller]
fn statuses(policies: &str, flags: &str, first: &str, later: &[(i32, String)]) {
    let repository = adopted(policies, first, flags);
    std::fs::remove_file(repository.path().join("apps/all.yaml")).unwrap();
    for (status, manifests) in later {
        repository.write("apps/moved/other.yaml", format!("# moved\n\n{manifests}"));
        let run = repository.run(&format!("{CHECK} {flags}"));
        assert_eq!(
            run.status,
            *status,
            "{manifests}\n{}{}{}",
            run.stdout,
            run.stderr,
            repository.read("baseline.yaml")
        );
    }
}

fn denying(resources: &str, validations: Value) -> String {
    policy("rules", resources, &["Deny"], validations)
}

#[test]
fn containers_go_by_name_whether_the_message_is_static_or_lists_them() {
    let listing =
        "'unpinned: ' + object.spec.containers.filter(c, c.image.endsWith(':latest')).map(c, c.name).join(', ')";
    for policies in [pinned("Deny"), denying("pods", json!([{"expression": PINNED, "messageExpression": listing}]))] {
        statuses(
            &policies,
            "",
            &pod("web", "a:latest b:latest c:1"),
            &[
                (0, pod("web", "new:1 b:latest c:1 a:latest")),
                (0, pod("web", "a:1 b:latest c:1")),
                (1, pod("web", "a:latest b:latest c:latest")),
                (1, pod("web", "a:1 b:latest new:latest")),
                (1, pod("other", "a:latest b:latest c:1")),
                (1, pod("web", "a:latest b:latest c:1").repeat(2)),
            ],
        );
    }
}

#[test]
fn a_container_past_those_that_evidence_names_is_new() {
    let images = |count: usize| String::from_iter((0..count).map(|number| format!("c{number}:latest ")));
    statuses(
        &pinned("Deny"),
        "",
        &pod("web", &images(40)),
        &[(0, pod("web", &images(39))), (1, pod("web", &images(41)))],
    );
}

#[test]
fn a_later_clause_of_a_validation_counts() {
    let both = format!("{PINNED} && object.spec.?initContainers.orValue([]).all(c, !c.image.endsWith(':latest'))");
    let with =
        |init| pod_with("web", json!({"containers": containers("a:latest"), "initContainers": containers(init)}));
    statuses(
        &denying("pods", json!([{"expression": both, "message": "pin"}])),
        "",
        &with("i:1"),
        &[(1, with("i:latest"))],
    );

    let limits = "object.spec.containers.all(c, has(c.resources.limits) && has(c.resources.limits.cpu) && has(c.resources.limits.memory))";
    let with =
        |limits| pod_with("web", json!({"containers": [{"name": "a", "image": "a", "resources": {"limits": limits}}]}));
    let policies = denying("pods", json!([{"expression": limits, "message": "set limits"}]));
    statuses(&policies, "", &pod("web", "a"), &[(0, with(json!({"cpu": "1"})))]);
    statuses(&policies, "", &with(json!({"memory": "1Gi"})), &[(1, pod("web", "a"))]);
}

#[test]
fn a_container_that_inherits_the_fault_of_its_pod_is_new() {
    let user = "object.spec.containers.all(c, (has(c.securityContext) ? c.securityContext.runAsUser : \
                object.spec.securityContext.runAsUser) != 0)";
    let with = |containers| pod_with("web", json!({"securityContext": {"runAsUser": 0}, "containers": containers}));
    let good = json!({"name": "b", "image": "b", "securityContext": {"runAsUser": 1}});
    statuses(
        &denying("pods", json!([{"expression": user, "message": "no root"}])),
        "",
        &with(containers("a")),
        &[(0, with(json!([good, containers("a")[0]]))), (1, with(containers("a b")))],
    );
}

#[test]
fn an_error_that_a_known_violation_hides_is_new() {
    let each = "all(c, !c.securityContext.privileged)";
    let both = format!("object.spec.containers.{each} && object.spec.initContainers.{each}");
    let container = |name, is_on| json!({"name": name, "image": "a", "securityContext": {"privileged": is_on}});
    let (bad, good, init) = (container("a", true), container("b", false), container("i", false));
    let unset = json!({"name": "c", "image": "a"});
    let with = |containers, init| pod_with("web", json!({"containers": containers, "initContainers": init}));
    statuses(
        &denying("pods", json!([{"expression": both, "message": "no privileges"}])),
        "",
        &with(json!([bad]), json!([init])),
        &[
            (0, with(json!([good, bad]), json!([init]))),
            (1, with(json!([unset, bad]), json!([init]))),
            (1, with(json!([bad]), json!([init, unset]))),
        ],
    );
}

#[test]
fn a_violation_that_names_no_field_is_said_to_go_by_its_message() {
    let note = "names no fields";
    let policies = denying("pods", json!([{"expression": "request.operation != 'CREATE'", "message": "frozen"}]));
    adopted(&policies, &pod("web", "a"), "").run(CHECK).says(0, &[note]);
    adopted(&pinned("Deny"), &pod("web", "a:latest"), "").run(CHECK).lacks(note);
}

#[test]
fn another_validation_is_new_even_with_the_same_message_and_field() {
    let official = "object.spec.containers.all(c, !c.image.endsWith(':dev'))";
    for message in ["bad image", "bad"] {
        let validations =
            json!([{"expression": PINNED, "message": "bad image"}, {"expression": official, "message": message}]);
        statuses(&denying("pods", validations), "", &pod("web", "a:latest"), &[(1, pod("web", "a:dev"))]);
    }
}

#[test]
fn pod_security_may_lose_a_clause_and_may_not_gain_one() {
    let with = |added: &[(&str, &[&str])]| {
        let container = |(name, add): &(&str, &[&str])| json!({"name": name, "image": "a:1", "securityContext": {"capabilities": {"add": add}}});
        pod_with("web", json!({"containers": Vec::from_iter(added.iter().map(container))}))
    };
    statuses(
        &pinned("Deny"),
        "--pod-security baseline",
        &with(&[("a", &["NET_ADMIN"]), ("b", &["NET_ADMIN"])]),
        &[
            (0, with(&[("good", &[]), ("a", &[]), ("b", &["NET_ADMIN"])])),
            (1, with(&[("a", &["NET_ADMIN", "SYS_ADMIN"]), ("b", &["NET_ADMIN"])])),
            (1, with(&[("b", &["SYS_ADMIN"])])),
            (1, with(&[("a", &["NET_ADMIN"]), ("c", &["NET_ADMIN"])])),
        ],
    );
}

#[test]
fn a_known_denial_by_pod_security_hides_no_policy() {
    let with = |images| pod_with("web", json!({"hostPID": true, "containers": containers(images)}));
    statuses(&pinned("Deny"), "--pod-security baseline", &with("a:1"), &[(1, with("a:latest"))]);
    // Nor does mending it bring up what was there all along.
    statuses(&pinned("Deny"), "--pod-security baseline", &with("a:latest"), &[(0, pod("web", "a:latest"))]);
}

#[test]
fn a_rego_result_goes_by_its_container() {
    let rego = "package pinned\nviolation[{\"msg\": msg}] {\n c := input.review.object.spec.containers[_]\n \
                endswith(c.image, \":latest\")\n msg := sprintf(\"container <%v> is not pinned\", [c.name])\n}";
    let spec = json!({"crd": {"spec": {"names": {"kind": "Pinned"}}}, "targets": [{"target": "admission.k8s.gatekeeper.sh", "rego": rego}]});
    let policies = yaml(
        json!({"apiVersion": "templates.gatekeeper.sh/v1", "kind": "ConstraintTemplate", "metadata": {"name": "pinned"}, "spec": spec}),
    ) + &yaml(
        json!({"apiVersion": "constraints.gatekeeper.sh/v1beta1", "kind": "Pinned", "metadata": {"name": "all"}}),
    );
    statuses(
        &policies,
        "",
        &pod("web", "a:latest b:latest"),
        &[(0, pod("web", "c:1 b:latest")), (1, pod("web", "a:latest c:latest"))],
    );
}

#[test]
fn versions_and_generated_names_do_not_matter() {
    let policies =
        denying("*", json!([{"expression": "false", "messageExpression": "object.metadata.name + ' is refused'"}]));
    let settings = |name| yaml(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}));
    statuses(
        &policies,
        "",
        &settings("web-5f7k9h2b4m"),
        &[(0, settings("web-tc8g6d2m4h")), (1, settings("web-production"))],
    );
    let widget = |version| yaml(json!({"apiVersion": version, "kind": "Widget", "metadata": {"name": "a"}}));
    statuses(
        &policies,
        "",
        &widget("example.com/v1beta1"),
        &[(0, widget("example.com/v1")), (1, widget("example.org/v1"))],
    );
}

#[test]
fn the_pods_of_workloads_go_by_their_workload() {
    let job = |prefix, images| {
        let spec = json!({"template": {"spec": {"restartPolicy": "Never", "containers": containers(images)}}});
        yaml(json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": prefix}, "spec": spec}))
    };
    let first = job("migrate-", "a:latest");
    let written = adopted(&pinned("Deny"), &first, "--pods").read("baseline.yaml");
    assert!(written.contains("    name: migrate-*\n    creates: Pod\n"), "{written}");
    statuses(
        &pinned("Deny"),
        "--pods",
        &first,
        &[(0, job("migrate-", "b:1 a:latest")), (1, job("seed-", "a:latest")), (1, first.repeat(2))],
    );
}

#[test]
fn invalid_objects_and_unknown_fields_can_be_known() {
    let with = |before, port: u32, key: &str| {
        let mut all = containers(before);
        all.as_array_mut()
            .unwrap()
            .push(json!({"name": "a", "image": "a:1", "ports": [{"containerPort": port}], key: 1}));
        pod_with("web", json!({"containers": all}))
    };
    statuses(
        &pinned("Deny"),
        "--strict",
        &with("", 99_999, "odd"),
        &[(0, with("b:1", 99_999, "odd")), (1, with("", 88_888, "odd")), (1, with("", 99_999, "other"))],
    );
}
