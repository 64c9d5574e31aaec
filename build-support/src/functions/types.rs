//! Static types, as the API server's checker knows them.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Timestamp,
    Duration,
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Optional(Box<Type>),
    /// The type of a type, such as that of the expression `int`.
    Of(Box<Type>),
    /// A library's type. `variant` names its variant of the runtime's `Opaque`.
    Opaque { name: &'static str, variant: &'static str },
    /// A declared object, such as `kubernetes.AdmissionRequest`. At run time it is a map.
    Object(&'static str),
    /// A type parameter of a signature, or a type still to be inferred.
    Parameter(u32),
}
