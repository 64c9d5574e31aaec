//! The fields of a rule other than its expressions, and where it may use `oldSelf`.

use std::collections::HashMap;

use celadmit_manifest::document::type_in_words;
use serde_json::Value;

use super::field_path::{self, Brackets};
use super::fields::refuse_type;
use super::findings::{Findings, advice, items, text};
use super::keywords::{LIST_TYPE, VALIDATIONS};
use crate::crd::{Crd, Node, Rule};
use crate::diagnostic::Site;

const FIELDS: &[&str] = &["fieldPath", "message", "messageExpression", "optionalOldSelf", "reason", "rule"];
const REASONS: &[&str] = &["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

pub(super) fn check(crd: &Crd<'_>, findings: &mut Findings<'_>) {
    let compiled = crd.rules().filter(|rule| rule.test.checked.is_some());
    let rules = compiled.map(|rule| (rule.site.field(), rule)).collect();
    let walk = Walk { crd: &crd.document.value, rules };
    crd.versions.iter().for_each(|version| walk.node(&version.root, None, findings));
}

struct Walk<'w> {
    crd: &'w Value,
    /// Those that compile, by their fields.
    rules: HashMap<&'w str, &'w Rule>,
}

impl Walk<'_> {
    /// `unkeyed` is the outermost list around the node whose items cannot be paired with old ones.
    fn node(&self, node: &Node, unkeyed: Option<&Node>, findings: &mut Findings<'_>) {
        let Some(schema) = self.crd.pointer(&node.pointer) else { return };
        for (written, site) in items(&schema[VALIDATIONS], &node.site.child(VALIDATIONS)) {
            if has_right_types(written, &site, findings) {
                check_texts(written, &site, findings);
                check_field_path(written, schema, &site.child("fieldPath"), findings);
                findings.choice(&written["reason"], &site.child("reason"), REASONS);
            }
            if let Some(rule) = self.rules.get(site.field()) {
                check_old_self(rule, unkeyed, findings);
            }
        }
        for child in node.children() {
            let is_unkeyed_item =
                schema[LIST_TYPE] != "map" && child.pointer.strip_prefix(&node.pointer) == Some("/items");
            self.node(&child, unkeyed.or(is_unkeyed_item.then_some(node)), findings);
        }
    }
}

fn has_right_types(rule: &Value, site: &Site, findings: &mut Findings<'_>) -> bool {
    let before = findings.refusals();
    if !rule.is_object() {
        let problem = format!("must be an object, not {}", type_in_words(rule));
        findings.refuse(site, &problem, "for example, `{rule: self.min <= self.max}`");
    }
    for (key, value) in rule.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match key.as_str() {
            key if !FIELDS.contains(&key) => findings.unknown(&site.child(key), key, &advice(key, FIELDS)),
            "optionalOldSelf" if value.is_boolean() => {}
            "optionalOldSelf" => refuse_type(value, "a boolean", &site.child(key), findings),
            _ if !value.is_string() => refuse_type(value, "a string", &site.child(key), findings),
            _ => {}
        }
    }
    findings.refusals() == before
}

fn check_texts(rule: &Value, site: &Site, findings: &mut Findings<'_>) {
    let [test, message] = ["rule", "message"].map(|key| text(&rule[key]).unwrap_or_default());
    for key in ["message", "messageExpression"] {
        if rule[key].as_str().is_some_and(|text| !text.is_empty() && text.trim().is_empty()) {
            findings.refuse(&site.child(key), "cannot be blank", "remove it");
        }
    }
    if test.trim().is_empty() {
        let help = "write an expression; quote one that starts with `!`, which YAML would take for a tag";
        findings.refuse(&site.child("rule"), "is required", help);
    } else if has_line_break(message.trim()) {
        findings.refuse(&site.child("message"), "must be one line", "in YAML, `>-` joins lines");
    } else if has_line_break(test.trim()) && message.is_empty() {
        let help = "add a `message`, even beside a `messageExpression`, or join the lines with YAML's `>-`";
        findings.refuse(&site.child("rule"), "has several lines, so it needs a `message`", help);
    }
}

fn has_line_break(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

fn check_field_path(rule: &Value, schema: &Value, site: &Site, findings: &mut Findings<'_>) {
    let path = rule["fieldPath"].as_str().unwrap_or_default();
    if has_line_break(path) {
        findings.refuse(site, "must be one line", "remove the line break; in YAML, `|` ends a text with one");
    } else if let Err(help) = field_path::follow(path, schema, Brackets::Allowed) {
        findings.refuse(site, "leads to no field below the rule", &help);
    }
}

fn check_old_self(rule: &Rule, unkeyed: Option<&Node>, findings: &mut Findings<'_>) {
    match (rule.uses_old_self(), unkeyed) {
        (true, Some(list)) => {
            let name = list.site.field().rsplit('.').next().unwrap_or_default();
            let problem = format!("cannot use `oldSelf` here, since nothing pairs an item of `{name}` with an old one");
            let help = format!("give that list `{LIST_TYPE}: map` and keys, or move the rule up to it");
            findings.refuse(&rule.test.source.site, &problem, &help);
        }
        (false, _) if rule.optional_old_self.is_some() => {
            findings.refuse(&rule.site.child("optionalOldSelf"), "is only for a rule that uses `oldSelf`", "remove it");
        }
        _ => {}
    }
}
