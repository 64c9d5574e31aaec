//! What Gatekeeper's templates and OPA's rules add where there is no cluster.

mod reads;

use celadmit::PolicySet;
use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::host::{Problem, rego};
use celadmit_manifest::document::Document;

pub(crate) use self::reads::{lookups, object_reads, reads_secrets, state_kinds};
use super::group;

/// Each parameter of a constraint that its template's schema lacks: its path, and a warning.
pub(crate) fn unknown_parameters(policies: &PolicySet, document: &Document) -> Vec<(String, String)> {
    let found = policies.rego().and_then(|own| own.template(document.kind()));
    let Some((_, template)) = found.filter(|_| group(document) == CONSTRAINTS) else { return Vec::new() };
    let warning = |Problem { field, .. }| (field.clone(), format!("the schema of {} has no `{field}`", template.kind));
    template.check(&document.value, None).into_iter().flat_map(|found| found.unknown_parameters).map(warning).collect()
}

/// Each slip in a constraint, such as a misspelt scope: its path, and a warning.
pub(crate) fn slips(document: &Document) -> Vec<(String, String)> {
    if group(document) != CONSTRAINTS {
        return Vec::new();
    }
    let slips = rego::slips(&document.value);
    let all = slips.refused.into_iter().chain(slips.accepted);
    all.map(|slip| (slip.field.clone(), format!("`{}` {}", slip.field, slip.message))).collect()
}
