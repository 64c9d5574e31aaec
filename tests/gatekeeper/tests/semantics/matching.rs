//! Each part of a constraint's `match`, and a `Config`'s exclusions.

use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{ErrorKind, Scratch};
use serde_json::{Value, json};

use crate::support::*;

fn matches(criteria: &Value, review: &str) -> bool {
    let cluster = holding(&[
        constraint("Always", "c", json!({"match": criteria})),
        labelled(namespace("shop"), json!({"stage": "live"})),
    ]);
    let found = messages(&cluster, review);
    assert!(found.is_empty() || found == ["matched"], "{found:?}");
    !found.is_empty()
}

/// Each case has the names of the objects that match.
fn check(objects: &[Value], cases: &[(Value, &str)]) {
    for (criteria, expected) in cases {
        let matched = objects.iter().filter(|object| matches(criteria, &create(object)));
        let names: Vec<_> = matched.map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
        assert_eq!(names.join(" "), *expected, "{criteria}");
    }
}

fn objects() -> [Value; 5] {
    [
        labelled(object("v1", "Pod", "shop/pod", json!({})), json!({"app": "web"})),
        labelled(widget("lab-1/widget", json!({})), json!({"app": "db"})),
        object("v1", "Node", "node", json!({})),
        namespace("shop"),
        labelled(namespace("lab-2"), json!({"stage": "live"})),
    ]
}

const ALL: &str = "pod widget node shop lab-2";

#[test]
fn kinds() {
    let kinds = |kinds| json!({"kinds": kinds});
    let many: Vec<_> = ('A'..='Z').flat_map(|first| [format!("{first}ode"), format!("{first}")]).collect();
    let cases = [
        (Value::Null, ALL),
        (json!({}), ALL),
        (kinds(json!([])), ALL),
        (kinds(json!([{}])), ALL),
        (kinds(json!([{"apiGroups": ["*"], "kinds": ["*"]}])), ALL),
        (kinds(json!([{"apiGroups": [""], "kinds": ["Pod", "Widget"]}])), "pod"),
        (kinds(json!([{"kinds": ["Pod", "Widget"]}])), "pod widget"),
        (kinds(json!([{"apiGroups": ["example.com"]}])), "widget"),
        (kinds(json!([{"apiGroups": ["example.com"], "kinds": ["*"]}, {"kinds": ["Node"]}])), "widget node"),
        (kinds(json!([{"apiGroups": ["apps"], "kinds": ["Pod"]}, {"apiGroups": [""], "kinds": ["Widget"]}])), ""),
        (kinds(json!([{"kinds": ["pod", "Po*"]}])), ""),
        (kinds(json!([{"apiGroups": ["apps", "example.com", ""], "kinds": ["Pod", "Widget"]}])), "pod widget"),
        (kinds(json!([{"kinds": many}])), "node"),
    ];
    check(&objects(), &cases);
}

#[test]
fn scope_and_source() {
    let cases = [
        (json!({"scope": "*"}), ALL),
        (json!({"scope": "Namespace"}), ALL),
        (json!({"scope": "cluster"}), ALL),
        (json!({"scope": "Namespaced"}), "pod widget"),
        (json!({"scope": "Cluster"}), "node shop lab-2"),
        (json!({"source": "All"}), ALL),
        (json!({"source": "Original"}), ALL),
        (json!({"source": "Generated"}), ""),
    ];
    check(&objects(), &cases);
}

#[test]
fn namespaces_pass_cluster_scoped_objects_and_take_a_namespace_by_its_name() {
    let cases = [
        (json!({"namespaces": ["shop"]}), "pod node shop"),
        (json!({"namespaces": ["lab"]}), "node"),
        (json!({"namespaces": ["lab-*"]}), "widget node lab-2"),
        (json!({"namespaces": ["*-1", "*ho*"]}), "pod widget node shop"),
        (json!({"excludedNamespaces": ["lab-*"]}), "pod node shop"),
        (json!({"excludedNamespaces": ["*"]}), "node"),
        (json!({"namespaces": ["lab-*"], "excludedNamespaces": ["lab-1"]}), "node lab-2"),
        (json!({"namespaces": ["shop"], "scope": "Namespaced"}), "pod"),
    ];
    check(&objects(), &cases);
}

#[test]
fn names_and_generated_names() {
    let cases = [("pod", "pod"), ("po", ""), ("n*", "node"), ("*p", "shop"), ("*od*", "pod node"), ("*", ALL)];
    check(&objects(), &cases.map(|(glob, expected)| (json!({"name": glob}), expected)));
    let mut unnamed = widget("shop/", json!({}));
    unnamed["metadata"]["generateName"] = json!("web-");
    for (glob, expected) in [("web-*", true), ("*eb*", true), ("web-", false), ("*b-", false), ("web-1*", false)] {
        assert_eq!(matches(&json!({"name": glob}), &create(&unnamed)), expected, "{glob}");
    }
}

#[test]
fn selectors() {
    let app = |operator, values: &[&str]| {
        let requirement = json!({"key": "app", "operator": operator, "values": values});
        json!({"labelSelector": {"matchExpressions": [requirement]}})
    };
    let homes = |labels| json!({"namespaceSelector": {"matchLabels": labels}});
    let cases = [
        (json!({"labelSelector": {}, "namespaceSelector": {}}), ALL),
        (json!({"labelSelector": {"matchLabels": {"app": "web"}}}), "pod"),
        (app("In", &["web", "db"]), "pod widget"),
        (app("NotIn", &["web"]), "widget node shop lab-2"),
        (app("Exists", &[]), "pod widget"),
        (app("DoesNotExist", &[]), "node shop lab-2"),
        // A Namespace is selected by the labels in the request, not by the stored ones.
        (homes(json!({"stage": "live"})), "pod node lab-2"),
        (homes(json!({"kubernetes.io/metadata.name": "lab-1"})), "widget node"),
    ];
    check(&objects(), &cases);
}

#[test]
fn gator_misses_a_namespace_before_it_looks_at_the_name() {
    let cluster = holding(&[constraint("Always", "c", json!({"match": {"namespaceSelector": {}, "name": "other"}}))]);
    let review = create(&widget("shop/web", json!({})));
    let error = "error: unable to match constraints: error matching the requested object: web :failed to run Match \
                 criteria: namespace selector for namespace-scoped object but missing Namespace";
    assert_eq!(messages_at(EnforcementPoint::Gator, &cluster, &review), [error]);
    assert_eq!(messages(&cluster, &review), NONE);
}

#[test]
fn either_the_old_or_the_new_object_must_meet_all_criteria() {
    let with = |labels| labelled(widget("shop/a", json!({})), labels);
    let criteria = json!({"labelSelector": {"matchLabels": {"a": "1", "b": "1"}}});
    let (both, neither) = (with(json!({"a": "1", "b": "1"})), with(json!({})));
    assert!(matches(&criteria, &review(&both, &neither)));
    assert!(matches(&criteria, &review(&neither, &both)));
    assert!(matches(&criteria, &review(&Value::Null, &both)));
    assert!(!matches(&criteria, &review(&with(json!({"a": "1"})), &with(json!({"b": "1"})))));
    let live = labelled(namespace("new"), json!({"stage": "live"}));
    let criteria = json!({"namespaceSelector": {"matchLabels": {"stage": "live"}}});
    assert!(matches(&criteria, &review(&namespace("new"), &live)));
}

#[test]
fn a_config_excludes_namespaces_from_the_processes_that_it_names() {
    for (process, point, expected) in [
        ("webhook", EnforcementPoint::Webhook, "pod node shop"),
        ("*", EnforcementPoint::Webhook, "pod node shop"),
        ("audit", EnforcementPoint::Webhook, ALL),
        ("sync", EnforcementPoint::Webhook, ALL),
        ("audit", EnforcementPoint::Audit, "pod node shop"),
        ("webhook", EnforcementPoint::Audit, ALL),
        ("*", EnforcementPoint::Gator, ALL),
    ] {
        let cluster = holding(&[constraint("Always", "c", json!({})), config(process, "lab-*")]);
        let evaluator = TEMPLATES.evaluator(&cluster).gatekeeper_options(ReviewOptions::new(point));
        let objects = objects();
        let denied = (objects.iter())
            .filter(|object| !evaluator.review(create(object).as_bytes(), &mut Scratch::new()).unwrap().allowed());
        let names: Vec<_> = denied.map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
        assert_eq!(names.join(" "), expected, "{process} at {point:?}");
    }
}

#[test]
fn only_the_config_named_config_excludes() {
    let mut cluster = holding(&[constraint("Always", "c", json!({}))]);
    let (mut misnamed, mut set) = (config("*", "*"), config("*", "*"));
    misnamed["metadata"]["name"] = json!("other");
    assert_eq!(cluster.apply(&misnamed).unwrap_err().kind(), ErrorKind::Invalid);
    cluster.apply_stored(misnamed.to_string().as_bytes()).unwrap();
    (set["apiVersion"], set["kind"]) = (json!("syncset.gatekeeper.sh/v1alpha1"), json!("SyncSet"));
    cluster.apply(&set).unwrap();
    assert_eq!(messages(&cluster, &create(&widget("shop/a", json!({})))), ["matched"]);
}
