//! Image references.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::typed;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("image(string) -> Image", typed!(kyverno::image::parse)),
    row("parseImageReference(string) -> Image", typed!(kyverno::image::parse)),
    row("isImage(string) -> bool", typed!(kyverno::image::is_image)),
    row("Image.containsDigest() -> bool", typed!(kyverno::image::contains_digest)),
    row("Image.registry() -> string", typed!(kyverno::image::registry)),
    row("Image.repository() -> string", typed!(kyverno::image::repository)),
    row("Image.identifier() -> string", typed!(kyverno::image::identifier)),
    row("Image.tag() -> string", typed!(kyverno::image::tag)),
    row("Image.digest() -> string", typed!(kyverno::image::digest)),
];
