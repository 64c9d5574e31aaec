//! The `build.rs` API: compiles policies into `OUT_DIR`, and tells Cargo what to show and what to watch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fmt, fs, io};

use celadmit_manifest::escape::visible;
use celadmit_manifest::schema::UnknownVersion;
use serde::Serialize;
use serde_json::Value;

use crate::driver::{self, GatekeeperEngine, Input, Level, Options, Runtime};
use crate::{Diagnostic, Severity, openapi_version};

/// The files that this run of the build script has filled.
static OUTPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Compiles policies from a build script, for `celadmit::include_policies!` to include.
///
/// ```standalone_crate
/// fn main() -> Result<(), celadmit_build::BuildError> {
/// # // The example runs itself again as Cargo runs a build script: in the crate's folder, with OUT_DIR set.
/// # if std::env::args().all(|argument| argument != "as-script") {
/// #   let folder = tempfile::tempdir().unwrap();
/// #   std::fs::create_dir(folder.path().join("policies")).unwrap();
/// #   std::fs::write(folder.path().join("policies/replicas.yaml"), "{apiVersion: admissionregistration.k8s.io/v1,
/// #       kind: ValidatingAdmissionPolicy, metadata: {name: replicas},
/// #       spec: {validations: [{expression: object.spec.replicas <= 5}], matchConstraints:
/// #       {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}}}").unwrap();
/// #   let mut script = std::process::Command::new(std::env::current_exe().unwrap());
/// #   assert!(script.arg("as-script").current_dir(&folder).env("OUT_DIR", folder.path()).status().unwrap().success());
/// #   assert!(folder.path().join("policies.rs").exists());
/// #   return Ok(());
/// # }
///     celadmit_build::Builder::new().path("policies").kubernetes("1.34").compile()
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is compiled until `compile` is called"]
pub struct Builder {
    paths: Vec<PathBuf>,
    inline: Vec<(String, String)>,
    /// Each CRD as JSON, or why it could not be serialized.
    crds: Vec<Result<Value, String>>,
    kubernetes: Option<String>,
    allow: Vec<String>,
    deny: Vec<String>,
    gatekeeper_engine: Option<String>,
    validates_crds: bool,
    output: Option<String>,
}

impl Builder {
    /// A builder with no policies yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a YAML, JSON or `.rego` file, or a folder of them. A relative path starts at the crate's `Cargo.toml`.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Adds several files or folders.
    pub fn paths(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        paths.into_iter().fold(self, Self::path)
    }

    /// Adds YAML held in memory, or Rego if `name` ends in `.rego`. Diagnostics call it `name`.
    /// The YAML may be indented as a whole.
    pub fn inline(mut self, name: impl Into<String>, yaml: impl Into<String>) -> Self {
        self.inline.push((name.into(), yaml.into()));
        self
    }

    /// Adds a CustomResourceDefinition, such as `&MyKind::crd()`, whose schema then checks the policies that match
    /// its kind or take it as params. If the type changes its group, plural or version, a policy that is left with the
    /// old name is reported as [`CrdDrift`](crate::Code::CrdDrift).
    ///
    /// The type needs no crate of its own: with `#[path = "src/crd.rs"] mod crd;`, the build script compiles the same
    /// module as the program.
    pub fn crd(mut self, definition: &impl Serialize) -> Self {
        self.crds.push(serde_json::to_value(definition).map_err(|cause| cause.to_string()));
        self
    }

    /// Also compiles the rules of the CRDs, so that the set can validate their objects with `validate_custom`. That needs
    /// the feature `crd` of the crate `celadmit`. A mistake in a CRD is reported either way.
    pub fn validate_crds(mut self, validates: bool) -> Self {
        self.validates_crds = validates;
        self
    }

    /// Chooses the Kubernetes version, such as `"1.34"`, whose schemas and CEL library apply.
    ///
    /// The default is the version of the k8s-openapi among the crate's own `[dependencies]`, or else 1.34.
    pub fn kubernetes(mut self, version: impl Into<String>) -> Self {
        self.kubernetes = Some(version.into());
        self
    }

    /// Turns off the diagnostic with this code, or each one that can be with `"all"`.
    pub fn allow(mut self, code: impl Into<String>) -> Self {
        self.allow.push(code.into());
        self
    }

    /// Makes the diagnostic with this code an error, or every warning with `"warnings"`.
    pub fn deny(mut self, code: impl Into<String>) -> Self {
        self.deny.push(code.into());
        self
    }

    /// Chooses what runs a Gatekeeper template that has both: `"cel"`, as Gatekeeper does, or `"rego"`.
    pub fn gatekeeper_engine(mut self, engine: impl Into<String>) -> Self {
        self.gatekeeper_engine = Some(engine.into());
        self
    }

    /// Writes `name.rs`, for `include_policies!("name")`, so that one crate can hold several policy sets.
    pub fn output(mut self, name: impl Into<String>) -> Self {
        self.output = Some(name.into());
        self
    }

    /// Compiles the policies. Warnings go to Cargo, which runs the script again when a file or folder changes.
    ///
    /// # Errors
    ///
    /// When a policy has a mistake, a setting is invalid, the output cannot be written, or an earlier call wrote other
    /// policies under the same [`output`](Builder::output) name.
    pub fn compile(self) -> Result<(), BuildError> {
        let folder: PathBuf = env::var_os("OUT_DIR")
            .ok_or_else(|| BuildError::Setting("OUT_DIR is not set: call `compile` from a build script".to_owned()))?
            .into();
        let mut instructions = Vec::new();
        let outcome = self.compile_into(&folder, &mut instructions);
        for instruction in instructions {
            println!("cargo::{instruction}");
        }
        outcome
    }

    fn compile_into(&self, folder: &Path, instructions: &mut Vec<String>) -> Result<(), BuildError> {
        let path = folder.join(self.file_name()?);
        let (report, code) = driver::compile(&self.inputs()?, &self.options(instructions)?);
        for watched in report.files.iter().chain(&report.folders) {
            instructions.push(format!("rerun-if-changed={}", watchable(watched)));
        }
        let (warnings, errors): (Vec<_>, Vec<_>) =
            report.diagnostics.into_iter().partition(|found| found.severity == Severity::Warning);
        for warning in warnings {
            // An instruction is one line, and Cargo writes the severity itself.
            let text = warning.render();
            let text = text.strip_prefix("warning").unwrap_or(&text);
            instructions.extend(text.lines().map(|line| format!("warning={line}")));
        }
        let code = code.ok_or(BuildError::Policies(errors))?;
        let is_first = OUTPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        if fs::read(&path).is_ok_and(|found| found == code.as_bytes()) {
            return Ok(());
        }
        if !is_first {
            return Err(BuildError::Setting(format!(
                "an earlier `compile` wrote other policies to {}: give all the paths to one builder, or give each set \
                 its own name with `output`",
                self.file_name()?
            )));
        }
        fs::write(&path, code).map_err(|cause| BuildError::Write { path, cause })
    }

    fn file_name(&self) -> Result<String, BuildError> {
        let name = self.output.as_deref().unwrap_or("policies");
        if name.is_empty() || name.contains(['/', '\\']) {
            return Err(BuildError::Setting(format!("the output name {name:?} is not a plain file name")));
        }
        Ok(format!("{name}.rs"))
    }

    fn inputs(&self) -> Result<Vec<Input>, BuildError> {
        // Of two equal CRDs the first is kept, and a value has the stricter checks.
        let mut inputs: Vec<_> =
            self.crds.iter().map(crd_input).collect::<Result<_, _>>().map_err(BuildError::Setting)?;
        inputs.extend(self.paths.iter().cloned().map(Input::Path));
        inputs.extend(self.inline.iter().cloned().map(|(name, text)| Input::Inline { name, text }));
        if inputs.is_empty() {
            return Err(BuildError::Setting("no policies given: call `path`, `inline` or `crd` first".to_owned()));
        }
        Ok(inputs)
    }

    fn options(&self, instructions: &mut Vec<String>) -> Result<Options, BuildError> {
        for (level, names) in [(Level::Allow, &self.allow), (Level::Deny, &self.deny)] {
            names.iter().try_for_each(|name| level.check(name)).map_err(BuildError::Setting)?;
        }
        let (kubernetes, warning) = match &self.kubernetes {
            Some(text) => (text.parse().map_err(|cause: UnknownVersion| BuildError::Setting(cause.to_string()))?, None),
            None => openapi_version::follow(env::vars_os()),
        };
        instructions.extend(warning.map(|warning| format!("warning={warning}")));
        let engine = self.gatekeeper_engine.as_deref().map_or(Ok(GatekeeperEngine::default()), str::parse);
        let gatekeeper_engine = engine.map_err(BuildError::Setting)?;
        let (allow, deny) = (self.allow.clone(), self.deny.clone());
        let (runtime, validates_crds) = (Runtime::of_calling_crate(), self.validates_crds);
        let generated = self.crds.iter().flatten().map(|crd| crd_name(crd).into()).collect();
        Ok(Options {
            kubernetes,
            allow,
            deny,
            gatekeeper_engine,
            runtime,
            validates_crds,
            generated,
            ..Options::default()
        })
    }
}

/// The path, or the nearest folder above it whose name an instruction can hold: those have no escapes, and a line break
/// would start another. Cargo watches all that is in a folder.
fn watchable(path: &Path) -> &str {
    let plain = path.ancestors().filter_map(Path::to_str).find(|name| visible(name) == *name);
    plain.filter(|name| !name.is_empty()).unwrap_or(".")
}

/// Indented JSON, so that a diagnostic about the CRD has a line to show.
fn crd_input(definition: &Result<Value, String>) -> Result<Input, String> {
    let value = definition.as_ref().map_err(|cause| format!("cannot serialize a CRD: {cause}"))?;
    if value["kind"] != "CustomResourceDefinition" {
        return Err(format!(
            "`crd` takes a CustomResourceDefinition, such as `&MyKind::crd()`, and this value's `kind` is {}; \
             give YAML text to `inline`",
            value["kind"],
        ));
    }
    Ok(Input::Inline { name: crd_name(value), text: format!("{value:#}") })
}

/// What diagnostics give as its file.
fn crd_name(definition: &Value) -> String {
    format!("<CRD {}>", definition["metadata"]["name"].as_str().unwrap_or("with no name"))
}

/// Why [`Builder::compile`] failed. `Debug` prints as `Display` does, since that is what `main` shows of its error.
///
/// ```
/// let error = celadmit_build::Builder::new().compile().unwrap_err();
/// assert!(matches!(error, celadmit_build::BuildError::Setting(_)));
/// ```
#[non_exhaustive]
pub enum BuildError {
    /// The policies have these errors.
    Policies(Vec<Diagnostic>),
    /// The builder was given an invalid setting, or was not run by Cargo.
    Setting(String),
    /// The generated Rust could not be written.
    Write {
        /// The file in `OUT_DIR`.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl fmt::Display for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policies(errors) => {
                formatter.write_str("the policies do not compile")?;
                errors.iter().try_for_each(|error| write!(formatter, "\n\n{}", error.render().trim_end()))
            }
            Self::Setting(problem) => formatter.write_str(&visible(problem)),
            Self::Write { path, cause } => {
                write!(formatter, "cannot write {}: {cause}", visible(&path.to_string_lossy()))
            }
        }
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for BuildError {}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    const UNBOUND: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations:
    - expression: object.spec.replicas <= 5
";

    #[test]
    fn cargo_is_told_of_files_folders_and_warnings() {
        let (policies, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let file = policies.path().join("few.yaml");
        fs::write(&file, UNBOUND).unwrap();
        let mut instructions = Vec::new();
        Builder::new().path(policies.path()).compile_into(out.path(), &mut instructions).unwrap();
        for watched in [&file, policies.path()] {
            assert!(instructions.contains(&format!("rerun-if-changed={}", watched.display())), "{instructions:?}");
        }
        assert!(instructions.iter().any(|line| line.starts_with("warning=") && line.contains("binding")));
    }

    #[test]
    #[cfg(unix)]
    fn a_files_name_cannot_become_an_instruction() {
        let (policies, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let file = policies.path().join("a\u{1b}[31m\ncargo::error=injected.yaml");
        fs::write(&file, UNBOUND).unwrap();
        let mut instructions = Vec::new();
        Builder::new().path(file).compile_into(out.path(), &mut instructions).unwrap();
        assert!(instructions.contains(&format!("rerun-if-changed={}", policies.path().display())), "{instructions:?}");
        assert!(instructions.iter().any(|line| line.contains(r"a\u{1b}[31m\ncargo::error")), "{instructions:?}");
        assert!(!instructions.concat().contains(char::is_control), "{instructions:?}");
    }

    #[test]
    fn output_is_written_only_when_it_changes() {
        let out = tempfile::tempdir().unwrap();
        let path = out.path().join("named.rs");
        let rewritten = |yaml| {
            // As in a new run of the script.
            OUTPUTS.lock().unwrap().remove(&path);
            Builder::new().inline("few", yaml).output("named").compile_into(out.path(), &mut Vec::new()).unwrap();
            let file = fs::File::options().append(true).open(&path).unwrap();
            let modified = file.metadata().unwrap().modified().unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            modified != SystemTime::UNIX_EPOCH
        };
        assert_eq!([UNBOUND, UNBOUND, &UNBOUND.replace('5', "6")].map(rewritten), [true, false, true]);
    }

    #[test]
    fn a_second_set_does_not_replace_the_first() {
        let out = tempfile::tempdir().unwrap();
        let compile = |builder: Builder| builder.compile_into(out.path(), &mut Vec::new());
        let [first, second] = [UNBOUND, &UNBOUND.replace("few", "other")].map(|yaml| Builder::new().inline("p", yaml));
        compile(first.clone()).unwrap();
        compile(first).unwrap();
        let error = compile(second.clone()).unwrap_err().to_string();
        assert!(error.contains("policies.rs") && error.contains("`output`"), "{error}");
        assert!(fs::read_to_string(out.path().join("policies.rs")).unwrap().contains("\"few\""));
        compile(second.output("other")).unwrap();
    }

    #[test]
    fn inline_yaml_may_be_indented() {
        let out = tempfile::tempdir().unwrap();
        let indented = format!("{UNBOUND}---\n{}", UNBOUND.replace("few", "typo").replace("replicas", "replicsa"))
            .replace('\n', "\n        ");
        for (start, line) in [("\n        ", 18), ("", 17)] {
            let builder = Builder::new().inline("p.yaml", format!("{start}{indented}"));
            let Err(BuildError::Policies(errors)) = builder.compile_into(out.path(), &mut Vec::new()) else { panic!() };
            let found: Vec<_> = errors.iter().map(|error| (error.code, error.line)).collect();
            assert_eq!(found, [(crate::Code::UnknownField, Some(line))]);
        }
    }

    #[test]
    fn a_crd_given_as_a_value_checks_its_kind() {
        let crd = serde_json::json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.example.com"},
            "spec": {
                "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
                    "type": "object", "properties": {"specs": {"type": "integer", "minimum": 0.0}},
                }}}],
            },
        });
        let policy = UNBOUND.replace("apps", "example.com").replace("deployments", "widgets");
        let (builder, out) = (Builder::new().inline("few", policy), tempfile::tempdir().unwrap());
        builder.compile_into(out.path(), &mut Vec::new()).unwrap();
        let error = builder.crd(&crd).compile_into(out.path(), &mut Vec::new()).unwrap_err().to_string();
        assert!(error.contains("did you mean `specs`?"), "{error}");

        let stale = UNBOUND.replace("apps", "example.org").replace("deployments", "widgets");
        let builder = Builder::new().inline("few", stale.replace("spec.replicas", "specs")).crd(&crd);
        let error = builder.compile_into(out.path(), &mut Vec::new()).unwrap_err().to_string();
        assert!(error.contains("an error because the CRD comes from") && !error.contains("denied"), "{error}");
        assert!(error.contains("`spec.matchConstraints.resourceRules[0].apiGroups[0]`"), "{error}");
        assert!(error.contains("error[crd-drift]") && error.contains("`example.org` to `example.com`"), "{error}");
    }

    #[test]
    fn errors_print_their_cause() {
        let valid = || Builder::new().inline("few", UNBOUND);
        let cases = [
            (Builder::new(), "no policies given"),
            (valid().kubernetes("soon"), "soon"),
            (valid().allow("everything"), "`everything` is not a diagnostic"),
            (valid().deny("missing-bindings"), "did you mean `missing-binding`?"),
            (valid().deny("warnings"), "error[missing-binding]"),
            (valid().crd(&"kind: CustomResourceDefinition"), "give YAML text to `inline`"),
            (valid().crd(&std::collections::BTreeMap::from([((1, 2), 3)])), "cannot serialize a CRD"),
            (valid().output("../up"), "not a plain file name"),
            (Builder::new().inline("few.yaml", UNBOUND.replace("replicas", "replicsa")), "--> few.yaml:8:"),
        ];
        let out = tempfile::tempdir().unwrap();
        for (builder, cause) in cases {
            let printed = format!("{:?}", builder.compile_into(out.path(), &mut Vec::new()).unwrap_err());
            assert!(printed.contains(cause), "{printed}");
        }
    }
}
