//! Checks a Config or a SyncSet by the schema of its CRD.

use celadmit::__private::gatekeeper::CONFIG_KIND;
use celadmit::rego::matches_pattern;
use celadmit_manifest::document::{Document, type_in_words};
use serde_json::Value;

use super::{advice, check_choice, items, refusal};
use crate::diagnostic::{Code, Diagnostics, Site};

const PROCESSES: &[&str] = &["*", "audit", "mutation-webhook", "sync", "webhook"];

#[derive(Clone, Copy)]
enum Form {
    Any,
    Text,
    Flag,
    /// A namespace's name, with an optional `*` at each end.
    Glob,
    Process,
    List(&'static Form),
    Object(&'static [(&'static str, Form)]),
}

const KIND: Form = Form::Object(&[("group", Form::Text), ("kind", Form::Text), ("version", Form::Text)]);
const EXCLUSION: Form =
    Form::Object(&[("excludedNamespaces", Form::List(&Form::Glob)), ("processes", Form::List(&Form::Process))]);
const TRACE: Form = Form::Object(&[("dump", Form::Text), ("kind", KIND), ("user", Form::Text)]);
const CONFIG_SPEC: Form = Form::Object(&[
    ("match", Form::List(&EXCLUSION)),
    ("readiness", Form::Object(&[("statsEnabled", Form::Flag)])),
    ("sync", Form::Object(&[("syncOnly", Form::List(&KIND))])),
    ("validation", Form::Object(&[("traces", Form::List(&TRACE))])),
]);
const SYNC_SET_SPEC: Form = Form::Object(&[("gvks", Form::List(&KIND))]);

pub(in crate::rego) fn check(document: &Document, diagnostics: &mut Diagnostics) {
    let top = Site::new(document, "");
    let group = document.api_version().split('/').next().unwrap_or_default();
    check_choice(&document.value["apiVersion"], &top.child("apiVersion"), &[&format!("{group}/v1alpha1")], diagnostics);
    let spec = if document.kind() == CONFIG_KIND { CONFIG_SPEC } else { SYNC_SET_SPEC };
    let fields = [
        ("apiVersion", Form::Any),
        ("kind", Form::Any),
        ("metadata", Form::Any),
        ("spec", spec),
        ("status", Form::Any),
    ];
    check_members(&document.value, &fields, &top, diagnostics);
    super::template::check_metadata(document, diagnostics);
}

fn check_members(object: &Value, fields: &[(&str, Form)], site: &Site, diagnostics: &mut Diagnostics) {
    for (key, member) in object.as_object().into_iter().flatten() {
        let site = site.child(key);
        match fields.iter().find(|(name, _)| name == key) {
            Some(_) if member.is_null() => {}
            Some((_, form)) => check_value(member, *form, &site, diagnostics),
            None => {
                let known: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
                let message = format!("unknown field `{}`", site.field());
                diagnostics.push(site.key_diagnostic(Code::GatekeeperRefuses, message).with_help(advice(key, &known)));
            }
        }
    }
}

fn check_value(value: &Value, form: Form, site: &Site, diagnostics: &mut Diagnostics) {
    match (form, value) {
        (Form::Glob, Value::String(glob)) if !matches_pattern(r"^\*?[-:a-z0-9]*\*?$", glob) => {
            diagnostics.push(refusal(site, "can have only a-z, 0-9, `-` and `:`, and a `*` at each end"));
        }
        (Form::Process, Value::String(process)) if !PROCESSES.contains(&process.as_str()) => {
            let message = format!("Gatekeeper has no process `{process}`, so this excludes nothing");
            diagnostics.push(site.diagnostic(Code::GatekeeperPitfall, message).with_help(advice(process, PROCESSES)));
        }
        (Form::Any, _) | (Form::Flag, Value::Bool(_)) | (Form::Text | Form::Glob | Form::Process, Value::String(_)) => {
        }
        (Form::List(item_form), Value::Array(_)) => {
            items(value, site).for_each(|(item, site)| check_value(item, *item_form, &site, diagnostics));
        }
        (Form::Object(fields), Value::Object(_)) => check_members(value, fields, site, diagnostics),
        _ => {
            let wanted = match form {
                Form::Flag => "a boolean",
                Form::List(_) => "a list",
                Form::Object(_) => "an object",
                Form::Any | Form::Text | Form::Glob | Form::Process => "a string",
            };
            diagnostics.push(refusal(site, &format!("must be {wanted}, not {}", type_in_words(value))));
        }
    }
}
