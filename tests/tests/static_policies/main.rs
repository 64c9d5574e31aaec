//! Policies of the API server's `staticManifestsDir`.
#![cfg(test)]

use std::process::Command;

use celadmit::{PolicySet, Request};
use celadmit_macros::policies;
use serde_json::json;

fn denial(set: &PolicySet, action: &str) -> Option<String> {
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": "lax"},
        "spec": {"policyName": "some-policy", "validationActions": [action]},
    });
    set.validate(&Request::create(&binding)).unwrap().denial().map(|denial| denial.message.to_owned())
}

#[test]
fn a_static_policy_judges_bindings_from_1_36_on() {
    let newer = policies!("tests/static_policies/policy.yaml", kubernetes = "1.36");
    assert_eq!(denial(&newer, "Warn").as_deref(), Some("a binding must deny"));
    assert_eq!(denial(&newer, "Deny"), None);
    let older = policies!("tests/static_policies/policy.yaml", kubernetes = "1.35", allow = ["exempt-resource"]);
    assert_eq!(denial(&older, "Warn"), None);
}

#[test]
fn a_folder_that_is_not_evaluated_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let statics = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/static_policies");
    std::fs::write(folder.path().join("plugin.json"), json!({"staticManifestsDir": statics}).to_string()).unwrap();
    let mutating = folder.path().join("mutating");
    let policy = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingAdmissionPolicy",
        "metadata": {"name": "labels.static.k8s.io"},
    });
    std::fs::create_dir(&mutating).unwrap();
    std::fs::write(mutating.join("policy.json"), policy.to_string()).unwrap();
    let mutating = mutating.to_str().unwrap();
    let inline = |name, dir| json!({"name": name, "configuration": {"staticManifestsDir": dir}});
    for (plugin, expected) in [
        (inline("ValidatingAdmissionPolicy", statics), "not evaluated, [\"bindings-must-deny.static.k8s.io\"]"),
        (json!({"name": "ValidatingAdmissionPolicy", "path": "plugin.json"}), "bindings-must-deny.static.k8s.io"),
        (json!({"name": "ValidatingAdmissionPolicy", "path": "absent.json"}), "may have a staticManifestsDir"),
        (inline("ValidatingAdmissionPolicy", "/absent"), "\"/absent\", cannot be read here"),
        (inline("MutatingAdmissionPolicy", mutating), "not evaluated, [\"labels.static.k8s.io\"]"),
        (inline("MutatingAdmissionWebhook", statics), "is not evaluated"),
    ] {
        let configuration =
            json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": [plugin]});
        std::fs::write(folder.path().join("admission.json"), configuration.to_string()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_celadmit-tests"));
        let output = command.args(["review", "--admission-config", "admission.json"]).current_dir(&folder).output();
        let said = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(said.contains(expected), "{said}");
    }
}
