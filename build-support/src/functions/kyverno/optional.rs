//! Where Kyverno's optional values differ. Its `orValue` takes any receiver, evaluates both operands, and tells the
//! checker nothing of its result. Its `or` fails on a receiver that is no optional.

use crate::functions::Entry;
use crate::functions::signature::{Row, row};
use crate::functions::symbol::dynamic;

pub(super) const ROWS: &[Row] = &[
    row("dyn.orValue(dyn) -> dyn", dynamic!(kyverno::optional::or_value)),
    row("optional(V).or(optional(V)) -> optional(V)", Entry::Inline),
];
