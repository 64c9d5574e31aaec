//! Plays the API server's part against the entries of many sets of rules.

use celadmit::host::{Kind, Operation, Rule, Scope, lists};
use celadmit_kube::host::{Partition, Stage};
use clap::Parser;
use serde_json::{Value, json};

use super::certificates::Certificates;
use super::rules::Target;
use super::wanted::Wanted;
use super::{Arguments, configuration, entries, exclusions, rules};

/// The cluster serves all of these. Only the last two, the gadgets, are unknown to the binary.
const KINDS: [Kind; 12] = [
    Kind::new(["", "v1", "Pod", "pods"], true, false),
    Kind::new(["", "v1", "Node", "nodes"], false, false),
    Kind::new(["", "v1", "Event", "events"], true, false),
    Kind::new(["events.k8s.io", "v1", "Event", "events"], true, false),
    Kind::new(["a.io", "v1", "Widget", "widgets"], true, false),
    Kind::new(["a.io", "v2", "Widget", "widgets"], true, false),
    Kind::new(["a.io", "v3", "Widget", "widgets"], true, false),
    Kind::new(["a.io", "v1", "Twin", "twins"], true, true),
    Kind::new(["a.io", "v2", "Twin", "twins"], true, true),
    Kind::new(["coordination.k8s.io", "v1", "Lease", "leases"], true, false),
    Kind::new(["b.io", "v1", "Gadget", "gadgets"], true, false),
    Kind::new(["b.io", "v2", "Gadget", "gadgets"], true, false),
];

/// Groups, versions and resources, then optionally operations and a scope.
const RULES: [&str; 22] = [
    " v1 pods",
    " v1 pods/status,nodes UPDATE",
    " v1 pods/*",
    " v1 *",
    " v1 events",
    "events.k8s.io * events",
    "* * */*",
    "* * */status UPDATE",
    "* * * CREATE Cluster",
    "* v1 * CREATE,UPDATE Namespaced",
    "* v2 widgets",
    "a.io v2 *",
    "a.io v1 widgets",
    "a.io v2 widgets",
    "a.io v1,v2 widgets UPDATE",
    "a.io * widgets/* DELETE",
    "a.io v9 widgets",
    "a.io v1 twins,widgets/status",
    "a.io v2 twins",
    "b.io v1 gadgets",
    "b.io v2 gadgets",
    "b.io * gadgets",
];

fn rule(text: &'static str) -> Rule<'static> {
    let words: Vec<_> = text.split(' ').collect();
    let list = |text: &'static str| text.split(',').collect::<Vec<_>>().leak();
    let operations = list(words.get(3).unwrap_or(&"CREATE"));
    Rule {
        groups: list(words[0]),
        versions: list(words[1]),
        resources: Vec::leak(list(words[2]).iter().map(|name| name.split_once('/').unwrap_or((name, ""))).collect()),
        names: &[],
        operations: Vec::leak(operations.iter().map(|name| Operation::named(name).unwrap()).collect()),
        scope: scope(words.get(4).unwrap_or(&"*")),
    }
}

fn scope(name: &str) -> Scope {
    match name {
        "Cluster" => Scope::Cluster,
        "Namespaced" => Scope::Namespaced,
        _ => Scope::Any,
    }
}

/// A policy for each rule.
fn policies(texts: &[&'static str]) -> Vec<Wanted<'static>> {
    texts.iter().map(|text| Wanted::everywhere(text, Target::all_of(&rule(text)))).collect()
}

/// Each entry's path and rules.
fn registered(texts: &[&'static str]) -> Vec<(String, Vec<Value>)> {
    let entries = entries::for_policies(Stage::Validating, &policies(texts), &KINDS[..10]);
    entries.into_iter().map(|entry| (entry.path, rules::written(&entry.targets))).collect()
}

fn read_back(written: &Value) -> Rule<'static> {
    let list =
        |key| written[key].as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect::<Vec<_>>().join(",");
    let lists = ["apiGroups", "apiVersions", "resources", "operations"].map(list).join(" ");
    rule(format!("{lists} {}", written["scope"].as_str().unwrap()).leak())
}

/// The version by which rules match under `matchPolicy: Equivalent`: the requested one, or else the first they name.
fn matched(rules: &[Rule], requested: &'static Kind, sub: &str, operation: Operation) -> Option<&'static Kind> {
    let names = |rule: &Rule, kind: &Kind| {
        rule.operations.contains(&operation)
            && (rule.scope == Scope::Any || (rule.scope == Scope::Namespaced) == kind.namespaced)
            && lists(rule.groups, kind.group)
            && lists(rule.versions, kind.version)
            && rule.resources.iter().any(|(name, part)| lists(&[name], kind.resource) && lists(&[part], sub))
    };
    if rules.iter().any(|rule| names(rule, requested)) {
        return Some(requested);
    }
    rules.iter().find_map(|rule| KINDS.iter().find(|kind| kind.resource == requested.resource && names(rule, kind)))
}

fn sets() -> Vec<Vec<&'static str>> {
    let mut sets = vec![RULES.to_vec()];
    for (i, first) in RULES.iter().enumerate() {
        for (j, second) in RULES.iter().enumerate().skip(i) {
            sets.extend(RULES[j..].iter().map(|third| vec![*first, *second, *third]));
        }
    }
    sets
}

#[test]
fn each_policy_is_evaluated_once_and_in_a_version_that_it_can_read() {
    for set in sets() {
        let own: Vec<_> = set.iter().copied().map(rule).collect();
        let entries: Vec<(Partition, Vec<Rule>)> = (registered(&set).iter())
            .map(|(path, rules)| (Partition::at(path).unwrap().1, rules.iter().map(read_back).collect()))
            .collect();
        for requested in &KINDS {
            let operations = [Operation::Create, Operation::Update, Operation::Delete];
            for (sub, operation) in ["", "status"].into_iter().flat_map(|sub| operations.map(|of| (sub, of))) {
                for policy in own.chunks(1) {
                    let Some(by) = matched(policy, requested, sub, operation) else { continue };
                    let received: Vec<_> = (entries.iter())
                        .filter(|(partition, _)| partition.covers([by.group, by.version, by.resource]))
                        .filter_map(|(_, rules)| matched(rules, requested, sub, operation))
                        .collect();
                    let case = || format!("{policy:?} of {set:?}: {operation} {requested:?} {sub}");
                    assert_eq!(received.len(), 1, "{}", case());
                    // An unknown kind that only wildcards reach cannot be split. The runtime then reports an error.
                    let is_unnamed = by.resource == "gadgets" && !set.iter().any(|text| text.contains("gadgets"));
                    assert!(received[0].version == by.version || by.relabels || is_unnamed, "{}", case());
                }
            }
        }
    }
}

#[test]
fn no_rule_lists_a_resource_beside_a_wildcard_for_it() {
    for set in sets() {
        for rule in registered(&set).iter().flat_map(|entry| &entry.1).map(read_back) {
            for (name, part) in rule.resources {
                let covering = rule.resources.iter().filter(|by| lists(&[by.0], name) && lists(&[by.1], part));
                assert_eq!(covering.count(), 1, "{rule:?} of {set:?}");
            }
        }
    }
}

#[test]
fn only_versions_that_the_runtime_cannot_convert_get_entries() {
    let cases: [(&[&str], &[&str]); 7] = [
        (&[], &[]),
        (&[" v1 pods", "* v1 pods/*", " * pods"], &["/validate"]),
        (&["a.io v1 twins", "a.io v2 twins"], &["/validate"]),
        (&[" v1 events", "events.k8s.io * events"], &["/validate"]),
        (&["a.io v1,v2 widgets", "a.io v1,v2 widgets UPDATE"], &["/validate"]),
        (&["a.io v1 widgets", "a.io v2 widgets"], &["/validate/only/v1", "/validate/only/v2"]),
        (&["b.io v1 gadgets", "b.io * gadgets"], &["/validate/except/gadgets.v1.b.io", "/validate/only/v1"]),
    ];
    for (set, paths) in cases {
        assert_eq!(registered(set).iter().map(|entry| &entry.0).collect::<Vec<_>>(), paths, "{set:?}");
    }
}

#[test]
fn rules_are_merged() {
    let expected = json!({
        "apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["nodes", "pods/*"], "scope": "*",
    });
    assert_eq!(registered(&[" v1 pods", " v1 nodes,pods/log", " v1 pods/*"])[0].1, [expected]);
}

#[test]
fn an_entry_fails_open_only_if_every_policy_does() {
    for (closed, expected) in [([false, false], false), ([false, true], true)] {
        let mut wanted = policies(&[" v1 pods", " v1 nodes"]);
        wanted.iter_mut().zip(closed).for_each(|(of, closed)| of.fails_closed = closed);
        assert_eq!(entries::for_policies(Stage::Validating, &wanted, &KINDS)[0].fails_closed, expected);
    }
}

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    arguments: Arguments,
}

#[test]
fn mutating_entries_have_their_own_configuration_and_are_called_once() {
    let arguments = Command::parse_from(["manifests"]).arguments;
    let wanted = policies(&["b.io v1 gadgets", "* * *"]);
    let entries = entries::for_policies(Stage::Mutating, &wanted, &KINDS[..10]);
    let certificates = Certificates::CertManager;
    let [only] = configuration::objects(&entries, &certificates, &arguments).try_into().unwrap();
    assert_eq!(only["kind"], "MutatingWebhookConfiguration");
    let webhooks = only["webhooks"].as_array().unwrap();
    let all = |pointer| Value::from_iter(webhooks.iter().map(|webhook| webhook.pointer(pointer).unwrap().clone()));
    assert_eq!(all("/name"), json!(["mutations.celadmit.celadmit.dev", "v1.mutations.celadmit.celadmit.dev"]));
    assert_eq!(all("/clientConfig/service/path"), json!(["/mutate/except/gadgets.v1.b.io", "/mutate/only/v1"]));
    assert_eq!(all("/reinvocationPolicy"), json!(["Never", "Never"]));
    assert_eq!(all("/sideEffects"), json!(["None", "None"]));
    let condition = webhooks[0]["matchConditions"].to_string();
    assert!(condition.contains("leases") && condition.contains("mutatingadmissionpolicybindings"), "{condition}");
}

#[test]
fn an_exclusion_is_written_and_noted_only_where_a_rule_reaches_it() {
    let words = ["kube-system", "leases", "subjectaccessreviews", "webhook configurations", "Nodes"];
    type Words<'a> = &'a [&'a str];
    let cases: [(&str, Words, Words, Words); 6] = [
        (" v1 nodes", &[], &[], &["Nodes"]),
        (" v1 pods", &[], &[], &["kube-system"]),
        ("coordination.k8s.io v1 leases", &["--include-kube-system"], &[], &["leases"]),
        ("coordination.k8s.io v1 *", &["--include-kube-system"], &["leases"], &["leases"]),
        ("coordination.k8s.io v1 *", &["--include-leases"], &[], &["kube-system"]),
        (
            "* * *",
            &[],
            &["leases", "subjectaccessreviews"],
            &["kube-system", "leases", "webhook configurations", "Nodes"],
        ),
    ];
    for (text, flags, in_conditions, in_notes) in cases {
        let arguments = Command::parse_from(["manifests"].iter().chain(flags)).arguments;
        let wanted = policies(&[text]);
        let mut entry = entries::for_policies(Stage::Validating, &wanted, &KINDS).remove(0);
        exclusions::narrow(&mut entry, &arguments);
        assert_eq!(entry.targets.is_empty(), text.ends_with("leases"), "{text}");
        let conditions = Value::from(exclusions::conditions(&entry, &arguments));
        let notes = exclusions::notes(&wanted, &KINDS, &arguments).join("\n");
        let found = |text: String| words.into_iter().filter(|word| text.contains(word)).collect::<Vec<_>>();
        assert_eq!(found(conditions.to_string()), in_conditions, "{text} {flags:?}");
        assert_eq!(found(notes), in_notes, "{text} {flags:?}");
    }
}
