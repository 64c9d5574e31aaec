//! What the API server refuses in a new CRD, but for a rule's types and its cost. Each finding can be allowed.
//!
//! These checks judge keywords as they are written, misspelt and mistyped ones too, so they read the JSON and not the model.

mod conversion;
mod defaults;
mod field_path;
mod fields;
pub(crate) mod findings;
mod keywords;
mod lists;
mod names;
mod resources;
mod rules;
pub(crate) mod structure;
mod versions;

use celadmit_manifest::schema::Schemas;

use self::findings::{Findings, Owner, items};
use super::Crd;
use crate::diagnostic::{Diagnostics, Site};

pub(super) fn check(crd: &Crd<'_>, diagnostics: &mut Diagnostics) {
    let (written, top) = (&crd.document.value, Site::new(crd.document, ""));
    let mut schemas = Schemas::new(crd.kubernetes);
    // `load` has reported a CRD from which no types can be read.
    if schemas.add_crd(written).is_err() {
        return;
    }
    let findings = &mut Findings::new(Owner::Crd, diagnostics);
    fields::check(written, &top, &schemas, findings);
    names::check(written, &top, findings);
    conversion::check(&written["spec"]["conversion"], &top.child("spec.conversion"), findings);
    versions::check(&written["spec"], &top.child("spec"), findings);

    let refusals_before = findings.refusals();
    for (version, site) in items(&written["spec"]["versions"], &top.child("spec.versions")) {
        let (root, site) = (&version["schema"]["openAPIV3Schema"], site.child("schema.openAPIV3Schema"));
        structure::check(root, &site, findings);
        resources::check(root, &site, version["subresources"]["status"].is_object(), findings);
    }
    let is_structural = findings.refusals() == refusals_before;
    rules::check(crd, findings);
    if is_structural {
        defaults::check(crd, diagnostics);
    }
}
