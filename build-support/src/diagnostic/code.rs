//! The stable name of each kind of diagnostic, in one table.

use std::fmt;

use super::{Severity, did_you_mean};

/// Whether `--allow` may turn a code off. Only what can still be compiled is `Allowable`.
#[derive(PartialEq)]
enum Switch {
    Allowable,
    Fixed,
}

macro_rules! codes {
    ($(#[doc = $doc:literal] $variant:ident = $name:literal, $severity:ident, $switch:ident;)+) => {
        /// What kind of mistake a diagnostic reports. Its name is stable, and is what `--allow` and `--deny` take.
        ///
        /// ```
        /// let code = celadmit_build::Code::from_name("missing-binding").unwrap();
        /// assert!(code.is_allowable() && code.severity() == celadmit_build::Severity::Warning);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $doc] $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &'static [Code] = &[$(Code::$variant,)+];

            /// What it means, in one sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Code::$variant => $doc.trim_ascii_start(),)+
                }
            }

            /// What follows the summary, in Markdown: why it matters, an example and its fix.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Code::$variant => include_str!(concat!("explanations/", $name, ".md")),)+
                }
            }

            fn row(self) -> (&'static str, Severity, Switch) {
                match self {
                    $(Code::$variant => ($name, Severity::$severity, Switch::$switch),)+
                }
            }
        }
    };
}

// A new code goes last, since a user may rely on the variants' numbers and order.
codes! {
    /// A file or folder cannot be read.
    Unreadable = "unreadable", Error, Fixed;
    /// The text is not YAML or JSON, or does not hold a Kubernetes object.
    InvalidDocument = "invalid-document", Error, Fixed;
    /// A field of a policy, binding or CRD is missing, unknown, repeated, or has a value that is not allowed.
    InvalidField = "invalid-field", Error, Fixed;
    /// A path holds nothing to compile.
    NoPolicy = "no-policy", Error, Fixed;
    /// A kind of policy that celadmit cannot compile.
    UnsupportedPolicy = "unsupported-policy", Error, Fixed;
    /// Two different objects have the same kind, namespace and name.
    DuplicateObject = "duplicate-object", Error, Fixed;
    /// An object is neither a policy, a binding, a CRD nor an instance of a declared `paramKind`.
    UnusedObject = "unused-object", Warning, Allowable;
    /// A binding names a policy, or a constraint a template, that is not among those compiled.
    MissingPolicy = "missing-policy", Warning, Allowable;
    /// No binding names a policy, or a template has no constraint.
    MissingBinding = "missing-binding", Warning, Allowable;
    /// An annotation allows or denies a code that does not exist, or allows one that cannot be allowed.
    InvalidAnnotation = "invalid-annotation", Warning, Allowable;
    /// An expression is not CEL, or a module is not Rego.
    Syntax = "syntax", Error, Fixed;
    /// The API server's type checker refuses an expression, or Rego's rules and calls do not fit together.
    Type = "type", Error, Fixed;
    /// An expression uses a feature of CEL or Rego that celadmit cannot compile.
    Unsupported = "unsupported", Error, Fixed;
    /// Nothing binds a variable of Rego, or it is declared twice or after its use.
    UnsafeVariable = "unsafe-variable", Error, Fixed;
    /// A rule of Rego depends on itself.
    Recursion = "recursion", Error, Fixed;
    /// Rego reads a field that no matched kind has, or a parameter that its template's schema lacks.
    UndeclaredField = "undeclared-field", Warning, Allowable;
    /// An expression reads or writes a field that the schema of a matched kind does not have.
    UnknownField = "unknown-field", Error, Allowable;
    /// An expression uses a field as a type other than the one its schema gives.
    TypeMismatch = "type-mismatch", Error, Allowable;
    /// An expression reads into an input that is null or unbound wherever it runs.
    AlwaysNull = "always-null", Error, Allowable;
    /// An expression reads into an input that is null for some of the requests matched.
    SometimesNull = "sometimes-null", Warning, Allowable;
    /// An expression reads an optional field or a map's key without a guard.
    UnguardedRead = "unguarded-read", Warning, Allowable;
    /// A rule names a resource that Kubernetes does not have.
    UnknownResource = "unknown-resource", Warning, Allowable;
    /// A rule or `paramKind` names a kind whose CRD was not given, so its fields are not checked.
    MissingSchema = "missing-schema", Warning, Allowable;
    /// An expression has too many conditions for the schema check to follow, so its fields are not checked.
    TooComplex = "too-complex", Warning, Allowable;
    /// A rule also matches versions of a resource that celadmit cannot convert.
    UnconvertibleVersion = "unconvertible-version", Warning, Allowable;
    /// A validation is true for every request.
    NeverFails = "never-fails", Warning, Allowable;
    /// No expression uses a variable.
    UnusedVariable = "unused-variable", Warning, Allowable;
    /// A binding warns with a message that the API server would drop.
    DroppedWarning = "dropped-warning", Warning, Allowable;
    /// An embedded param does not fit the schema of its kind.
    InvalidParam = "invalid-param", Warning, Allowable;
    /// An expression uses a field that may be null without a guard.
    UnguardedNull = "unguarded-null", Warning, Allowable;
    /// An expression uses a field that has one of two types in a way that fails for one of them.
    MixedTypes = "mixed-types", Warning, Allowable;
    /// An expression compares a field with, or sets it to, a value that it can never hold.
    ImpossibleValue = "impossible-value", Warning, Allowable;
    /// The name of an `Object` type does not spell the path of its field.
    WrongTypeName = "wrong-type-name", Error, Allowable;
    /// An ApplyConfiguration holds a list, map or object that cannot be merged.
    AtomicField = "atomic-field", Error, Allowable;
    /// An item of a list in an ApplyConfiguration lacks its key, or has that of another item.
    InvalidListKey = "invalid-list-key", Error, Allowable;
    /// A mutation has an operation or a path that cannot apply to a matched kind.
    InvalidPatch = "invalid-patch", Error, Allowable;
    /// A JSONPatch makes the API server panic.
    ServerPanic = "server-panic", Warning, Allowable;
    /// A policy with `reinvocationPolicy: IfNeeded` appends each time it runs.
    RepeatedAppend = "repeated-append", Warning, Allowable;
    /// Two policies write one field, and the result depends on their order.
    ConflictingMutations = "conflicting-mutations", Warning, Allowable;
    /// No request matches a policy, or both a binding and its policy.
    NeverMatches = "never-matches", Warning, Allowable;
    /// A rule names a resource that the API server keeps from the policy.
    ExemptResource = "exempt-resource", Warning, Allowable;
    /// A policy or binding is named as one of `staticManifestsDir`, and breaks that folder's rules.
    InvalidStaticPolicy = "invalid-static-policy", Warning, Allowable;
    /// The API server refuses a CRD for its names, its versions, the structure of its schema or the fields of a rule.
    InvalidCrd = "invalid-crd", Error, Allowable;
    /// The API server cannot compile a rule of a CRD.
    InvalidRule = "invalid-rule", Error, Allowable;
    /// A default in a CRD's schema breaks that schema or its rules.
    InvalidDefault = "invalid-default", Error, Allowable;
    /// The cost that the API server estimates for the rules of a CRD is over its budget.
    EstimatedCost = "estimated-cost", Error, Allowable;
    /// A CRD gives its types and rules, but kubectl could not install it as it is written.
    CrdPitfall = "crd-pitfall", Warning, Allowable;
    /// Gatekeeper or gator refuses a template, a constraint or a Config that celadmit can run.
    GatekeeperRefuses = "gatekeeper-refuses", Error, Allowable;
    /// Gatekeeper accepts a part of a template or a constraint, which does not do what it seems to.
    GatekeeperPitfall = "gatekeeper-pitfall", Warning, Allowable;
    /// A rule or `paramKind` seems meant for a CRD among the inputs, and does not match it.
    CrdDrift = "crd-drift", Warning, Allowable;
    /// Kyverno accepts a part of a policy, which does not do what it seems to.
    KyvernoPitfall = "kyverno-pitfall", Warning, Allowable;
}

impl Code {
    /// The name in kebab case, such as `unknown-field`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The code with this name.
    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The severity that a diagnostic with this code has by default.
    pub fn severity(self) -> Severity {
        self.row().1
    }

    /// Whether `--allow` may turn it off. A policy that the API server refuses never can be.
    pub fn is_allowable(self) -> bool {
        self.row().2 == Switch::Allowable
    }
}

/// What to tell someone who wrote `name` and meant one of `known`.
pub fn advice<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(name, known).unwrap_or_else(|| "`celadmit explain` lists the codes".to_owned())
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
