//! What becomes of an object when Go decodes it into a built-in type and encodes it again.

mod changes;
#[cfg(feature = "crd")]
mod custom;
#[cfg(feature = "admit")]
mod go_error;
#[cfg(feature = "admit")]
mod patched;
mod problem;
#[cfg(feature = "admit")]
mod request;
mod scalar;
#[cfg(test)]
#[cfg(feature = "admit")]
mod tests;
mod walk;

use bumpalo::Bump;
#[cfg(feature = "admit")]
pub use patched::{Patched, after_mutation};
pub use problem::{Mistyped, Path};
#[cfg(feature = "admit")]
pub(crate) use request::from_request;
pub use walk::{Decoder, Mode};

use super::types::{Node, Place};
use crate::values::Value;

/// An object with what Go writes for unset fields and with each struct's own defaults, or else with its CRD's defaults.
///
/// What is identical to `before`, which may be null, is taken to have those already. Unknown and mistyped fields stay.
pub fn decode<'a>(arena: &'a Bump, node: Node<'a>, before: &Value<'a>, after: &Value<'a>) -> Value<'a> {
    let before = Some(before).filter(|before| !before.is_null());
    match node.0 {
        Place::Kind(super::types::table::Kind { go_type, .. }) | Place::Go(go_type) => {
            Decoder::new(arena, Mode::Typed).decode(go_type, before, after)
        }
        #[cfg(feature = "crd")]
        Place::Custom(place) => custom::with_defaults(arena, place.schema, before, after).unwrap_or(*after),
    }
}
