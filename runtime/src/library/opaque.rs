//! The types that libraries add to the language.

use std::fmt;

use super::quantity::Quantity;
use crate::value::Value;

/// A value of a library's type.
#[derive(Clone, Copy, Debug)]
pub enum Opaque<'a> {
    /// A resource quantity.
    Quantity(Quantity<'a>),
}

impl Opaque<'_> {
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Opaque::Quantity(_) => "kubernetes.Quantity",
        }
    }

    pub(crate) fn go_type(&self) -> &'static str {
        match self {
            Opaque::Quantity(quantity) => quantity.go_type(),
        }
    }

    pub(crate) fn cost_size(&self) -> u64 {
        match self {
            Opaque::Quantity(_) => 1,
        }
    }

    /// `None` where the API server says `no such overload`.
    pub(crate) fn equals(&self, other: &Value<'_>) -> Option<bool> {
        match (self, other) {
            (Opaque::Quantity(a), Value::Opaque(Opaque::Quantity(b))) => a.equals(b),
            _ => None,
        }
    }
}

impl fmt::Display for Opaque<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Opaque::Quantity(quantity) => quantity.fmt(out),
        }
    }
}
