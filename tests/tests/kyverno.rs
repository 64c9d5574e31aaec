//! Kyverno's policies give the same answers as generated code and from the direct back end.
#![cfg(test)]

use celadmit::{PolicySet, Request};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

fn sets() -> [PolicySet; 2] {
    let (report, direct) = driver::load(&[Input::Path("policies/kyverno.yaml".into())], &Options::default());
    assert!(report.needs_kyverno && !report.needs_mutation && !report.needs_rego);
    [celadmit_macros::policies!("policies/kyverno.yaml", allow = ["all"]), direct.unwrap()]
}

fn workload(kind: &str, namespace: &str, name: &str, image: &str) -> Value {
    let pod = json!({"containers": [{"name": "c", "image": image}]});
    let (api_version, spec) = match kind {
        "Pod" => ("v1", pod),
        "Deployment" => ("apps/v1", json!({"template": {"spec": pod}})),
        _ => ("batch/v1", json!({"jobTemplate": {"spec": {"template": {"spec": pod}}}})),
    };
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}

#[test]
fn both_back_ends_judge_pods_and_their_controllers_alike() {
    let sets = sets();
    let cases = [
        (["Pod", "bank", "a", "example.com/app"], None, 0),
        (["Pod", "bank", "a", "nginx"], Some("object.spec.containers has nginx"), 0),
        (["Pod", "kube-system", "a", "nginx"], None, 0),
        (["Pod", "shop", "a", "example.com/app"], None, 1),
        (["Deployment", "shop", "a", "nginx"], Some("object.spec.template.spec.containers has nginx"), 0),
        (["Deployment", "kube-system", "a", "nginx"], None, 0),
        (["Deployment", "bank", "legacy", "nginx"], None, 0),
        (["CronJob", "bank", "a", "nginx"], Some("object.spec.jobTemplate.spec.template.spec.containers has nginx"), 0),
        (["CronJob", "shop", "a", "example.com/app"], None, 1),
    ];
    for ([kind, namespace, name, image], denial, warnings) in cases {
        let object = workload(kind, namespace, name, image);
        let [compiled, direct] = sets.each_ref().map(|set| {
            let (decision, mut review) = (set.validate(&Request::create(&object)).unwrap(), Vec::new());
            assert_eq!(decision.denial().map(|denial| denial.message), denial, "{object}");
            assert_eq!(decision.warnings().count(), warnings, "{object}");
            decision.write_review(&mut review);
            (String::from_utf8(review).unwrap(), decision.cost())
        });
        assert_eq!(compiled, direct, "{object}");
    }
    assert!(sets.iter().all(PolicySet::has_kyverno));
}
