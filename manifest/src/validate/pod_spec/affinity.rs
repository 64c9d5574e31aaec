//! Affinity to nodes and to other pods, and spread constraints.

use crate::validate::forms::{LABEL_VALUE, QUALIFIED_NAME};
use crate::validate::seen::Seen;
use crate::validate::{Field, labels};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(super) fn check(spec: &Field<'_>) {
    if let Some(affinity) = spec.given("affinity") {
        to_nodes(&affinity.get("nodeAffinity"));
        to_pods(&affinity.get("podAffinity"));
        to_pods(&affinity.get("podAntiAffinity"));
    }
    if let Some(constraints) = spec.given("topologySpreadConstraints") {
        spread(&constraints);
    }
}

fn to_nodes(affinity: &Field<'_>) {
    if let Some(required) = affinity.given(REQUIRED) {
        required.get("nodeSelectorTerms").require("list at least one term");
        required.each("nodeSelectorTerms", |term| {
            node_term(term);
            // A preferred term may hold any value.
            term.each("matchExpressions", |it| it.each("values", |value| value.form(LABEL_VALUE)));
        });
    }
    affinity.each(PREFERRED, |weighted| {
        weighted.get("weight").within(1..=100);
        node_term(&weighted.get("preference"));
    });
}

fn node_term(term: &Field<'_>) {
    term.each("matchExpressions", |requirement| {
        let (operator, values) = (requirement.get("operator"), requirement.get("values"));
        match (operator.text(), values.list().len()) {
            ("In" | "NotIn", 1..) | ("Exists" | "DoesNotExist", 0) | ("Gt" | "Lt", 1) => {}
            ("In" | "NotIn", _) => values.required("the operators In and NotIn need at least one value"),
            ("Exists" | "DoesNotExist", _) => {
                values.forbidden("Exists and DoesNotExist take no values: use In or NotIn")
            }
            ("Gt" | "Lt", _) => values.required("the operators Gt and Lt need exactly one value"),
            _ => operator.invalid("use one of In, NotIn, Exists, DoesNotExist, Gt, Lt"),
        }
        requirement.get("key").form(QUALIFIED_NAME);
    });
    term.each("matchFields", |requirement| {
        let [key, operator, values] = ["key", "operator", "values"].map(|name| requirement.get(name));
        match (operator.text(), values.list().len()) {
            ("In" | "NotIn", 1) => {}
            ("In" | "NotIn", _) => values.required("a field is matched against exactly one value"),
            _ => operator.invalid("use In or NotIn"),
        }
        if key.text() != "metadata.name" {
            key.invalid("only metadata.name can be matched: a label goes in matchExpressions");
        }
    });
}

fn to_pods(affinity: &Field<'_>) {
    affinity.each(REQUIRED, pod_term);
    affinity.each(PREFERRED, |weighted| {
        weighted.get("weight").within(1..=100);
        pod_term(&weighted.get("podAffinityTerm"));
    });
}

fn pod_term(term: &Field<'_>) {
    labels::selector(&term.get("labelSelector"));
    labels::selector(&term.get("namespaceSelector"));
    topology_key(term);
    term.get("topologyKey").form(QUALIFIED_NAME);
}

fn topology_key(holder: &Field<'_>) {
    holder.get("topologyKey").require("name a label of nodes, such as kubernetes.io/hostname");
}

fn spread(constraints: &Field<'_>) {
    for constraint in constraints.items() {
        constraint.get("maxSkew").at_least(1);
        topology_key(&constraint);
        constraint.get("whenUnsatisfiable").one_of(&["DoNotSchedule", "ScheduleAnyway"]);
        labels::selector(&constraint.get("labelSelector"));
    }
    // Of two that are alike, the API server names the earlier.
    let mut later = Seen::new();
    for constraint in (0..constraints.list().len()).rev().map(|index| constraints.item(index)) {
        if !later.insert((constraint.text_of("topologyKey"), constraint.text_of("whenUnsatisfiable"))) {
            constraint
                .get("{topologyKey, whenUnsatisfiable}")
                .duplicate("a later constraint has the same pair: keep one");
        }
    }
}
