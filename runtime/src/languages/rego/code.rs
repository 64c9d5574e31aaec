//! The code of a rule, from either back end of the compiler.

use std::panic::RefUnwindSafe;

use super::Env;
use crate::languages::context::Code;
use crate::values::Value;

/// A compiled rule. `None` is undefined, and also ends an evaluation that has failed.
pub type RuleFn = for<'e, 'a> fn(&Env<'e, 'a>) -> Option<Value<'a>>;

/// A rule that the direct back end made.
pub trait LoadedRule: Sync + RefUnwindSafe {
    /// As a [`RuleFn`].
    fn run<'a>(&self, env: &Env<'_, 'a>) -> Option<Value<'a>>;

    /// Evaluates it, and gives each result with the paths in `object` that were read on the way to it, the most
    /// telling first. The results are the members of a set or an array, the keys of an object, or else the value itself.
    fn explain<'a>(&self, env: &Env<'_, 'a>, object: &Value<'a>) -> Vec<(Value<'a>, Vec<String>)>;
}

/// A rule that the runtime evaluates.
pub type RuleCode = Code<RuleFn, dyn LoadedRule>;

impl RuleCode {
    /// Evaluates it.
    #[inline(always)]
    pub(crate) fn run<'a>(&self, env: &Env<'_, 'a>) -> Option<Value<'a>> {
        match self {
            Code::Compiled(code) => code(env),
            Code::Loaded(rule) => rule.run(env),
        }
    }
}

/// A rule that is never defined.
impl Default for RuleCode {
    fn default() -> Self {
        Code::Compiled(|_| None)
    }
}
