//! Runs the rules of `x-kubernetes-validations`.

use crate::program::crd::Schema;
use crate::values::validation::Report;
use crate::values::{Scratch, Value};

pub(super) fn check<'a>(
    _scratch: &'a Scratch,
    _schema: &'a Schema<'a>,
    _object: &'a Value<'a>,
    _old: Option<&'a Value<'a>>,
    report: &mut Report,
) {
    report.skip("the CRD's rules", "this build cannot run them");
}
