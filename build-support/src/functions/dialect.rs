//! Whose CEL environment an expression is checked in.

use super::Overload;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// That of a new policy in Kubernetes 1.N.
    Kubernetes(u8),
    /// Kyverno brings its own copy of Kubernetes' libraries, so the cluster's version has no say.
    Kyverno,
}

impl Dialect {
    /// The `N` of the Kubernetes 1.N whose libraries it has.
    pub(crate) fn minor(self) -> u8 {
        match self {
            Dialect::Kubernetes(minor) => minor,
            Dialect::Kyverno => u8::MAX,
        }
    }

    pub(crate) fn accepts(self, overload: &Overload) -> bool {
        match self {
            Dialect::Kubernetes(minor) => !overload.kyverno && overload.since <= minor,
            // Kyverno has its own forms of these two.
            Dialect::Kyverno => overload.kyverno || !matches!(overload.function, "or" | "orValue"),
        }
    }
}
