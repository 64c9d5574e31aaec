//! CustomResourceDefinitions: what the API server would refuse in one, and its `x-kubernetes-validations` as code.
//!
//! A rule goes through the same stages as a policy's expression. Only its environment differs.

mod cost;
pub(crate) mod escape;
mod model;
mod nodes;
pub(crate) mod refusals;
mod rules;
pub(crate) mod types;

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::Version;

pub(crate) use self::model::{Crd, CrdVersion, Expression, Rule};
pub(crate) use self::nodes::Node;
use self::rules::Parsed;
use crate::diagnostic::Diagnostics;

/// Reports each reason for which the API server would refuse one of these CRDs.
pub(crate) fn check<'d>(documents: &'d [Document], kubernetes: Version, diagnostics: &mut Diagnostics) -> Vec<Crd<'d>> {
    let mut crds: Vec<_> = documents.iter().map(|document| read(document, kubernetes)).collect();
    let parsed = Parsed::of(crds.iter().flat_map(Crd::rules));
    for crd in &mut crds {
        for rule in crd.versions.iter_mut().flat_map(|version| &mut version.rules) {
            rules::check(rule, &parsed, kubernetes, diagnostics);
        }
        refusals::check(crd, diagnostics);
        cost::check(crd, diagnostics);
    }
    crds
}

fn read(document: &Document, kubernetes: Version) -> Crd<'_> {
    let version = |root: Node| CrdVersion { rules: rules::find(&root), root };
    Crd { document, kubernetes, versions: Node::roots(document).into_iter().map(version).collect() }
}
