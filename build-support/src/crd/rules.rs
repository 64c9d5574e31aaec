//! Finds the rules of a CRD, and takes each through the parser and the API server's type check.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use celadmit_manifest::schema::{OpenApi, Version};
use serde_json::Value;

use super::model::{Expression, Rule};
use super::nodes::Node;
use super::types::{declares_metadata, names_only, type_of};
use crate::check::constants;
use crate::check::server::{self, Environment, Refusal, Section};
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Source;
use crate::parse::ast::Expr;
use crate::parse::{self, ExprError};
use crate::threads::on_each_core;

const KEYWORD: &str = "x-kubernetes-validations";

/// How much of a value the API server shows to rules.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Whole,
    /// It is the `metadata` of an object whose schema does not declare all that rules can always read.
    Names,
    Nothing,
}

/// The rules of a version, not checked yet.
pub(super) fn find(root: &Node) -> Vec<Rule> {
    let mut rules = Vec::new();
    walk(root, Shown::Whole, &mut rules);
    rules
}

fn walk(node: &Node, shown: Shown, rules: &mut Vec<Rule>) {
    // What `self` is on such a `metadata`.
    let names = (shown == Shown::Names).then(names_only).flatten();
    add(node, names.as_ref().unwrap_or(&node.schema), shown != Shown::Nothing, rules);

    let is_typed = type_of(&node.schema, false, "self").is_some();
    let hides_metadata = node.is_resource && !declares_metadata(&node.schema);
    for child in node.children() {
        let shown = match (shown, &child.pointer[node.pointer.len()..]) {
            (Shown::Whole, "/properties/metadata") if is_typed && hides_metadata => Shown::Names,
            (Shown::Whole, _) | (Shown::Names, "/properties/name" | "/properties/generateName") if is_typed => {
                Shown::Whole
            }
            _ => Shown::Nothing,
        };
        walk(&child, shown, rules);
    }
}

fn add(node: &Node, schema: &Arc<OpenApi>, runs: bool, rules: &mut Vec<Rule>) {
    for (index, written) in node.schema.rules.iter().enumerate() {
        let site = node.site.child(KEYWORD).item(index);
        let expression = |key: &str| {
            let text = written.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty())?;
            Some(Expression { source: Source { text: text.into(), site: site.child(key) }, checked: None })
        };
        let (Some(test), message) = (expression("rule"), expression("messageExpression")) else { continue };
        let (pointer, optional_old_self) =
            (format!("{}/{KEYWORD}/{index}", node.pointer), written["optionalOldSelf"].as_bool());
        let node = Node { schema: Arc::clone(schema), ..node.clone() };
        rules.push(Rule { node, pointer, site, optional_old_self, runs, test, message });
    }
}

/// The syntax tree of each distinct text. Parsing is the slow part, and a CRD's versions mostly have the same rules.
pub(super) struct Parsed(HashMap<String, Result<Expr, ExprError>>);

impl Parsed {
    pub fn of<'r>(rules: impl Iterator<Item = &'r Rule>) -> Self {
        let expressions = rules.flat_map(|rule| [&rule.test].into_iter().chain(&rule.message));
        let texts = Vec::from_iter(expressions.map(|it| it.source.text.as_str()).collect::<BTreeSet<_>>());
        Parsed(on_each_core(&texts, |text| ((*text).to_owned(), parse::expression(text))).into_iter().collect())
    }
}

/// Fills in each expression's `checked`, or reports why the API server would refuse it.
pub(super) fn check(rule: &mut Rule, parsed: &Parsed, kubernetes: Version, diagnostics: &mut Diagnostics) {
    let Some(own_type) = type_of(&rule.node.schema, rule.node.is_resource, "self") else {
        let message = "a rule cannot run here, since the schema gives `self` no type";
        let help = "give a `type` to this schema, and to its items or values";
        return diagnostics.push(rule.test.source.site.diagnostic(Code::InvalidRule, message).with_help(help));
    };
    let environment = Environment::of_rule(kubernetes.minor(), own_type, rule.optional_old_self == Some(true));
    let message = rule.message.as_mut().map(|message| (message, Section::RuleMessage));
    for (expression, section) in [(&mut rule.test, Section::Rule)].into_iter().chain(message) {
        let Some(syntax) = parsed.0.get(&expression.source.text).cloned() else { continue };
        let checked = syntax.map_err(Refusal::from).and_then(|expr| server::check(expr, section, &environment));
        match checked.and_then(|checked| constants::refusal(&checked).map_or(Ok(checked), |it| Err(it.into()))) {
            Ok(checked) => expression.checked = Some(checked),
            Err(Refusal::ExprError(mistake) | Refusal::Unsupported(mistake)) => {
                diagnostics.push(mistake.at(&expression.source, Code::InvalidRule))
            }
            Err(Refusal::AlreadyReported) => {}
        }
    }
}
