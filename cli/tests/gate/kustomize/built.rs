//! `--render` with the real kustomize.

use std::path::Path;

use serde_json::Value;

use super::{PUBLIC, SERVICE, repository};
use crate::repository::{Repository, Run};

fn render(repository: &Repository, arguments: &str) -> Run {
    repository.run_with_tools(&format!("check --policies policy.yaml --render {arguments}"))
}

fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs kustomize"]
fn only_roots_are_built() {
    let repository = repository(&[("k/-dev/Kustomization", "resources: [../base]\nnamePrefix: dev-\n")]);
    let before = files(repository.path());
    let denied = "denied: k/prod/public.yaml:6: Service default/web: no load balancers [internal] at spec.type (rendered from k/prod)";
    render(&repository, "k").says(1, &[denied, "2 objects checked: 1 passed, 1 denied"]);
    render(&repository, "k/prod/kustomization.yaml").says(1, &[denied, "1 object checked"]);
    render(&repository, "k/base k/prod").says(1, &["2 objects checked"]);
    render(&repository, "k --exclude prod").says(0, &["1 object checked"]);
    render(&repository, "k --exclude prod --exclude=-dev").says(0, &["1 object checked"]);
    render(&repository, "k --format github").says(1, &["file=k/prod/public.yaml,line=6", "(rendered from k/prod)"]);
    let line = &render(&repository, "k/prod --format json").json_lines()[0];
    assert_eq!([&line["file"], &line["renderedFrom"]], ["k/base/service.yaml", "k/prod"]);
    assert_eq!(line["violations"][0]["file"], "k/prod/public.yaml");
    assert_eq!(files(repository.path()), before);
    let mut command = repository.command("check --policies ../policy.yaml --render -- -dev");
    command.current_dir(repository.path().join("k")).env("PATH", std::env::var_os("KUBEBUILDER_ASSETS").unwrap());
    Run::of(&mut command).says(0, &["1 object checked"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_finding_points_at_what_set_the_field() {
    let operations =
        "- op: add\n  path: /metadata/labels\n  value: {a: b}\n- op: add\n  path: /spec/type\n  value: LoadBalancer\n";
    let inline = |patch: &str| {
        format!("patches:\n- target: {{kind: Service}}\n  patch: |\n    {}", patch.replace('\n', "\n    "))
    };
    let component = "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\npatches: [{path: public.yaml}]";
    for (keys, place) in [
        (inline(operations), "prod/kustomization.yaml:9"),
        (inline(PUBLIC), "prod/kustomization.yaml:11"),
        (
            r#"patches: [{target: {name: 'w.*'}, patch: '[{"op": "add", "path": "/spec/type", "value": "LoadBalancer"}]'}]"#.into(),
            "prod/kustomization.yaml:3",
        ),
        (
            "patchesJson6902: [{target: {version: v1, kind: Service, name: web}, path: operations.yaml}]".into(),
            "prod/operations.yaml:4",
        ),
        ("patchesStrategicMerge: [public.yaml]".into(), "prod/public.yaml:6"),
        ("components: [../public]".into(), "public/public.yaml:6"),
    ] {
        let repository = repository(&[
            ("k/prod/kustomization.yaml", &format!("resources: [../base]\nnameSuffix: -x\n{keys}\n")),
            ("k/prod/operations.yaml", operations),
            ("k/public/kustomization.yaml", component),
            ("k/public/public.yaml", PUBLIC),
        ]);
        render(&repository, "k/prod/kustomization.yaml")
            .says(1, &[&format!("denied: k/{place}: Service default/web-x")]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn lines_are_those_of_the_source_when_a_patch_reorders_a_list() {
    let pod = |name: &str, containers: &str| {
        format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n{containers}")
    };
    let pods =
        pod("a", "  - {name: a, image: a}\n---\n") + &pod("app", "  - name: app\n    image: app\n    colour: red\n");
    let repository = repository(&[
        ("k/base/service.yaml", &pods),
        ("k/prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\npatches: [{path: public.yaml}]"),
        ("k/prod/public.yaml", &pod("app", "  - name: sidecar\n    args: [a]\n")),
    ]);
    let unknown = r#"k/base/service.yaml:17: Pod default/prod-app: unknown field "spec.containers[1].colour""#;
    render(&repository, "k")
        .says(1, &[unknown, "k/prod/public.yaml:7: Pod default/prod-app: spec.containers[0].image: Required"]);
}

#[test]
#[ignore = "needs kustomize"]
fn policies_see_what_a_plain_build_prints() {
    let overlay = "\
resources: [../base]
namespace: shop
labels: [{pairs: {team: a}, includeSelectors: true}]
buildMetadata: [managedByLabel]
configMapGenerator:
  - {name: settings, files: [conf=settings.yaml], options: {annotations: {a: \"one\\n\\n\", z: b}}}
secretGenerator: [{name: keys, literals: [key=hunter2-hunter2]}]
transformers: [transformer.yaml, ../prefixes]
replacements: [{path: replacement.yaml}]
configurations: [fields.yaml]
";
    let repository = repository(&[
        ("k/prod/kustomization.yaml", overlay),
        ("k/prod/settings.yaml", "kind: fast\n"),
        (
            "k/prod/transformer.yaml",
            "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: public.yaml}",
        ),
        (
            "k/prod/replacement.yaml",
            "source: {kind: Service}\ntargets: [{select: {kind: Service}, fieldPaths: [metadata.labels.team]}]",
        ),
        ("k/prod/fields.yaml", "namespace: [{kind: Other, path: spec/namespace}]"),
        ("k/prefixes/kustomization.yaml", "resources: [prefix.yaml]"),
        (
            "k/prefixes/prefix.yaml",
            "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: a}\nprefix: p-\nfieldSpecs: [{path: metadata/name}]",
        ),
    ]);
    let tool = Path::new(&std::env::var_os("KUBEBUILDER_ASSETS").unwrap()).join("kustomize");
    let built = Run::of(std::process::Command::new(tool).args(["build", "k/prod"]).current_dir(repository.path()));
    repository.write("built.yaml", &built.says(0, &[]).stdout);
    let objects = |path: &str| {
        let lines = render(&repository, &format!("--format json --with-object {path}"))
            .says(1, &["3 objects checked"])
            .json_lines();
        Vec::from_iter(lines.iter().map(|line| {
            let Value::Object(metadata) = &line["object"]["metadata"] else { panic!("{line}") };
            (["name", "labels", "annotations"].map(|key| metadata.get(key).cloned()), line["object"]["spec"].clone())
        }))
    };
    assert_eq!(objects("k"), objects("built.yaml"));
    render(&repository, "k --explain")
        .says(1, &["k/prod/kustomization.yaml:6: CREATE ConfigMap", "k/prod/kustomization.yaml:7: CREATE Secret"])
        .lacks("hunter2");
}

#[test]
#[ignore = "needs kustomize"]
fn one_overlays_namespace_does_not_excuse_another() {
    let namespace =
        |labels| format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{{labels}}}}}\n");
    let overlay = |more| format!("resources: [../base{more}]\nnamespace: shop\npatches: [{{path: public.yaml}}]");
    for (other, own) in [("k/dev", ", namespace.yaml"), ("k/test", ", namespace.yaml"), ("k/test", "")] {
        let repository = repository(&[
            (&format!("{other}/kustomization.yaml"), &overlay(", namespace.yaml")),
            (&format!("{other}/namespace.yaml"), &namespace("exempt: 'yes'")),
            (&format!("{other}/public.yaml"), PUBLIC),
            ("k/prod/kustomization.yaml", &overlay(own)),
            ("k/prod/namespace.yaml", &if own.is_empty() { String::new() } else { namespace("") }),
        ]);
        render(&repository, "k").says(1, &["(rendered from k/prod)", " 1 denied"]).lacks(&format!("from {other}"));
    }
    // An overlay that shares no name with another lends it its Namespace.
    let repository = repository(&[
        ("k/prod/kustomization.yaml", &overlay("")),
        ("k/setup/kustomization.yaml", "resources: [namespace.yaml]"),
        ("k/setup/namespace.yaml", &namespace("exempt: 'yes'")),
    ]);
    render(&repository, "k").says(0, &["2 objects checked"]).lacks("differently");
    render(&repository, "k --isolated").says(1, &["1 denied"]);
    repository.write("k/a/kustomization.yaml", "resources: [namespace.yaml]");
    repository.write("k/a/namespace.yaml", namespace(""));
    render(&repository, "k").says(0, &["give differently", "Namespace shop of k/setup"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_root_that_fails_is_one_error_and_the_others_are_checked() {
    let function = "apiVersion: a/v1\nkind: A\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./absent}'\n";
    for (text, message) in [
        ("resources: [gone.yaml]", "gone.yaml"),
        ("resources: [../loop]", "cycle detected"),
        ("resources: [../base/service.yaml]", "--load-restrictor LoadRestrictionsNone"),
        ("secretGenerator: [{name: a, literals: [hunter2-hunter2]}]", "[redacted]"),
        ("helmCharts: [{name: web, repo: 'oci://example.invalid', version: 1.0.0}]", "nothing be downloaded"),
        (&format!("generators: [{function:?}]"), "plugins disabled"),
    ] {
        let repository = repository(&[("k/bad/kustomization.yaml", text)]);
        if text.contains("loop") {
            repository.write("k/loop/kustomization.yaml", "resources: [../bad]");
        }
        let run = render(&repository, "k");
        run.says(2, &["k/bad/kustomization.yaml", message, "1 denied", "1 could not be checked"]).lacks("hunter2");
    }
    let repository = repository(&[("k/flux/kustomization.yaml", "resources: [../base/service.yaml]")]);
    render(&repository, "k/flux --load-restrictor LoadRestrictionsNone").says(0, &["1 passed"]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_no_overlay_uses_is_checked_or_named() {
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [own.yaml]\npatches: [{path: public.yaml}]";
    let repository = repository(&[
        ("k/prod/stray.yaml", &SERVICE.replace("web", "stray")),
        ("k/extra/kustomization.yaml", component),
        ("k/extra/own.yaml", SERVICE),
        ("k/extra/public.yaml", PUBLIC),
    ]);
    render(&repository, "k")
        .says(1, &["3 objects checked: 2 passed", "as written: k/prod/stray.yaml", "not built: k/extra"]);
    render(&repository, "k/extra").says(1, &["(rendered from k/extra)"]);
    repository.write("k/extra/kustomization.yaml", component.replace("own.yaml", "../prod"));
    render(&repository, "k").says(1, &["(rendered from k/prod)", "as their overlays build them: k/base"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_in_the_repository_is_inflated_once() {
    let repository = repository(&[
        ("h/kustomization.yaml", "helmCharts:\n- {name: web, releaseName: a, valuesFile: mine.yaml}\n"),
        ("h/mine.yaml", "type: LoadBalancer\n"),
        ("h/charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("h/charts/web/values.yaml", "type: ClusterIP\n"),
        ("h/charts/web/templates/service.yaml", &format!("{SERVICE}  type: {{{{ .Values.type }}}}\n")),
    ]);
    let before = files(repository.path());
    render(&repository, "h").says(1, &["denied: h/kustomization.yaml:1: Service default/web", "1 object checked"]);
    repository.run("check --policies policy.yaml h").says(2, &["has `helmCharts`", "1 could not be checked"]);
    assert_eq!(files(repository.path()), before);
}

#[test]
#[ignore = "needs kustomize"]
fn a_manifest_that_a_generator_reads_is_named() {
    let generator = "configMapGenerator: [{name: a, files: [public.yaml]}]\n";
    let repository = repository(&[("k/prod/kustomization.yaml", generator)]);
    render(&repository, "k").says(0, &["not checked on their own: k/prod/public.yaml"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_secret_that_cannot_be_read_is_not_quoted() {
    let repository = repository(&[("k/prod/kustomization.yaml", "secretGenerator: [{name: a, envs: [a.env]}]\n")]);
    repository.write("k/prod/a.env", b"A=hunter\xe92\n");
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: *hunter2\n";
    repository.write("k/base/service.yaml", secret);
    render(&repository, "k").says(2, &["a line is not UTF-8", "service.yaml:5"]).lacks("hunter").lacks("104 117");
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_that_repeats_the_value_of_its_base_is_the_place() {
    let base = format!("{PUBLIC}  ports: [{{port: 80}}]\n");
    let both = format!("{base}---\n{}", base.replace("web", "web-admin"));
    let repository = repository(&[("k/base/service.yaml", &both)]);
    let places = ["k/prod/public.yaml:6: Service default/web:", "k/base/service.yaml:14: Service default/web-admin:"];
    render(&repository, "k").says(1, &places);
}
