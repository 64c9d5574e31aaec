//! Kustomizations, without `--render` and with a stub in the place of the tool.

mod built;

use crate::repository::Repository;

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: internal}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  validations:
    - {expression: \"object.spec.type != 'LoadBalancer'\", message: no load balancers}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: internal}
spec:
  policyName: internal
  validationActions: [Deny]
  matchResources:
    namespaceSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}
";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n    - port: 80\n";
const PUBLIC: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  type: LoadBalancer\n";
const PROD: &str = "resources: [../base]\npatches:\n  - path: public.yaml\n";

/// A base and an overlay that breaks the policy, with these files over them.
fn repository(files: &[(&str, &str)]) -> Repository {
    let own = [
        ("policy.yaml", POLICY),
        ("k/base/kustomization.yaml", "resources: [service.yaml]\n"),
        ("k/base/service.yaml", SERVICE),
        ("k/prod/kustomization.yaml", PROD),
        ("k/prod/public.yaml", PUBLIC),
    ];
    Repository::with(&[&own, files].concat())
}

#[test]
fn an_overlay_that_is_not_rendered_is_one_error() {
    let repository = repository(&[("k/prod/public.yaml", "spec: {type: LoadBalancer}\nkind: Service\n")]);
    let error = "k/prod/kustomization.yaml:2: the kustomization has `patches`";
    for (paths, checked) in [("k", "1 object"), ("k/prod", "0 objects"), ("k/prod/kustomization.yaml", "0 objects")] {
        let run = repository.run(&format!("check --policies policy.yaml {paths}"));
        run.says(2, &[error, "--render", &format!("{checked} checked"), "1 could not be checked"]);
    }
}

#[test]
fn a_list_of_checked_files_is_no_object_and_no_error() {
    let header = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    for name in ["kustomization.yaml", "kustomization.yml", "Kustomization"] {
        for start in ["", header, "\u{feff}# all\r\npatches: []\r\n"] {
            let list = format!("{start}resources:\n- service.yaml\n");
            let files = [("policy.yaml", POLICY), (&format!("k/{name}"), &list), ("k/service.yaml", SERVICE)];
            Repository::with(&files).run("check --policies policy.yaml k").says(0, &["1 object checked: 1 passed"]);
        }
    }
}

#[test]
fn whatever_else_a_kustomization_does_needs_the_flag() {
    for (text, reason) in [
        ("namespace: shop", "has `namespace`"),
        ("fromTheFuture: {}", "has `fromTheFuture`"),
        ("secretGenerator: [{name: a, files: [key=public.yaml]}]", "has `secretGenerator`"),
        ("helmCharts: [{name: a}]", "has `helmCharts`"),
        ("resources: [../base]", "uses k/base/kustomization.yaml, which lists service.yaml, which is not among"),
        ("bases: [../base/service.yaml]", "not among the checked files"),
        ("resources: ['https://token@example.invalid/a//b?ref=1']", "lists a remote resource"),
        ("resources: [gone.yaml]", "lists gone.yaml, which is remote or missing"),
        ("resources: [..]", "which has no kustomization"),
        ("resources: [.]", "cycle"),
        ("resources: public.yaml", "no list"),
        ("resources: []\nresources: []", "twice"),
    ] {
        let run = repository(&[("k/prod/kustomization.yaml", text)]).run("check --policies policy.yaml k/prod");
        run.says(2, &[reason, "--render", "1 could not be checked"]).lacks("token");
    }
}

#[test]
fn a_broken_base_is_reported_once() {
    let files = [("k/base/kustomization.yaml", "resources: [\n"), ("k/dev/kustomization.yaml", "resources: [../base]")];
    let run = repository(&files).run("check --policies policy.yaml k");
    run.says(2, &["k/base/kustomization.yaml:", "invalid YAML", "1 could not be checked"]);
}

#[test]
fn the_kustomization_of_flux_is_an_object() {
    let flux =
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {path: ./k}\n";
    let repository = repository(&[("flux/kustomization.yaml", flux)]);
    for paths in ["flux", "flux/kustomization.yaml", "--render flux"] {
        repository.run(&format!("check --policies policy.yaml {paths}")).says(0, &["1 object checked: 1 passed"]);
    }
}

#[test]
fn a_missing_tool_is_one_error() {
    let repository = repository(&[("k/dev/kustomization.yaml", "resources: [../base]"), ("k/plain.yaml", SERVICE)]);
    let run = repository.run("check --policies policy.yaml --render k");
    run.says(2, &["needs kustomize or kubectl in PATH", "1 object checked", "1 could not be checked"]);
}

#[cfg(unix)]
#[test]
fn a_root_is_built_once_and_a_remote_object_points_at_the_root() {
    use std::os::unix::fs::PermissionsExt;

    let origin = "  annotations:\n    config.kubernetes.io/origin: |\n      path: policy.yaml\n      repo: https://example.invalid/a\n";
    let built = format!("{PUBLIC}  ports:\n  - port: 80\n").replace("  name:", &format!("{origin}  name:"));
    for (tool, subcommand) in [("kustomize", "build"), ("kubectl", "kustomize")] {
        let stub = format!("#!/bin/sh\necho \"$@\" >> calls\nprintf %s '{built}'\n");
        let repository =
            repository(&[("far/kustomization.yaml", "resources: ['https://example.invalid/a']"), (tool, &stub)]);
        std::fs::set_permissions(repository.path().join(tool), PermissionsExt::from_mode(0o755)).unwrap();
        let run = repository.run("check --policies policy.yaml --render --with-object far");
        run.says(1, &["denied: far/kustomization.yaml: Service default/web", "(rendered from far)"])
            .lacks("annotations");
        let calls = repository.read("calls");
        assert!(calls.starts_with(&format!("{subcommand} /")) && calls.lines().count() == 1, "{calls}");
        assert!(!calls.contains("--enable"), "{calls}");
    }
}
