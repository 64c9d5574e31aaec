//! Charts, their values, and the `# Source:` comments of their renderings.

use std::fs::File;
use std::process::Command;

use crate::repository::{Repository, Run};

const POLICY: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: internal}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  validations: [{expression: "object.spec.type != 'LoadBalancer'", message: no load balancers}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: internal}
spec: {policyName: internal, validationActions: [Deny]}
"#;
const TEMPLATE: &str = "{{- /* A comment\nof two lines. */}}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec:
  type: {{ .Values.type }}
  ports: [{port: 80}]
";
const SERVICE: &str =
    "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\nspec:\n  type: LoadBalancer\n  ports: [{port: 80}]\n";
const CHECK: &str = "check --policies policy.yaml";

fn chart(repository: &Repository, folder: &str, name: &str, more: &str) {
    repository.write(&format!("{folder}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 0.1.0\n{more}"));
    repository.write(&format!("{folder}/values.yaml"), "type: LoadBalancer\n");
    repository.write(&format!("{folder}/templates/svc.yaml"), TEMPLATE);
}

/// The chart `demo`, in the folder `apps/web`.
fn repository() -> Repository {
    let repository = Repository::with(&[("policy.yaml", POLICY)]);
    chart(&repository, "apps/web", "demo", "");
    repository
}

fn render(repository: &Repository, arguments: &str) -> Run {
    repository.run_with_tools(&format!("{CHECK} --render {arguments}"))
}

fn piped(repository: &Repository, text: &str, format: &str) -> Run {
    repository.write("piped.txt", text);
    let input = File::open(repository.path().join("piped.txt")).unwrap();
    Run::of(repository.command(&format!("{CHECK} --format {format} -")).stdin(input))
}

#[test]
fn a_chart_is_one_error_that_names_the_flag() {
    let repository = repository();
    chart(&repository, "apps/web/charts/db", "db", "");
    chart(&repository, "apps/shared", "shared", "type: library\n");
    repository.write("apps/web/values-prod.yaml", "kind: DaemonSet\n");
    for path in
        ["apps", "apps/web/Chart.yaml", "apps/web/templates/svc.yaml", "apps/web/templates", "apps/web ./apps/web"]
    {
        let run = repository.run(&format!("{CHECK} {path}"));
        run.says(2, &["apps/web/Chart.yaml", "--render"]);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{path}: {}", run.stderr);
    }
}

#[test]
fn a_manifest_beside_a_chart_is_still_checked() {
    let repository = repository();
    repository.write("apps/web/extra/svc.yaml", SERVICE);
    repository.run(&format!("{CHECK} apps")).says(2, &["denied: apps/web/extra/svc.yaml:6"]);
}

#[test]
fn a_missing_helm_is_one_error() {
    let repository = repository();
    chart(&repository, "apps/other", "other", "");
    let run = repository.run(&format!("{CHECK} --render apps"));
    run.says(2, &["helm", "PATH"]);
    assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
}

#[test]
fn misspelt_values_are_refused() {
    let repository = repository();
    for (values, said) in [("none.yaml", "there is no file"), ("apps/wbe=policy.yaml", "no folder with a Chart.yaml")] {
        repository.run(&format!("{CHECK} --render apps --values {values}")).says(2, &[said]);
    }
}

#[test]
fn source_comments_name_the_template() {
    let repository = repository();
    let own = SERVICE.replace("name: a", "name: x-demo");
    let scalar =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a: |\n    # Source: x/templates/a.yaml\n";
    for (text, place) in [
        (format!("---\n# Source: demo/templates/svc.yaml\n{own}"), "file=apps/web/templates/svc.yaml,line=8,"),
        (format!("# Source: demo/templates/svc.yaml\n{own}").replace('\n', "\r\n"), "svc.yaml,line=8,"),
        (format!("# Source: far/templates/a.yaml\n{own}"), "file=far/templates/a.yaml,title"),
        (format!("# Source: far/crds/a.yaml\n---\n{own}"), "file=far/crds/a.yaml,title"),
        (format!("# Source: demo/templates/svc.yaml\n{scalar}---\n{own}"), "file=<stdin>,line=14,"),
        (format!("# Source: demo/templates/../../../policy.yaml\n{own}"), "file=<stdin>,line=7,"),
        (format!("# Source: demo/templates/\u{1b}[2J\n{own}"), "file=<stdin>"),
        (format!("# Source: https://example.com/templates/a.yaml\n{own}"), "file=<stdin>,line=7,"),
        (format!("{scalar}---\n{own}"), "file=<stdin>,line=13,"),
    ] {
        let run = piped(&repository, &text, "github");
        assert!(run.stdout.contains(place), "{text}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_saved_rendering_is_the_place_unless_its_chart_is_here() {
    let repository = repository();
    let text = format!("# Source: far/templates/a.yaml\n{SERVICE}---\n# Source: demo/templates/svc.yaml\n{SERVICE}");
    repository.write("saved.yaml", text);
    let lines = repository.run(&format!("{CHECK} --format json saved.yaml")).json_lines();
    assert_eq!((&lines[0]["file"], &lines[0]["line"]), (&"saved.yaml".into(), &2.into()));
    assert_eq!((&lines[1]["file"], &lines[1]["line"]), (&"apps/web/templates/svc.yaml".into(), &3.into()));
    assert_eq!(lines[1]["input"], serde_json::json!({"file": "saved.yaml", "line": 11}));
}

#[test]
fn a_line_is_given_only_where_no_other_could_have_written_the_field() {
    let repository = repository();
    let head = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n";
    for (rest, line) in [
        ("spec:\n  {{- if .a }}\n  type: ClusterIP\n  {{- else }}\n  type: LoadBalancer\n  {{- end }}\n", Some(9)),
        ("spec:\n  {{- if .a }}\n  type: {{ .b }}\n  {{- else }}\n  type: LoadBalancer\n  {{- end }}\n", None),
        ("spec:\n  {{- toYaml .spec | nindent 2 }}\n", Some(6)),
        ("spec: {{- toYaml .spec | nindent 2 }}\n", Some(5)),
        ("spec:\n{{ toYaml .spec | indent 2 }}\n  selector:\n    type: {{ .a }}\n", Some(6)),
        ("spec:\n  {{- if .a }}\n  type: LoadBalancer\n  {{- end }}\n  {{- toYaml .spec | nindent 2 }}\n", None),
        ("spec:\n  type: {{ \"}}\" }}\n  {{- toYaml .spec | nindent 2 }}\n", Some(6)),
        ("{{- define \"a\" }}\nspec:\n  type: LoadBalancer\n{{- end }}\n{{ include \"b\" . }}\n", None),
        ("spec:\n  type: {{ .a }}\n---\nkind: Service\nmetadata:\n  name: b\nspec:\n  type: LoadBalancer\n", Some(6)),
        ("spec:\n  type: {{ .a", None),
    ] {
        repository.write("apps/web/templates/svc.yaml", format!("{head}{rest}"));
        let lines = piped(&repository, &format!("# Source: demo/templates/svc.yaml\n{SERVICE}"), "json").json_lines();
        assert_eq!(lines[0]["violations"][0]["line"].as_u64(), line, "{rest}");
    }
}

#[test]
fn objects_that_deploy_others_draw_one_note() {
    let object = |version, kind| format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: a}}\n---\n");
    let repository = repository();
    let text = object("helm.toolkit.fluxcd.io/v2", "HelmRelease")
        + &object("argoproj.io/v1alpha1", "Application")
        + &object("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
    let run = piped(&repository, &text, "text");
    run.says(0, &["3 objects checked", "Application", "HelmRelease"]);
    assert_eq!(run.stdout.matches("not the workloads").count(), 1);
    piped(&repository, &object("app.k8s.io/v1beta1", "Application"), "text").lacks("not the workloads");
}

#[test]
#[ignore = "needs helm"]
fn values_are_layered_for_each_chart_and_environment() {
    let repository = repository();
    chart(&repository, "apps/other", "other", "");
    repository.write("apps/in,side.yaml", "kind: Values\ntype: ClusterIP\n");
    repository.write("open.yaml", "type: LoadBalancer\n");
    render(&repository, "apps/web").says(1, &["apps/web/templates/svc.yaml:8: Service default/release-name-demo"]);
    render(&repository, "apps --values open.yaml --values apps/in,side.yaml").says(0, &["2 objects checked"]);
    render(&repository, "apps --values ./apps/web/=apps/in,side.yaml").says(1, &["1 passed", "denied: apps/other/"]);
    let both =
        "apps --values apps/in,side.yaml --values apps/web@dev=apps/in,side.yaml --values apps/web@prod=open.yaml";
    render(&repository, both).says(1, &["3 objects checked: 2 passed", "apps/web@prod"]).lacks("apps/web@dev");
}

#[test]
#[ignore = "needs helm"]
fn helm_is_given_the_release_the_namespace_and_the_version() {
    let repository = repository();
    let name = r#"{{ .Release.Name }}-{{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "a.io/v1" }}"#;
    repository.write("apps/web/templates/svc.yaml", SERVICE.replace("name: a", &format!("name: {name}")));
    render(
        &repository,
        "apps -n shop --release-name apps/web=b --release-name a --kubernetes 1.33 --api-versions a.io/v1",
    )
    .says(1, &["Service shop/b-shop-33-true"]);
}

#[test]
#[ignore = "needs helm"]
fn subcharts_are_checked_once_and_found_in_the_repository() {
    let repository = repository();
    let dependencies = "dependencies:
- {name: db, version: 0.1.0, alias: store}
- {name: near, version: 0.1.0, repository: 'file://../near'}
- {name: far, version: 0.1.0, repository: 'https://charts.invalid'}
";
    chart(&repository, "apps/web", "demo", dependencies);
    chart(&repository, "apps/web/charts/database", "db", "");
    chart(&repository, "apps/near", "near", "");
    chart(&repository, "far", "far", "");
    render(&repository, "apps").says(2, &["missing in charts/ directory", "helm dependency build apps/web"]);
    let helm = std::path::Path::new(&std::env::var_os("KUBEBUILDER_ASSETS").unwrap()).join("helm");
    let package = ["package", "apps/near", "far", "--destination", "apps/web/charts"];
    Run::of(Command::new(helm).args(package).current_dir(repository.path())).says(0, &[]);
    let places = [
        "apps/web/templates/svc.yaml:8:",
        "apps/web/charts/database/templates/svc.yaml:8:",
        "apps/near/templates/svc.yaml:8:",
        "apps/web/charts/far-0.1.0.tgz: ",
    ];
    render(&repository, "apps").says(1, &places).says(1, &["4 objects checked"]);
}

#[test]
#[ignore = "needs helm"]
fn crds_hooks_and_tests_are_checked() {
    let repository = repository();
    let hook = |name| SERVICE.replace("name: a", &format!("name: {name}\n  annotations: {{helm.sh/hook: {name}}}"));
    repository.write("apps/web/crds/two.yaml", format!("---\n{}---\n{SERVICE}", SERVICE.replace("name: a", "name: b")));
    repository.write("apps/web/templates/hook.yaml", hook("pre-install"));
    repository.write("apps/web/templates/tests/test.yaml", hook("test"));
    render(&repository, "apps")
        .says(1, &["5 objects checked", "crds/two.yaml:7:", "crds/two.yaml:15:", "test.yaml:7:"]);
    render(&repository, "apps --skip-helm-tests").says(1, &["4 objects checked", "--skip-helm-tests"]);
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_renders_nothing_is_named() {
    let repository = repository();
    repository.write("apps/web/templates/svc.yaml", "{{ if false }}a: b{{ end }}");
    render(&repository, "apps policy.yaml").says(0, &["no object", "apps/web"]);
    render(&repository, "apps").says(2, &["nothing to check"]);
}

#[test]
#[ignore = "needs helm"]
fn a_failure_quotes_no_value() {
    let repository = repository();
    repository.write("apps/web/templates/svc.yaml", r#"{{ fail (printf "bad %s, %s" .Values.dsn .Values.password) }}"#);
    repository.write("given.yaml", "dsn: swordfish\npassword: hunter2\n");
    render(&repository, "apps --values given.yaml").says(2, &["templates/svc.yaml:1", "bad [redacted], [redacted]"]);
    repository.write("given.yaml", "password: *hunter2\n");
    render(&repository, "apps --values given.yaml").says(2, &["given.yaml:1"]).lacks("hunter2");
}

#[test]
fn a_chart_with_no_chart_file_yet_is_one_error() {
    let repository = repository();
    let folder = repository.path().join("apps/web");
    std::fs::rename(folder.join("Chart.yaml"), folder.join("Chart.template.yaml")).unwrap();
    for flag in ["", "--render"] {
        let run = repository.run(&format!("{CHECK} apps {flag}"));
        run.says(2, &["apps/web/Chart.yaml: this file is missing", "1 could not be checked"]).lacks("svc.yaml");
    }
    repository.write("loose.yaml", TEMPLATE);
    repository.run("check loose.yaml").says(2, &["is this an unrendered template?"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_kustomization_hides_nothing_of_the_chart_that_it_inflates() {
    let repository = Repository::with(&[("policy.yaml", POLICY)]);
    let inflates = "helmCharts: [{name: demo, releaseName: a, valuesInline: {type: ClusterIP}}]\n";
    chart(&repository, "k/charts/demo", "demo", "");
    repository.write("k/kustomization.yaml", inflates);
    render(&repository, "k").says(0, &["1 object checked", "inflates them: k/charts/demo"]);
    render(&repository, "k --values k/charts/demo=k/charts/demo/values.yaml").says(1, &["rendered from k/charts/demo"]);
    repository.write("k/charts/demo/extra/service.yaml", SERVICE);
    render(&repository, "k").says(1, &["denied: k/charts/demo/extra/service.yaml"]);
    repository.write("k/kustomization.yaml", format!("kind: Component\n{inflates}"));
    render(&repository, ".").says(1, &["rendered from k/charts/demo"]);
}
