//! Bindings, and the rules and selectors that they share with policies. The compiler emits these types as static data;
//! for a binding given at run time they are read into an arena.

mod names;
mod read;
mod selector;

pub(crate) use names::is_word;
pub use names::{is_dns_label, is_dns_subdomain, is_label_value, is_qualified_name};
#[cfg(feature = "rego")]
pub(crate) use read::constraint::read_constraint_spec;
pub(crate) use read::read_selector;
#[cfg(feature = "rego")]
pub use read::slips::{Slips, find_slips};
pub use read::{Problem, check_metadata, read_binding, read_constraints};
pub use selector::{Operator, Requirement, Selector};

/// A ValidatingAdmissionPolicyBinding.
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

macro_rules! named {
    ($(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type { $($(#[$doc])* $variant),* }

        impl $type {
            /// The name that Kubernetes uses.
            pub fn as_str(self) -> &'static str {
                match self { $($type::$variant => $name),* }
            }

            /// The one that Kubernetes calls by this name.
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some($type::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }
    };
}

named! {
    /// What a request does.
    Operation {
        /// Creates an object.
        Create = "CREATE",
        /// Changes an object.
        Update = "UPDATE",
        /// Deletes an object.
        Delete = "DELETE",
        /// Opens a connection, as `exec` does.
        Connect = "CONNECT",
    }
}

named! {
    /// What a violation leads to.
    #[non_exhaustive]
    Action {
        /// The request is refused.
        Deny = "Deny",
        /// The client is warned.
        Warn = "Warn",
        /// The audit log records it.
        Audit = "Audit",
    }
}

named! {
    /// The reason that a denial gives the client.
    #[non_exhaustive]
    Reason {
        /// Status 401.
        Unauthorized = "Unauthorized",
        /// Status 403.
        Forbidden = "Forbidden",
        /// Status 413.
        RequestEntityTooLarge = "RequestEntityTooLarge",
        /// Status 422, the default.
        Invalid = "Invalid",
        /// Status 500: Pod Security could not read a namespace.
        InternalError = "InternalError",
    }
}

impl Reason {
    /// The HTTP status code.
    pub fn code(self) -> u16 {
        match self {
            Reason::Unauthorized => 401,
            Reason::Forbidden => 403,
            Reason::RequestEntityTooLarge => 413,
            Reason::Invalid => 422,
            Reason::InternalError => 500,
        }
    }
}
