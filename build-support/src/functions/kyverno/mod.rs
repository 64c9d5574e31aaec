//! What Kyverno's environment adds to the API server's. Only Kyverno's policies see it.

mod encoders;
mod image;
mod math_extensions;
mod optional;
mod regex_extensions;
mod resource;
mod sdk;

use super::signature::{ObjectType, Row};

/// A function's overloads are tried in this order, after those of the API server.
pub(super) const LIBRARIES: &[&[Row]] = &[
    // cel-go's extensions, and what Kyverno changes in them.
    encoders::ROWS,
    math_extensions::ROWS,
    optional::ROWS,
    regex_extensions::ROWS,
    // Kyverno's SDK.
    image::ROWS,
    resource::ROWS,
    sdk::ROWS,
];

/// The namespaces of its functions. They tell a misspelt function from a misspelt receiver.
pub(crate) const NAMESPACES: &[&str] =
    &["gzip", "hash", "json", "resource", "time", "transform", "user", "x509", "yaml", "proto"];

/// Functions that celadmit cannot run, and the way forward. A name with no dot stands for a whole namespace too.
pub(crate) const REFUSED: &[(&[&str], &str)] = &[
    (&["proto"], "an object is no protobuf message, and has no extensions: select its fields with a dot"),
    (
        &["http"],
        "a policy cannot call out: keep the data in a ConfigMap and read it with `resource.Get`, or leave this policy with Kyverno",
    ),
    (
        &["image.GetMetadata", "image.getMetadata"],
        "a policy cannot ask an image registry: `image(...)` gives the parts of the reference; for more, leave this policy with Kyverno",
    ),
    (
        &["extractPayload", "getImageData", "verifyAttestationSignatures", "verifyImageSignatures"],
        "verifying an image asks its registry: leave that to an ImageValidatingPolicy under Kyverno",
    ),
    (
        &["globalContext"],
        "celadmit keeps no GlobalContextEntry: read the objects with `resource.List` or `resource.Get`",
    ),
    (&["resource.Post", "resource.post"], "celadmit only reads the cluster: leave this policy with Kyverno"),
    (&["generator"], "celadmit creates no objects: leave that to a GeneratingPolicy under Kyverno"),
    (
        &["random"],
        "a request must always get the same answer: derive the text from the object, as in `hash.sha256(object.metadata.name).substring(0, 8)`",
    ),
    (&["json.encode"], "use `json.marshal`"),
];

/// The variant of the runtime's `Opaque`, which signatures also use, and the CEL name.
pub(super) const OPAQUE: &[(&str, &str)] = &[("Image", "kyverno.image")];

pub(super) const OBJECTS: &[ObjectType] = &[
    ("Exception", "libs.Exception", &[("allowedImages", "list(string)"), ("allowedValues", "list(string)")]),
    ("Gvr", "schema.GroupVersionResource", &[]),
    ("ServiceAccount", "user.ServiceAccount", &[("Name", "string"), ("Namespace", "string")]),
];

/// Each global name, and its type as a signature writes it.
pub(super) const VARIABLES: &[(&str, &str)] = &[("exceptions", "Exception")];
