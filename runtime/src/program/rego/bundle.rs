//! The static data that the compiler emits for Gatekeeper's templates and OPA's rules.

use bumpalo::Bump;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::schema::Schema;
use super::{Conftest, TestRule};
use crate::decoding::{Reads, decode_struct};
use crate::languages::rego::{Join, RuleCode, Shown};
use crate::program::Policy;
use crate::values::Operation;

/// What a decision's violations give as the `policy` of OPA's rules.
pub const ADMISSION: &str = "kubernetes.admission";

/// The subresources for which Gatekeeper registers its webhook.
pub const SUBRESOURCES: [(&str, &str); 16] = [
    ("deployments", "scale"),
    ("nodes", "proxy"),
    ("pods", "attach"),
    ("pods", "binding"),
    ("pods", "ephemeralcontainers"),
    ("pods", "eviction"),
    ("pods", "exec"),
    ("pods", "log"),
    ("pods", "portforward"),
    ("pods", "proxy"),
    ("pods", "resize"),
    ("replicasets", "scale"),
    ("replicationcontrollers", "scale"),
    ("services", "proxy"),
    ("services", "status"),
    ("statefulsets", "scale"),
];

/// Those of [`SUBRESOURCES`] to which a client connects. There is no `CONNECT` to a resource itself.
pub const CONNECTIONS: [&str; 4] = ["attach", "exec", "portforward", "proxy"];

/// The templates and rules of one policy set. Only the compiler makes one.
#[derive(Debug)]
pub struct Bundle {
    /// Sorted by kind.
    pub templates: &'static [Template],
    /// `data.kubernetes.admission.deny`, and the operations that it is registered for.
    pub admission: Option<(Entrypoint, &'static [Operation])>,
    /// The `.rego` files.
    pub modules: &'static [Module],
    /// conftest's rules, which only the `celadmit` command loads.
    pub conftest: Option<&'static Conftest>,
}

/// A ConstraintTemplate.
#[derive(Clone, Debug)]
pub struct Template {
    /// `metadata.name`.
    pub name: &'static str,
    /// The kind of its constraints.
    pub kind: &'static str,
    /// The [`digest`] of its `spec`.
    pub digest: u64,
    /// That of its constraints' `parameters`.
    #[doc(hidden)]
    pub schema: Schema<'static>,
    /// Those that it declares; or else creates, updates and any other that its code names.
    pub operations: &'static [Operation],
    /// Whether it declares them.
    pub declares_operations: bool,
    /// Whether the build allows `gatekeeper-refuses`, which then holds for the constraints of gator's suites too.
    pub allows_refusals: bool,
    /// Its code.
    pub engine: TemplateEngine,
}

/// The language in which a template runs.
#[derive(Clone, Debug)]
pub enum TemplateEngine {
    /// Its rule `violation`.
    Rego(Entrypoint),
    /// Its `K8sNativeValidation`, as a policy whose param is the constraint.
    Cel(&'static Policy),
}

/// A rule that the runtime evaluates.
#[derive(Clone, Debug)]
pub struct Entrypoint {
    /// Its code.
    #[doc(hidden)]
    pub code: RuleCode,
    /// How many rules' values it can remember.
    #[doc(hidden)]
    pub slots: usize,
    /// What it can read of `input`.
    pub input: Reads,
    /// What it can read of `data`, besides rules.
    pub data: Reads,
    /// Its scans of the inventory that an index narrows.
    #[doc(hidden)]
    pub joins: &'static [Join],
}

/// A `.rego` file.
#[derive(Clone, Debug)]
pub struct Module {
    /// The [`digest`] of its text, without a byte order mark.
    pub digest: u64,
    /// In the order written.
    pub tests: &'static [TestRule],
}

impl Bundle {
    /// The template of a kind of constraint, and its position.
    pub fn template(&self, kind: &str) -> Option<(usize, &'static Template)> {
        let position = self.templates.binary_search_by(|template| template.kind.cmp(kind)).ok()?;
        Some((position, self.templates.get(position)?))
    }

    /// Each rule that judges requests.
    pub fn entries(&'static self) -> impl Iterator<Item = &'static Entrypoint> {
        let of_template = |template: &'static Template| match &template.engine {
            TemplateEngine::Rego(entry) => Some(entry),
            TemplateEngine::Cel(_) => None,
        };
        self.templates.iter().filter_map(of_template).chain(self.admission.iter().map(|(entry, _)| entry))
    }
}

/// Tells whether a file or a template is the one that was compiled. The order of keys does not count.
pub fn digest(source: &impl Serialize) -> u64 {
    let arena = Bump::new();
    let text = decode_struct(source, &arena).map(|value| Shown(&value).to_string()).unwrap_or_default();
    Sha256::digest(text).first_chunk().copied().map_or(0, u64::from_le_bytes)
}
