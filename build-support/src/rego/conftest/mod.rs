//! Finds the rules that conftest would enforce among the `.rego` files, in the packages that `--conftest` chose.

mod builtins;
pub(super) mod calls;
pub(super) mod data;
mod metadata;
mod mocks;

use std::collections::BTreeMap;

use celadmit::__private::Value;

use super::resolve::RuleKind;
use super::source::ModuleError;
use super::unit::Unit;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, did_you_mean};
use crate::load::Loaded;

const ALL: &str = "all";

/// `R` stands for a rule: its position in the unit, and after linking its function.
pub(super) struct Conftest<'a, R> {
    pub packages: Vec<Package<R>>,
    /// The packages that have rules, and were not chosen.
    pub others: Vec<String>,
    pub data: Value<'a>,
}

pub(super) struct Package<R> {
    pub name: String,
    pub rules: Vec<(String, R)>,
    pub exception: Option<R>,
}

impl<'a> Conftest<'a, usize> {
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.packages.iter().flat_map(|package| package.rules.iter().map(|(_, rule)| *rule).chain(package.exception))
    }

    pub fn linked<R>(self, id: impl Fn(usize) -> R) -> Conftest<'a, R> {
        let package = |Package { name, rules, exception }: Package<usize>| Package {
            name,
            rules: rules.into_iter().map(|(name, rule)| (name, id(rule))).collect(),
            exception: exception.map(&id),
        };
        Conftest { packages: self.packages.into_iter().map(package).collect(), others: self.others, data: self.data }
    }
}

/// Whether conftest enforces a rule of this name.
pub(super) fn is_rule(name: &str) -> bool {
    let mut words = name.split('_');
    matches!(words.next(), Some("deny" | "violation" | "warn")) && words.all(|word| !word.is_empty())
}

/// `admission` is OPA's admission rule. `all` takes its package too, as in conftest, since it may be written for documents.
pub(super) fn choose<'a>(
    unit: &Unit<'a>,
    loaded: &Loaded,
    admission: Option<usize>,
    data: Value<'a>,
    diagnostics: &mut Diagnostics,
) -> Conftest<'a, usize> {
    let mut found = BTreeMap::<&[String], Vec<usize>>::new();
    for rule in (0..unit.rules.len()).filter(|rule| unit.rules[*rule].arity == 0) {
        if let Some((module, _)) = unit.place(rule).filter(|(module, _)| is_rule(unit.own_name(rule, *module))) {
            found.entry(&unit.packages[module]).or_default().push(rule);
        }
    }
    let takes_all = loaded.conftest.iter().any(|wanted| wanted == ALL);
    found.retain(|_, rules| takes_all || admission.is_none_or(|admission| !rules.contains(&admission)));
    let names = Vec::from_iter(found.keys().map(|path| path.join(".")));
    for wanted in &loaded.conftest {
        let message = match wanted.as_str() {
            _ if names.contains(wanted) => continue,
            ALL if !names.is_empty() || loaded.modules.iter().all(|file| file.is_for_tests) => continue,
            ALL => "no package has a `deny`, `violation` or `warn` rule".into(),
            _ if unit.packages.iter().any(|path| path.join(".") == *wanted) => {
                format!("package `{wanted}` has no `deny`, `violation` or `warn` rule")
            }
            _ => format!("no .rego file has `package {wanted}`"),
        };
        let help = did_you_mean(wanted, names.iter().map(String::as_str))
            .or_else(|| (!names.is_empty()).then(|| format!("the packages with rules are {}", names.join(", "))));
        diagnostics.push(Diagnostic::new(Code::NoPolicy, format!("--conftest: {message}")).maybe_help(help));
    }
    let mut conftest = Conftest { packages: Vec::new(), others: Vec::new(), data };
    for ((path, rules), name) in found.into_iter().zip(names) {
        if !takes_all && !loaded.conftest.contains(&name) {
            conftest.others.push(name);
            continue;
        }
        let rules =
            rules.into_iter().filter_map(|rule| Some((enforced_name(unit, rule, diagnostics)?, rule))).collect();
        conftest.packages.push(Package { name, rules, exception: unit.find(&[path, &["exception".into()]].concat()) });
    }
    let reached = unit.reached(conftest.roots().chain(admission).collect());
    let definitions = reached.iter().flat_map(|rule| &unit.rules[*rule].definitions);
    for place in definitions.filter_map(|definition| definition.place.as_ref()) {
        for (_, mistake) in unit.lacking.iter().filter(|(caller, _)| caller == place) {
            diagnostics.push(unit.sources[place.0].diagnostic(mistake.clone()));
        }
    }
    conftest
}

/// conftest refuses `deny[msg] if`, and passes every document under any other rule that is an object.
fn enforced_name(unit: &Unit<'_>, rule: usize, diagnostics: &mut Diagnostics) -> Option<String> {
    let (module, span) = unit.place(rule)?;
    let name = unit.own_name(rule, module);
    if unit.rules[rule].kind != RuleKind::Tree && name == unit.short_name(rule) {
        return Some(name.into());
    }
    let message = format!("`{name}` is an object, and conftest reports only the members of a set");
    let is_refused =
        unit.sources[module].text().get(span.end..).is_some_and(|rest| rest.trim_start().starts_with("if"));
    let mistake = ModuleError::new(if is_refused { Code::Type } else { Code::UnusedObject }, &span, message)
        .with_help(format!("write `{name} contains msg if`"));
    diagnostics.push(unit.sources[module].diagnostic(mistake));
    None
}
