//! Reads a PolicyException, and gives it to each policy that it names.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::__private::Context;
use celadmit::__private::library::time::string_to_timestamp;
use celadmit::Scratch;
use celadmit_manifest::document::Document;
use serde_json::{Value, json};

use super::policy::required_text;
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};
use crate::load::fields::Fields;
use crate::load::policy::TOP_FIELDS;
use crate::load::{Exception, Policy};

const SPEC_FIELDS: &[&str] = &[
    "allowedValues",
    "evaluationMode",
    "expiresAt",
    "images",
    "matchConditions",
    "policyRefs",
    "properties",
    "reportResult",
];
const PRIORITY_LABEL: &str = "polex.kyverno.io/priority";

/// The positions of the policies of each name, with their generated rules.
type ByName = BTreeMap<String, Vec<usize>>;

/// As in Kyverno, neither an exception's namespace nor its policy's has a say.
pub(super) fn attach(documents: &[&Document], policies: &mut [Policy], diagnostics: &mut Diagnostics) {
    let mut by_name = ByName::new();
    policies.iter().enumerate().for_each(|(at, policy)| by_name.entry(policy.name.clone()).or_default().push(at));
    for document in documents {
        let Some(top) = Fields::open(&document.value, Site::new(document, ""), TOP_FIELDS, diagnostics) else {
            continue;
        };
        let Some(spec) = top.required_object("spec", SPEC_FIELDS, diagnostics) else { continue };
        let (exception, named) = (read(document, &spec, diagnostics), named(&spec, policies, &by_name, diagnostics));
        // Its conditions are not rewritten for pod controllers, so they meet the kinds of all these rules as they are.
        let rules = named.iter().filter_map(|&at| policies[at].match_constraints["resourceRules"].as_array());
        let mut checked_for = Some(json!({"resourceRules": Vec::from_iter(rules.flatten())}));
        for at in named {
            if let Some(kyverno) = &mut policies[at].kyverno {
                kyverno.exceptions.push(Exception { checked_for: checked_for.take(), ..exception.clone() });
            }
        }
    }
}

fn read(document: &Document, spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Exception {
    let items = spec.objects("matchConditions", &["expression", "name"], diagnostics);
    let condition = |item: &Fields<'_>| {
        required_text(item, "name", diagnostics);
        item.expression("expression", diagnostics)
    };
    let conditions = items.iter().filter_map(condition).collect();
    spec.typed("evaluationMode", "a string", Value::as_str, diagnostics);
    spec.typed("properties", "an object", Value::as_object, diagnostics);
    let mut texts = |key| spec.texts(key, diagnostics).into_iter().map(|item| item.text).collect();
    let (images, values) = (texts("images"), texts("allowedValues"));
    let priority = document.value["metadata"]["labels"][PRIORITY_LABEL].as_str().and_then(|text| text.parse().ok());
    let namespace = if document.namespace().is_empty() { "default" } else { document.namespace() };
    Exception {
        name: format!("{namespace}/{}", document.name()),
        conditions,
        images,
        values,
        reports_pass: spec.choice("reportResult", &[("skip", false), ("pass", true)], diagnostics).unwrap_or(false),
        priority: priority.unwrap_or(0),
        expires: expiry(spec, diagnostics),
        checked_for: None,
    }
}

fn expiry(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<i64> {
    let (text, scratch) = (spec.typed("expiresAt", "a string", Value::as_str, diagnostics)?, Scratch::new());
    let seconds = string_to_timestamp(&Context::detached(&scratch), text).ok().map(|time| time.seconds);
    if seconds.is_none() {
        spec.refuse("expiresAt", "must be a date and time such as `2030-05-01T00:00:00Z`", diagnostics);
    }
    seconds
}

/// The positions of the policies that `policyRefs` names.
fn named(spec: &Fields<'_>, policies: &[Policy], by_name: &ByName, diagnostics: &mut Diagnostics) -> BTreeSet<usize> {
    if spec.required("policyRefs", diagnostics).and_then(Value::as_array).is_some_and(Vec::is_empty) {
        spec.refuse("policyRefs", "must have at least one item", diagnostics);
    }
    let mut named = BTreeSet::new();
    for reference in spec.objects("policyRefs", &["kind", "name"], diagnostics) {
        let [Some(kind), Some(name)] = ["kind", "name"].map(|key| required_text(&reference, key, diagnostics)) else {
            continue;
        };
        let of_name = by_name.get(name).map_or(&[][..], Vec::as_slice);
        let found = Vec::from_iter(of_name.iter().filter(|&&at| policies[at].document.kind() == kind));
        if found.is_empty() {
            let (key, help) = match of_name.first() {
                Some(&at) => ("kind", Some(format!("did you mean `kind: {}`?", policies[at].document.kind()))),
                None => ("name", did_you_mean(name, by_name.keys().map(String::as_str))),
            };
            let message = format!("this exception names the {kind} `{name}`, which is not here");
            let help = help.unwrap_or_else(|| "it applies only to policies that are compiled with it".into());
            diagnostics.push(reference.site_of(key).diagnostic(Code::MissingPolicy, message).with_help(help));
        }
        named.extend(found);
    }
    named
}
