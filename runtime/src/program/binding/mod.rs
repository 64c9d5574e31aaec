//! Bindings, and the rules and selectors that they share with policies. The compiler emits these types as static data;
//! for a binding given at run time they are read into an arena.

pub(super) mod read;
mod selector;

#[cfg(feature = "kyverno")]
pub use read::kyverno::read_kyverno_constraints;
pub(crate) use read::read_selector;
pub use read::{Problem, check_metadata, read_binding, read_constraints, read_mutating_constraints};
pub use selector::{Operator, Requirement, Selector};

use crate::values::{Action, Operation, Qualified, same};

/// A ValidatingAdmissionPolicyBinding, or a MutatingAdmissionPolicyBinding, which has no actions.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// `metadata.name`.
    pub name: &'a str,
    /// `policyName`.
    pub policy: &'a str,
    /// `validationActions`.
    pub actions: &'a [Action],
    /// `matchResources`.
    pub resources: Option<&'a MatchResources<'a>>,
    /// `paramRef`.
    pub params: Option<ParamRef<'a>>,
}

/// Which params a binding uses.
#[derive(Clone, Copy, Debug)]
pub struct ParamRef<'a> {
    /// Empty for the request's namespace.
    pub namespace: &'a str,
    /// By name or by selector.
    pub target: ParamTarget<'a>,
    /// Whether `parameterNotFoundAction` is `Deny`.
    pub required: bool,
}

/// How params are picked.
#[derive(Clone, Copy, Debug)]
pub enum ParamTarget<'a> {
    /// The one of this name.
    Name(&'a str),
    /// All with these labels.
    Selector(Selector<'a>),
}

/// A policy's `matchConstraints` or a binding's `matchResources`.
#[derive(Clone, Copy, Debug)]
pub struct MatchResources<'a> {
    /// `resourceRules`. With none, everything matches.
    pub rules: &'a [Rule<'a>],
    /// `excludeResourceRules`.
    pub exclusions: &'a [Rule<'a>],
    /// `namespaceSelector`.
    pub namespaces: Selector<'a>,
    /// `objectSelector`.
    pub objects: Selector<'a>,
    /// Whether `matchPolicy` is `Equivalent`.
    pub equivalent: bool,
}

/// One of the `resourceRules`.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    /// `apiGroups`.
    pub groups: &'a [&'a str],
    /// `apiVersions`.
    pub versions: &'a [&'a str],
    /// `resources`, each split into resource and subresource.
    pub resources: &'a [(&'a str, &'a str)],
    /// `resourceNames`.
    pub names: &'a [&'a str],
    /// `operations`, with `*` written out.
    pub operations: &'a [Operation],
    /// `scope`.
    pub scope: Scope,
}

/// A rule's `scope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// `*`.
    Any,
    /// `Cluster`.
    Cluster,
    /// `Namespaced`.
    Namespaced,
}

pub(crate) fn names_resource(rule: &Rule<'_>, resource: Qualified<'_>, subresource: &str) -> bool {
    lists(rule.groups, resource.group)
        && lists(rule.versions, resource.version)
        && rule.resources.iter().any(|(name, sub)| lists(&[name], resource.name) && lists(&[sub], subresource))
}

/// Whether a rule's list holds the name, or `*`.
pub fn lists(names: &[&str], name: &str) -> bool {
    names.iter().any(|listed| *listed == "*" || same(listed, name))
}
