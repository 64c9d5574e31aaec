//! Stands for `kyverno` without that feature: its suites are errors.

use std::path::Path;

use celadmit::PolicySet;
use celadmit_manifest::document::Document;

use super::SuiteCompiler;
use super::model::Location;
use super::results::Results;

pub(super) fn run(
    _: (&PolicySet, Option<&SuiteCompiler>),
    suite: Document,
    _: &Path,
    _: &mut Results,
) -> Result<(), String> {
    Err(Location::of(&suite, "").says("a suite of Kyverno's needs the feature `kyverno`; run it with `celadmit test`"))
}
