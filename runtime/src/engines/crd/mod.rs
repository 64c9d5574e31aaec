//! Validates a custom resource against its CRD, in the API server's order.

mod correlate;
mod rules;

use crate::program::crd::Crd;
use crate::values::validation::Report;
use crate::values::{Error, Scratch, Value};

pub(crate) fn validate<'a>(
    scratch: &'a Scratch,
    crd: &'a Crd<'a>,
    object: Value<'a>,
    old: Option<Value<'a>>,
) -> Result<Report, Error> {
    let mut report = Report::default();
    report.skip("the CRD's schema", "this build cannot check it");
    for version in &crd.versions {
        let keep = |value| &*scratch.arena.alloc(value);
        rules::check(scratch, &version.schema, keep(object), old.map(keep), &mut report);
    }
    Ok(report)
}
