//! An index changes no answer, and spares a request and a change the work of going through the inventory.
#![cfg(test)]

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "semantics/support.rs"]
mod support;

use std::sync::LazyLock;

use celadmit::host::Detail;
use celadmit::host::gatekeeper::ReviewOptions;
use celadmit::{MemoryCluster, PolicySet, Scratch};
use celadmit_build::driver::{self, Input, Options};
use celadmit_macros::policies;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{config, create, object, review, widget};

const RULES: &str = include_str!("../templates/joins.rego");
static COMPILED: LazyLock<PolicySet> = LazyLock::new(|| policies!("templates/joins.rego", allow = ["all"]));

fn load(rules: &str) -> PolicySet {
    let input = Input::Inline { name: "joins.rego".into(), text: rules.into() };
    let (report, set) = driver::load(&[input], &Options { allow: vec!["all".into()], ..Options::default() });
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

fn joins(set: &PolicySet) -> usize {
    set.rego().unwrap().entries().map(|entry| entry.joins.len()).sum()
}

/// The same rules, with each reference into `data` passed through an array, which the compiler does not follow.
fn unindexed() -> PolicySet {
    let roots = ["data.inventory", "data.kubernetes.widgets", "data.kubernetes.nodes"];
    let rules = roots.iter().fold(RULES.to_owned(), |rules, root| rules.replace(root, &format!("[{root}][0]")));
    let set = load(&rules.replace("with [data.inventory][0]", "with data.inventory"));
    assert_eq!(joins(&set), 0);
    set
}

/// The name of each case, whether it is to be indexed, and its rules.
fn cases() -> Vec<(&'static str, bool, &'static str)> {
    let case = |section: &'static str| {
        let (heading, rules) = section.split_once('\n').unwrap();
        let (how, name) = heading.split_once(": ").unwrap();
        (name, how == "indexed", rules)
    };
    RULES.split("\n# ").skip(1).map(case).collect()
}

/// Each violation's message, with its fields at fault.
fn violations(set: &PolicySet, cluster: &MemoryCluster, review: &str, is_stored: bool) -> Vec<(String, String)> {
    let mut scratch = Scratch::new();
    let evaluator = set.evaluator(cluster).gatekeeper_options(ReviewOptions::default().in_inventory(is_stored));
    let decision = evaluator.explained(Detail::Fields).review(review.as_bytes(), &mut scratch).unwrap();
    let fields = |at| decision.evidence(at).map(|evidence| evidence.fields.join(" ")).unwrap_or_default();
    decision.violations().iter().enumerate().map(|(at, found)| (found.message.into(), fields(at))).collect()
}

fn messages(set: &PolicySet, cluster: &MemoryCluster, review: &str, is_stored: bool) -> Vec<String> {
    violations(set, cluster, review, is_stored).into_iter().map(|(message, _)| message).collect()
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn random_key(rng: &mut Rng) -> Value {
    let odd = [json!(1), json!(1.0), json!("1"), json!(0), json!(-0.0), json!(1.5), json!(null), json!(false)];
    let nested = [json!([1, "a"]), json!([1.0, "a"]), json!({"a": 1, "b": 2}), json!({"b": 2.0, "a": 1})];
    match rng.u8(..8) {
        0..5 => pick(rng, &["a", "b", "c"]).into(),
        5..7 => pick(rng, &odd),
        _ => pick(rng, &nested),
    }
}

fn random_object(rng: &mut Rng) -> Value {
    let rules: Vec<_> = (0..pick(rng, &[0, 1, 1, 1, 2, 3])).map(|_| json!({"host": random_key(rng)})).collect();
    let labels = [json!({}), json!({"app": "a"}), json!({"app": "b"}), json!({"app": "a", "tier": "b"})];
    let mut spec = json!({"id": random_key(rng), "rules": rules, "labels": pick(rng, &labels), "key": pick(rng, &["app", "tier"])});
    spec.as_object_mut().unwrap().retain(|_, _| rng.u8(..10) > 0);
    let (name, home) = (pick(rng, &["x", "y", "z"]), pick(rng, &["shop", "shop", "dev", "lab"]));
    match rng.u8(..40) {
        0..10 => object("v1", "Node", name, spec),
        10..14 => object("example.com/v2", "Widget", &format!("{home}/{name}"), spec),
        14..18 => object("v1", "Service", &format!("{home}/{name}"), spec),
        18 => widget(home, spec),
        _ => widget(&format!("{home}/{name}"), spec),
    }
}

fn remove(cluster: &mut MemoryCluster, base: Option<&MemoryCluster>, object: &Value) {
    let [version, kind, namespace, name] = ["/apiVersion", "/kind", "/metadata/namespace", "/metadata/name"]
        .map(|path| object.pointer(path).and_then(Value::as_str).unwrap_or_default());
    match base {
        Some(base) => cluster.revert(base, version, kind, namespace, name),
        None => cluster.remove(version, kind, namespace, name),
    }
}

#[test]
fn the_compiler_indexes_each_way_to_write_a_join() {
    let preamble = RULES.split("\n# ").next().unwrap();
    for (name, is_indexed, rules) in cases() {
        assert_eq!(joins(&load(&format!("{preamble}\n{rules}"))) > 0, is_indexed, "{name}");
    }
}

#[test]
fn answers_are_those_of_a_full_scan_through_random_changes() {
    let sets = [unindexed(), COMPILED.clone(), load(RULES)];
    let (cases, mut rng) = (cases(), Rng::with_seed(16));
    let mut answers = vec![std::collections::BTreeSet::new(); cases.len()];
    for _ in 0..12 {
        let mut clusters = sets.each_ref().map(PolicySet::cluster);
        let mut earlier = clusters.clone();
        for _ in 0..30 {
            let changed = if rng.u8(..15) == 0 { config("sync", "dev") } else { random_object(&mut rng) };
            let change = rng.u8(..10);
            for (cluster, earlier) in clusters.iter_mut().zip(&mut earlier) {
                match change {
                    0 | 1 => remove(cluster, None, &changed),
                    2 => remove(cluster, Some(earlier), &changed),
                    3 => *earlier = cluster.clone(),
                    _ => _ = cluster.apply(&changed).unwrap(),
                }
            }
            for ((name, ..), seen) in cases.iter().zip(&mut answers) {
                let mut new = random_object(&mut rng);
                new["spec"]["case"] = (*name).into();
                let request = if rng.u8(..4) == 0 { review(&new, &new) } else { create(&new) };
                let (state, is_stored) = (pick(&mut rng, &[&clusters, &clusters, &earlier]), rng.bool());
                let [scanned, compiled, direct] =
                    [0, 1, 2].map(|at| messages(&sets[at], &state[at], &request, is_stored));
                assert_eq!((&compiled, &direct), (&scanned, &scanned), "{name}: {new}");
                seen.insert(scanned);
            }
        }
    }
    for ((name, ..), seen) in cases.iter().zip(&answers) {
        let has_error = seen.iter().flatten().any(|message| message.contains("eval_conflict_error"));
        assert!(seen.len() > 1 && has_error == name.contains("conflict"), "{name} is hardly tested: {seen:?}");
    }
}

fn numbered(number: usize, case: &str) -> Value {
    let (place, key) = (format!("team-{}/w{number}", number / 3), format!("host-{number}"));
    let spec = json!({"case": case, "id": key, "rules": [{"host": key}], "labels": {"app": key}, "key": "app"});
    widget(&place, spec)
}

fn filled(set: &PolicySet, count: usize) -> MemoryCluster {
    let mut cluster = set.cluster();
    (0..count).for_each(|number| _ = cluster.apply(&numbered(number, "")).unwrap());
    cluster
}

#[test]
fn neither_a_change_nor_the_next_request_goes_through_the_inventory() {
    let narrowed = cases()
        .into_iter()
        .filter(|(name, is_indexed, _)| *is_indexed && !["replaced-data", "collection-of-objects"].contains(name));
    let (names, mut clusters) =
        (Vec::from_iter(narrowed.map(|case| case.0)), [300, 3000].map(|count| filled(&COMPILED, count)));
    for name in names {
        let [small, large] = clusters.each_mut().map(|cluster| {
            let change = allocation_counter::measure(|| {
                let published = cluster.clone();
                cluster.apply(&numbered(7, name)).unwrap();
                drop(published);
            });
            let request = create(&numbered(7, name));
            [change, allocation_counter::measure(|| drop(messages(&COMPILED, cluster, &request, true)))]
                .map(|measured| measured.bytes_total)
        });
        assert!(large[0] < small[0] * 3 && large[1] == small[1], "{name}: {small:?} bytes, and then {large:?}");
    }
}

#[test]
fn a_warm_lookup_allocates_nothing() {
    let (cluster, mut scratch) = (filled(&COMPILED, 500), Scratch::new());
    let mut new = numbered(7, "plain");
    new["metadata"]["name"] = "new".into();
    let request = create(&new);
    let mut deny =
        || assert!(!COMPILED.evaluator(&cluster).review(request.as_bytes(), &mut scratch).unwrap().allowed());
    (0..3).for_each(|_| deny());
    assert_eq!(allocation_counter::measure(deny).count_total, 0);
}

#[test]
fn every_holder_of_a_common_key_is_found() {
    let mut cluster = filled(&COMPILED, 10);
    let request = create(&widget("shop/new", json!({"case": "plain", "rules": [{"host": "common"}]})));
    for count in 1..300 {
        cluster.apply(&widget(&format!("lab/w{count}"), json!({"rules": [{"host": "common"}]}))).unwrap();
        assert_eq!(messages(&COMPILED, &cluster, &request, false).len(), count);
    }
}

#[test]
fn a_number_finds_the_name_that_spells_it() {
    let set = load(
        "package kubernetes.admission\ndeny contains \"found\" if data.kubernetes.nodes[input.request.object.spec.id]",
    );
    let mut cluster = set.cluster();
    cluster.apply(&object("v1", "Node", "80", json!({}))).unwrap();
    let found = |id| messages(&set, &cluster, &create(&widget("shop/new", json!({"id": id}))), false).len();
    assert_eq!((joins(&set), [json!(80), json!("80"), json!("80.0"), json!(81)].map(found)), (1, [1, 1, 0, 0]));
}

#[test]
fn evidence_names_the_key_whether_it_is_found_or_not() {
    let sets = [unindexed(), load(RULES)];
    for (case, host) in
        [("plain", "host-1"), ("scan-first", "host-1"), ("helper-alias", "host-1"), ("scan-in-function", "free")]
    {
        let request = create(&widget("shop/new", json!({"case": case, "rules": [{"host": host}]})));
        let [scanned, indexed] = sets.each_ref().map(|set| violations(set, &filled(set, 5), &request, false));
        assert_eq!(indexed, scanned, "{case}");
        assert!(indexed[0].1.contains("spec.rules[0].host"), "{case}: {indexed:?}");
    }
}

#[test]
fn a_helper_within_an_indexed_helper_is_left_as_it_is() {
    let set = load(
        r#"package kubernetes.admission
zones contains node.spec.zone if node := data.kubernetes.nodes[_]
taken contains id if {
    every zone in input.request.object.spec.zones {
        zones[zone]
        data.kubernetes.nodes[_].spec.zone == zone
    }
    id := data.kubernetes.widgets[_][_].spec.id
}
deny contains "taken" if taken[input.request.object.spec.id]"#,
    );
    let cluster = filled(&set, 3);
    let found =
        |id| messages(&set, &cluster, &create(&widget("shop/new", json!({"id": id, "zones": []}))), false).len();
    assert_eq!(["host-1", "free"].map(found), [1, 0]);
}
