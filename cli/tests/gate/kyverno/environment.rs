//! The CEL environment of Kyverno's policies, where it differs from the API server's.

use crate::repository::{Repository, Run};

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: shop}}
spec:
  containers:
  - {name: first, image: 'registry.example/a:1'}
  - {name: second, image: 'b:latest'}
";

fn eval(expression: &str, options: &str) -> Run {
    let repository = Repository::with(&[("pod.yaml", POD)]);
    Run::of(repository.command(&format!("eval --object pod.yaml {options}")).arg(expression))
}

/// A ValidatingPolicy for pods, with these further lines of its `spec`.
fn policy(spec: &str) -> Repository {
    let text = format!(
        "apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {{name: own}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}}]
{spec}"
    );
    Repository::with(&[("policy.yaml", &text), ("pod.yaml", POD)])
}

#[test]
fn the_extensions_give_their_values() {
    let cases = [
        ("cel.bind(a, 2, cel.bind(a, a * 3, a + 1) + a)", "9"),
        ("cel.bind(a, 1 / 0, 'unused')", r#""unused""#),
        ("object.spec.containers.map(c, cel.bind(c, c.name, c.size()))", "[5,6]"),
        ("cel.bind(spec, object.spec, spec).containers[1].name", r#""second""#),
        ("base64.encode(b'hello')", r#""aGVsbG8=""#),
        (r"['aGk=', 'aGk', 'aG\nl=', ''].map(it, string(base64.decode(it)))", r#"["hi","hi","hi",""]"#),
        ("[math.least(3), math.least(3, -1), math.least(4, 2, 3), math.greatest([1, 7, 2])]", "[3,-1,2,7]"),
        ("type(math.greatest(1, 1.0)) == int && math.greatest(1u, 2.5) == 2.5", "true"),
        ("math.least([dyn(2), dyn(1.5), dyn(3u)])", "1.5"),
        ("[math.ceil(1.2), math.floor(-1.2), math.round(-2.5), math.trunc(-1.8)] == [2.0, -2.0, -3.0, -1.0]", "true"),
        (
            "[math.isNaN(math.sqrt(-1)), math.isInf(1.0 / 0.0), math.isFinite(math.sign(0.0 / 0.0))]",
            "[true,true,false]",
        ),
        ("[math.abs(-3), math.sign(-3), math.bitAnd(6, 3), math.bitOr(6, 3), math.bitXor(6, 3)]", "[3,-1,2,7,5]"),
        ("[math.bitNot(1), math.bitShiftLeft(1, 200), math.bitShiftRight(-1, 62)]", "[-2,0,3]"),
        (r"regex.extract('id-12 id-3', r'id-(\d+)').value()", r#""12""#),
        ("[regex.extract('a', '(b?)').hasValue(), regex.extract('a', 'b?').hasValue()]", "[false,true]"),
        (r"regex.extractAll('a1 b c3', r'[a-z](\d)?')", r#"["1","3"]"#),
        (r"regex.replace('a.b c.d', r'(?P<x>\w)\.(\w)', r'\2\\\1$1')", r#""b\\a$1 d\\c$1""#),
        ("[0, 1, -5].map(n, regex.replace('banana', 'a', 'o', n))", r#"["banana","bonana","bonono"]"#),
        ("regex.replace('äb', 'x*', '-')", r#""-ä-b-""#),
        ("'plain'.orValue(1) + object.metadata.?labels.?app.orValue(object.metadata.name)", r#""plainshop""#),
        ("dyn(optional.none()).or(optional.of(1)).value()", "1"),
        ("[request.object.metadata.name, request.?object.kind.value()]", r#"["web","Pod"]"#),
        ("has(request.oldObject) && dyn(request).oldObject == null", "true"),
        ("[3, 1].sortBy(it, it)", "[1,3]"),
    ];
    for (expression, value) in cases {
        let run = eval(expression, "--kyverno --allow all --kubernetes 1.33");
        assert_eq!(run.stdout.trim(), value, "{expression}: {}", run.stderr);
    }
}

#[test]
fn the_extensions_fail_in_cel_gos_words() {
    let cases = [
        ("cel.bind(a, 1 / 0, a + 1)", "division by zero"),
        ("base64.decode('aGk==')", "illegal base64 data at input byte 3"),
        ("base64.decode('a')", "illegal base64 data at input byte 0"),
        ("math.least([1].filter(it, false))", "math.@min(list) argument must not be empty"),
        ("math.greatest(dyn('a'), 1)", "no such overload: math.@max(string, int)"),
        ("math.abs(-9223372036854775808)", "integer overflow"),
        ("math.bitShiftLeft(1, -1)", "math.bitShiftLeft() negative offset: -1"),
        ("regex.extract('a', '(a)(b)')", r#"more than one capturing group: "(a)(b)""#),
        ("regex.extractAll('a', '(')", "error parsing regexp: missing closing )"),
        (r"regex.replace('a', 'a', r'\1')", "references group 1 but regex has only 0 group(s)"),
        (r"regex.replace('a', 'a', r'\é')", r"\ must be followed by a digit or \"),
        ("optional.of(1).orValue(1 / 0)", "division by zero"),
        ("object.metadata.name.or(optional.of('a'))", "no such overload"),
    ];
    for (expression, error) in cases {
        eval(expression, "--kyverno --allow all").says(1, &["resulted in error", error]);
    }
}

#[test]
fn what_kyverno_or_celadmit_lacks_is_refused() {
    let cases = [
        ("params.data", "have no params"),
        ("authorizer.path('/')", "have no authorizer"),
        ("exceptions.allowedImage", "did you mean `allowedImages`?"),
        ("[1, 'a']", "must have one type"),
        ("math.least(1, 2.0, 3)", "must have one type"),
        ("math.least('a', 1)", "there is no function"),
        ("cel.bind(a.b, 1, 2)", "cel.bind(name, value, expression)"),
        ("proto.hasExt(object, a.b)", "celadmit cannot run `proto.hasExt`"),
        ("[request].map(it, it.object)", "write `object`"),
        ("JSONPatch{op: 'add'}", "only in a MutatingPolicy"),
    ];
    for (expression, error) in cases {
        eval(expression, "--kyverno").says(2, &[error]);
    }
}

#[test]
fn a_kubernetes_policy_has_none_of_it() {
    for call in ["cel.bind(a, 1, a)", "base64.encode(b'')", "math.least(1, 2)", "regex.extract('', '')"] {
        eval(call, "").says(2, &["unknown or unsupported function"]).lacks("--kubernetes");
    }
    eval("'a'.orValue('b')", "").says(2, &["there is no function"]);
    eval("request.object", "").says(2, &["has no field `object`"]);
    eval("exceptions", "").says(2, &["unknown name"]);
}

#[test]
fn the_schema_check_follows_a_binding_to_its_uses() {
    let guarded = "cel.bind(app, object.metadata.labels.app, !object.metadata.?labels.?app.hasValue() || app != '')";
    eval(guarded, "--kyverno --deny warnings").says(0, &["true"]);
    eval("cel.bind(app, object.metadata.labels.app, app != '')", "--kyverno").says(0, &["warning", "labels"]);
    eval("cel.bind(spec, object.spec, spec.containerz)", "--kyverno").says(2, &["did you mean `containers`?"]);
    eval("optional.of('a').orValue(object.spec.nodeName)", "--kyverno").says(1, &["warning", "nodeName"]);
}

#[test]
fn a_variable_keeps_its_type() {
    let variables = "  variables: [{name: app, expression: 'optional.of(1)'}]\n";
    let lint =
        |test: &str| policy(&format!("{variables}  validations: [{{expression: '{test}'}}]")).run("lint policy.yaml");
    lint("variables.app.value() == size(object.spec.containers)").says(0, &[]);
    lint("variables.app == 1").says(1, &["cannot be applied to `optional(int)` and `int`"]);
}

#[test]
fn a_match_condition_has_the_namespace() {
    let spec = "  matchConditions: [{name: named, expression: \"namespaceObject.metadata.name != 'a'\"}]
  validations: [{expression: 'size(object.spec.containers) < 3'}]";
    policy(spec).run("lint policy.yaml").says(0, &[]).lacks("null");
}

#[test]
fn a_denial_through_a_binding_names_its_field() {
    let spec = r#"  validations:
  - expression: >-
      cel.bind(all, request.object.spec.?containers.orValue(object.spec.?initContainers.orValue([])),
        all.all(c, cel.bind(tag, regex.extract(c.image, ':(.*)').orValue(''), tag != 'latest')))
    message: no latest"#;
    policy(spec).run("check --policies policy.yaml pod.yaml").says(1, &["no latest", "spec.containers[1].image"]);
}
