//! Checks a Config or a SyncSet by the schema of its CRD.

use celadmit::__private::gatekeeper::CONFIG_KIND;
use celadmit::__private::rego::matches_pattern;
use celadmit_manifest::document::{Document, type_in_words};
use serde_json::Value;

use self::Expected::{Any, Flag, Glob, List, Object, Process, Text};
use super::{advice, check_choice, items, refusal};
use crate::diagnostic::{Code, Diagnostics, Site};

const PROCESSES: &[&str] = &["*", "audit", "mutation-webhook", "sync", "webhook"];

#[derive(Clone, Copy)]
enum Expected {
    Any,
    Text,
    Flag,
    /// A namespace's name, with an optional `*` at each end.
    Glob,
    Process,
    List(&'static Expected),
    Object(&'static [(&'static str, Expected)]),
}

const KIND: Expected = Object(&[("group", Text), ("kind", Text), ("version", Text)]);
const EXCLUSION: Expected = Object(&[("excludedNamespaces", List(&Glob)), ("processes", List(&Process))]);
const TRACE: Expected = Object(&[("dump", Text), ("kind", KIND), ("user", Text)]);
const CONFIG_SPEC: Expected = Object(&[
    ("match", List(&EXCLUSION)),
    ("readiness", Object(&[("statsEnabled", Flag)])),
    ("sync", Object(&[("syncOnly", List(&KIND))])),
    ("validation", Object(&[("traces", List(&TRACE))])),
]);
const SYNC_SET_SPEC: Expected = Object(&[("gvks", List(&KIND))]);

pub(in crate::rego) fn check(document: &Document, diagnostics: &mut Diagnostics) {
    let top = Site::new(document, "");
    let group = document.api_version().split('/').next().unwrap_or_default();
    check_choice(&document.value["apiVersion"], &top.child("apiVersion"), &[&format!("{group}/v1alpha1")], diagnostics);
    let spec = if document.kind() == CONFIG_KIND { CONFIG_SPEC } else { SYNC_SET_SPEC };
    let fields = [("apiVersion", Any), ("kind", Any), ("metadata", Any), ("spec", spec), ("status", Any)];
    check_members(&document.value, &fields, &top, diagnostics);
    super::template::check_metadata(document, diagnostics);
}

fn check_members(object: &Value, fields: &[(&str, Expected)], site: &Site, diagnostics: &mut Diagnostics) {
    for (key, member) in object.as_object().into_iter().flatten() {
        let site = site.child(key);
        match fields.iter().find(|(name, _)| name == key) {
            Some(_) if member.is_null() => {}
            Some((_, expected)) => check_value(member, *expected, &site, diagnostics),
            None => {
                let known: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
                let message = format!("unknown field `{}`", site.field());
                diagnostics.push(site.key_diagnostic(Code::GatekeeperRefuses, message).with_help(advice(key, &known)));
            }
        }
    }
}

fn check_value(value: &Value, expected: Expected, site: &Site, diagnostics: &mut Diagnostics) {
    match (expected, value) {
        (Glob, Value::String(glob)) if !matches_pattern(r"^\*?[-:a-z0-9]*\*?$", glob) => {
            diagnostics.push(refusal(site, "can have only a-z, 0-9, `-` and `:`, and a `*` at each end"));
        }
        (Process, Value::String(process)) if !PROCESSES.contains(&process.as_str()) => {
            let message = format!("Gatekeeper has no process `{process}`, so this excludes nothing");
            diagnostics.push(site.diagnostic(Code::GatekeeperPitfall, message).with_help(advice(process, PROCESSES)));
        }
        (Any, _) | (Flag, Value::Bool(_)) | (Text | Glob | Process, Value::String(_)) => {}
        (List(of_item), Value::Array(_)) => {
            items(value, site).for_each(|(item, site)| check_value(item, *of_item, &site, diagnostics));
        }
        (Object(fields), Value::Object(_)) => check_members(value, fields, site, diagnostics),
        _ => {
            let wanted = match expected {
                Flag => "a boolean",
                List(_) => "a list",
                Object(_) => "an object",
                Any | Text | Glob | Process => "a string",
            };
            diagnostics.push(refusal(site, &format!("must be {wanted}, not {}", type_in_words(value))));
        }
    }
}
