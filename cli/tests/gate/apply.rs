//! `check --apply`.

use serde_json::{Value, json};

use crate::repository::{Repository, Run};

const CRDS: &str = include_str!("applied/crds.yaml");

fn recorded() -> impl Iterator<Item = Value> {
    include_str!("applied/recorded.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn case(name: &str) -> Value {
    recorded().find(|case| case["name"] == name).unwrap()
}

pub fn policy(name: &str, resources: &str, expression: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: {name}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [{resources}]}}]
  validations: [{{expression: {expression:?}, message: broken}}]
---
apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {{name: {name}}}
spec: {{policyName: {name}, validationActions: [Deny]}}\n---\n"
    )
}

fn repository(case: &Value) -> Repository {
    let old = case.get("old").map(Value::to_string).unwrap_or_default();
    Repository::with(&[("crds.yaml", CRDS), ("old.json", &old), ("new.json", &case["manifest"].to_string())])
}

fn apply(case: &Value, flags: &str) -> Run {
    let old = if case.get("old").is_some() { "--old old.json" } else { "" };
    repository(case).run(&format!("check --apply new.json {old} --format json --with-object {flags}"))
}

fn object(run: &Run) -> Value {
    run.json_lines()[0]["object"].clone()
}

/// Without what the API server makes up.
fn comparable(mut object: Value) -> Value {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !["managedFields", "uid", "creationTimestamp"].contains(&key.as_str()));
        metadata.remove("resourceVersion");
    }
    object.pointer_mut("/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration").map(Value::take);
    object
}

#[test]
fn an_apply_gives_what_the_api_server_gave() {
    let mut differences = Vec::new();
    for case in recorded() {
        let run = apply(&case, "--cluster crds.yaml --field-manager git");
        let is_same = match case["refusal"].as_str() {
            None => run.status == 0 && comparable(object(&run)) == comparable(case["object"].clone()),
            // The causes of built-in kinds have celadmit's own words.
            Some(refusal) if refusal.starts_with("Deployment") => {
                run.status == 1 && refusal.contains(run.json_lines()[0]["causes"][0]["field"].as_str().unwrap())
            }
            Some(refusal) if refusal.contains(" is invalid: ") => {
                run.status == 1 && run.json_lines()[0]["response"]["status"]["message"] == refusal
            }
            Some(refusal) if refusal.ends_with("not declared in schema") => {
                run.status == 1 && run.json_lines()[0]["unknownFields"].is_array()
            }
            Some(refusal) => run.status == 2 && run.stderr.contains(refusal.rsplit(": ").next().unwrap()),
        };
        if !is_same {
            let (name, expected) = (&case["name"], case.get("object").unwrap_or(&case["refusal"]));
            differences.push(format!("{name}: expected {expected}\n{}{}", run.stdout, run.stderr));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_required_label_that_is_dropped_is_denied() {
    let repository = repository(&case("dropped-label"));
    repository.write("policy.yaml", policy("team", "configmaps", "'team' in object.metadata.labels"));
    let check = "check --policies policy.yaml --apply --old old.json new.json";
    repository.run(check).says(1, &["[team]"]);
    repository.run(&format!("{check} --field-manager git")).says(1, &["[team]"]).lacks("warning: new.json");
    repository
        .run(&format!("{check} --field-manager typo"))
        .says(0, &["not been applied by the field manager \"typo\""]);
}

#[test]
fn of_several_managers_only_a_well_known_tool_is_chosen() {
    let mut case = case("label-that-another-applied-too");
    apply(&case, "").says(2, &["several field managers have applied it: git, other", "--field-manager"]);
    case["old"] = case["old"].to_string().replace("\"git\"", "\"kustomize-controller\"").parse().unwrap();
    assert_eq!(object(&apply(&case, ""))["metadata"]["labels"], json!({"team": "a"}));
}

#[test]
fn without_managed_fields_it_says_what_it_assumed() {
    for (name, data, said) in [
        ("dropped-label", json!({"a": "3", "b": "2"}), "each field that the manifest leaves out was kept"),
        ("client-side-before", json!({"a": "1", "c": "3"}), "last-applied annotation"),
    ] {
        let mut case = case(name);
        case["old"]["metadata"].as_object_mut().unwrap().remove("managedFields");
        let run = apply(&case, "");
        run.says(0, &[said, "--show-managed-fields"]);
        assert_eq!((&object(&run)["data"], &run.json_lines()[0]["assumptions"][0]["topic"]), (&data, &json!("apply")));
    }
}

#[test]
fn without_a_crd_lists_are_replaced_and_dropped_ones_go() {
    let mut case = case("custom-empty-list");
    case["manifest"]["spec"] = json!({"args": ["b"]});
    let run = apply(&case, "");
    assert_eq!(object(run.says(0, &["no schema is known for Widget"]))["spec"], json!({"args": ["b"], "size": 1}));
}

#[test]
fn findings_point_at_the_manifest_though_items_have_moved() {
    let pod = "apiVersion: v1\nkind: PodTemplate\nmetadata: {name: a}\ntemplate:\n  spec:\n    containers:\n";
    let repository = Repository::with(&[
        (
            "old.yaml",
            &format!("{pod}    - {{name: side, image: s, newer: 1}}\n    - {{name: c, image: i}}\n")
                .replace("name: a", "name: a, uid: u"),
        ),
        ("new.yaml", &format!("{pod}    - name: c\n      image: bad\n      imagee: x\n")),
        ("policy.yaml", &policy("p", "podtemplates", "object.template.spec.containers.all(c, c.image != 'bad')")),
    ]);
    let unknown = "new.yaml:9: PodTemplate default/a: unknown field \"template.spec.containers[0].imagee\"";
    (repository.run("check --policies policy.yaml --apply --old old.yaml new.yaml"))
        .says(1, &["new.yaml:8: PodTemplate default/a: broken [p] at template.spec.containers[1].image", unknown])
        .lacks("newer");
}

#[test]
fn a_namespace_keeps_its_other_labels_for_the_pods_in_it() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: shop}\nspec: {hostPID: true, containers: [{name: c, image: i}]}";
    let repository = Repository::with(&[
        ("old.yaml", &format!("{namespace}  labels: {{pod-security.kubernetes.io/enforce: baseline}}\n")),
        ("new.yaml", &format!("{namespace}---\n{pod}")),
    ]);
    repository.run("check --old old.yaml new.yaml").says(0, &[]);
    repository.run("check --old old.yaml new.yaml --apply").says(1, &["Pod shop/a", "hostPID"]);
}

#[test]
fn new_objects_are_named() {
    let repository = repository(&case("create"));
    repository.run("check --apply new.json").says(0, &["--apply has no --old", "ConfigMap default/create"]);
    repository
        .run("check --apply --old crds.yaml new.json")
        .says(0, &["--old does not hold them: ConfigMap default/create"]);
    repository.run("check --apply --delete new.json").says(2, &["cannot be used with"]);
}

#[test]
fn a_controller_is_not_quietly_taken_for_the_applier() {
    let label = "pod-security.kubernetes.io/enforce";
    let entry = |manager, operation, map: &str, key: &str| {
        let fields = json!({"f:metadata": {format!("f:{map}"): {format!("f:{key}"): {}}}});
        json!({"manager": manager, "operation": operation, "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields})
    };
    let new = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}\n---
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {hostPID: true, containers: [{name: c, image: i}]}}";
    let check = |annotation, flags: &str| {
        let entries =
            [entry("creator", "Update", "annotations", annotation), entry("labeller", "Apply", "labels", label)];
        let metadata = json!({"name": "shop", "labels": {"team": "a", label: "baseline"}, "managedFields": entries});
        let old = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).to_string();
        Repository::with(&[("old.json", &old), ("new.yaml", new)])
            .run(&format!("check --apply --old old.json new.yaml {flags}"))
    };
    check("meta.helm.sh/release-name", "").says(1, &["hostPID", "had not been applied by any known tool"]);
    check("note", "").says(0, &["the only field manager that has applied the old Namespace shop"]);
    check("note", "--field-manager labeller").says(0, &[]).lacks("the only field manager");
}

#[test]
fn a_value_that_only_the_last_applied_annotation_holds_is_masked() {
    let key = "kubectl.kubernetes.io/last-applied-configuration";
    let secret = |metadata| json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}).to_string();
    let old = secret(json!({"name": "a", "annotations": {key: r#"{"stringData": {"old": "hunter2hunter2"}}"#}}));
    let echo = format!("messageExpression: \"string(object.metadata.annotations['{key}'])\"");
    let policy = policy("echo", "secrets", "false").replace("message: broken", &echo);
    Repository::with(&[("old.json", &old), ("new.json", &secret(json!({"name": "a"}))), ("policy.yaml", &policy)])
        .run("check --policies policy.yaml --apply --old old.json new.json")
        .says(1, &["stringData", "[redacted]"])
        .lacks("hunter2");
}
