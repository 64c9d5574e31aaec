//! cel-go's `base64` functions.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::typed;

pub(super) const ROWS: &[Row] = &[
    row("base64.encode(bytes) -> string", typed!(kyverno::encoders::encode)),
    row("base64.decode(string) -> bytes", typed!(kyverno::encoders::decode)),
];
