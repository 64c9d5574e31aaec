//! The types that libraries add to the language.

mod authorizer;
pub(crate) mod decimal;
mod format;
#[cfg(feature = "kyverno")]
mod image;
mod networks;
#[cfg(feature = "mutation")]
mod object;
mod quantity;
pub(crate) mod scaled;
mod semver;
mod url;

pub use authorizer::{Answer, Question};
pub(crate) use format::Complaints;
pub use format::Format;
#[cfg(feature = "kyverno")]
pub use image::Image;
pub use networks::Cidr;
pub(crate) use networks::width;
#[cfg(feature = "mutation")]
pub use object::Initializer;
#[cfg(feature = "mutation")]
pub(crate) use object::PATCH_TEXTS;
pub(crate) use quantity::Amount;
pub use quantity::Quantity;
pub use semver::Semver;
pub(crate) use semver::is_numeric;
pub use url::Url;

use std::fmt;
use std::net::IpAddr;

use super::Value;

/// A value of a library's type.
#[derive(Clone, Copy, Debug)]
pub enum Opaque<'a> {
    /// A resource quantity.
    Quantity(Quantity<'a>),
    /// A URL.
    Url(&'a Url<'a>),
    /// An IP address.
    Ip(IpAddr),
    /// A network.
    Cidr(Cidr),
    /// A named format.
    Format(&'static Format),
    /// A semantic version.
    Semver(Semver<'a>),
    /// `authorizer`, for the request's user or for a service account.
    Authorizer(&'a Question<'a>),
    /// An access check that has its path.
    PathCheck(&'a Question<'a>),
    /// An access check that has its group.
    GroupCheck(&'a Question<'a>),
    /// An access check that has its resource.
    ResourceCheck(&'a Question<'a>),
    /// The answer to an access check.
    Decision(Answer<'a>),
    /// An image reference, in a Kyverno policy.
    #[cfg(feature = "kyverno")]
    Image(&'a Image<'a>),
    /// What an `Object` type or `JSONPatch` has built.
    #[cfg(feature = "mutation")]
    Object(&'a Initializer<'a>),
}

impl Opaque<'_> {
    /// Whether a mutation has built it of fields. Kubernetes does not count such a type among its libraries'.
    #[inline]
    pub(crate) fn is_built(&self) -> bool {
        match self {
            #[cfg(feature = "mutation")]
            Opaque::Object(_) => true,
            _ => false,
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            #[cfg(feature = "mutation")]
            Opaque::Object(object) => object.type_name,
            Opaque::Quantity(_) => "kubernetes.Quantity",
            Opaque::Url(_) => "kubernetes.URL",
            #[cfg(feature = "kyverno")]
            Opaque::Image(_) => "kyverno.image",
            Opaque::Ip(_) => "net.IP",
            Opaque::Cidr(_) => "net.CIDR",
            Opaque::Format(_) => "kubernetes.NamedFormat",
            Opaque::Semver(_) => "kubernetes.Semver",
            Opaque::Authorizer(_) => "kubernetes.authorization.Authorizer",
            Opaque::PathCheck(_) => "kubernetes.authorization.PathCheck",
            Opaque::GroupCheck(_) => "kubernetes.authorization.GroupCheck",
            Opaque::ResourceCheck(_) => "kubernetes.authorization.ResourceCheck",
            Opaque::Decision(_) => "kubernetes.authorization.Decision",
        }
    }

    pub(crate) fn go_type(&self) -> &'static str {
        match self {
            Opaque::Quantity(quantity) => quantity.go_type(),
            Opaque::Url(_) => "cel.URL",
            #[cfg(feature = "kyverno")]
            Opaque::Image(_) => "image.Image",
            Opaque::Ip(_) => "cel.IP",
            Opaque::Cidr(_) => "cel.CIDR",
            Opaque::Format(_) => "cel.Format",
            Opaque::Semver(_) => "cel.Semver",
            Opaque::Authorizer(_) => "library.authorizerVal",
            Opaque::PathCheck(_) => "library.pathCheckVal",
            Opaque::GroupCheck(_) => "library.groupCheckVal",
            Opaque::ResourceCheck(_) => "library.resourceCheckVal",
            Opaque::Decision(_) => "library.decisionVal",
            #[cfg(feature = "mutation")]
            Opaque::Object(object) if object.is_json_patch() => "*mutation.JSONPatchVal",
            #[cfg(feature = "mutation")]
            Opaque::Object(_) => "*dynamic.ObjectVal",
        }
    }

    pub(crate) fn cost_size(&self) -> u64 {
        match self {
            Opaque::Ip(ip) => u64::from(width(ip) / 8),
            Opaque::Cidr(cidr) => cidr.cost_size(),
            _ => 1,
        }
    }

    /// `None` where the API server says `no such overload`.
    pub(crate) fn equals(&self, other: &Value<'_>) -> Option<bool> {
        match (self, other) {
            (Opaque::Quantity(a), Value::Opaque(Opaque::Quantity(b))) => a.equals(b),
            (Opaque::Url(a), Value::Opaque(Opaque::Url(b))) => Some(a == b),
            #[cfg(feature = "kyverno")]
            (Opaque::Image(a), Value::Opaque(Opaque::Image(b))) => Some(a.text == b.text),
            (Opaque::Ip(a), Value::Opaque(Opaque::Ip(b))) => Some(a == b),
            (Opaque::Cidr(a), Value::Opaque(Opaque::Cidr(b))) => Some(a == b),
            (Opaque::Format(a), Value::Opaque(Opaque::Format(b))) => Some(a == b),
            (Opaque::Semver(a), Value::Opaque(Opaque::Semver(b))) => Some(a.precedence(b).is_eq()),
            _ => None,
        }
    }
}

impl fmt::Display for Opaque<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Opaque::Quantity(quantity) => quantity.fmt(out),
            Opaque::Url(url) => url.fmt(out),
            #[cfg(feature = "kyverno")]
            Opaque::Image(image) => out.write_str(image.text),
            Opaque::Ip(ip) => ip.fmt(out),
            Opaque::Cidr(cidr) => cidr.fmt(out),
            Opaque::Format(format) => format.fmt(out),
            Opaque::Semver(version) => version.fmt(out),
            #[cfg(feature = "mutation")]
            Opaque::Object(object) => out.write_str(object.type_name),
            Opaque::Authorizer(_)
            | Opaque::PathCheck(_)
            | Opaque::GroupCheck(_)
            | Opaque::ResourceCheck(_)
            | Opaque::Decision(_) => out.write_str(self.type_name()),
        }
    }
}
