//! Kyverno's `orValue`. It takes any receiver, evaluates both operands, and tells the checker nothing of its result.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::dynamic;

pub(super) const ROWS: &[Row] = &[row("dyn.orValue(dyn) -> dyn", dynamic!(kyverno::optional::or_value))];
