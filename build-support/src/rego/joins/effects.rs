//! What a step or a rule can do besides computing a value from its operands.

use std::ops::BitOr;
use std::slice;

use crate::rego::ir::{Op, Rule, Step, Target, walk};
use crate::rego::resolve::RuleKind;

/// The built-ins that are known to raise no error, whatever their arguments.
const INFALLIBLE: &[&str] = &[
    "and",
    "array.concat",
    "concat",
    "contains",
    "count",
    "endswith",
    "equal",
    "gt",
    "gte",
    "internal.member_2",
    "internal.member_3",
    "is_array",
    "is_boolean",
    "is_null",
    "is_number",
    "is_object",
    "is_set",
    "is_string",
    "lower",
    "lt",
    "lte",
    "neq",
    "object.get",
    "object.keys",
    "or",
    "sort",
    "split",
    "startswith",
    "trim",
    "trim_left",
    "trim_prefix",
    "trim_right",
    "trim_space",
    "trim_suffix",
    "upper",
];

#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    /// It reads `input`, `data` or the clock.
    pub reads_env: bool,
    pub reads_data: bool,
    /// It can end the evaluation with an error, other than at a limit of time or memory.
    pub can_fail: bool,
    /// Of a rule: some `with` replaces it.
    pub is_replaced: bool,
}

impl BitOr for Effects {
    type Output = Self;

    /// Those of doing both.
    fn bitor(self, other: Self) -> Self {
        Effects {
            reads_env: self.reads_env || other.reads_env,
            reads_data: self.reads_data || other.reads_data,
            can_fail: self.can_fail || other.can_fail,
            is_replaced: false,
        }
    }
}

impl Effects {
    pub fn of_each(rules: &[Rule<'_>]) -> Vec<Effects> {
        let (mut all, mut is_seen) = (vec![Effects::default(); rules.len()], vec![false; rules.len()]);
        // Callees first. A chain of rules can be too long for recursion.
        let mut waiting: Vec<_> = (0..rules.len()).map(|rule| (rule, false)).collect();
        while let Some((position, is_ready)) = waiting.pop() {
            let rule = &rules[position];
            if is_ready {
                let own = Effects { can_fail: can_conflict(rule), ..Effects::default() };
                all[position] = rule.blocks().fold(own, |sum, block| sum | Effects::of(block, &all));
            } else if !std::mem::replace(&mut is_seen[position], true) {
                waiting.push((position, true));
                waiting.extend(rule.uses().into_iter().map(|used| (used, false)));
            }
        }
        for block in rules.iter().flat_map(Rule::blocks) {
            walk(block, &mut |step| {
                let Step::With(_, _, changes) = step else { return };
                for (target, _) in changes {
                    if let Target::Rule(rule, _) = target {
                        all[*rule].is_replaced = true;
                    }
                }
            });
        }
        all
    }

    pub fn of(steps: &[Step<'_>], rules: &[Effects]) -> Effects {
        let mut sum = Effects::default();
        walk(steps, &mut |step| {
            let none = Effects::default();
            sum = sum
                | match step {
                    Step::Let(_, Op::Input(_)) | Step::With(..) => Effects { reads_env: true, ..none },
                    Step::Let(_, Op::Now(_)) => Effects { reads_env: true, can_fail: true, ..none },
                    Step::Let(_, Op::Data(_)) => Effects { reads_env: true, reads_data: true, ..none },
                    Step::Let(_, Op::Rule(_, rule, _)) => rules[*rule],
                    Step::Let(_, Op::Builtin(builtin, _)) => {
                        Effects { can_fail: !INFALLIBLE.contains(&builtin.name), ..none }
                    }
                    Step::Put(..) => Effects { can_fail: true, ..none },
                    _ => none,
                };
        });
        sum
    }
}

pub(super) fn can_conflict(rule: &Rule<'_>) -> bool {
    rule.kind != RuleKind::Set && !rule.is_decisive()
}

/// Whether a step, or one inside it, makes another environment or works in one.
pub(super) fn is_under_with(step: &Step<'_>) -> bool {
    any(step, |step| match step {
        Step::With(..) => true,
        Step::Let(_, Op::Input(env) | Op::Data(env) | Op::Now(env) | Op::Rule(env, ..) | Op::Stored { env, .. }) => {
            *env != 0
        }
        _ => false,
    })
}

/// Whether a test holds for a step, or for one inside it.
pub(super) fn any(step: &Step<'_>, test: impl Fn(&Step<'_>) -> bool) -> bool {
    let mut holds = false;
    walk(slice::from_ref(step), &mut |step| holds |= test(step));
    holds
}
