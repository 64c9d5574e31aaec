//! conftest's rules, which judge a document as it was written and take no part in a decision.

use std::time::{Instant, SystemTime};

use super::TestRule;
use crate::decoding::decode_json;
use crate::languages::context::{Code, Context, Inputs, Meter};
use crate::languages::rego::collect::replaced;
use crate::languages::rego::{Env, RuleCode, compare, members, members_in_order};
use crate::values::{Scratch, Value};

/// The packages that `--conftest` chose. Only the compiler's direct back end makes one.
#[derive(Debug)]
pub struct Conftest {
    /// Sorted by name.
    pub packages: &'static [ConftestPackage],
    /// The packages that have such rules, and were not chosen.
    pub others: &'static [&'static str],
    /// What `--data` gave.
    pub data: &'static Value<'static>,
    /// How many rules' values an evaluation can remember.
    pub slots: usize,
}

/// A package whose rules are enforced.
#[derive(Debug)]
pub struct ConftestPackage {
    /// Its path, without `data`.
    pub name: &'static str,
    /// Its `deny`, `violation` and `warn` rules, by name.
    pub rules: &'static [(&'static str, RuleCode)],
    /// Its rule `exception`.
    pub exception: Option<RuleCode>,
}

/// What one rule made of a document.
#[derive(Debug)]
pub enum RuleResult {
    /// A message, and the fields that the rule read on its way to it.
    Message(String, Vec<String>),
    /// The rule could not be evaluated.
    Error(String),
    /// An exception names the rule.
    Excepted,
    /// The rule held, but with no message, and so conftest passes the document.
    NoMessage,
}

impl Conftest {
    /// The results of a package's rules, each with the rule's name. `file` is the JSON of `data.conftest.file`.
    pub fn judge(
        &self,
        package: &ConftestPackage,
        [document, file]: [&[u8]; 2],
        deadline: Instant,
        now: SystemTime,
    ) -> Vec<(&'static str, RuleResult)> {
        let scratch = Scratch::new();
        let cx = Context::new(&scratch, Inputs::default(), Meter::new(Some(deadline)));
        cx.now.set(Some(now));
        let (input, file) = match [document, file].map(|json| decode_json(json, cx.arena())) {
            [Ok(input), Ok(file)] => (input, file),
            [Err(error), _] | [_, Err(error)] => return vec![("input", RuleResult::Error(error.to_string()))],
        };
        let data = cx.keep(replaced(&cx, self.data, &["conftest", "file"], Some(&file)).unwrap_or(*self.data));
        let fresh = || Env::new(&cx, Some(input), data, self.slots);
        let failure = || {
            // A collection that could not grow halts nothing by itself.
            cx.is_out_of_memory();
            cx.halt.take().map(|halt| RuleResult::Error(halt.text().to_string()))
        };
        let mut env = fresh();
        let exceptions = package.exception.and_then(|code| code.run(&env)).unwrap_or(Value::Null);
        if let Some(error) = failure() {
            return vec![("exception", error)];
        }
        let mut results = Vec::new();
        for &(name, code) in package.rules {
            let lists_it = |names: &Value<'_>| members(names).any(|(_, own)| own.as_str() == Some(suffix(name)));
            if members(&exceptions).any(|(_, names)| lists_it(names)) {
                results.push((name, RuleResult::Excepted));
                continue;
            }
            let value = code.run(&env).unwrap_or(Value::Null);
            if let Some(error) = failure() {
                results.push((name, error));
                // What was remembered since the error is void.
                env = fresh();
            } else if !matches!(value, Value::Set(_) | Value::List(_)) {
                results.extend(
                    (!matches!(value, Value::Null | Value::Bool(false))).then_some((name, RuleResult::NoMessage)),
                );
            } else if members(&value).next().is_some() {
                let mut explained = match code {
                    Code::Loaded(rule) => rule.explain(&fresh(), &input),
                    Code::Compiled(_) => Vec::new(),
                };
                if failure().is_some() {
                    explained.clear();
                }
                explained.sort_by(|a, b| compare(&a.0, &b.0));
                for (_, member) in members_in_order(&cx, &value) {
                    let found = explained.binary_search_by(|(other, _)| compare(other, member));
                    results.push((name, result(member, found.map(|at| explained[at].1.clone()).unwrap_or_default())));
                }
            }
        }
        results
    }

    /// As [`TestRule::run`], with the data.
    pub fn test(&self, test: &TestRule, deadline: Instant, now: SystemTime) -> Option<Vec<String>> {
        test.run_over(self.data, deadline, now)
    }
}

fn result(member: &Value<'_>, fields: Vec<String>) -> RuleResult {
    let is_object = matches!(member, Value::Map(_));
    match if is_object { member.at("msg").as_str() } else { member.as_str() } {
        None if is_object => RuleResult::Error("\"msg\" field must be present and a string".into()),
        None | Some("") => RuleResult::NoMessage,
        Some(message) => RuleResult::Message(message.into(), fields),
    }
}

/// What an exception calls a rule.
fn suffix(rule: &str) -> &str {
    match rule {
        "violation" | "deny" | "warn" => "",
        _ => ["violation_", "deny_", "warn_"].iter().fold(rule, |rest, start| rest.strip_prefix(start).unwrap_or(rest)),
    }
}
