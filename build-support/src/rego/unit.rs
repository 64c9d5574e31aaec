//! Modules that see each other, compiled together: a template's Rego with its `libs`, or all `.rego` files.

use celadmit::__private::Context;

use super::conftest;
use super::ir::Rule;
use super::parse::parse;
use super::plan::{Setting, Test, plan, plan_tests};
use super::resolve::Rules;
use super::source::{ModuleError, Source};
use crate::diagnostic::{Code, Diagnostics};

pub(super) struct Unit<'a> {
    pub sources: Vec<Source>,
    pub rules: Vec<Rule<'a>>,
    /// In the order written.
    pub tests: Vec<Test>,
    /// The path of each rule under `data`. The tests' own rules come last, and have none.
    paths: Vec<Vec<String>>,
    /// That of each module.
    pub packages: Vec<Vec<String>>,
    /// Under conftest, these are errors only where they are enforced.
    pub lacking: Vec<conftest::calls::Lacking>,
}

impl<'a> Unit<'a> {
    /// `None` if it has an error. Each source comes with whether it says that it is v1. With `data`, the
    /// modules are read as by conftest.
    pub fn compile(
        cx: &Context<'a>,
        sources: Vec<(Source, bool)>,
        base: &'static str,
        data: Option<&serde_json::Value>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut mistakes = Vec::new();
        let mut modules = Vec::new();
        for (position, (source, is_v1)) in sources.iter().enumerate() {
            match parse(source.text(), *is_v1) {
                Ok(module) => modules.push(module),
                Err(mistake) => mistakes.push((position, mistake)),
            }
        }
        let sources: Vec<_> = sources.into_iter().map(|(source, _)| source).collect();
        let mut unit = Unit {
            sources,
            rules: Vec::new(),
            tests: Vec::new(),
            paths: Vec::new(),
            packages: Vec::new(),
            lacking: Vec::new(),
        };
        // What seems undefined may be in a module that could not be parsed.
        if mistakes.is_empty() {
            if data.is_some() {
                unit.lacking = conftest::calls::rewrite(&mut modules, &mut unit.sources, &mut mistakes);
            }
            let (rules, warnings) = (Rules::gather(&modules, &mut mistakes), Default::default());
            let setting = Setting { cx, modules: &modules, rules: &rules, base, data, warnings: &warnings };
            unit.rules = plan(setting, &mut mistakes);
            unit.tests = plan_tests(setting, &mut unit.rules);
            unit.paths = rules.0.into_iter().map(|node| node.path).collect();
            unit.packages = modules.into_iter().map(|module| module.package).collect();
            mistakes.extend(unit.cycles());
        }
        let is_sound = mistakes.iter().all(|(_, mistake)| mistake.code == Code::UndeclaredField);
        mistakes.into_iter().for_each(|(module, mistake)| diagnostics.push(unit.sources[module].diagnostic(mistake)));
        is_sound.then_some(unit)
    }

    pub fn find(&self, path: &[String]) -> Option<usize> {
        self.paths.iter().position(|own| own == path).filter(|rule| self.rules[*rule].arity == 0)
    }

    /// The last name in a rule's path.
    pub fn short_name(&self, rule: usize) -> &str {
        self.paths.get(rule).map_or("test", |path| path.last().map_or("data", String::as_str))
    }

    /// The first name of a rule within a module's package.
    pub fn own_name(&self, rule: usize, module: usize) -> &str {
        self.paths[rule].get(self.packages[module].len()).map_or("", String::as_str)
    }

    /// These rules, and after them all that they use.
    pub fn reached(&self, mut rules: Vec<usize>) -> Vec<usize> {
        let mut next = 0;
        while let Some(&rule) = rules.get(next) {
            for used in self.rules[rule].uses() {
                rules.extend((!rules.contains(&used)).then_some(used));
            }
            next += 1;
        }
        rules
    }

    /// The module and the span of a rule's first definition. A package has none, nor has a test's own rule.
    pub fn place(&self, rule: usize) -> Option<(usize, super::ast::Span)> {
        let own = &self.rules[rule];
        own.definitions.iter().chain(&own.default).find_map(|definition| definition.place.clone())
    }

    /// One mistake for each rule at which a search finds that it has come round.
    fn cycles(&self) -> Vec<(usize, ModuleError)> {
        fn search(
            unit: &Unit<'_>,
            rule: usize,
            trail: &mut Vec<usize>,
            seen: &mut [bool],
            found: &mut Vec<Vec<usize>>,
        ) {
            if let Some(start) = trail.iter().position(|earlier| *earlier == rule) {
                found.extend((!found.iter().any(|cycle| cycle.contains(&rule))).then(|| trail[start..].to_vec()));
            } else if !std::mem::replace(&mut seen[rule], true) {
                trail.push(rule);
                unit.rules[rule].uses().into_iter().for_each(|used| search(unit, used, trail, seen, found));
                trail.pop();
            }
        }
        let (mut seen, mut found) = (vec![false; self.rules.len()], Vec::new());
        (0..self.rules.len()).for_each(|rule| search(self, rule, &mut Vec::new(), &mut seen, &mut found));
        let mistake = |mut cycle: Vec<usize>| {
            let written = cycle.iter().position(|rule| self.place(*rule).is_some())?;
            cycle.rotate_left(written);
            let (module, span) = self.place(cycle[0])?;
            let names: Vec<_> = cycle.iter().chain(cycle.first()).map(|rule| self.rules[*rule].name.as_str()).collect();
            let message = format!("rule {} is recursive: {}", names[0], names.join(" -> "));
            let mistake = ModuleError::new(Code::Recursion, &span, message);
            Some((module, mistake.with_help("a rule cannot use itself; `walk` visits all of a nested value")))
        };
        found.into_iter().filter_map(mistake).collect()
    }
}
