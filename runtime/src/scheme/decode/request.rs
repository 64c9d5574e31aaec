//! What the API server makes of a built-in kind in the body of a request.

use bumpalo::Bump;

use super::{Decoder, Mode, Patched, go_error};
use crate::scheme::types::GoType;
use crate::values::Value;
use crate::values::go_quote::Quoted;

/// The object without its unknown fields, each of which gives a warning. The error is that of Go's JSON decoder.
pub(crate) fn from_request<'a>(
    arena: &'a Bump,
    go_type: &'a GoType,
    object: &Value<'a>,
    warnings: &mut Vec<String>,
) -> Result<Value<'a>, String> {
    let mut decoder = Decoder::new(arena, Mode::Manifest);
    let decoded = decoder.decode(go_type, None, object);
    if let Some(error) = go_error::of_first(arena, &decoder.mistyped, Patched::Json) {
        return Err(error);
    }
    decoder.unknown.sort_unstable();
    let unknown = decoder.unknown.iter().take(go_error::MOST_UNKNOWN);
    warnings.extend(unknown.map(|path| format!("unknown field {}", Quoted(&path.to_string()))));
    Ok(decoded)
}
