//! The arguments that name policies and say how to compile them, which every command takes.

use std::io::IsTerminal;
use std::path::PathBuf;

use celadmit_build::driver::{self, Input, Level, Options, Report};
use celadmit_build::{Diagnostic, Severity};
use celadmit_manifest::schema::Version;

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Policies {
    /// YAML or JSON files, or folders of them
    #[arg(required = true, value_name = "PATH", value_parser = existing)]
    paths: Vec<PathBuf>,
    /// The Kubernetes version whose schemas and CEL library apply
    #[arg(long, value_name = "1.N", default_value_t = Options::default().kubernetes)]
    kubernetes: Version,
    /// Turn off a diagnostic, or each one that can be (repeatable)
    #[arg(long, value_name = "CODE|all", value_delimiter = ',', value_parser = allowable)]
    allow: Vec<String>,
    /// Make a diagnostic an error, or every warning (repeatable)
    #[arg(long, value_name = "CODE|warnings", value_delimiter = ',', value_parser = deniable)]
    deny: Vec<String>,
}

impl Policies {
    pub(crate) fn lint(&self) -> Vec<Diagnostic> {
        driver::lint(&self.inputs(), &self.options()).diagnostics
    }

    /// Gives the generated Rust, after showing the diagnostics on standard error.
    pub(crate) fn compile(&self) -> Result<String, Failure> {
        let (report, code): (Report, Option<String>) = driver::compile(&self.inputs(), &self.options());
        for diagnostic in &report.diagnostics {
            crate::tell(&render(diagnostic, &std::io::stderr()));
        }
        if let Some(pointer) = crate::explain::pointer(&report.diagnostics) {
            crate::tell(&pointer);
        }
        code.ok_or_else(|| Failure::Errors(count(&report.diagnostics, Severity::Error)))
    }

    pub(crate) fn describe_options(&self) -> String {
        format!("{} {:?}", self.kubernetes, self.allow)
    }

    fn inputs(&self) -> Vec<Input> {
        self.paths.iter().cloned().map(Input::Path).collect()
    }

    fn options(&self) -> Options {
        Options { kubernetes: self.kubernetes, allow: self.allow.clone(), deny: self.deny.clone() }
    }
}

pub(crate) fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics.iter().filter(|diagnostic: &&Diagnostic| diagnostic.severity == severity).count()
}

/// The diagnostic with its excerpt and a final line break, in colour where `stream` shows that.
pub(crate) fn render(diagnostic: &Diagnostic, stream: &impl IsTerminal) -> String {
    let colored: bool = stream.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    format!("{}\n", if colored { diagnostic.render_colored() } else { diagnostic.render() }.trim_end())
}

/// A mistyped path is a mistake in the command, with status 2, and no finding about policies.
fn existing(path: &str) -> std::io::Result<PathBuf> {
    std::fs::metadata(path).map(|_: std::fs::Metadata| path.into())
}

fn allowable(name: &str) -> Result<String, String> {
    Level::Allow.check(name).map(|()| name.to_owned())
}

fn deniable(name: &str) -> Result<String, String> {
    Level::Deny.check(name).map(|()| name.to_owned())
}
