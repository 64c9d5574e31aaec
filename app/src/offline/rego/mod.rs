//! What Gatekeeper's templates and OPA's rules add where there is no cluster.

mod conftest;
mod reads;

use std::collections::HashMap;

use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::host::{Problem, rego};
use celadmit::{Cluster, MemoryCluster, PolicySet};
use celadmit_manifest::document::Document;

pub(crate) use self::conftest::{judge_written, packages};
pub(crate) use self::reads::{lookups, object_reads, reads_secrets, state_kinds};
use super::group;
use super::lookups::Kinds;
use super::template::Template;

/// Each parameter of a constraint that its template's schema lacks: its path, and a warning.
pub(crate) fn unknown_parameters(policies: &PolicySet, document: &Document) -> Vec<(String, String)> {
    let found = policies.rego().and_then(|own| own.template(document.kind()));
    let Some((_, template)) = found.filter(|_| group(document) == CONSTRAINTS) else { return Vec::new() };
    let warning = |Problem { field, .. }| (field.clone(), format!("the schema of {} has no `{field}`", template.kind));
    template.check(&document.value, None).into_iter().flat_map(|found| found.unknown_parameters).map(warning).collect()
}

pub(crate) fn constrained_kinds(cluster: &MemoryCluster) -> Vec<Kinds<'_>> {
    cluster.rego().into_iter().flat_map(|data| data.constraints()).map(|(_, own)| own.criteria.kinds).collect()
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

/// Each template, and the names of its constraints.
pub(crate) fn templates(policies: &PolicySet, cluster: &MemoryCluster) -> Vec<(Template, Vec<String>)> {
    let mut constraints: HashMap<_, Vec<_>> = HashMap::new();
    for (template, constraint) in cluster.rego().iter().flat_map(|data| data.constraints()) {
        constraints.entry(template.name).or_default().push(constraint.name.to_owned());
    }
    let outline = |own: &rego::Template| {
        let template = Template { name: own.name, kind: own.kind, has_parameters: own.has_parameters() };
        (template, constraints.remove(own.name).unwrap_or_default())
    };
    policies.rego().iter().flat_map(|bundle| bundle.templates).map(outline).collect()
}

/// The name of OPA's rules, if there are any.
pub(crate) fn rules(policies: &PolicySet) -> Option<&'static str> {
    policies.rego()?.admission.as_ref().and(Some(rego::ADMISSION))
}
