//! Stands in without the feature `kyverno`. `load` then refuses Kyverno's kinds, so nothing comes here.

pub(crate) use celadmit::__private::read_constraints;
use celadmit_manifest::document::Document;

use crate::check::checked::{Checked, Expressions};
use crate::diagnostic::Diagnostics;
use crate::load::Policy;

pub(crate) fn read(_: Vec<Document>, _: &mut Diagnostics) -> Vec<Policy> {
    Vec::new()
}

pub(crate) fn sift(_: &[Policy], _: &[Option<Expressions<Checked>>], _: &mut [Diagnostics]) {}
