//! Validates a custom resource against its CRD, in the API server's order.

mod correlate;
mod duplicates;
mod embedded;
mod keywords;
mod metadata;
mod nodes;
mod normalise;
mod request;
mod rules;
mod scale;

use super::field_path::Path;
use crate::program::crd::{Crd, Schema};
use crate::values::validation::{Cause, CauseReason, Report};
use crate::values::{Error, Scratch, Value};
use request::Write;
pub(crate) use request::{decode, read_back};

const RULES_BLOCKED: &str = "some validation rules were not checked because the object was invalid; correct the \
    existing errors to complete validation";

/// Validates a new object, or an update of `old`.
pub(crate) fn validate<'a>(
    scratch: &'a Scratch,
    crd: &'a Crd<'a>,
    object: Value<'a>,
    old: Option<Value<'a>>,
) -> Result<Report, Error> {
    let mut report = Report::default();
    let write = Write::prepare(scratch, crd, object, old, &mut report)?;
    check(scratch, crd, write, report)
}

/// Validates a write to `status`. All else in the object is as in `old`, so its faults ratchet.
pub(crate) fn validate_status<'a>(
    scratch: &'a Scratch,
    crd: &'a Crd<'a>,
    object: Value<'a>,
    old: Value<'a>,
) -> Result<Report, Error> {
    let mut report = Report::default();
    let write = Write::of_status(scratch, crd, object, old, &mut report)?;
    let mut report = check(scratch, crd, write, report)?;
    // The API server checks the status against its own schema, so the path in a message starts below it.
    for cause in &mut report.causes {
        if let Some(below) = cause.field.strip_prefix("status.") {
            cause.message = cause.message.replacen(&format!("status.{below} in body"), &format!("{below} in body"), 1);
        }
    }
    Ok(report)
}

fn check<'a>(scratch: &'a Scratch, crd: &'a Crd<'a>, write: Write<'a>, mut report: Report) -> Result<Report, Error> {
    let Write { version, object, old } = write;
    let (schema, meta, old_meta) = (&version.schema, object.at("metadata"), old.map(|old| old.at("metadata")));

    metadata::check(meta, old_meta, &mut report.causes);
    keywords::check(scratch, schema, object, old, &mut report);
    scale::check(version.scale, object, &mut report.causes);
    embedded::check(scratch, schema, object, &mut report.causes);
    duplicates::check(scratch, schema, object, old, &mut report.causes);
    if schema.has_rules && report.causes.iter().any(blocks_rules) {
        report.causes.push(Cause::worded(Path::ROOT, CauseReason::Invalid, "null", RULES_BLOCKED));
    } else if schema.has_rules {
        rules::check(scratch, schema, object, old, &mut report);
    }

    if scratch.is_exhausted() {
        return Err(scratch.error());
    }
    if report.causes.is_empty() {
        metadata::warn_of_finalizers(meta, old_meta, &mut report.warnings);
    } else {
        (report.group, report.kind, report.name) = (crd.group.into(), crd.kind.into(), meta.str_at("name").into());
    }
    Ok(report)
}

/// Rules trust the types and the sizes that the schema gives.
fn blocks_rules(cause: &Cause) -> bool {
    use CauseReason::{NotSupported, Required, TooLong, TooMany, TypeInvalid};
    matches!(cause.reason, NotSupported | Required | TooLong | TooMany | TypeInvalid)
}

/// What the API server finds wrong with a value as a node's `default`. The first step that finds a fault is the last.
pub(crate) fn validate_default<'a>(
    scratch: &'a Scratch,
    schema: &'a Schema<'a>,
    value: &'a Value<'a>,
) -> Result<Vec<Cause>, Error> {
    let mut report = Report::default();
    embedded::check(scratch, schema, value, &mut report.causes);
    if report.causes.is_empty() {
        keywords::check(scratch, schema, value, None, &mut report);
    }
    for old in [Some(value), None] {
        if report.causes.is_empty() && schema.has_rules {
            rules::check(scratch, schema, value, old, &mut report);
        }
    }
    if scratch.is_exhausted() { Err(scratch.error()) } else { Ok(report.causes) }
}
