//! Runs a `test_` rule, and judges its value as `opa test` does.

use std::time::{Instant, SystemTime};

use crate::languages::context::{Context, Inputs, Meter};
use crate::languages::rego::{Env, RuleCode, Shown, get};
use crate::values::{EMPTY_MAP, Scratch, Value};

/// One definition of a rule whose name starts with `test_` or `todo_test_`.
#[derive(Debug)]
pub struct TestRule {
    /// Its path, from `data`.
    pub name: &'static str,
    /// Where it is defined.
    pub line: usize,
    /// `None` if it is still to do.
    #[doc(hidden)]
    pub code: Option<RuleCode>,
    /// If it has cases, an object with the key of each.
    #[doc(hidden)]
    pub cases: Option<RuleCode>,
    /// How many rules' values it can remember.
    #[doc(hidden)]
    pub slots: usize,
}

impl TestRule {
    /// A sentence for each way in which it fails. `None` if it is still to do.
    pub fn run(&self, deadline: Instant, now: SystemTime) -> Option<Vec<String>> {
        self.run_over(&EMPTY_MAP, deadline, now)
    }

    pub(super) fn run_over(
        &self,
        data: &'static Value<'static>,
        deadline: Instant,
        now: SystemTime,
    ) -> Option<Vec<String>> {
        let scratch = Scratch::new();
        let cx = Context::new(&scratch, Inputs::default(), Meter::new(Some(deadline)));
        cx.now.set(Some(now));
        let env = Env::new(&cx, None, data, self.slots);
        let value = self.code?.run(&env);
        let mut faults = Vec::new();
        match self.cases.map(|cases| cases.run(&env).unwrap_or(EMPTY_MAP)) {
            Some(cases) if cases.entries().is_empty() => faults.push("the rule has no case".into()),
            Some(cases) => judge_cases("", &cases, value.as_ref(), &mut faults),
            None => faults.extend(fault("the rule", value.as_ref())),
        }
        // A collection that could not grow halts nothing by itself.
        cx.is_out_of_memory();
        Some(cx.halt.take().map_or(faults, |halt| vec![format!("an evaluation error: {:?}", halt.text())]))
    }
}

/// `cases` nests as deep as the rule's head has keys.
fn judge_cases(path: &str, cases: &Value<'_>, results: Option<&Value<'_>>, faults: &mut Vec<String>) {
    for (key, inner) in cases.entries() {
        let path = format!("{path}[{}]", Shown(key));
        let result = results.and_then(|results| get(results, key));
        match inner {
            Value::Map(_) => judge_cases(&path, inner, result, faults),
            _ => faults.extend(fault(&format!("the case {path}"), result)),
        }
    }
}

fn fault(what: &str, value: Option<&Value<'_>>) -> Option<String> {
    match value {
        Some(Value::Bool(true)) => None,
        Some(Value::Bool(false)) | None => Some(format!("{what} is false or undefined")),
        Some(other) => Some(format!("{what} is {}, where only true passes", Shown(other))),
    }
}
