//! What `resource.Get` and `resource.List` give, by the schema of the resource that they name.

use celadmit_manifest::schema::Schemas;

use super::shape::Shape;
use crate::functions::Type;

/// `None` for any other call, and where the schema is not known.
pub(super) fn result(function: &str, args: &[Shape], schemas: &Schemas) -> Option<Shape> {
    let (verb, [api_version, resource, ..]) = (function.strip_prefix("resource.")?, args) else { return None };
    let (api_version, resource) = (api_version.text()?, resource.text()?);
    let kind = schemas.kinds().find(|kind| *kind.resource == **resource && *kind.api_version() == **api_version)?;
    match verb {
        "Get" => Some(Shape::of_schema(&kind.schema).or(Shape::scalar(Type::Null))),
        "List" => Some(Shape::of_schema(&kind.list_schema())),
        _ => None,
    }
}
