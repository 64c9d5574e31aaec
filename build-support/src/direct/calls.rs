//! Closures for calls: the arguments, the first overload that takes them, and then the charge.

use celadmit::__private::library::Pattern;
use celadmit::__private::{Context, Value};

use super::function::Loader;
use super::node::{Node, Slots, owned, test};
use crate::functions::{Cost, EntryFn, PatternFn, Type};
use crate::link::expression as linked;

/// No function of the library takes more.
const MOST_ARGUMENTS: usize = 4;

struct Call {
    function: &'static str,
    /// Each with whether its failure ends the call.
    args: Vec<(Node, bool)>,
    arms: Vec<Arm>,
    is_test: bool,
    cost: Cost,
}

enum Arm {
    /// With the positions and types of those arguments that the entry point cannot tell from others by itself.
    Entry(EntryFn, Vec<(usize, &'static Type)>),
    Pattern(PatternFn, &'static Pattern),
}

impl Loader<'_> {
    pub(super) fn call(&mut self, call: &linked::Call<'_>) -> Node {
        let args = call.args.iter().map(|arg| (self.expr(&arg.value), arg.ends_call)).collect();
        let arms = call.arms.iter().map(|arm| self.arm(arm)).collect();
        let call = Call { function: call.function, args, arms, is_test: call.is_test, cost: call.cost };
        if call.is_test {
            test(move |cx, slots| call.run(cx, slots).test())
        } else {
            owned(move |cx, slots| call.run(cx, slots))
        }
    }

    fn arm(&self, arm: &linked::Arm) -> Arm {
        if let Some((pattern, literal)) = arm.pattern {
            return Arm::Pattern(literal.call, self.scope.statics.pattern(pattern));
        }
        let is_ambiguous = |of: &Type| matches!(of, Type::Int | Type::Duration | Type::List(_) | Type::Opaque { .. });
        let params = arm.params.unwrap_or_default().iter().enumerate();
        Arm::Entry(arm.entry.call, params.filter(|(_, of)| is_ambiguous(of)).collect())
    }
}

impl Call {
    #[inline]
    fn run<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> Value<'a> {
        let (mut values, mut all_ok) = ([Value::Null; MOST_ARGUMENTS], true);
        for (value, (arg, ends_call)) in values.iter_mut().zip(&self.args) {
            *value = arg.owned(cx, slots);
            if !value.is_ok() && *ends_call {
                return *value;
            }
            all_ok &= value.is_ok();
        }
        let args = &values.each_ref()[..self.args.len()];
        let result = if all_ok { self.arms.iter().find_map(|arm| arm.apply(cx, args)) } else { None };
        let result = result.unwrap_or_else(|| Value::Error(cx.mismatch(self.function, args)));
        match self.cost {
            Cost::Unit => cx.steps(1),
            Cost::Aborting(formula) => cx.charge((formula.call)(cx, args)),
            Cost::Overload(formula) | Cost::Function(formula) => {
                cx.charge((formula.call)(args, if self.is_test { &Value::Null } else { &result }));
            }
        }
        result
    }
}

impl Arm {
    #[inline]
    fn apply<'a>(&self, cx: &Context<'a>, args: &[&Value<'a>]) -> Option<Value<'a>> {
        match self {
            Arm::Entry(entry, checked) => {
                checked.iter().all(|(at, of)| of.admits(args[*at])).then(|| entry(cx, args))?
            }
            Arm::Pattern(entry, pattern) => Some(entry(cx, args, pattern)),
        }
    }
}
