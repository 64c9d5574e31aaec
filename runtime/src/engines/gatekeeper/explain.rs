//! The evidence for the results of a rule.

use crate::engines::Evaluation;
use crate::languages::context::{Code, Context, Inputs, Meter};
use crate::languages::rego::{Documents, Env, compare};
use crate::program::gatekeeper::EnforcementPoint;
use crate::program::rego::Entrypoint;
use crate::values::evidence::evidence;
use crate::values::{Evidence, Operation, Scratch, Value};

/// One for each of `results`, or none at all if the rule cannot tell.
///
/// The rule runs again, in memory of its own. If that run meets a limit, only the evidence is lost.
#[cold]
pub(super) fn explain<'a>(
    evaluation: &Evaluation<'a>,
    entry: &Entrypoint,
    input: Value<'a>,
    inventory: Option<&'a dyn Documents>,
    results: &[Value<'a>],
) -> &'a [Evidence<'a>] {
    let (Code::Loaded(rule), Evaluation { cx: first, admission, options, .. }) = (entry.code, evaluation) else {
        return &[];
    };
    let scratch = Scratch::limited(first.scratch.limit());
    let cx = Context::new(&scratch, Inputs::default(), Meter::new(options.deadline));
    cx.now.set(first.now.get());
    let (object, old_object) = match options.gatekeeper.point {
        // A case of gator's gives the rule a review of its own.
        EnforcementPoint::Gator => (input.at("review").at("object"), input.at("review").at("oldObject")),
        _ => (admission.object, admission.old_object),
    };
    let object = if admission.operation == Operation::Delete { old_object } else { object };
    let mut explained = rule.explain(&Env::over(&cx, input, inventory, entry.slots), object);
    if cx.halt.get().is_some() || cx.is_out_of_memory() {
        return &[];
    }
    explained.sort_by(|a, b| compare(&a.0, &b.0));
    let arena = first.arena();
    arena.alloc_slice_fill_iter(results.iter().map(|result| {
        let found = explained.binary_search_by(|(other, _)| compare(other, result));
        let fields = found.map_or(&[][..], |at| &explained[at].1);
        evidence(arena.alloc_slice_fill_iter(fields.iter().map(|field| &*arena.alloc_str(field))), &[])
    }))
}
