//! `test` of requests for subresources. What each expects of the request is what kube-apiserver v1.34.3 sent to a webhook.

use crate::repository::Repository;
use crate::suites::{policy, suite};

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {a: old}}, spec: {containers: [{name: app, image: 'a:1'}]}}";
const NEW_POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {a: new}}, status: {phase: Running}, spec: {\
    containers: [{name: app, image: 'b:1', resources: {requests: {cpu: 2}}}], ephemeralContainers: [{name: d, image: busybox}]}}";
const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {a: old}}, spec: {selector: {\
    matchLabels: {app: web}, matchExpressions: [{key: a, operator: NotIn, values: [z, x]}, {key: b, operator: DoesNotExist}]}}}";
const SCALE: &str = "{apiVersion: autoscaling/v1, kind: Scale, metadata: {labels: {a: new}}, spec: {replicas: 3}}";
const EXEC: &str = "{apiVersion: v1, kind: PodExecOptions, command: [ls], stdin: true, tty: false}";
const WIDGET: &str = "{apiVersion: e.com/v1, kind: W, metadata: {name: web}, spec: {size: 1}}";
const CRD: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws.e.com}, spec: {\
    group: e.com, scope: Namespaced, names: {kind: W, plural: ws}, versions: [{name: v1, served: true, storage: true, \
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, \
    subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}}]}}";

fn case(name: &str, old: &str, new: &str, expect: &str) -> String {
    let object = if new.is_empty() { String::new() } else { format!("object: {new}, ") };
    format!("- {{name: {name}, subresource: {name}, oldObject: {old}, {object}expect: {expect}, cluster: [{CRD}]}}")
}

#[test]
fn a_policy_sees_the_request_that_the_api_server_makes() {
    let status = DEPLOYMENT.replace("old", "new").replace("spec: {", "status: {replicas: 2}, spec: {replicas: 7, ");
    let widget = WIDGET.replace("spec: {size: 1}", "spec: {size: 5}, status: {size: 2}");
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}";
    for (rule, old, new, facts) in [
        (
            "pods/status",
            POD,
            NEW_POD,
            "o.metadata.labels.a == 'new' && o.spec == p.spec && o.status.phase == 'Running' && o.status.qosClass == 'BestEffort' && o.metadata.generation == 1",
        ),
        (
            "pods/ephemeralcontainers",
            POD,
            NEW_POD,
            "o.metadata.labels.a == 'old' && o.spec.containers == p.spec.containers && o.spec.ephemeralContainers[0].imagePullPolicy == 'Always' && o.metadata.generation == 2",
        ),
        (
            "pods/resize",
            POD,
            NEW_POD,
            "o.spec.containers[0].image == 'a:1' && o.spec.containers[0].resources.requests.cpu == '2' && !has(o.spec.ephemeralContainers) && o.status == p.status",
        ),
        (
            "deployments/status",
            DEPLOYMENT,
            &*status,
            "o.metadata.labels.a == 'old' && o.spec.replicas == 1 && o.status.replicas == 2",
        ),
        (
            "deployments/scale",
            DEPLOYMENT,
            SCALE,
            "request.kind.group == 'autoscaling' && request.resource.group == 'apps' && !has(o.metadata.labels) && o.spec.replicas == 3 && p.spec.replicas == 1 && o.status.selector == 'a notin (x,z),app=web,!b'",
        ),
        ("ws/scale", WIDGET, SCALE, "o.spec.replicas == 3 && p.spec.replicas == 1 && o.status.replicas == 0"),
        ("ws/status", WIDGET, &*widget, "o.spec.size == 1 && o.status.size == 2"),
        (
            "pods/eviction",
            POD,
            "",
            "request.operation == 'CREATE' && request.kind.group == 'policy' && p == null && o.metadata.name == 'web' && o.metadata.namespace == 'default' && !has(o.metadata.uid)",
        ),
        (
            "pods/binding",
            POD,
            "{apiVersion: v1, kind: Binding, target: {name: one}}",
            "o.target.name == 'one' && request.options.kind == 'CreateOptions'",
        ),
        (
            "serviceaccounts/token",
            account,
            "",
            "o.spec.expirationSeconds == 3600 && size(o.spec.audiences) == 1 && o.metadata.name == 'web' && o.status.token == ''",
        ),
        (
            "pods/exec",
            POD,
            EXEC,
            "request.operation == 'CONNECT' && p == null && o.command == ['ls'] && o.stdin && !has(o.tty) && !has(o.stdout) && !has(o.metadata)",
        ),
        ("pods/attach", POD, "", "o.kind == 'PodAttachOptions'"),
        ("pods/portforward", POD, "{apiVersion: v1, kind: PodPortForwardOptions, ports: [22]}", "o.ports == [22]"),
        ("pods/proxy", POD, "{apiVersion: v1, kind: PodProxyOptions, path: /a}", "o.path == '/a'"),
    ] {
        let name = rule.split_once('/').unwrap().1;
        let facts = format!("request.name == 'web' && request.subResource == '{name}' && {facts}");
        let rest = format!(
            "variables: [{{name: o, expression: dyn(object)}}, {{name: p, expression: dyn(oldObject)}}]
  validations: [{{expression: \"![variables.o].all(o, [variables.p].all(p, {facts}))\", message: seen}}]"
        );
        let cases = suite(&case(name, old, new, "{verdict: deny, message: seen}"));
        let repository = Repository::with(&[("p.yaml", &policy("facts", rule, &rest)), ("s.yaml", &cases)]);
        repository.run("test --policies p.yaml s.yaml").says(0, &["1 passed"]);
    }
}

#[test]
fn a_request_that_no_api_server_would_take_is_an_error() {
    let renamed = SCALE.replace("labels: {a: new}", "name: other");
    for (name, old, new, message) in [
        ("exce", POD, EXEC, "Pod has no subresource `exce` that passes through admission; it has `attach`, "),
        ("scale", POD, SCALE, "Pod has no subresource `scale`"),
        ("scale", SCALE, SCALE, "must be the stored object that the request is for, not a Scale"),
        ("scale", DEPLOYMENT, DEPLOYMENT, "must be a Scale of autoscaling/v1"),
        ("scale", DEPLOYMENT, "", "must be a Scale of autoscaling/v1"),
        ("scale", DEPLOYMENT, &*renamed, "is not that of the object that the request is for"),
        ("status", &*WIDGET.replace("e.com", "f.com"), "", "give its CRD"),
        ("exec", POD, &*EXEC.replace("[ls]", "ls"), "command"),
        ("resize", POD, &*POD.replace("app", "other"), "cannot add, remove, rename or reorder"),
    ] {
        Repository::with(&[("s.yaml", &suite(&case(name, old, new, "allow")))]).run("test s.yaml").says(2, &[message]);
    }
}

#[test]
fn mutating_policies_change_what_the_subresource_keeps() {
    let policy = "apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: cap}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: \"[JSONPatch{op: 'add', path: '/spec/replicas', value: 2}]\"}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: cap}
spec: {policyName: cap}
";
    let expect = format!("{{verdict: allow, mutated: true, object: {}}}", SCALE.replace('3', "2"));
    let cases = suite(&case("scale", DEPLOYMENT, SCALE, &expect));
    let repository = Repository::with(&[("p.yaml", policy), ("s.yaml", &cases)]);
    repository.run("test --policies p.yaml s.yaml").says(0, &["1 passed"]).lacks("no policy matched");
}
