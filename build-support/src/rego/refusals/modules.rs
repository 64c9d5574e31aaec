//! Checks a template's Rego by Gatekeeper's own rules: one syntax, and nothing under `data` but `lib` and `inventory`.

use crate::diagnostic::{Code, Diagnostics};
use crate::rego::ast::{Callee, Definition, Kind, Module, Span, Term};
use crate::rego::parse::parse_as;
use crate::rego::source::{ModuleError, Source};

const TO_V1: &str = "for Rego v1, put it under `code`, with `engine: Rego` and `version: v1` in its `source`";
const TO_V0: &str = "write it in v1, or remove `version: v1`";
/// The built-ins that only v0 has, besides `cast_*`.
const DEPRECATED: [&str; 5] = ["all", "any", "net.cidr_overlap", "re_match", "set_diff"];

/// `sources` are the template's own module, and then its `libs`. They have no other mistake.
pub(in crate::rego) fn check(sources: &[Source], is_v1: bool, diagnostics: &mut Diagnostics) {
    for (position, source) in sources.iter().enumerate() {
        let mistakes = match parse_as(source.text(), is_v1) {
            Ok(module) => in_module(&module, position > 0, is_v1),
            Err(ModuleError { span, .. }) => vec![wrong_syntax(&span, is_v1)],
        };
        mistakes.into_iter().for_each(|mistake| diagnostics.push(source.diagnostic(mistake)));
    }
}

fn refusal(span: &Span, message: impl Into<String>) -> ModuleError {
    ModuleError::new(Code::GatekeeperRefuses, span, message)
}

fn wrong_syntax(span: &Span, is_v1: bool) -> ModuleError {
    match is_v1 {
        true => refusal(span, "Gatekeeper reads this template as Rego v1, and this is v0").with_help(TO_V0),
        false => refusal(span, "Gatekeeper reads this template as Rego v0, and this is v1")
            .with_help(format!("add `import future.keywords`; or {TO_V1}")),
    }
}

fn in_module(module: &Module, is_lib: bool, is_v1: bool) -> Vec<ModuleError> {
    let mut mistakes = Vec::new();
    if is_lib && !matches!(&module.package[..], [first, _, ..] if first == "lib") {
        mistakes.push(refusal(&module.package_span, "the package of a library must start with `lib.`"));
    }
    if let Some(span) = &module.v1_import {
        mistakes.push(refusal(span, "Gatekeeper refuses `import rego.v1`").with_help(format!("remove it; {TO_V1}")));
    }
    for import in &module.imports {
        if !matches!(&import.path[..], [root, first, ..] if root == "data" && first == "lib") {
            let message = "a template can import only from `data.lib` and `future.keywords`";
            mistakes.push(refusal(&import.span, message).with_help("write the whole path where it is used"));
        }
    }
    mistakes.extend(module.v0_rule.iter().filter(|_| is_v1).map(|span| wrong_syntax(span, true)));
    for rule in &module.rules {
        walk(rule, &mut |term| mistakes.extend(in_term(term, module, is_v1)));
    }
    mistakes
}

fn walk(rule: &Definition, visit: &mut dyn FnMut(&Term)) {
    rule.keys.iter().chain(&rule.arguments).for_each(|term| term.walk(visit));
    for branch in &rule.branches {
        branch.value.walk(visit);
        branch.body.iter().for_each(|literal| literal.walk(visit));
    }
}

fn in_term(term: &Term, module: &Module, is_v1: bool) -> Option<ModuleError> {
    let under_data = match &term.kind {
        Kind::Ref(head, keys) if matches!(&head.kind, Kind::Name(name) if name == "data") => keys.first()?.text(),
        Kind::Call(Callee::Named(path), _) if path.first()? == "data" => path.get(1).map(String::as_str),
        Kind::Call(Callee::Named(path), _) if is_v1 => {
            let name = path.join(".");
            let is_builtin = !module.rules.iter().any(|rule| rule.path == *path);
            return (is_builtin && (DEPRECATED.contains(&name.as_str()) || name.starts_with("cast_")))
                .then(|| refusal(&term.span, format!("Rego v1 has no `{name}`")).with_help(TO_V0));
        }
        _ => return None,
    };
    (!matches!(under_data, Some("lib" | "inventory")))
        .then(|| refusal(&term.span, "under `data`, a template can use only `data.lib` and `data.inventory`"))
}
