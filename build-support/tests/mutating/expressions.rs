//! What initializers give and cost. `expressions.jsonl` has kube-apiserver 1.34.3's answers.

use celadmit::{Mutated, Request};
use celadmit_build::driver::load;
use serde_json::{Value, json};

use crate::{allowing_all, binding, inputs, policy};

fn mutate(expression: &str) -> Mutated<'static> {
    let (report, set) =
        load(&inputs(&[&policy("configmaps", &["CREATE"], &[expression]), &binding()]), &allowing_all());
    let set = set.unwrap_or_else(|| panic!("{expression}: {:?}", report.diagnostics));
    let metadata = json!({"name": "c", "namespace": "default"});
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"k": "v"}});
    set.mutate(&Request::create(&object)).unwrap()
}

#[test]
fn selection_and_equality_give_the_recorded_answers() {
    let cases = include_str!("expressions.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let differing = cases.filter_map(|case| {
        let expression = case["expression"].as_str().unwrap();
        let mutated = mutate(&format!("Object{{data: {{'r': string({expression})}}}}"));
        let answer = match mutated.allowed() {
            true => json!({"expression": expression, "value": mutated.object::<Value>().unwrap()["data"]["r"]}),
            false => {
                let message = mutated.message().unwrap();
                json!({"expression": expression, "error": message.rsplit("resulted in error: ").next()})
            }
        };
        (answer != case).then_some(answer)
    });
    assert_eq!(differing.collect::<Vec<_>>(), [Value::Null; 0]);
}

#[test]
fn what_is_built_at_compile_time_costs_what_the_api_server_charges() {
    for (expression, cost) in [
        ("Object{}", 40),
        ("Object{metadata: Object.metadata{labels: {'a': 'b'}}}", 80),
        ("Object{?data: optional.none()}", 41),
        ("[JSONPatch{op: 'remove', path: '/data/k'}, JSONPatch{op: 'add', path: '/data/k', value: 'v'}]", 90),
        // Eleven characters to escape, and eighteen to join.
        ("[JSONPatch{op: 'add', path: '/data/' + jsonpatch.escapeKey('example.a/b'), value: 'v'}]", 54),
    ] {
        assert_eq!(mutate(expression).cost(), cost, "{expression}");
    }
}
