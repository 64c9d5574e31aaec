//! The static data that the compiler emits for a set of policies.

use super::Kind;
use super::binding::{Binding, MatchResources, Selector};
use super::kinds::built_in;
use super::kyverno::Kyverno;
use crate::decoding::{Reads, RequestReads};
use crate::languages::context::{Shared, TestCode, ValueCode};
use crate::values::{Reason, Value};

/// The size up to which [`Policy::message_cost`] holds.
pub const SMALL_INPUT: usize = 1 << 17;

/// Everything that was compiled together. Only the compiler makes one.
#[derive(Debug)]
pub struct Program {
    /// Sorted by name.
    pub policies: &'static [&'static Policy],
    /// The bindings and params that were found beside the policies.
    #[doc(hidden)]
    pub embedded: Embedded,
    /// The kinds of the CRDs that were given.
    pub custom_kinds: &'static [Kind],
    /// Those CRDs as JSON, for hosts that read objects from files and must prune and default them.
    pub definitions: &'static [&'static str],
    /// The minor version of the Kubernetes that it was compiled for.
    pub minor: u8,
    /// The ids of its shared subexpressions, as ranges that exclude their ends.
    #[doc(hidden)]
    pub shared_ids: &'static [(u32, u32)],
    /// The group and kind of the objects among its inputs that it had no use for, and another program might.
    #[doc(hidden)]
    pub left_out: &'static [(&'static str, &'static str)],
}

/// Objects as JSON, which a policy set decodes when it is made. rustc takes text at once, and would take minutes to
/// check the same data as constants.
pub struct Embedded {
    /// Sorted by name. If there is no mutating policy, the mutating bindings are here too, for a set that it may join.
    pub bindings: &'static [&'static str],
    /// Params, and Gatekeeper's constraints and configuration, as stored. Each kind's are sorted by namespace and name.
    pub objects: &'static [&'static str],
}

impl Embedded {
    /// No object.
    pub const NONE: Self = Embedded { bindings: &[], objects: &[] };
}

impl std::fmt::Debug for Embedded {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Not the contents: a param may be a Secret.
        out.debug_struct("Embedded").finish_non_exhaustive()
    }
}

/// A ValidatingAdmissionPolicy. Only the compiler makes one.
#[derive(Clone, Debug)]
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
    pub conditions: &'static [Expression<TestCode>],
    /// `auditAnnotations`, each with its whole key.
    #[doc(hidden)]
    pub annotations: &'static [(&'static str, Expression<ValueCode>)],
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
    /// Whether it hashes, compresses or decodes with Kyverno's functions. Its messages can then give away a Secret's data
    /// in a form that no search finds.
    pub recodes: bool,
    /// Whether it is one of the API server's `staticManifestsDir`.
    pub is_static: bool,
    /// What it has if it is one of Kyverno's. Several of those may share a name.
    pub kyverno: Option<&'static Kyverno>,
}

impl Policy {
    /// What generated code leaves unsaid.
    #[doc(hidden)]
    pub const USUAL: Self = Policy {
        validations: &[],
        message_cost: None,
        variables: 0,
        is_plain: false,
        reads_request: false,
        reads_namespace: false,
        fails_closed: true,
        param_kind: None,
        conditions: &[],
        annotations: &[],
        name: "",
        constraints: MatchResources {
            rules: &[],
            exclusions: &[],
            namespaces: Selector(&[]),
            objects: Selector(&[]),
            equivalent: true,
        },
        object: Reads::Whole,
        old_object: Reads::Whole,
        params: Reads::Whole,
        namespace_object: Reads::Whole,
        reads_authorizer: false,
        recodes: false,
        is_static: false,
        kyverno: None,
    };

    /// Whether it is a rule that Kyverno generates for pod controllers. The policy that was written has its name.
    pub fn is_generated(&self) -> bool {
        self.kyverno.is_some_and(|kyverno| kyverno.is_generated)
    }

    /// Adds what it can read of a request.
    pub(crate) fn add_reads(&'static self, wants: &mut RequestReads) {
        wants.add([&self.object, &self.old_object], self.reads_request);
    }
}

/// An expression's source, which error texts quote, and its code.
#[derive(Clone, Copy, Debug)]
pub struct Expression<F>(pub &'static str, pub F);

/// One of a policy's `validations`.
#[derive(Clone, Copy, Debug)]
pub struct Validation {
    /// If the expression is `guard || …` and policies share that guard: its id, or else 0.
    #[doc(hidden)]
    pub guard: u32,
    /// The same for a guard that reads nothing but `object.kind`.
    #[doc(hidden)]
    pub kind_guard: Option<&'static Shared>,
    /// `expression`.
    #[doc(hidden)]
    pub expression: Expression<TestCode>,
    /// The fields of `object` that it is about, a line for each.
    #[doc(hidden)]
    pub fields: &'static str,
    /// `messageExpression`.
    #[doc(hidden)]
    pub computed_message: Option<ValueCode>,
    /// The message if none is computed: `message`, or else one that quotes the expression.
    pub message: &'static str,
    /// Whether JSON can hold `message` as it is.
    #[doc(hidden)]
    pub plain: bool,
    /// `reason`.
    pub reason: Reason,
}

impl Validation {
    /// What generated code leaves unsaid. It always gives the expression and the message.
    #[doc(hidden)]
    pub const USUAL: Self = Validation {
        guard: 0,
        kind_guard: None,
        expression: Expression("false", TestCode::Compiled(|_| Ok(false))),
        fields: "",
        computed_message: None,
        message: "",
        plain: true,
        reason: Reason::Invalid,
    };

    /// The text of its `expression`.
    pub fn source(&self) -> &'static str {
        self.expression.0
    }
}

impl Program {
    /// One with nothing in it.
    #[doc(hidden)]
    pub const fn empty(minor: u8) -> Self {
        let embedded = Embedded::NONE;
        Program { policies: &[], embedded, custom_kinds: &[], definitions: &[], minor, shared_ids: &[], left_out: &[] }
    }

    /// The version of Kubernetes that it was compiled for, such as `1.34`.
    pub fn kubernetes(&self) -> String {
        format!("1.{}", self.minor)
    }

    /// The validating policies of one name. Kyverno's can share theirs: with the rules that are generated from them, with
    /// those of other namespaces, and with a ValidatingAdmissionPolicy.
    pub fn named(&self, name: &str) -> &'static [&'static Policy] {
        let from = &self.policies[self.policies.partition_point(|policy| policy.name < name)..];
        &from[..from.partition_point(|policy| policy.name == name)]
    }

    /// Each version of each kind: the built-in ones, and then those of the CRDs.
    pub fn kinds(&self) -> impl Iterator<Item = &'static Kind> + Clone + use<> {
        built_in(self.minor).chain(self.custom_kinds)
    }

    /// The JSON of each object that was embedded beside the policies, other than bindings.
    pub fn embedded_json(&self) -> impl Iterator<Item = String> {
        self.embedded.objects.iter().copied().map(String::from)
    }

    /// The first version of a kind.
    pub(crate) fn kind_in_group(&self, group: &str, kind: &str) -> Option<&'static Kind> {
        self.kinds().find(|known| (known.kind, known.group) == (kind, group))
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

/// An object of the cluster, in an arena of its own.
pub struct Store<'a> {
    /// The object; null for an embedded binding, of which only the reading is kept.
    pub value: &'a Value<'a>,
    /// The value read as a binding, if it is one.
    pub binding: Option<&'a Binding<'a>>,
}

impl std::fmt::Debug for Store<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Not the contents: a param may be a Secret.
        out.debug_struct("Store").finish_non_exhaustive()
    }
}
