//! What the load stage takes and yields: policies with their fields checked, and the objects that go with them.

#[cfg(feature = "kyverno")]
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use celadmit::__private::Action;
use celadmit_manifest::document::{Document, SourceFile};
use celadmit_manifest::schema::{Schemas, Version};
use serde_json::Value;

use crate::diagnostic::Site;

/// Where policies come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A file, or a folder that is searched recursively.
    Path(PathBuf),
    /// YAML or JSON, or Rego if the name ends in `.rego`, with the name that diagnostics give as its file.
    Inline {
        /// What diagnostics call it.
        name: String,
        /// The documents.
        text: String,
    },
    /// As `Path`, for a library of conftest's. The data and the samples that lie among its rules are passed over.
    Library(PathBuf),
    /// A path of tests. Only its `.rego` files are compiled, and the templates that gator's suites there name.
    Tests(PathBuf),
    /// Standard input, as if the file at this path held it. A file that is really there is not read.
    StandardInput(PathBuf),
}

/// What runs a Gatekeeper template that has both CEL and Rego.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GatekeeperEngine {
    /// As in Gatekeeper.
    #[default]
    Cel,
    /// Its Rego.
    Rego,
}

impl std::str::FromStr for GatekeeperEngine {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "cel" => Ok(GatekeeperEngine::Cel),
            "rego" => Ok(GatekeeperEngine::Rego),
            _ => Err(format!("the Gatekeeper engine is `cel` or `rego`, not `{name}`")),
        }
    }
}

/// A `.rego` file.
#[cfg_attr(not(feature = "rego"), allow(dead_code))]
pub(crate) struct RegoFile {
    pub(crate) source: Arc<SourceFile>,
    /// Whether only an [`Input::Tests`] reaches it.
    pub(crate) is_for_tests: bool,
}

/// A ConstraintTemplate.
#[cfg(feature = "rego")]
pub(crate) struct Template {
    pub(crate) document: Document,
    pub(crate) kind: String,
    /// Of its parameters, without descriptions. It is null if there is none.
    pub(crate) schema: Value,
    /// Whether a cluster drops the parameters that the schema lacks.
    pub(crate) prunes: bool,
    pub(crate) operations: Option<Vec<celadmit::__private::Operation>>,
    /// `None` where an error has been reported.
    pub(crate) code: Option<TemplateCode>,
    pub(crate) is_for_tests: bool,
}

#[cfg(feature = "rego")]
pub(crate) enum TemplateCode {
    /// Its own module comes before its `libs`.
    Rego { modules: Vec<Source>, is_v1: bool },
    /// Its position among the policies.
    Cel(usize),
}

/// Everything that the inputs hold.
pub(crate) struct Loaded {
    /// The validating ones by name, the mutating ones by name, and then those of templates. One with mistakes is here too,
    /// less its faulty parts, so that the rest is still checked.
    pub(crate) policies: Vec<Policy>,
    /// Sorted by kind and name. Only their names and `spec.policyName` have been looked at.
    pub(crate) bindings: Vec<Document>,
    /// The instances of every declared `paramKind`, sorted by group, kind, namespace and name.
    pub(crate) params: Vec<Document>,
    /// The group and kind of each object that has no role here.
    pub(crate) left_out: Vec<(String, String)>,
    #[cfg(feature = "rego")]
    pub(crate) templates: Vec<Template>,
    /// Gatekeeper's constraints and configuration.
    pub(crate) gatekeeper: Vec<Document>,
    #[cfg_attr(not(feature = "rego"), allow(dead_code))]
    pub(crate) modules: Vec<RegoFile>,
    /// The packages of `--conftest`, and the paths of `--data`.
    pub(crate) conftest: Vec<String>,
    pub(crate) data: Vec<PathBuf>,
    /// The CRDs.
    pub(crate) definitions: Vec<Document>,
    /// The inputs whose CRDs come from Rust values, by the names that diagnostics give them.
    pub(crate) generated: Vec<PathBuf>,
    /// The built-in kinds, and the CRDs among the inputs.
    pub(crate) schemas: Schemas,
    /// The files read, in the order read.
    pub(crate) files: Vec<PathBuf>,
    /// The folders searched, in the order searched.
    pub(crate) folders: Vec<PathBuf>,
}

/// A ValidatingAdmissionPolicy or a MutatingAdmissionPolicy.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub(crate) name: String,
    pub(crate) document: Document,
    /// Whether it is the CEL of a Gatekeeper template, which constraints bind.
    pub(crate) is_template: bool,
    pub(crate) failure_policy: FailurePolicy,
    pub(crate) param_kind: Option<ParamKind>,
    /// As written. It is an object, or null where an error has been reported.
    pub(crate) match_constraints: Value,
    pub(crate) match_conditions: Vec<Source>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) validations: Vec<Validation>,
    pub(crate) audit_annotations: Vec<AuditAnnotation>,
    /// A policy that has this has neither validations nor audit annotations.
    pub(crate) mutating: Option<Mutating>,
    pub(crate) kyverno: Option<Kyverno>,
}

/// What only a policy of Kyverno's has. The fields are those of the runtime's `Kyverno`.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "kyverno"), allow(dead_code))]
pub(crate) struct Kyverno {
    pub(crate) namespace: String,
    pub(crate) actions: Vec<Action>,
    pub(crate) admission: bool,
    pub(crate) background: bool,
    /// `evaluation.useServerSideApply`.
    pub(crate) replaces_atomics: bool,
    /// For a generated rule, where its controllers have their pod template, such as `spec.template`.
    pub(crate) template: Option<&'static str>,
    pub(crate) lookups: std::collections::BTreeSet<LookedUp>,
    pub(crate) exceptions: Vec<Exception>,
}

/// A PolicyException, as one of its policies has it. The fields are those of the runtime's `Exception`.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "kyverno"), allow(dead_code))]
pub(crate) struct Exception {
    pub(crate) name: String,
    pub(crate) conditions: Vec<Source>,
    pub(crate) images: Vec<String>,
    pub(crate) values: Vec<String>,
    pub(crate) reports_pass: bool,
    pub(crate) priority: u64,
    pub(crate) expires: Option<i64>,
    /// With the first of its policies: the rules of all of them, as `matchConstraints`, for the schema check.
    pub(crate) checked_for: Option<Value>,
}

/// A resource that a policy looks up. The fields are those of the runtime's `LookedUp`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "kyverno"), allow(dead_code))]
pub(crate) struct LookedUp {
    pub(crate) api_version: String,
    pub(crate) resource: String,
    pub(crate) kind: Option<String>,
}

/// What only a MutatingAdmissionPolicy has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mutating {
    /// Whether `reinvocationPolicy` is `IfNeeded`.
    pub(crate) reinvokes: bool,
    pub(crate) mutations: Vec<Mutation>,
}

/// An item of `spec.mutations`.
#[derive(Clone, Debug)]
pub(crate) struct Mutation {
    pub(crate) patch_type: PatchType,
    pub(crate) expression: Source,
}

/// A mutation's `patchType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchType {
    ApplyConfiguration,
    JsonPatch,
}

/// It ends the name of each policy and binding in the API server's `staticManifestsDir`.
pub(crate) const STATIC_SUFFIX: &str = ".static.k8s.io";

impl Policy {
    pub(crate) fn is_mutating(&self) -> bool {
        self.mutating.is_some()
    }

    /// Whether it is a rule that Kyverno generates for pod controllers.
    pub(crate) fn is_generated(&self) -> bool {
        self.kyverno.as_ref().is_some_and(|kyverno| kyverno.template.is_some())
    }

    /// Whether its rules and expressions are a policy's own, as the user wrote them.
    pub(crate) fn is_written(&self) -> bool {
        !self.is_template && !self.is_generated()
    }

    /// Whether it is one of Kubernetes' own kinds, which only a binding puts to work.
    pub(crate) fn needs_binding(&self) -> bool {
        !self.is_template && self.kyverno.is_none()
    }

    /// The conditions of all its exceptions, one after another.
    pub(crate) fn exception_conditions(&self) -> impl Iterator<Item = &Source> {
        self.kyverno.iter().flat_map(|kyverno| &kyverno.exceptions).flat_map(|exception| &exception.conditions)
    }

    pub(crate) fn mutations(&self) -> &[Mutation] {
        self.mutating.as_ref().map_or(&[], |mutating| &mutating.mutations)
    }

    /// Whether it is one of `staticManifestsDir`. Before 1.36, such a name is like any other.
    pub(crate) fn is_static(&self, kubernetes: Version) -> bool {
        kubernetes.minor() >= 36 && self.needs_binding() && self.name.ends_with(STATIC_SUFFIX)
    }
}

/// What an error in evaluating a policy does to the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailurePolicy {
    Fail,
    Ignore,
}

/// The kind of a policy's `params`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParamKind {
    pub(crate) api_version: String,
    pub(crate) kind: String,
}

/// A CEL expression and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// Exactly as written, untrimmed: ranges given to the site count its bytes.
    pub(crate) text: String,
    pub(crate) site: Site,
}

#[cfg(feature = "kyverno")]
impl Source {
    /// Edits the text. Diagnostics still point at what was written.
    pub(crate) fn replace(&mut self, edits: Vec<(Range<usize>, String)>) {
        self.text = replaced(&self.text, &edits);
        self.site.follow(&edits);
    }
}

/// The text with each range replaced. The ranges are in order and do not overlap.
#[cfg(feature = "kyverno")]
pub(crate) fn replaced(text: &str, edits: &[(Range<usize>, String)]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        result.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// An item of `spec.variables`.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) expression: Source,
}

/// An item of `spec.validations`.
#[derive(Clone, Debug)]
pub(crate) struct Validation {
    pub(crate) expression: Source,
    /// Untrimmed. `None` where absent or empty, which Go does not tell apart.
    pub(crate) message: Option<String>,
    /// `None` where absent or empty.
    pub(crate) message_expression: Option<Source>,
    pub(crate) reason: Option<Reason>,
}

/// The reasons that the API server lets a validation give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Forbidden,
    Invalid,
    RequestEntityTooLarge,
}

/// An item of `spec.auditAnnotations`.
#[derive(Clone, Debug)]
pub(crate) struct AuditAnnotation {
    pub(crate) key: String,
    pub(crate) value_expression: Source,
}
