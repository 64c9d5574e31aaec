//! The sets of a strict crate give their verdicts, and keep their Secrets.

use admission_runtime::{PolicySet, Request};
use celadmit_strict_tests::{generated, inline, sets};
use serde_json::json;

const SECRET: &str = "c3dvcmRmaXNo";

fn denial(set: &PolicySet, name: &str) -> Option<String> {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    set.validate(&Request::create(&object)).unwrap().denial().map(|denial| denial.message.to_owned())
}

#[test]
fn both_front_ends_reach_the_renamed_runtime() {
    for set in sets() {
        assert_eq!(denial(&set, "plain"), None);
        assert_eq!(denial(&set, SECRET).unwrap(), "the name is secret");
        assert_eq!(denial(&set, "reserved").unwrap(), "the name is reserved");
    }
}

#[test]
fn both_front_ends_compile_a_crds_rules() {
    let object = json!({
        "apiVersion": "example.com/v1", "kind": "Crd", "metadata": {"name": "a"}, "namespace": "b", "a/b": [1, 1],
    });
    for set in sets().into_iter().chain([generated()]) {
        let message = set.validate_custom(&Request::create(&object)).unwrap().message();
        assert!(message.ends_with(r#"is invalid: <nil>: Invalid value: "object": repeated in b"#), "{message}");
    }
}

#[test]
fn both_front_ends_compile_a_mutating_policy() {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}});
    for set in sets() {
        let mutated: serde_json::Value = set.mutate(&Request::create(&object)).unwrap().object().unwrap();
        let data = json!({"type": "constant", "selected": "plain", "self": "a", "mutation_3": "mutation_3"});
        assert_eq!(mutated["data"], data);
    }
}

#[test]
fn both_front_ends_compile_kyvernos_rules_for_pod_controllers() {
    let spec = json!({"template": {"spec": {"hostPID": true}}});
    let object =
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a", "namespace": "b"}, "spec": spec});
    for set in sets() {
        let decision = set.validate(&Request::create(&object)).unwrap();
        assert!(decision.violations().iter().any(|it| it.message == "object.spec.template.spec.hostPID\nis set"));
    }
}

#[test]
fn both_front_ends_compile_kyvernos_environment() {
    for set in sets() {
        let denial = |name: &str| {
            let spec = json!({"ports": [{"port": 80, "name": name}]});
            let object = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec});
            set.validate(&Request::create(&object)).unwrap().denial().map(|denial| denial.message.to_owned())
        };
        assert_eq!(denial("http"), None);
        assert_eq!(denial("telnet").unwrap(), "no telnet");
    }
}

#[test]
fn indented_yaml_holds_several_documents() {
    assert_eq!(denial(&inline(), "plain").unwrap(), "indented");
}

#[test]
fn debug_output_names_a_secret_and_hides_its_data() {
    use admission_runtime::Cluster;
    let [set, _] = sets();
    let mut cluster = set.cluster();
    let given = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "given"}, "data": {"word": SECRET}});
    cluster.apply(&given).unwrap();
    let printed = format!("{set:?} {cluster:?} {:?} {:?}", set.evaluator(&cluster), cluster.rego());
    assert!(printed.contains("awkward.1--name") && printed.contains("\"given\""), "{printed}");
    assert!(!printed.contains(SECRET), "{printed}");
}
