use serde_json::json;

use super::{POD, Run, SECRET, celadmit};

const CLUSTER: &str = "\
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.a.example}
spec:
  group: a.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {size: {type: integer, default: 3}}}}
";

fn eval(expression: &str, options: &str) -> Run {
    let files = [
        ("-", POD),
        ("pod", POD),
        ("old", &POD.replace("nginx", "httpd")),
        ("two", &format!("{POD}---\n{POD}")),
        ("wrong", &format!("{POD}  hostPID: 1\n")),
        ("secret", SECRET),
        ("cluster", CLUSTER),
        ("widget", "{apiVersion: a.example/v1, kind: Widget, metadata: {name: w}, spec: {}}"),
        ("limits", "{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {most: '5'}}"),
    ];
    celadmit(&Vec::from_iter(["eval", expression].into_iter().chain(options.split_whitespace())), &files)
}

#[test]
fn every_type_is_json() {
    for (expression, json) in [
        ("1 + 1", "2"),
        ("-1", "-1"),
        ("1 > 2", "false"),
        ("null", "null"),
        ("18446744073709551615u", "18446744073709551615"),
        ("[0.5, 0.0 / 0.0, 1.0 / 0.0, -1.0 / 0.0]", r#"[0.5,"NaN","Infinity","-Infinity"]"#),
        (r"'é\u001b\u202e'", r#""é\u001b\u202e""#),
        (r"b'\xff'", r#""/w==""#),
        ("timestamp('2030-01-31T12:00:00Z')", r#""2030-01-31T12:00:00Z""#),
        ("duration('1m30s')", r#""90s""#),
        ("quantity('1Gi')", r#""1Gi""#),
        ("cidr('10.0.0.0/8')", r#""10.0.0.0/8""#),
        ("[optional.of(1), optional.none()]", "[1,null]"),
        ("type(1)", r#""int""#),
        ("{1: true}", r#"{"1":true}"#),
        ("{dyn(1): 0, dyn('1'): 0}", r#"[["1",0],[1,0]]"#),
        ("object == null && params == null", "true"),
    ] {
        let run = eval(expression, "");
        assert_eq!((run.status, run.output.trim_end(), &*run.errors), (0, json, ""), "{expression}");
    }
}

#[test]
fn the_inputs_are_those_of_check() {
    for (expression, options, value) in [
        ("object.spec.containers.map(c, c.imagePullPolicy)", "--object -", json!(["IfNotPresent", "Always"])),
        ("[request.operation, request.userInfo.username]", "--object pod --as dev", json!(["CREATE", "dev"])),
        ("request.operation + oldObject.spec.containers[1].image", "--object pod --old old", json!("UPDATEhttpd")),
        ("request.operation == 'DELETE' && object == null", "--old old", json!(true)),
        ("namespaceObject.metadata.labels.tier", "--object pod -n shop --cluster cluster", json!("gold")),
        ("namespaceObject.metadata.name", "--object pod", json!("default")),
        ("authorizer.group('').resource('pods').check('get').allowed()", "--object pod --as dev", json!(false)),
        ("authorizer.requestResource.check('get').allowed()", "--object pod", json!(true)),
        ("params.data", "--params limits", json!({"most": "5"})),
        ("object.spec", "--object widget --cluster cluster", json!({"size": 3})),
        ("object.spec", "--object widget", json!({})),
    ] {
        assert_eq!(eval(expression, options).last_json(), value, "{expression}");
    }
    assert_eq!(eval("object", "--object pod").last_json()["spec"]["containers"][1]["image"], "nginx");
    assert_eq!(celadmit(&["eval", "-"], &[("-", "1 +\n 2\n")]).output, "3\n");
}

#[test]
fn the_cost_goes_to_standard_error() {
    let run = eval("object.metadata.name == 'web'", "--object pod --cost");
    assert_eq!((&*run.output, &*run.errors), ("true\n", "cost: 4\n"));
}

#[test]
fn status_and_message_tell_what_went_wrong() {
    let doubled = format!("[dyn(1)]{}", ".map(a, dyn([a, a, a, a]))".repeat(30));
    let nested = format!("[dyn(1)]{}", format!(".map(a, dyn({}a{}))", "[".repeat(100), "]".repeat(100)).repeat(100));
    for (expression, options, status, message) in [
        ("1 / 0", "", 1, "error: expression '1 / 0' resulted in error: division by zero\n"),
        ("object.spec.hostname", "--object pod", 1, "warning[unguarded-read]"),
        ("object.spec.containerz", "--object pod --allow all", 1, "no such key: containerz"),
        ("object.spec", "", 1, "`object` is null without --object"),
        ("lists.range(2000).map(a, lists.range(2000)).size()", "--kubernetes 1.35", 1, "cost limit exceeded"),
        ("object.spec.containerz", "--object pod", 2, "1 | object.spec.containerz\n  |             ^^^^^^^^^^\n"),
        ("object.spec.sise", "--object widget --cluster cluster", 2, "did you mean `size`?"),
        ("'a' +", "", 2, "error[syntax]"),
        ("", "", 2, "error[syntax]"),
        ("1 + 'a'", "", 2, "error[type]"),
        ("lists.range(1)", "--kubernetes 1.34", 2, "error[type]"),
        ("request.name", "", 2, "without --object or --old"),
        ("1", "--object absent", 2, "absent"),
        ("1", "--object two", 2, "must hold one object, but holds 2"),
        ("1", "--object wrong", 2, "wrong:11: spec.hostPID: must be a boolean"),
        ("1", "--object - --old -", 2, "only one file can be standard input"),
        ("1", "--object pod --old secret", 2, "--object is a Pod, but --old is a Secret"),
        ("--objet", "", 2, "no such option"),
        (&doubled, "", 2, "too large to print"),
        (&nested, "", 2, "nested too deep"),
    ] {
        let run = eval(expression, options);
        run.assert_says(status, &[message]);
        assert_eq!(run.output, "", "{expression}");
    }
}

#[test]
fn a_long_input_is_refused_and_not_cut() {
    celadmit(&["eval", "-"], &[("-", &format!("1{}+ 1", " ".repeat(1 << 20)))]).assert_says(2, &["more than 1 MiB"]);
}

#[test]
fn secrets_stay_masked() {
    for (source, option) in [("object", "--object"), ("oldObject", "--old"), ("params", "--params")] {
        let eval = |expression: &str| eval(&expression.replace('X', source), &format!("{option} secret --allow all"));
        for expression in [
            "X",
            "X.data.password.split('')",
            "{X.data.password.upperAscii(): 1}",
            "{'a': 1}[X.data.password.upperAscii()]",
        ] {
            let run = eval(expression);
            run.assert_says(expression.starts_with("{'a'").into(), &["[redacted]"]);
            run.assert_hides(&["aHVud", "AHVUD", "\"H\"", "hunter2"]);
        }
        assert_eq!(eval("X.data").last_json(), json!({"password": "[redacted]"}));
        assert_eq!(eval("X").last_json()["metadata"]["name"], "login");
        assert_eq!(eval("X.metadata.name + '!'").last_json(), "login!");
    }
}
