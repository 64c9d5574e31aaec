//! Checks that Gatekeeper can read a template, and make a CRD of it.

use celadmit::__private::{self, Bump, Problem, decode_struct};
use celadmit_manifest::document::Document;

use super::{check_choice, items, refusal, schema};
use crate::diagnostic::{Diagnostics, Site};
use crate::load::Template;
use crate::load::names::is_label;

const VERSIONS: &[&str] =
    &["templates.gatekeeper.sh/v1", "templates.gatekeeper.sh/v1beta1", "templates.gatekeeper.sh/v1alpha1"];
const MAX_LABEL_BYTES: usize = 63;
/// The CRD's `listKind` is the kind and `List`, and must be a label.
const MAX_KIND_BYTES: usize = MAX_LABEL_BYTES - "List".len();

pub(in crate::rego) fn check(template: &Template, arena: &Bump, diagnostics: &mut Diagnostics) {
    let document = &template.document;
    let at = |field| Site::new(document, field);
    check_choice(&document.value["apiVersion"], &at("apiVersion"), VERSIONS, diagnostics);
    let crd = &document.value["spec"]["crd"]["spec"];
    if template.kind.len() > MAX_KIND_BYTES {
        let rule = format!("can have at most {MAX_KIND_BYTES} characters");
        diagnostics.push(refusal(&at("spec.crd.spec.names.kind"), &rule));
    }
    for (name, site) in items(&crd["names"]["shortNames"], &at("spec.crd.spec.names.shortNames")) {
        if !name.as_str().is_some_and(is_label) {
            diagnostics.push(refusal(&site, "must be lower-case letters, digits and `-`, and start with a letter"));
        }
    }
    let root = &crd["validation"]["openAPIV3Schema"];
    if !root.is_null() {
        let site = at("spec.crd.spec.validation.openAPIV3Schema");
        schema::check(root, &site, !template.prunes, arena, diagnostics);
    }
    // gator does not look at it.
    if !template.is_for_tests {
        check_metadata(document, diagnostics);
    }
}

pub(super) fn check_metadata(document: &Document, diagnostics: &mut Diagnostics) {
    let arena = Bump::new();
    let Ok(metadata) = decode_struct(&document.value["metadata"], &arena) else { return };
    for Problem { field, message } in
        __private::check_metadata(arena.alloc(metadata), &arena).err().into_iter().flatten()
    {
        diagnostics.push(refusal(&Site::new(document, field), &message));
    }
}
