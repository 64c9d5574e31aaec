//! Turns what is wrong only in Kyverno's generated rules for pod controllers into a warning. Kyverno runs such a policy,
//! and for Pods it works.

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::load::PatchType;

/// One warning for all the findings on a mutation that suits a Pod.
pub(super) fn pitfall(found: Vec<Diagnostic>, patch_type: PatchType) -> Option<Diagnostic> {
    let mut first = found.into_iter().min_by_key(|it| (it.line, it.column))?;
    let message = match patch_type {
        PatchType::JsonPatch => {
            "Kyverno applies this patch to pod controllers with a Pod's paths, so it fails or is lost"
        }
        _ if first.code == Code::WrongTypeName => {
            "in Kyverno's rule for pod controllers this type's name does not spell its path, so the mutation fails on them"
        }
        _ => "Kyverno does not move this into the template of pod controllers, so the mutation fails on them",
    };
    (first.code, first.severity, first.message) = (Code::KyvernoPitfall, Severity::Warning, message.into());
    // Each of the two rules knows only some of the kinds.
    first.kinds.clear();
    Some(first.with_help(
        "to mutate only Pods, set `spec.autogen.podControllers.controllers: []`; under `failurePolicy: Fail`, a mutation \
         that fails denies the request",
    ))
}
