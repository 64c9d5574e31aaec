//! What Kyverno's environment adds to the API server's. Only Kyverno's policies see it.

mod optional;

use super::signature::{ObjectType, Row};

/// A function's overloads are tried in this order, after those of the API server.
pub(super) const LIBRARIES: &[&[Row]] = &[
    // cel-go's extensions, and what Kyverno changes in them.
    optional::ROWS,
    // Kyverno's SDK.
];

/// The namespaces of its functions. They tell a misspelt function from a misspelt receiver.
pub(crate) const NAMESPACES: &[&str] = &["proto"];

/// Functions that celadmit cannot run, and the way forward. A name with no dot stands for a whole namespace too.
pub(crate) const REFUSED: &[(&[&str], &str)] =
    &[(&["proto"], "an object is no protobuf message, and has no extensions: select its fields with a dot")];

/// The variant of the runtime's `Opaque`, which signatures also use, and the CEL name.
pub(super) const OPAQUE: &[(&str, &str)] = &[];

pub(super) const OBJECTS: &[ObjectType] =
    &[("Exception", "libs.Exception", &[("allowedImages", "list(string)"), ("allowedValues", "list(string)")])];

/// Each global name, and its type as a signature writes it.
pub(super) const VARIABLES: &[(&str, &str)] = &[("exceptions", "Exception")];
