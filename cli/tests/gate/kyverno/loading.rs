//! Which of Kyverno's kinds and fields compile, and what is said of the others.

use crate::repository::{Repository, Run};

pub const PODS: &str = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}";
pub const NO_HOST_PID: &str = "validations: [{expression: '!object.spec.?hostPID.orValue(false)', message: broken}]";
const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: a, namespace: shop}
spec: {hostPID: true, containers: [{name: c, image: i}]}
";

/// A ValidatingPolicy named `p`, with one rule and these lines of a spec.
pub fn policy(rule: &str, lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {{name: p}}\nspec:\n{lines}  \
         matchConstraints: {{resourceRules: [{rule}]}}\n"
    )
}

fn in_namespace(policy: &str, namespace: &str) -> String {
    policy.replace("kind: V", "kind: NamespacedV").replace("name: p}", &format!("name: p, namespace: '{namespace}'}}"))
}

pub fn lint(policies: &str) -> Run {
    Repository::with(&[("p.yaml", policies)]).run("lint p.yaml --format json")
}

pub fn codes(run: &Run) -> Vec<String> {
    run.json_lines().iter().map(|line| line["code"].as_str().unwrap().to_owned()).collect()
}

fn check(policies: &str) -> Run {
    Repository::with(&[("p.yaml", policies), ("in.yaml", POD)]).run("check --policies p.yaml in.yaml")
}

#[test]
fn every_version_binds_itself_and_denies_by_default() {
    for version in ["v1", "v1beta1", "v1alpha1"] {
        let text = policy(PODS, &[NO_HOST_PID]).replace("io/v1", &format!("io/{version}"));
        assert_eq!(codes(&lint(&text)), [""; 0]);
        check(&text).says(1, &["broken"]);
    }
    for api_version in ["policies.kyverno.io/v2", "kyverno.io/v1"] {
        lint(&policy(PODS, &[NO_HOST_PID]).replace("policies.kyverno.io/v1", api_version))
            .says(1, &["use `policies.kyverno.io/v1` or"]);
    }
}

#[test]
fn an_export_with_all_that_kyverno_accepts_draws_nothing() {
    let rule = "{apiGroups: ['', '*'], apiVersions: [v1], operations: [CREATE, CREATE], resources: [pods, pods]}";
    let lines = [
        "validationActions: [Deny, Audit, Audit]",
        "failurePolicy: Ignore",
        "evaluation: {mode: Kubernetes, admission: {enabled: true}, background: {enabled: false}}",
        "autogen: {validatingAdmissionPolicy: {enabled: true}, podControllers: {controllers: []}}",
        "webhookConfiguration: {timeoutSeconds: 15}",
        "matchConditions: [{name: Any words will do!, expression: 'true'}]",
        "auditAnnotations: [{key: a/b c, valueExpression: \"'x'\"}]",
        "validations: [{expression: '!has(object.spec.hostPID)', message: \"two\\nlines\", reason: Unauthorized}]",
    ];
    let text = policy(rule, &lines).replace("name: p}", "name: p, uid: u, generation: 2, resourceVersion: '7'}")
        + "status: {generated: false, autogen: {configs: {}}, conditionStatus: {ready: true}}\n";
    assert_eq!(codes(&lint(&text)), [""; 0]);
    check(&text).says(1, &["lines"]);
}

#[test]
fn what_kyverno_refuses_is_an_error() {
    for (line, words) in [
        ("paramKind: {apiVersion: v1, kind: ConfigMap}", "unknown field `spec.paramKind`"),
        ("validationActions: [Enforce]", "`Enforce` is `Deny` here"),
        ("validationActions: Deny", "must be a list"),
        ("evaluation: {admission: {enabled: 'no'}}", "must be a boolean"),
        ("webhookConfiguration: {timeoutSeconds: soon}", "must be an integer"),
        ("variables: [{name: a, expression: '1'}, {name: a, expression: '2'}]", "must be unique"),
    ] {
        lint(&policy(PODS, &[NO_HOST_PID, line])).says(1, &[words]);
    }
    lint(&policy("", &[NO_HOST_PID])).says(1, &["a policy needs at least one rule"]);
}

#[test]
fn what_does_not_do_what_it_seems_to_is_a_warning() {
    let plain = policy(PODS, &[NO_HOST_PID]);
    let with = |line| policy(PODS, &[NO_HOST_PID, line]);
    let for_nodes = policy(&PODS.replace("pods", "nodes"), &["validations: [{expression: 'false'}]"]);
    for (text, words) in [
        (plain.replace("[CREATE]", "[CREATE, update]"), "operations[1]` is no operation"),
        (plain.replace("operations: [CREATE], ", ""), "has no `operations`"),
        (plain.replace("[pods]", "[pods], scope: Namespace"), "is no scope"),
        (with("evaluation: {mode: json}"), "no mode `json`"),
        (with("validationActions: [Warn]").replace("broken", "\"broken\\n\""), "will never warn"),
        (policy(PODS, &[]), "has no validation"),
        (in_namespace(&plain, ""), "applies only in `default`"),
        (in_namespace(&for_nodes, "shop"), "it is namespaced, and none of these resources is"),
    ] {
        lint(&text).says(0, &[words]);
    }
    check(&with("evaluation: {admission: {enabled: false}}")).lacks("broken");
    lint(&with("evaluation: {admission: {enabled: false}}")).says(0, &["policy `p` judges nothing at admission"]);
}

#[test]
fn a_name_is_shared_among_kinds_and_namespaces() {
    let named = |message| policy(PODS, &[&NO_HOST_PID.replace("broken", message)]);
    let native = named("native")
        .replace("policies.kyverno.io", "admissionregistration.k8s.io")
        .replace("ValidatingPolicy", "ValidatingAdmissionPolicy");
    let binding = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n\
                   metadata: {name: p}\nspec: {policyName: p, validationActions: [Deny]}\n";
    let ours = [named("anywhere"), in_namespace(&named("of-shop"), "shop"), in_namespace(&named("of-bank"), "bank")];
    let ours = ours.join("---\n");

    let all = format!("{ours}---\n{native}---\n{binding}");
    assert_eq!(codes(&lint(&all)), [""; 0]);
    check(&all).says(1, &["native", "anywhere", "of-shop"]).lacks("of-bank");
    assert_eq!(codes(&lint(&format!("{ours}---\n{native}"))), ["missing-binding"]);
    check(&format!("{ours}---\n{native}")).says(1, &["anywhere"]).lacks("native");
    lint(&format!("{ours}---\n{binding}")).says(0, &["binds itself"]);
    assert_eq!(codes(&lint(&format!("{ours}---\n{}", in_namespace(&named("b"), "shop")))), ["duplicate-object"]);
}

#[test]
fn each_kind_that_is_refused_has_its_way_forward() {
    for (api_version, kind, words) in [
        ("kyverno.io/v1", "ClusterPolicy", "as a ValidatingPolicy"),
        ("kyverno.io/v1", "Policy", "as a NamespacedValidatingPolicy"),
        ("kyverno.io/v2", "PolicyException", "PolicyException of `policies.kyverno.io/v1`"),
        ("kyverno.io/v2", "CleanupPolicy", "deletes objects"),
        ("kyverno.io/v2", "ClusterCleanupPolicy", "deletes objects"),
        ("policies.kyverno.io/v1", "NamespacedDeletingPolicy", "deletes objects"),
        ("policies.kyverno.io/v1alpha1", "GeneratingPolicy", "creates objects"),
        ("policies.kyverno.io/v1", "ImageValidatingPolicy", "image registries"),
    ] {
        let run = lint(&format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: p}}\n"));
        assert_eq!(codes(run.says(1, &[&format!("cannot compile a Kyverno {kind}"), words])), ["unsupported-policy"]);
    }
    let run = lint(&policy("", &["evaluation: {mode: JSON}", "validations: [{expression: object.any}]"]));
    assert_eq!(codes(run.says(1, &["in JSON mode"])), ["unsupported-policy"]);
}

#[test]
fn a_folder_of_the_library_loads() {
    let suite = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nmetadata: {name: p}\npolicies: [p.yaml]\n\
                 resources: [pod.yaml]\nvariables: values.yaml\nresults: [{patchedResources: patched.yaml}]\n";
    let ready = "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: p}\nstatus: {}\n";
    let repository = Repository::with(&[
        ("p/p.yaml", &policy(PODS, &[NO_HOST_PID])),
        ("p/kyverno-test.yaml", suite),
        ("p/pod.yaml", POD),
        ("p/patched.yaml", POD),
        ("p/values.yaml", "namespaceSelector: []\n"),
        ("p/old/kyverno-test.yaml", "name: old\npolicies: [../p.yaml]\nresources: [../pod.yaml]\n"),
        ("p/.kyverno-test/resource.yaml", POD),
        ("p/.chainsaw-test/policy-ready.yaml", ready),
    ]);
    assert_eq!(codes(repository.run("lint p --format json").says(0, &[])), [""; 0]);
    repository.write("p/artifacthub-pkg.yml", "name: p\nversion: 1.0.0\n");
    repository.write("p/kustomization.yaml", "resources: [p.yaml]\n");
    assert_eq!(codes(repository.run("lint p --format json").says(0, &[])), ["unused-object"; 2]);
    repository.run("expand p").says(0, &["__needs_kyverno!", "is_generated: true"]);
}
