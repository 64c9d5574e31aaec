//! `with` on a function. Each call of such a function goes through one that is written here, in Rego, and that looks
//! under `data` for a replacement. The `with` then only has to put one there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use celadmit_manifest::document::SourceFile;
use serde_json::json;

use super::metadata::literal;
use crate::rego::ast::{Callee, Import, Kind, Literal, Module, Statement, Term};
use crate::rego::builtins::{self, CLOCK};
use crate::rego::parse::parse;
use crate::rego::source::Source;

const PACKAGE: &str = "replaced_functions";

/// What names mean in one module.
struct Scope<'s> {
    package: &'s [String],
    imports: &'s [Import],
    /// The arity of each function of the modules, by its path from `data`.
    functions: &'s BTreeMap<String, usize>,
}

impl Scope<'_> {
    /// The full name and the arity of a function or a built-in.
    fn function(&self, names: &[String]) -> Option<(String, usize)> {
        let (first, rest) = names.split_first()?;
        let (written, import) = (names.join("."), self.imports.iter().rfind(|import| import.alias == *first));
        let path = match import {
            Some(import) => [&import.path[..], rest].concat().join("."),
            None if first == "data" => written.clone(),
            None => format!("data.{}.{written}", self.package.join(".")),
        };
        if let Some(arity) = self.functions.get(&path) {
            return Some((path, *arity));
        }
        let own = || super::builtins::find(&written).map(|(builtin, folder)| builtin.arity - usize::from(folder));
        let arity = builtins::find(&written).map(|builtin| builtin.arity).or_else(own)?;
        (written != CLOCK && written != "walk").then_some((written, arity))
    }
}

/// A function that some `with` replaces.
struct Replaced {
    number: usize,
    arity: usize,
    /// The functions that stand in for it.
    mocks: BTreeSet<String>,
}

/// Adds a module and its source, if any function is replaced.
pub(super) fn rewrite(modules: &mut Vec<Module>, sources: &mut Vec<Source>) {
    let full_name = |package: &[String], path: &[String]| format!("data.{}", [package, path].concat().join("."));
    let mut functions = BTreeMap::new();
    for Module { package, rules, .. } in modules.iter() {
        let own = rules.iter().filter(|rule| !rule.arguments.is_empty());
        functions.extend(own.map(|rule| (full_name(package, &rule.path), rule.arguments.len())));
    }
    let mut replaced = BTreeMap::new();
    for Module { package, imports, rules, .. } in modules.iter_mut() {
        let scope = Scope { package, imports, functions: &functions };
        for rule in rules {
            rule.branches.iter_mut().for_each(|branch| redirect(&mut branch.body, &scope, &mut replaced));
            rule.walk_mut(&mut |term| {
                if let Kind::Comprehension(_, _, body) = &mut term.kind {
                    redirect(body, &scope, &mut replaced);
                }
            });
        }
    }
    if replaced.is_empty() {
        return;
    }
    for Module { package, imports, rules, .. } in modules.iter_mut() {
        let scope = Scope { package, imports, functions: &functions };
        for rule in rules {
            let caller = full_name(package, &rule.path);
            rule.walk_mut(&mut |term| {
                // A replacement that calls the function gets the original.
                if let Kind::Call(Callee::Named(name), _) = &mut term.kind
                    && let Some(own) = scope.function(name).and_then(|(name, _)| replaced.get(&name))
                    && !own.mocks.contains(&caller)
                {
                    *name = vec!["data".into(), PACKAGE.into(), format!("f{}", own.number)];
                }
            });
        }
    }
    let text = format!("package {PACKAGE}\n{}", String::from_iter(replaced.iter().map(switch)));
    modules.extend(parse(&text, true).ok());
    sources.push(Source::File(Arc::new(SourceFile::new("<with>", text))));
}

/// Turns `with f as …` into `with data.conftest.with.fN as {…}`.
fn redirect(body: &mut [Literal], scope: &Scope<'_>, replaced: &mut BTreeMap<String, Replaced>) {
    for Literal { statement, with, .. } in body {
        if let Statement::Every(_, inner) = statement {
            redirect(inner, scope, replaced);
        }
        for (target, value) in with {
            let Some((name, arity)) = target.dotted().and_then(|names| scope.function(&names)) else { continue };
            let (number, span) = (replaced.len(), target.span.clone());
            let own = replaced.entry(name).or_insert(Replaced { number, arity, mocks: BTreeSet::new() });
            let text = |text: &str| literal(&text.into(), &span);
            let root = Box::new(Term { span: span.clone(), kind: Kind::Name("data".into()) });
            target.kind = Kind::Ref(root, vec![text("conftest"), text("with"), text(&format!("f{}", own.number))]);
            match value.dotted().and_then(|names| scope.function(&names)).filter(|(_, own)| *own == arity) {
                Some((mock, _)) => {
                    *value = literal(&json!({"function": mock}), &span);
                    own.mocks.insert(mock);
                }
                None => value.kind = Kind::Object(vec![text("value"), value.clone()]),
            }
        }
    }
}

fn switch((original, Replaced { number, arity, mocks }): (&String, &Replaced)) -> String {
    let arguments = Vec::from_iter((0..*arity).map(|position| format!("a{position}"))).join(", ");
    let (head, given) = (format!("f{number}({arguments})"), format!("data.conftest[\"with\"].f{number}"));
    let mut text = format!("{head} := {original}({arguments}) if not {given}\n{head} := {given}.value\n");
    text.extend(mocks.iter().map(|mock| format!("{head} := {mock}({arguments}) if {given}.function == {mock:?}\n")));
    text
}
