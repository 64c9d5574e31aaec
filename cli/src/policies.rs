//! The arguments that name policies and say how to compile them, which every command takes.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use celadmit::PolicySet;
use celadmit_build::driver::{self, GatekeeperEngine, Input, Level, Options};
use celadmit_build::{Diagnostic, Severity};
use celadmit_manifest::schema::Version;

use crate::failure::Failure;

pub(crate) const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub(crate) struct Policies {
    /// YAML, JSON or Rego files, or folders of them
    #[arg(required = true, value_name = "PATH", value_parser = existing)]
    pub(crate) paths: Vec<PathBuf>,
    /// The paths of `celadmit test`, which may bring Rego with them.
    #[arg(skip)]
    pub(crate) tests: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

#[derive(Clone, clap::Args)]
#[group(skip)]
pub(crate) struct Settings {
    /// The Kubernetes version whose schemas and CEL library apply
    #[arg(long, value_name = "1.N", default_value_t = Options::default().kubernetes)]
    kubernetes: Version,
    /// Turn off a diagnostic, or each one that can be (repeatable)
    #[arg(long, value_name = "CODE|all", value_delimiter = ',', value_parser = allowable)]
    allow: Vec<String>,
    /// Make a diagnostic an error, or every warning (repeatable)
    #[arg(long, value_name = "CODE|warnings", value_delimiter = ',', value_parser = deniable)]
    deny: Vec<String>,
    /// What runs a Gatekeeper template that has both CEL and Rego
    #[arg(long, value_name = "cel|rego", default_value = "cel")]
    gatekeeper_engine: GatekeeperEngine,
}

/// Policies that have no error.
pub(crate) struct Compiled {
    pub(crate) code: String,
    /// The features of the generated project that the code needs.
    pub(crate) features: Vec<&'static str>,
}

impl Policies {
    /// The path `-` is standard input, which diagnostics call `name`.
    pub(crate) fn lint(&self, name: &Path) -> Vec<Diagnostic> {
        let input = |path: &PathBuf| match path == Path::new(STANDARD_INPUT) {
            true => Input::StandardInput(name.to_owned()),
            false => Input::Path(path.clone()),
        };
        driver::lint(&Vec::from_iter(self.paths.iter().map(input)), &self.settings.options()).diagnostics
    }

    /// Gives the generated Rust, after showing the diagnostics on standard error.
    pub(crate) fn compile(&self) -> Result<Compiled, Failure> {
        let (report, code) = driver::compile(&self.inputs(), &self.settings.options());
        show(&report.diagnostics);
        let code = code.ok_or_else(|| Failure::Errors(count(&report.diagnostics, Severity::Error)))?;
        let features = [report.needs_mutation.then_some("mutation"), report.needs_rego.then_some("rego")];
        Ok(Compiled { code, features: features.into_iter().flatten().collect() })
    }

    /// Gives the policies ready to run in this process, after showing the diagnostics on standard error.
    pub(crate) fn load(&self) -> Result<PolicySet, Failure> {
        let (report, set) = driver::load(&self.inputs(), &self.settings.options());
        show(&report.diagnostics);
        set.ok_or_else(|| Failure::Uncompiled(count(&report.diagnostics, Severity::Error)))
    }

    fn inputs(&self) -> Vec<Input> {
        self.paths.iter().cloned().map(Input::Path).chain(self.tests.iter().cloned().map(Input::Tests)).collect()
    }
}

impl Settings {
    pub(crate) fn describe(&self) -> String {
        format!("{} {:?} {:?} {:?}", self.kubernetes, self.allow, self.deny, self.gatekeeper_engine)
    }

    pub(crate) fn options(&self) -> Options {
        let Settings { kubernetes, allow, deny, gatekeeper_engine } = self.clone();
        Options { kubernetes, allow, deny, gatekeeper_engine, validates_crds: true, ..Options::default() }
    }
}

pub(crate) fn show(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| crate::tell(&render(diagnostic, &std::io::stderr())));
    crate::explain::pointer(diagnostics).iter().for_each(|line| crate::tell(line));
}

pub(crate) fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
}

/// The diagnostic with its excerpt and a final line break, in colour where `stream` shows that.
pub(crate) fn render(diagnostic: &Diagnostic, stream: &impl IsTerminal) -> String {
    format!("{}\n", if shows_color(stream) { diagnostic.render_colored() } else { diagnostic.render() }.trim_end())
}

fn shows_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none()
}

/// A mistyped path is a mistake in the command, with status 2, and no finding about policies.
pub(crate) fn existing(path: &str) -> std::io::Result<PathBuf> {
    std::fs::metadata(path).map(|_| path.into())
}

fn allowable(name: &str) -> Result<String, String> {
    Level::Allow.check(name).map(|()| name.to_owned())
}

fn deniable(name: &str) -> Result<String, String> {
    Level::Deny.check(name).map(|()| name.to_owned())
}
