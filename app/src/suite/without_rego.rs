//! Stands for `rego` without that feature: the tests that need it are errors.

use std::path::Path;

use celadmit::PolicySet;
use celadmit_manifest::document::Document;

use super::model::Location;
use super::results::Results;

pub(super) fn gator_suite(_: &PolicySet, suite: Document, _: &Path, _: &mut Results) -> Result<(), String> {
    Err(Location::of(&suite, "").says("its templates are not compiled in; build with them"))
}

pub(super) fn test_rules(_: &PolicySet, file: &Path, _: &mut Results) -> Result<(), String> {
    Err(format!("{} is not compiled in; build with it", file.display()))
}
