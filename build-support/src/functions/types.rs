//! Static types, as the API server's checker knows them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use celadmit::__private::Value;

use crate::crd::types::CustomObject;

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
    Opaque {
        name: &'static str,
        variant: &'static str,
    },
    /// A declared object, such as `kubernetes.AdmissionRequest`. At run time it is a map, unless a mutation builds it.
    Object(&'static str),
    /// An object of a CRD's schema, in one of its rules. It too is a map at run time.
    Custom(CustomObject),
    /// A type parameter of a signature, or a type still to be inferred.
    Parameter(u32),
}

/// The libraries' types: the variant of the runtime's `Opaque`, which signatures also use, and the CEL name.
const OPAQUE: &[(&str, &str)] = &[
    ("Quantity", "kubernetes.Quantity"),
    ("Url", "kubernetes.URL"),
    ("Ip", "net.IP"),
    ("Cidr", "net.CIDR"),
    ("Semver", "kubernetes.Semver"),
    ("Format", "kubernetes.NamedFormat"),
    ("Authorizer", "kubernetes.authorization.Authorizer"),
    ("PathCheck", "kubernetes.authorization.PathCheck"),
    ("GroupCheck", "kubernetes.authorization.GroupCheck"),
    ("ResourceCheck", "kubernetes.authorization.ResourceCheck"),
    ("Decision", "kubernetes.authorization.Decision"),
];

impl Type {
    pub(crate) const JSON_PATCH: Type = Type::Object("JSONPatch");

    /// The type that an initializer names. The runtime's names of types are static, so each is kept once and for good.
    pub(crate) fn built(name: &str) -> Type {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let name: &'static str = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
        names.insert(name);
        Type::Object(name)
    }

    /// Whether it is `Object`, or a type such as `Object.spec`.
    pub(crate) fn is_object_type(&self) -> bool {
        matches!(self, Type::Object(name) if name.split('.').next() == Some("Object"))
    }

    pub(crate) fn list(element: Type) -> Type {
        Type::List(Box::new(element))
    }

    pub(crate) fn map(key: Type, value: Type) -> Type {
        Type::Map(Box::new(key), Box::new(value))
    }

    pub(crate) fn optional(value: Type) -> Type {
        Type::Optional(Box::new(value))
    }

    pub(crate) fn of(value: Type) -> Type {
        Type::Of(Box::new(value))
    }

    /// The types that this one is made of: a list's element, a map's key and value.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let parts: [Option<&Type>; 2] = match self {
            Type::List(part) | Type::Optional(part) | Type::Of(part) => [Some(part), None],
            Type::Map(key, value) => [Some(key), Some(value)],
            _ => [None, None],
        };
        parts.into_iter().flatten()
    }

    /// This type, with each of its parts replaced.
    pub(crate) fn map_parts(&self, mut replace: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::List(element) => Type::list(replace(element)),
            Type::Map(key, value) => Type::map(replace(key), replace(value)),
            Type::Optional(value) => Type::optional(replace(value)),
            Type::Of(value) => Type::of(replace(value)),
            _ => self.clone(),
        }
    }

    /// The name that a value of this type has at run time; `None` if any value fits.
    pub(crate) fn runtime_name(&self) -> Option<&'static str> {
        Some(match self {
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Uint => "uint",
            Type::Double => "double",
            Type::String => "string",
            Type::Bytes => "bytes",
            Type::Timestamp => "google.protobuf.Timestamp",
            Type::Duration => "google.protobuf.Duration",
            Type::List(_) => "list",
            Type::Map(..) => "map",
            Type::Optional(_) => "optional_type",
            Type::Opaque { name, .. } => name,
            _ => return None,
        })
    }

    /// Whether a value may be an argument of this type. Of a list, only the first element is looked at.
    pub(crate) fn admits(&self, value: &Value<'_>) -> bool {
        let is = |of: &Type, value: &Value<'_>| of.runtime_name().is_none_or(|name| name == value.type_name());
        is(self, value) && self.parts().zip(value.items()).all(|(element, first)| is(element, first))
    }

    /// The library type with this short name, such as `Quantity`.
    pub(crate) fn opaque(short: &str) -> Option<Type> {
        let &(variant, name) = OPAQUE.iter().chain(super::kyverno::OPAQUE).find(|row| row.0 == short)?;
        Some(Type::Opaque { name, variant })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Dyn => f.write_str("dyn"),
            Type::Null => f.write_str("null"),
            Type::Bool => f.write_str("bool"),
            Type::Int => f.write_str("int"),
            Type::Uint => f.write_str("uint"),
            Type::Double => f.write_str("double"),
            Type::String => f.write_str("string"),
            Type::Bytes => f.write_str("bytes"),
            Type::Timestamp => f.write_str("timestamp"),
            Type::Duration => f.write_str("duration"),
            Type::List(element) => write!(f, "list({element})"),
            Type::Map(key, value) => write!(f, "map({key}, {value})"),
            Type::Optional(value) => write!(f, "optional({value})"),
            Type::Of(value) => write!(f, "type({value})"),
            Type::Opaque { name, .. } | Type::Object(name) => f.write_str(name),
            Type::Custom(object) => write!(f, "object({})", object.path),
            Type::Parameter(index) => write!(f, "{}", ('A'..='Z').nth(*index as usize).unwrap_or('T')),
        }
    }
}
