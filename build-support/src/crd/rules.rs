//! Finds the rules of a CRD, and takes each through the parser and the API server's type check.

use std::collections::{BTreeSet, HashMap};

use celadmit_manifest::schema::Version;
use serde_json::Value;

use super::model::{Expression, Rule};
use super::nodes::Node;
use super::types::type_of;
use crate::check::constants;
use crate::check::server::{self, Environment, Refusal, Section};
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Source;
use crate::parse::ast::Expr;
use crate::parse::{self, ExprError};
use crate::threads::on_each_core;

const KEYWORD: &str = "x-kubernetes-validations";

/// Adds the rules of a node and of all below it, not checked yet.
pub(super) fn find(node: &Node, rules: &mut Vec<Rule>) {
    for (index, written) in node.schema.rules.iter().enumerate() {
        let site = node.site.child(KEYWORD).item(index);
        let expression = |key: &str| {
            let text = written.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty())?;
            Some(Expression { source: Source { text: text.into(), site: site.child(key) }, checked: None })
        };
        let (Some(test), message) = (expression("rule"), expression("messageExpression")) else { continue };
        let (pointer, optional_old_self) =
            (format!("{}/{KEYWORD}/{index}", node.pointer), written["optionalOldSelf"].as_bool());
        rules.push(Rule { node: node.clone(), pointer, site, optional_old_self, test, message });
    }
    node.children().iter().for_each(|child| find(child, rules));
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
            Err(Refusal::ExprError(mistake)) => diagnostics.push(mistake.at(&expression.source, Code::InvalidRule)),
            Err(Refusal::AlreadyReported) => {}
        }
    }
}
