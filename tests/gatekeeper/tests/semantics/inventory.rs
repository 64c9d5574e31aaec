//! `data.inventory` and `data.kubernetes`.

use celadmit::Cluster;
use celadmit::host::gatekeeper::ReviewOptions;
use serde_json::json;

use crate::support::*;

#[test]
fn the_inventory_has_gatekeepers_layout_and_follows_changes() {
    let review = create(&widget("shop/new", json!({})));
    let mut cluster = holding(&[constraint("Looks", "c", json!({}))]);
    assert_eq!(messages(&cluster, &review), NONE);
    for object in [
        widget("lab/a", json!({"tier": "tin"})),
        object("apps/v1", "Deployment", "b", json!({"tier": "gold"})),
        labelled(namespace("lab"), json!({"tier": "iron"})),
    ] {
        assert!(cluster.apply(&object).unwrap());
    }
    let all = ["default apps/v1 Deployment b gold", "lab example.com/v1 Widget a tin", "v1 Namespace lab iron"];
    assert_eq!(messages(&cluster, &review), all);

    let earlier = cluster.clone();
    cluster.apply(&widget("lab/a", json!({"tier": "lead"}))).unwrap();
    cluster.remove("apps/v1", "Deployment", "default", "b");
    cluster.remove("v1", "Namespace", "", "lab");
    cluster.remove("example.com/v1", "Widget", "shop", "a");
    assert_eq!(messages(&cluster, &review), ["lab example.com/v1 Widget a lead"]);
    assert_eq!(messages(&earlier, &review), all);
    cluster.revert(&earlier, "example.com/v1", "Widget", "lab", "a");
    assert_eq!(messages(&cluster, &review), [all[1]]);
}

#[test]
fn a_config_hides_the_namespaces_that_it_does_not_sync() {
    let review = create(&widget("shop/new", json!({})));
    let mut cluster = holding(&[constraint("Looks", "c", json!({})), widget("lab/a", json!({"tier": "tin"}))]);
    assert_eq!(messages(&cluster, &review).len(), 1);
    cluster.apply(&config("sync", "lab")).unwrap();
    assert_eq!(messages(&cluster, &review), NONE);
    cluster.remove("config.gatekeeper.sh/v1alpha1", "Config", "gatekeeper-system", "config");
    assert_eq!(messages(&cluster, &review).len(), 1);
}

#[test]
fn a_manifest_that_is_checked_does_not_meet_itself() {
    let own = widget("lab/a", json!({"tier": "tin"}));
    let cluster = holding(&[constraint("Looks", "c", json!({})), own.clone()]);
    for in_inventory in [false, true] {
        let evaluator =
            TEMPLATES.evaluator(&cluster).gatekeeper_options(ReviewOptions::default().in_inventory(in_inventory));
        let allowed = evaluator.review(create(&own).as_bytes(), &mut celadmit::Scratch::new()).unwrap().allowed();
        assert_eq!(allowed, in_inventory);
    }
}

#[test]
fn only_the_fields_that_are_read_are_kept() {
    let large = widget("lab/a", json!({"tier": "tin", "unread": "x".repeat(1 << 20)}));
    let held = |mut cluster: celadmit::MemoryCluster| {
        allocation_counter::measure(|| assert!(cluster.apply(&large).unwrap())).bytes_current
    };
    assert!(held(TEMPLATES.cluster()) < 1 << 14);
    assert!(held(TEMPLATES.keeping_everything().cluster()) > 1 << 20);
}

#[test]
fn data_kubernetes_has_kube_mgmts_layout() {
    let review = create(&object("v1", "Pod", "kube-system/a", json!({"subdomain": "web", "nodeName": "n"})));
    let message = |cluster: &dyn Cluster| answer(&MIXED, cluster, &review)["status"]["message"].take();
    let mut cluster = MIXED.cluster();
    assert!(message(&cluster).is_null());
    assert!(cluster.apply(&object("v1", "Service", "lab/s", json!({"externalName": "web"}))).unwrap());
    assert!(cluster.apply(&object("v1", "Node", "n", json!({"unschedulable": true}))).unwrap());
    assert!(!cluster.apply(&object("v1", "Secret", "lab/s", json!({}))).unwrap());
    assert_eq!(message(&cluster), "taken by lab/s, the node is cordoned");
    cluster.remove("v1", "Service", "lab", "s");
    assert_eq!(message(&cluster), "the node is cordoned");
    cluster.remove("v1", "Node", "", "n");
    assert!(message(&cluster).is_null());
}

#[test]
fn an_inventory_with_no_object_is_an_empty_object() {
    let policies = crate::policies!("templates/empty.yaml", "templates/empty.rego", allow = ["all"]);
    let service = object("v1", "Service", "shop/web", json!({}));
    let mut cluster = policies.cluster();
    let messages = |cluster: &dyn Cluster| {
        let evaluator = policies.evaluator(cluster).gatekeeper_options(ReviewOptions::default().in_inventory(true));
        let (review, mut scratch) = (create(&service), celadmit::Scratch::new());
        let decision = evaluator.review(review.as_bytes(), &mut scratch).unwrap();
        decision.violations().iter().map(|found| found.message.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(messages(&cluster), ["inventory {}", "services {}"]);
    cluster.apply(&service).unwrap();
    assert_eq!(messages(&cluster), ["inventory {}", "services {}"]);
}

#[test]
fn a_config_of_another_namespace_neither_excludes_nor_replaces() {
    let review = create(&widget("shop/new", json!({})));
    let mut cluster = holding(&[constraint("Looks", "c", json!({})), widget("lab/a", json!({"tier": "tin"}))]);
    let mut tenants = config("*", "*");
    tenants["metadata"]["namespace"] = json!("shop");
    cluster.apply(&tenants).unwrap();
    assert!(messages(&cluster, &review).contains(&"lab example.com/v1 Widget a tin".to_owned()));
    cluster.apply(&config("webhook", "shop")).unwrap();
    cluster.remove("config.gatekeeper.sh/v1alpha1", "Config", "shop", "config");
    assert_eq!(messages(&cluster, &review), NONE);
}
