//! A PriorityLevelConfiguration's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill, fill_zero};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    for (level, shares) in [("spec.limited", 30), ("spec.exempt", 0)] {
        each(arena, object, level, |level| {
            fill(arena, level, "nominalConcurrencyShares", Value::Int(shares));
            fill(arena, level, "lendablePercent", Value::Int(0));
        });
    }
    each(arena, object, "spec.limited.limitResponse.queuing", |queuing| {
        fill_zero(arena, queuing, "queues", Value::Int(64));
        fill_zero(arena, queuing, "handSize", Value::Int(8));
        fill_zero(arena, queuing, "queueLengthLimit", Value::Int(50));
    });
}
