//! The arguments that name policies and say how to compile them, which every command takes.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use celadmit::PolicySet;
use celadmit_build::driver::{self, GatekeeperEngine, Input, Level, Options};
use celadmit_build::{Code, Diagnostic, Severity};
use celadmit_manifest::escape::visible;
use celadmit_manifest::schema::Version;

use crate::failure::Failure;
use crate::warnings;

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
    /// Enforce the deny, violation and warn rules of this Rego package on each document, as conftest does (repeatable)
    #[arg(long, value_name = "PACKAGE|all", value_delimiter = ',')]
    conftest: Vec<String>,
    /// A YAML or JSON file, or a folder of them, for those rules to read under `data` (repeatable)
    #[arg(long, value_name = "PATH", requires = "conftest")]
    data: Vec<PathBuf>,
    /// For the commands that compare findings by their fields.
    #[arg(skip)]
    pub(crate) blames_every_clause: bool,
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
            false => self.input(path),
        };
        driver::lint(&Vec::from_iter(self.paths.iter().map(input)), &self.settings.options()).diagnostics
    }

    /// Gives the generated Rust, after showing the diagnostics on standard error.
    pub(crate) fn compile(&self) -> Result<Compiled, Failure> {
        self.settings.refuse_conftest()?;
        let (report, code) = driver::compile(&self.inputs(), &self.settings.options());
        show(&report.diagnostics);
        let code = code.ok_or_else(|| Failure::Errors(count(&report.diagnostics, Severity::Error)))?;
        let features = [
            report.needs_kyverno.then_some("kyverno"),
            report.needs_mutation.then_some("mutation"),
            report.needs_rego.then_some("rego"),
        ];
        Ok(Compiled { code, features: features.into_iter().flatten().collect() })
    }

    /// Gives the policies ready to run in this process, after showing the errors and summing up the warnings on
    /// standard error.
    pub(crate) fn load(&self) -> Result<PolicySet, Failure> {
        self.load_noting(None)
    }

    /// As `load`, for a command that speaks of the warnings of one code itself.
    pub(crate) fn load_noting(&self, noted: Option<Code>) -> Result<PolicySet, Failure> {
        let (report, set) = driver::load(&self.inputs(), &self.settings.options());
        // `lint` would not show a warning about the Rego of a test.
        let is_linted =
            |file: &str| self.tests.is_empty() || self.paths.iter().any(|path| Path::new(file).starts_with(path));
        let is_summed =
            |own: &&Diagnostic| own.severity == Severity::Warning && own.file.as_deref().is_some_and(is_linted);
        let (summed, whole): (Vec<_>, Vec<_>) = report.diagnostics.iter().partition(is_summed);
        warnings::summary(&summed, &self.lint_command(), noted).iter().for_each(|line| crate::tell(line));
        show(&Vec::from_iter(whole.into_iter().cloned()));
        set.ok_or_else(|| Failure::Uncompiled(count(&report.diagnostics, Severity::Error)))
    }

    /// The command that shows the same diagnostics, as a shell takes it.
    fn lint_command(&self) -> String {
        let Settings { kubernetes, allow, gatekeeper_engine, conftest, data, .. } = &self.settings;
        let mut words = vec!["celadmit lint".to_owned()];
        for path in self.paths.iter().map(|path| visible(&path.to_string_lossy())) {
            words.push(shlex::try_quote(&path).map(String::from).unwrap_or_default());
        }
        words.extend((*kubernetes != Options::default().kubernetes).then(|| format!("--kubernetes {kubernetes}")));
        words.extend((!allow.is_empty()).then(|| format!("--allow {}", allow.join(","))));
        words.extend((*gatekeeper_engine == GatekeeperEngine::Rego).then(|| "--gatekeeper-engine rego".into()));
        words.extend((!conftest.is_empty()).then(|| format!("--conftest {}", visible(&conftest.join(",")))));
        for path in data.iter().map(|path| visible(&path.to_string_lossy())) {
            words.push(format!("--data {}", shlex::try_quote(&path).unwrap_or_default()));
        }
        words.join(" ")
    }

    fn input(&self, path: &Path) -> Input {
        if self.settings.conftest.is_empty() { Input::Path(path.into()) } else { Input::Library(path.into()) }
    }

    fn inputs(&self) -> Vec<Input> {
        self.paths.iter().map(|path| self.input(path)).chain(self.tests.iter().cloned().map(Input::Tests)).collect()
    }
}

impl Settings {
    pub(crate) fn describe(&self) -> String {
        format!("{} {:?} {:?} {:?}", self.kubernetes, self.allow, self.deny, self.gatekeeper_engine)
    }

    /// For the commands that deal with a cluster's requests or objects.
    pub(crate) fn refuse_conftest(&self) -> Result<(), Failure> {
        const WHY: &str = "--conftest is only for check, impact, test and lint: conftest's rules judge files as they were \
                           written, which no cluster sends; for admission, put the Rego in a ConstraintTemplate";
        if self.conftest.is_empty() { Ok(()) } else { Err(Failure::Stopped(WHY.into())) }
    }

    pub(crate) fn without_warnings(self) -> Self {
        Settings { allow: vec!["all".into()], deny: Vec::new(), ..self }
    }

    pub(crate) fn options(&self) -> Options {
        let Settings { kubernetes, allow, deny, gatekeeper_engine, conftest, data, blames_every_clause } = self.clone();
        Options {
            conftest,
            data,
            kubernetes,
            allow,
            deny,
            gatekeeper_engine,
            blames_every_clause,
            validates_crds: true,
            ..Options::default()
        }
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
