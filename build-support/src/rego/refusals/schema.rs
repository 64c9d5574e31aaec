//! Checks a template's `openAPIV3Schema`. It becomes part of a CRD, so it must be one of Kubernetes' structural schemas.

use celadmit::__private::rego::{self, Defaults, Schema, Unknown};
use celadmit::__private::{Bump, Problem, decode_struct};
use serde_json::Value;

use super::refusal;
use crate::crd::refusals::findings::{Findings, Owner};
use crate::crd::refusals::structure;
use crate::diagnostic::{Diagnostics, Site};

pub(super) fn check(root: &Value, site: &Site, is_legacy: bool, arena: &Bump, diagnostics: &mut Diagnostics) {
    let owner = if is_legacy { Owner::LegacyTemplate } else { Owner::Template };
    structure::check(root, site, &mut Findings::new(owner, diagnostics));
    check_defaults(root, site, is_legacy, arena, diagnostics);
}

fn check_defaults(schema: &Value, site: &Site, is_legacy: bool, arena: &Bump, diagnostics: &mut Diagnostics) {
    for (child, site) in structure::children(schema, site) {
        check_defaults(child, &site, is_legacy, arena, diagnostics);
    }
    if schema["default"].is_null() {
        return;
    }
    let Ok(decoded) = decode_struct(schema, arena) else { return };
    let value = &*arena.alloc(decoded);
    let (schema, default) =
        (Schema { value, prunes: !is_legacy, matches: Some(rego::matches_pattern) }, value.at("default"));
    let mut problems = rego::validate(default, schema, "default", Defaults::Ignored, arena);
    problems.extend(rego::unknown_fields(default, schema, "default").iter().map(Unknown::problem));
    for Problem { field, message } in problems {
        diagnostics.push(refusal(&site.child(&field), &message));
    }
}
