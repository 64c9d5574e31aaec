//! The second front end: Gatekeeper's templates and constraints, and OPA's admission rules.
//!
//! Rego goes through `parse`, `resolve` and `plan` to the form in `ir`, `reads` tells what that reads, and
//! `joins` indexes its scans of the inventory. `link`, `emit` and `direct` are this front end's parts of the stages of those names.

mod admission;
mod ast;
mod conftest;
#[cfg(feature = "direct")]
mod direct;
mod emit;
mod fields;
mod gatekeeper;
mod ir;
mod joins;
mod link;
mod operations;
mod parse;
mod plan;
mod reads;
mod refusals;
mod resolve;
mod source;
mod unit;

use celadmit::__private::rego::builtins::table as builtins;
use celadmit::__private::{Context, Value};
use celadmit_manifest::document::Document;

use self::admission::Admission;
#[cfg(feature = "direct")]
pub(crate) use self::direct::load;
pub(crate) use self::emit::emit;
use self::gatekeeper::Template;
pub(crate) use self::link::link;
pub(crate) use self::link::program::Bundle;
use crate::diagnostic::Diagnostics;
use crate::load::Loaded;

/// All of the inputs that is not for the API server's own policies.
pub(crate) struct Checked<'a> {
    /// Sorted by kind.
    templates: Vec<Template<'a>>,
    admission: Option<Admission<'a>>,
    /// Constraints and configuration.
    embedded: Vec<&'a Value<'a>>,
}

pub(crate) fn templates(loaded: &Loaded) -> impl Iterator<Item = &Document> {
    loaded.templates.iter().map(|template| &template.document)
}

/// `None` if there is nothing of the sort. Whatever is missing from the result has been reported.
pub(crate) fn check<'a>(cx: &Context<'a>, loaded: &'a Loaded, diagnostics: &mut Diagnostics) -> Option<Checked<'a>> {
    let (templates, embedded) = gatekeeper::check(cx, loaded, diagnostics);
    let admission = admission::check(cx, loaded, diagnostics);
    (!templates.is_empty() || admission.is_some()).then_some(Checked { templates, admission, embedded })
}
