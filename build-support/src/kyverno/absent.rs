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

pub(crate) mod lookups {
    use celadmit_manifest::schema::{Schemas, Version};

    use super::{Diagnostics, Document, Expressions, Policy};
    use crate::parse::ast::Expr;

    pub(crate) fn resolve(_: &Policy, _: &mut Expressions<Option<Expr>>, _: &Schemas, _: &mut Diagnostics) {}

    pub(crate) fn note(_: &mut [Policy], _: &Schemas, _: &Diagnostics) {}

    pub(crate) struct Sought;

    impl Sought {
        pub(crate) fn by(_: Vec<&Document>, _: Version, _: &Diagnostics) -> Self {
            Sought
        }

        pub(crate) fn include(&self, _: &Document) -> bool {
            false
        }
    }
}
