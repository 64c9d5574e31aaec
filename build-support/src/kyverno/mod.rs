//! The front end for Kyverno's CEL kinds. It turns each into ordinary policies, which go through the usual stages.
//! Without the feature `kyverno`, `absent.rs` stands here.

mod autogen;
mod exception;
mod generated;
pub(crate) mod lookups;
mod mutating;
mod nesting;
mod policy;
mod rewriting;
mod unrewritten;
mod validating;

pub(crate) use celadmit::__private::read_kyverno_constraints as read_constraints;
use celadmit_manifest::document::Document;

pub(crate) use self::generated::sift;
use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::Policy;
use crate::load::kyverno_kinds::base_kind;

/// Each written policy is followed by its generated rules.
pub(crate) fn read(documents: Vec<Document>, diagnostics: &mut Diagnostics) -> Vec<Policy> {
    let (mut policies, mut exceptions) = (Vec::new(), Vec::new());
    for document in &documents {
        match base_kind(document) {
            "ValidatingPolicy" => policies.extend(validating::read(document, diagnostics)),
            "MutatingPolicy" => policies.extend(mutating::read(document, diagnostics)),
            "PolicyException" => exceptions.push(document),
            kind => {
                let message = format!("cannot compile a Kyverno {kind}");
                diagnostics.push(Site::new(document, "kind").diagnostic(Code::UnsupportedPolicy, message));
            }
        }
    }
    exception::attach(&exceptions, &mut policies, diagnostics);
    policies
}
