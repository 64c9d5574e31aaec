//! A PriorityLevelConfiguration's defaults.

use serde_json::Value;

use crate::admit::edit::{each, fill, fill_zero};

pub(super) fn apply(object: &mut Value) {
    for (level, shares) in [("spec.limited", 30), ("spec.exempt", 0)] {
        each(object, level, &mut |level| {
            fill(level, "nominalConcurrencyShares", shares);
            fill(level, "lendablePercent", 0);
        });
    }
    each(object, "spec.limited.limitResponse.queuing", &mut |queuing| {
        fill_zero(queuing, "queues", 64);
        fill_zero(queuing, "handSize", 8);
        fill_zero(queuing, "queueLengthLimit", 50);
    });
}
