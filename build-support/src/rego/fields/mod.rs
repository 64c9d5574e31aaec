//! `undeclared-field`: the keys that Rego reads and that no matched kind has.
//!
//! The rules are followed once for each kind, with the kind's names as constants. A body that a test of those rules out says
//! nothing for that kind, wherever the test stands. A key is reported if some value that reaches it lacks it, and none may have it.

mod form;
mod report;
mod targets;
#[cfg(test)]
mod tests;
mod walk;

use celadmit::__private::rego::Criteria;
use celadmit_manifest::schema::{OpenApi, Schemas};

use self::form::World;
use self::report::Verdicts;
use self::walk::Walk;
use super::ir::{self, Step};
use super::unit::Unit;
use crate::diagnostic::Diagnostics;

/// The work for one unit, in steps. Past it nothing is said, since a kind that was left out might have the field.
const MAX_WORK: usize = 2_000_000;

/// What gives rules their input.
#[derive(Clone, Copy)]
pub(super) enum Host<'a> {
    /// With the template's schema if that prunes unknown fields, and the `match` of each of its constraints.
    Gatekeeper(Option<&'a OpenApi>, &'a [Criteria<'a>]),
    Opa,
}

/// Checks a rule and all that it uses.
pub(super) fn check(unit: &Unit<'_>, entry: usize, host: Host<'_>, schemas: &Schemas, diagnostics: &mut Diagnostics) {
    let mut has_with = false;
    for block in unit.reached(vec![entry]).into_iter().flat_map(|rule| unit.rules[rule].blocks()) {
        ir::walk(block, &mut |step| has_with |= matches!(step, Step::With(..)));
    }
    // Then `input` and any rule may be anything.
    if has_with {
        return;
    }
    let targets = targets::matched(host, &unit.sources, schemas);
    let (mut verdicts, mut work) = (Verdicts::default(), 0);
    for target in &targets {
        let world = World { host, schemas, target, targets: &targets };
        work = Walk::run(unit, entry, world, work, &mut verdicts);
        if work > MAX_WORK {
            return;
        }
    }
    verdicts.report(&unit.sources, diagnostics);
}
