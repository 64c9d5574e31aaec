//! The static data that the compiler emits for a set of policies.

use crate::binding::{MatchResources, Reason};
use crate::context::Context;
use crate::convert::Json;
pub use crate::kinds::Kind;
use crate::kinds::built_in;
use crate::value::{Field, Store, Test, Value};

/// A compiled expression that gives a `bool`.
pub type TestFn = for<'a> fn(&Context<'a>) -> Test<'a>;
/// A compiled expression that gives any value.
pub type ValueFn = for<'a> fn(&Context<'a>) -> &'a Value<'a>;

/// The size up to which [`Policy::message_cost`] holds.
pub const SMALL_INPUT: usize = 1 << 17;

/// Everything that was compiled together. Only the compiler makes one.
#[derive(Debug)]
pub struct Program {
    /// Sorted by name.
    pub policies: &'static [&'static Policy],
    /// The bindings and params that were found beside the policies.
    #[doc(hidden)]
    pub embedded: &'static [Store<'static>],
    /// The kinds of the CRDs that were given.
    pub custom_kinds: &'static [Kind],
    /// Those CRDs as JSON, for hosts that read objects from files and must prune and default them.
    pub definitions: &'static [&'static str],
    /// The minor version of the Kubernetes that it was compiled for.
    pub minor: u8,
}

/// A ValidatingAdmissionPolicy. Only the compiler makes one.
#[derive(Debug)]
// What every request reads comes first, in one cache line.
#[repr(C, align(64))]
pub struct Policy {
    /// `validations`.
    pub validations: &'static [Validation],
    /// The most that all its messages can cost, if no string, list or map of the input is larger than [`SMALL_INPUT`].
    #[doc(hidden)]
    pub message_cost: Option<u64>,
    /// How many variables it has.
    #[doc(hidden)]
    pub variables: usize,
    /// Whether it has no match conditions and no annotations, and reads neither `request` nor `namespaceObject`.
    #[doc(hidden)]
    pub is_plain: bool,
    /// Whether it reads `request`, itself or through the authorizer.
    pub reads_request: bool,
    /// Whether it reads `namespaceObject`.
    pub reads_namespace: bool,
    /// Whether `failurePolicy` is `Fail`.
    pub fails_closed: bool,
    /// The `apiVersion` and `kind` of its params.
    pub param_kind: Option<(&'static str, &'static str)>,
    /// `matchConditions`.
    #[doc(hidden)]
    pub conditions: &'static [Expression<TestFn>],
    /// `auditAnnotations`, each with its whole key.
    #[doc(hidden)]
    pub annotations: &'static [(&'static str, Expression<ValueFn>)],
    /// `metadata.name`.
    pub name: &'static str,
    /// `matchConstraints`.
    pub constraints: MatchResources<'static>,
    /// What it can read of `object`.
    pub object: Reads,
    /// What it can read of `oldObject`.
    pub old_object: Reads,
    /// What it can read of `params`.
    pub params: Reads,
    /// What it can read of `namespaceObject`.
    pub namespace_object: Reads,
    /// Whether it uses `authorizer`.
    pub reads_authorizer: bool,
    /// Whether it is one of the API server's `staticManifestsDir`.
    pub is_static: bool,
}

/// An expression's source, which error texts quote, and its code.
#[derive(Clone, Copy, Debug)]
pub struct Expression<F>(pub &'static str, pub F);

/// One of a policy's `validations`.
#[derive(Clone, Copy, Debug)]
pub struct Validation {
    /// If the expression is `guard || …` and policies share that guard: its id, or else 0. Most validations of a policy
    /// for several kinds end there.
    #[doc(hidden)]
    pub guard: u32,
    /// `expression`.
    #[doc(hidden)]
    pub expression: Expression<TestFn>,
    /// `messageExpression`.
    #[doc(hidden)]
    pub computed_message: Option<ValueFn>,
    /// The message if none is computed: `message`, or else one that quotes the expression.
    pub message: &'static str,
    /// Whether JSON can hold `message` as it is.
    #[doc(hidden)]
    pub plain: bool,
    /// `reason`.
    pub reason: Reason,
}

impl Validation {
    /// The text of its `expression`.
    pub fn source(&self) -> &'static str {
        self.expression.0
    }
}

/// The parts of a value that a policy can read.
#[derive(Debug)]
pub enum Reads {
    /// All of it.
    Whole,
    /// Its type, a scalar's value and the given fields; with the second member also every element, or every key and
    /// its value, each to that extent.
    Parts(&'static [(&'static Field, Reads)], Option<&'static Reads>),
}

impl Reads {
    /// A scalar's value, but nothing inside a list or map.
    pub const SURFACE: Reads = Reads::Parts(&[], None);
}

impl Program {
    /// The version of Kubernetes that it was compiled for, such as `1.34`.
    pub fn kubernetes(&self) -> String {
        format!("1.{}", self.minor)
    }

    /// Each version of each kind: the built-in ones, and then those of the CRDs.
    pub fn kinds(&self) -> impl Iterator<Item = &'static Kind> + Clone + use<> {
        built_in(self.minor).chain(self.custom_kinds)
    }

    /// The JSON of each object that was embedded beside the policies, other than bindings.
    pub fn embedded_json(&self) -> impl Iterator<Item = String> {
        self.embedded.iter().filter(|store| store.binding.is_none()).map(|store| Json(store.value).to_string())
    }

    pub(crate) fn kind(&self, api_version: &str, kind: &str) -> Option<&'static Kind> {
        let (group, version) = split_api_version(api_version);
        self.kinds().find(|known| (known.kind, known.group, known.version) == (kind, group, version))
    }
}

/// The group and version of an `apiVersion`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}
