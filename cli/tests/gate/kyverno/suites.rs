//! `test` on the suites of `kyverno test`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use celadmit_build::driver::{self, Input, Options};

use crate::repository::Repository;

const SUITE: &str = "p/.kyverno-test/kyverno-test.yaml";
const RESOURCES: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: good, labels: {team: a}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bad
  namespace: shop
  labels:
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: app, image: app}]}
";
const EXCEPTION: &str = "apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: shop, namespace: shop}
spec:
  policyRefs: [{name: team, kind: ValidatingPolicy}]
  matchConditions: [{name: bad, expression: object.metadata.name == 'bad'}]";
const HAS_TEAM: &str = "validations: [{expression: \"'team' in object.metadata.labels\", message: no team}]";

fn policy(kind: &str, name: &str, resource: &str, rest: &str) -> String {
    format!(
        "apiVersion: policies.kyverno.io/v1
kind: {kind}
metadata: {{name: {name}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [{resource}]}}]
  {rest}
---
"
    )
}

fn validating(rest: &str) -> String {
    policy("ValidatingPolicy", "team", "configmaps", rest)
}

fn holds(expression: &str) -> String {
    validating(&format!("validations: [{{expression: \"{expression}\"}}]"))
}

/// Each result is the rest of a map whose `policy` is `team`.
fn suite(rest: &str, results: &[&str]) -> String {
    let results = String::from_iter(results.iter().map(|rest| format!("- {{policy: team, {rest}}}\n")));
    format!(
        "apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata: {{name: teams}}
policies: [../policy.yaml]
resources: [resources.yaml]
{rest}
results:
{results}"
    )
}

fn with(policy: &str, rest: &str, results: &[&str]) -> Repository {
    Repository::with(&[
        ("p/policy.yaml", policy),
        ("p/.kyverno-test/resources.yaml", RESOURCES),
        (SUITE, &suite(rest, results)),
        ("p/.chainsaw-test/kyverno-test.yaml", "not: [yaml"),
    ])
}

const BOTH: [&str; 2] = [
    "kind: ConfigMap, resources: [good], result: pass, isVALidatingPolicy: true",
    "resources: [shop/bad], result: fail",
];

#[test]
fn a_suite_is_found_once_from_any_path_that_reaches_it() {
    let repository = with(&validating(HAS_TEAM), "", &BOTH);
    for paths in [".", "p", "p/.kyverno-test", SUITE, "p p/.kyverno-test", "--policies p p"] {
        let said = ["ok      team: ConfigMap good", "ok      team: shop/bad", "2 passed, 0 failed\n"];
        repository.run(&format!("test --allow all {paths}")).says(0, &said).lacks("note:").lacks("warning");
    }
    repository.write(SUITE, format!("\u{feff}{}---", suite("", &BOTH).replace('\n', "\r\n")));
    repository.run("test --allow all p --filter bad").says(0, &["1 passed, 0 failed, 1 left out"]);
    repository.run("test --allow all p --min-coverage 100").says(0, &["1 of 1 validations"]);
}

#[test]
fn a_failure_shows_both_results_and_the_message() {
    let repository = with(&validating(HAS_TEAM), "", &["resources: [bad], result: pass"]);
    let said = ["FAILED  team: bad", "expected: pass", "actual: fail, for the ConfigMap \"bad\"", "\"no team\""];
    repository.run("test --allow all p").says(1, &said);
}

#[test]
fn each_status_holds_only_for_itself() {
    let unscored =
        validating(HAS_TEAM).replace("name: team", "name: team, annotations: {policies.kyverno.io/scored: 'false'}");
    let unmet =
        validating(&format!("matchConditions: [{{name: never, expression: request.name == ''}}]\n  {HAS_TEAM}"));
    let policies = [
        ("pass", holds("request.name == 'bad'")),
        ("fail", validating(&format!("validationActions: [Audit]\n  {HAS_TEAM}"))),
        ("warn", unscored),
        ("error", holds("object.data.size() > 0")),
        ("skip", unmet),
    ];
    let results = policies.each_ref().map(|(status, _)| format!("kind: {status}, resources: [bad], result: {status}"));
    for (status, policy) in &policies {
        let repository = with(policy, "", &results.each_ref().map(String::as_str));
        repository.run("test --allow all p").says(1, &[&format!("ok      team: {status} bad"), "1 passed, 4 failed"]);
    }
}

#[test]
fn what_is_not_evaluated_is_counted_as_kyverno_does_and_said() {
    let narrow = validating(HAS_TEAM)
        .replace("    resourceRules", "    objectSelector: {matchLabels: {team: a}}\n    resourceRules");
    for (policy, result, status, said) in [
        (validating(HAS_TEAM), "resources: [web], result: pass", 1, "no result, since team does not match the Pod"),
        (narrow.clone(), "resources: [bad], result: fail", 0, "so nothing was evaluated"),
        (narrow.clone(), "resources: [bad], result: pass", 0, "0 passed, 0 failed, 1 skipped"),
        (narrow, "resources: [bad], result: skip", 0, "1 passed, 0 failed\n"),
        (validating(HAS_TEAM), "resources: [good, gone], result: pass", 0, "1 passed, 0 failed, 1 skipped"),
        (validating(HAS_TEAM), "resources: [gone], result: pass", 1, "expects this result of all that it has"),
        (validating(HAS_TEAM).replace("name: team", "name: other"), BOTH[0], 2, "no policy named \"team\""),
    ] {
        with(&policy, "", &[result]).run("test --allow all p").says(status, &[said]);
    }
}

#[test]
fn values_the_user_and_the_context_reach_the_policy() {
    let expression = "request.operation == 'UPDATE' && oldObject == object && request.userInfo.username == 'ann' \
        && namespaceObject.metadata.labels.live == 'true' && resource.Get('v1', 'configmaps', 'shop', 'limits').data.most == '3'";
    let rest = "variables: values.yaml\nuserinfo: user.yaml\ncontext: context.yaml";
    let results = ["resources: [bad], result: pass", "resources: [bad], operation: CREATE, result: fail"];
    let repository = with(&holds(expression), rest, &results);
    for (name, kind, rest) in [
        (
            "values",
            "Values",
            "globalValues: {request.operation: UPDATE}\nnamespaceSelector: [{name: shop, labels: {live: true}}]",
        ),
        ("user", "UserInfo", "userInfo: {username: ann}"),
        (
            "context",
            "Context",
            "spec: {resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop}, data: {most: '3'}}]}",
        ),
    ] {
        let text = format!("apiVersion: cli.kyverno.io/v1alpha1\nkind: {kind}\nmetadata: {{name: own}}\n{rest}\n");
        repository.write(&format!("p/.kyverno-test/{name}.yaml"), text);
    }
    repository.run("test --allow all p").says(0, &["team: bad on CREATE", "2 passed, 0 failed\n"]);
    repository.run("check p/.kyverno-test").says(0, &["configure a tool", "4 files skipped"]);
}

#[test]
fn a_namespace_that_the_values_lack_is_null() {
    let results = ["resources: [good], result: pass", "resources: [bad], result: fail"];
    with(&holds("namespaceObject == null"), "values: {namespaceSelector: [{name: shop}]}", &results)
        .run("test --allow all p")
        .says(0, &["2 passed, 0 failed\n"]);
}

#[test]
fn a_namespaced_policy_judges_the_resources_of_every_namespace() {
    let policy = policy("NamespacedValidatingPolicy", "team, namespace: other", "configmaps", HAS_TEAM);
    with(&policy, "", &BOTH).run("test --allow all p").says(0, &["2 passed, 0 failed\n"]);
}

#[test]
fn a_resource_gets_its_namespace_and_no_other_default() {
    let expression = "!has(object.spec.restartPolicy) && object.metadata.namespace == 'default'";
    let policy = holds(expression).replace("configmaps", "pods");
    with(&policy, "", &["resources: [default/web], result: pass"])
        .run("test --allow all p")
        .says(0, &["1 passed"])
        .lacks("warning");
}

#[test]
fn subresources_and_cluster_resources_are_read() {
    let values = "values:
  subresources:
  - subresource: {name: pods/exec, kind: PodExecOptions, version: v1}
    parentResource: {name: pods, kind: Pod, version: v1}";
    let policy = holds("object.container == 'app'").replace("configmaps", "pods/exec");
    let repository = with(&policy, values, &["resources: [web], result: pass"]);
    let options = "{apiVersion: v1, kind: PodExecOptions, metadata: {name: web}, container: app}";
    repository.write("p/.kyverno-test/resources.yaml", options);
    repository.run("test --allow all p").says(0, &["1 passed"]).lacks("warning");

    let policy = holds("resource.List('example.com/v1', 'octopi', '').items.size() == 1").replace("configmaps", "'*'");
    let repository = with(&policy, "clusterResources: [cluster.yaml]", &["resources: [good], result: pass"]);
    let spec = "{crds: [crd.yaml], resources: [{apiVersion: example.com/v1, kind: Octopus, metadata: {name: otto}}]}";
    repository.write("p/.kyverno-test/cluster.yaml", format!("kind: ClusterResource\nspec: {spec}"));
    let crd = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: octopi.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Octopus, plural: octopi}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]";
    repository.write("p/.kyverno-test/crd.yaml", crd);
    repository.run("test --allow all p").says(0, &["1 passed"]).lacks("warning");
}

#[test]
fn suites_do_not_share_policies_or_exceptions() {
    let repository = with(&validating(HAS_TEAM), "exceptions: [exception.yaml]", &["resources: [bad], result: skip"]);
    repository.write("p/.kyverno-test/exception.yaml", EXCEPTION);
    for (folder, policy, status) in [
        ("a", holds("nonsense("), "pass"),
        ("q", validating(HAS_TEAM), "fail"),
        ("r", holds("request.name != ''"), "pass"),
    ] {
        repository.write(&format!("{folder}/policy.yaml"), policy);
        repository.write(&format!("{folder}/tests/resources.yaml"), RESOURCES);
        let result = format!("resources: [bad], result: {status}");
        repository.write(&format!("{folder}/tests/kyverno-test.yaml"), suite("", &[&result]));
    }
    repository
        .run("test --allow all .")
        .says(2, &["a/tests/kyverno-test.yaml:1: the policies have", "3 passed, 0 failed, 1 error"]);
}

#[test]
fn assert_suites_uses_what_is_compiled_in_and_names_what_is_not() {
    let repository = with(&validating(HAS_TEAM), "exceptions: [exception.yaml]", &["resources: [bad], result: skip"]);
    repository.write("p/.kyverno-test/exception.yaml", EXCEPTION);
    let complaint = |text: String| {
        let set = driver::load(&[Input::Inline { name: "p.yaml".into(), text }], &Options::default()).1.unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| celadmit_app::assert_suites(&set, repository.path())));
        outcome.err().map(|panic| *panic.downcast::<String>().unwrap())
    };
    assert_eq!(complaint(validating(HAS_TEAM) + EXCEPTION), None);
    assert!(complaint(validating(HAS_TEAM)).unwrap().contains("PolicyException \"shop/shop\" is not compiled in"));
    let other = policy("ValidatingPolicy", "other", "pods", HAS_TEAM);
    assert!(complaint(other).unwrap().contains("ValidatingPolicy \"team\" is not compiled in"));
}

#[test]
fn mutations_come_first_and_are_held_against_patched_resources() {
    let mutation = "mutations: [{patchType: ApplyConfiguration, applyConfiguration: \
        {expression: \"Object{metadata: Object.metadata{labels: {'team': 'b'}}}\"}}]";
    let policies = holds("object.metadata.labels.team == 'b'").replace("configmaps", "pods")
        + &policy("MutatingPolicy", "label", "pods", mutation);
    let rest = suite("", &["resources: [web], result: pass"])
        + "- {policy: label, resources: [web], result: pass, patchedResources: patched.yaml}";
    let repository = with(&policies, "", &[]);
    repository.write(SUITE, &rest);
    let patched = |name: &str, team: &str| {
        let metadata = format!("{{name: {name}, labels: {{team: {team}}}, annotations: {{}}}}");
        let pod = format!(
            "{{apiVersion: v1, kind: Pod, metadata: {metadata}, spec: {{containers: [{{name: app, image: app}}]}}}}"
        );
        repository.write("p/.kyverno-test/patched.yaml", pod);
        repository.run("test --allow all --coverage p")
    };
    patched("web", "b").says(0, &["2 passed, 0 failed\n", "1 of 1 mutations"]).lacks("warning");
    let native =
        policy("MutatingAdmissionPolicy", "label", "pods", &format!("reinvocationPolicy: Never\n  {mutation}"));
    let native = native.replace("policies.kyverno.io/v1", "admissionregistration.k8s.io/v1beta1");
    repository.write("p/policy.yaml", format!("{}---\n{native}", policies.split("---").next().unwrap()));
    patched("web", "b").says(0, &["2 passed, 0 failed\n"]).lacks("warning");
    repository.write("p/policy.yaml", &policies);
    patched("web", "c").says(1, &["~ metadata.labels.team: \"c\" -> \"b\"", "1 passed, 1 failed"]);
    patched("other", "c").says(0, &["`patchedResources` lacks the Pod \"web\"", "1 passed, 0 failed, 1 skipped"]);
    repository.write(SUITE, rest.replace("patched.yaml", "patched.yaml, failOnMissingResources: true"));
    patched("other", "c").says(1, &["`patchedResources` lacks the Pod \"web\"", "1 passed, 1 failed"]);
}

#[test]
fn a_policy_of_kubernetes_runs_with_or_without_a_binding() {
    let bound = crate::suites::policy("team", "configmaps", HAS_TEAM);
    for policy in [&bound, bound.split("---").next().unwrap()] {
        with(policy, "", &BOTH).run("test --allow all p").says(0, &["2 passed, 0 failed\n"]).lacks("warning");
    }
}

#[test]
fn what_celadmit_does_not_run_never_passes() {
    let old = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: team}, spec: {rules: []}}";
    with(old, "", &BOTH).run("test --allow all p").says(2, &["ClusterPolicy", "0 passed"]);
    for (rest, result, said) in [
        ("jsonPayload: a.json", "", "`jsonPayload` is for policies that judge JSON payloads"),
        ("targetResources: [resources.yaml]", "", "change existing objects"),
        ("apiCallResponses: [{urlPath: /a}]", "", "call out over HTTP"),
        ("exceptions: ['https://example.com/a.yaml']", "", "does not fetch"),
        ("resorces: [a.yaml]", "", "unknown field `resorces`"),
        ("", ", generatedResource: a.yaml", "generate objects"),
    ] {
        let result = format!("resources: [good], result: pass{result}");
        with(&validating(HAS_TEAM), rest, &[&result]).run("test --allow all p").says(2, &[said, "0 passed"]);
    }
    let repository = with(&validating(HAS_TEAM), "checks: [{assert: {}}]", &BOTH);
    repository.run("test --allow all p").says(0, &["does not run `checks`", "2 passed, 0 failed, 1 skipped"]);
}

#[test]
fn a_secrets_values_are_not_printed() {
    let rest =
        "validations: [{expression: object.stringData.key == '', messageExpression: string(object.stringData.key)}]";
    let repository =
        with(&policy("ValidatingPolicy", "team", "secrets", rest), "", &["resources: [key], result: pass"]);
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: correct-horse}}";
    repository.write("p/.kyverno-test/resources.yaml", secret);
    repository.run("test --allow all p").says(1, &["actual: fail"]).lacks("correct-horse");
}

#[test]
#[ignore = "needs CELADMIT_CORPUS"]
fn the_suites_of_kyvernos_library_pass() {
    let corpus = PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap()).join("kyverno-native/library");
    let repository = Repository::with(&[]);
    let run = crate::repository::Run::of(repository.command("test --allow all --format json").arg(corpus));
    // One result of add-psa-labels names a resource that its `patchedResources` lacks.
    run.says(0, &["1078 passed, 0 failed, 1 skipped\n"]);
    let cases = run.json_lines().into_iter().filter(|line| line["type"] == "case");
    assert_eq!(std::collections::HashSet::<_>::from_iter(cases.map(|case| case["file"].to_string())).len(), 74);
}
