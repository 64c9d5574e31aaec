//! `resource.Get` and `resource.List`, offline.

use celadmit::{
    AccessCheck, Authorization, Cluster, ErrorKind, Lookup, MemoryCluster, Object, Params, PolicyId, Request, Scratch,
};
use celadmit_build::driver::{self, Input, Options};
use serde_json::json;

use crate::repository::Repository;

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec: {containers: [{name: app, image: 'app:1'}]}
";

const STATE: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop, labels: {tier: web}}, data: {max: '2'}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank, labels: {tier: web}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {owner: ann}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: shop}, stringData: {token: correct-horse}}
---
{apiVersion: example.com/v1, kind: Proxy, metadata: {name: edge, namespace: shop}, port: 80}
---
{apiVersion: example.com/v1, kind: Person, metadata: {name: ann}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: people.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Person, plural: people}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

/// A policy for pods, with these further lines of its `spec`.
fn policy(kind: &str, spec: &str) -> String {
    let namespace = if kind.starts_with("Namespaced") { ", namespace: shop" } else { "" };
    format!(
        "apiVersion: policies.kyverno.io/v1
kind: {kind}
metadata: {{name: own{namespace}}}
spec:
  autogen: {{podControllers: {{controllers: []}}}}
  matchConstraints:
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}}]
{spec}
"
    )
}

fn with(policy: &str) -> Repository {
    Repository::with(&[("policies/own.yaml", policy), ("pod.yaml", POD), ("state.yaml", STATE)])
}

/// Each test is a validation, whose default message quotes it.
fn requiring(kind: &str, tests: &[&str]) -> Repository {
    let lines = Vec::from_iter(tests.iter().map(|test| format!("  - {{expression: {test:?}, message: {test:?}}}")));
    with(&policy(kind, &format!("  validations:\n{}", lines.join("\n"))))
}

const CHECK: &str = "check --policies policies --allow all pod.yaml";
const WITH_STATE: &str = "check --policies policies --allow all pod.yaml --cluster state.yaml";
const GET: &str = "resource.Get('v1', 'configmaps', 'shop', 'b') != null";
const ASSUMED: &str = "looks up objects of kind ConfigMap";

#[test]
fn each_form_finds_its_objects() {
    let tests = [
        "resource.Get('v1', 'configmaps', 'shop', 'b').data.max == '2'",
        "resource.get('v1', 'configmaps', object.metadata.namespace, 'c') == null",
        "resource.Get('v1', 'configmaps', '', 'b') == null",
        "resource.Get('v1', 'namespaces', '', 'shop').metadata.annotations.owner == 'ann'",
        "resource.Get('v1', 'namespaces', 'shop', 'shop') == null",
        "resource.List('v1', 'configmaps', 'shop').items.map(it, it.metadata.name) == ['a', 'b']",
        "resource.list('v1', 'configmaps', '', {'tier': 'web'}).items.map(it, it.metadata.name) == ['c', 'b']",
        "resource.List('v1', 'configmaps', 'none').kind == 'ConfigMapList'",
        "resource.Get(resource.ToGVR('v1', 'ConfigMap'), 'shop', 'a').kind == 'ConfigMap'",
        "resource.List(resource.toGVR('v1', 'ConfigMap'), '').items.size() == 3",
        "resource.List(resource.toGVR('v1', 'ConfigMap'), 'shop', {'tier': 'web'}).items.size() == 1",
        "resource.Get('example.com/v1', 'proxies', 'shop', 'edge').port == 80",
        "resource.List('example.com/v1', 'people', '').items[0].metadata.name == 'ann'",
        "resource.List('other.example.com/v1', 'things', 'shop').items == []",
    ];
    requiring("ValidatingPolicy", &tests).run(WITH_STATE).says(0, &[]);
    requiring("ValidatingPolicy", &[GET]).run(CHECK).says(1, &[GET]);
}

#[test]
fn a_namespaced_policy_sees_its_own_namespace() {
    let tests = [
        "resource.Get('v1', 'configmaps', 'b') != null && resource.Get('v1', 'configmaps', 'c') == null",
        "resource.List('v1', 'configmaps').items.size() == 2",
        "resource.List(resource.ToGVR('v1', 'ConfigMap'), {'tier': 'web'}).items.size() == 1",
        "resource.Get('v1', 'namespaces', 'shop') == null",
    ];
    let repository = requiring("NamespacedValidatingPolicy", &tests);
    repository.run(WITH_STATE).says(0, &[]);
    repository.run(CHECK).says(1, &[tests[0]]);
    requiring("NamespacedValidatingPolicy", &[GET]).run(CHECK).says(2, &["only into its own namespace"]);
}

#[test]
fn a_request_that_the_api_server_would_refuse_is_an_error() {
    for (test, error) in [
        ("resource.Get('v1', 'configmaps', 'shop', '') == null", "name is required"),
        ("resource.Get('v1', 'configmaps', 'shop', 'a/b') == null", "may not contain '/'"),
        ("resource.List('v1', 'namespaces', 'shop').items == []", "could not find the requested resource"),
        ("resource.List('v1', 'configmaps', '', {'a': 'b,c'}).items == []", "no valid label"),
    ] {
        requiring("ValidatingPolicy", &[test]).run(WITH_STATE).says(1, &[error]);
    }
}

#[test]
fn mistakes_are_found_before_any_request() {
    for (test, status, text) in [
        ("resource.List(object.apiVersion, 'pods', '').items == []", 1, "cannot be computed"),
        ("resource.List(resource.ToGVR('v1', object.kind), '').items == []", 1, "cannot be computed"),
        ("resource.Get('apps/v1', 'deployments/scale', 'a', 'b') == null", 1, "subresource"),
        ("resource.Post('v1', 'pods', {}) == null", 1, "only reads"),
        ("resource.Get('v1', 'configmap', 'a', 'b') == null", 0, "`configmaps`"),
        ("has(resource.Get('v1', 'configmaps', 'a', 'b').daat)", 1, "`data`"),
        ("resource.List('v1', 'services', '').items.all(it, has(it.spce))", 1, "`spec`"),
    ] {
        requiring("ValidatingPolicy", &[test]).run("lint policies").says(status, &[text]);
    }
    let sound =
        "resource.Get('v1', 'configmaps', 'a', 'b') != null && resource.List('v1', 'pods', '').items.size() < 9";
    requiring("ValidatingPolicy", &[sound]).run("lint policies --deny warnings").says(0, &[]);
}

#[test]
fn a_variable_may_name_the_resource() {
    let spec = "  variables:
  - {name: version, expression: \"'v1'\"}
  - {name: maps, expression: \"resource.ToGVR(variables.version, 'ConfigMap')\"}
  validations:
  - expression: resource.List(variables.maps, 'shop').items.size() == 2";
    with(&policy("ValidatingPolicy", spec))
        .run("check --policies policies pod.yaml --cluster state.yaml")
        .says(0, &[])
        .lacks("unused-v");
}

#[test]
fn state_comes_from_each_source_and_is_assumed_without_one() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}}";
    let repository = requiring("ValidatingPolicy", &[GET]);
    repository.write("map.yaml", map);
    repository.run(CHECK).says(1, &[ASSUMED]);
    for source in ["--cluster map.yaml", "--old map.yaml", "map.yaml"] {
        repository.run(&format!("{CHECK} {source}")).says(0, &[]).lacks(ASSUMED);
    }
    // What only a suite names is not compiled in.
    repository.write("policies/map.yaml", map);
    repository.write(
        "policies/suite.yaml",
        "apiVersion: celadmit.dev/v1
kind: Suite
metadata: {name: own}
cases:
- {name: given, object: ../pod.yaml, cluster: [map.yaml], expect: allow}
- {name: missing, object: ../pod.yaml, expect: deny}
",
    );
    repository.run("test --policies policies --allow all policies/suite.yaml").says(0, &["2 passed"]);
    std::fs::remove_file(repository.path().join("policies/suite.yaml")).unwrap();
    repository.run("check --policies policies pod.yaml").says(0, &[]).lacks(ASSUMED).lacks("unused-object");
}

#[test]
fn a_new_object_finds_the_other_manifests_and_not_itself() {
    let repository = requiring("ValidatingPolicy", &["resource.List('v1', 'pods', 'shop').items == []"]);
    repository.run(CHECK).says(0, &[]);
    repository.write("other.yaml", POD.replace("web", "other"));
    repository.run(&format!("{CHECK} other.yaml")).says(1, &[]);
}

#[test]
fn objects_whose_scope_is_not_known_do_not_read_as_absent() {
    let repository =
        requiring("ValidatingPolicy", &["resource.Get('example.com/v1', 'freezes', 'default', 'all') == null"]);
    repository.write("state.yaml", "{apiVersion: example.com/v1, kind: Freeze, metadata: {name: all}}");
    repository.run(WITH_STATE).says(2, &["give their CRD, or their namespaces"]);
}

#[test]
fn a_secret_that_is_looked_up_is_masked() {
    let spec = "  validations:
  - expression: resource.Get('v1', 'secrets', 'shop', 'key').data.token == ''
    messageExpression: \"'got ' + string(base64.decode(resource.Get('v1', 'secrets', 'shop', 'key').data.token))\"";
    let run = with(&policy("ValidatingPolicy", spec)).run(&format!("{WITH_STATE} --explain"));
    run.says(1, &["got [redacted]"]).lacks("correct-horse").lacks("Y29ycmVjdC1ob3JzZQ");
}

#[test]
fn an_exception_may_look_up() {
    let repository = requiring("ValidatingPolicy", &["false"]);
    let exception = format!(
        "apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {{name: listed, namespace: shop}}
spec:
  policyRefs: [{{name: own, kind: ValidatingPolicy}}]
  matchConditions: [{{name: listed, expression: {GET:?}}}]"
    );
    repository.write("policies/exception.yaml", exception);
    repository.run(CHECK).says(1, &[ASSUMED]);
    repository.run(WITH_STATE).says(0, &[]);
}

#[test]
#[cfg(feature = "mutation")]
fn a_mutation_may_look_up() {
    let spec = "  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration:
      expression: >-
        Object{metadata: Object.metadata{labels: {'max': 'up-to-' + resource.Get('v1', 'configmaps', 'shop', 'b').data.max}}}";
    let repository = with(&policy("MutatingPolicy", spec));
    repository.run(&format!("{WITH_STATE} --diff")).says(0, &["up-to-2"]);
    repository.run(CHECK).says(1, &[ASSUMED]);
}

/// As a host would have written it before there were lookups.
struct Wrapper(MemoryCluster);

impl Cluster for Wrapper {
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        self.0.bindings(policy)
    }
    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        self.0.params(policy)
    }
    fn namespace(&self, name: &str) -> Lookup<&Object> {
        self.0.namespace(name)
    }
    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        self.0.authorize(check)
    }
    fn in_memory(&self) -> Option<&MemoryCluster> {
        Some(&self.0)
    }
}

#[test]
fn each_request_sees_the_state_of_its_time_and_a_wrapper_without_it_decides_nothing() {
    // The test stands twice and reads no object, so that it is shared and could be settled ahead of any request.
    let spec = format!("  failurePolicy: Ignore\n  validations:\n  - expression: {GET}\n  - expression: {GET} || true");
    let input = Input::Inline { name: "own.yaml".into(), text: policy("ValidatingPolicy", &spec) };
    let policies = driver::load(&[input], &Options::default()).1.unwrap();
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}});
    let allows = |cluster: &dyn Cluster| {
        let (request, mut scratch) = (Request::create(&pod), Scratch::new());
        let decision = policies.evaluator(cluster).validate(&request, &mut scratch);
        decision.map(|decision| decision.allowed()).map_err(|error| error.kind())
    };
    let mut cluster = policies.cluster();
    assert_eq!(allows(&cluster), Ok(false));
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": "shop"}});
    assert!(cluster.apply(&map).unwrap());
    assert_eq!(allows(&cluster), Ok(true));
    assert_eq!(allows(&Wrapper(cluster.clone())), Err(ErrorKind::Cluster));
    cluster.remove("v1", "ConfigMap", "shop", "b");
    assert_eq!(allows(&cluster), Ok(false));
}
