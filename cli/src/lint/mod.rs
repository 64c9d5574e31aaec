//! The `lint` command: reports diagnostics, for people or for tools.

mod annotations;

use std::path::{Path, PathBuf};

use celadmit_build::{Code, Diagnostic, Severity};

use crate::failure::Failure;
use crate::policies::{self, Policies, STANDARD_INPUT};

/// What diagnostics call standard input.
const UNNAMED: &str = "<stdin>";

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths: clap::Arg| {
    paths.value_parser(path).help("YAML, JSON or Rego files, or folders of them; `-` is standard input")
}))]
pub(crate) struct Arguments {
    #[command(flatten)]
    policies: Policies,
    /// How to write the diagnostics to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Read standard input as this file: under its name, in its place, and as Rego if it ends in .rego
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With excerpts, as rustc does
    Text,
    /// One object a line
    Json,
    /// A SARIF 2.1.0 log
    Sarif,
    /// GitHub Actions annotations
    Github,
}

fn path(text: &str) -> std::io::Result<PathBuf> {
    if text == STANDARD_INPUT { Ok(text.into()) } else { policies::existing(text) }
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { policies, stdin_filename, .. } = arguments;
    if stdin_filename.is_some() && !policies.paths.contains(&STANDARD_INPUT.into()) {
        return Err(Failure::Stopped("--stdin-filename needs `-` among the paths".into()));
    }
    let diagnostics = policies.lint(stdin_filename.as_deref().unwrap_or(Path::new(UNNAMED)));
    let each = |write: fn(&Diagnostic) -> String| -> String {
        diagnostics.iter().map(|diagnostic| write(diagnostic) + "\n").collect()
    };
    crate::print(&match arguments.format {
        Format::Text => {
            let pointer = crate::explain::pointer(&diagnostics).map(|line| line + "\n");
            each(|diagnostic| policies::render(diagnostic, &std::io::stdout())) + &pointer.unwrap_or_default()
        }
        Format::Json => each(Diagnostic::to_json),
        Format::Github => annotations::github(&diagnostics),
        Format::Sarif => annotations::sarif(&diagnostics),
    })?;
    if diagnostics.iter().any(|found| found.code == Code::InvalidDocument && found.file.as_deref() == Some(UNNAMED)) {
        crate::tell("note: standard input is read as YAML or JSON; for Rego, add `--stdin-filename NAME.rego`");
    }
    match policies::count(&diagnostics, Severity::Error) {
        0 => Ok(()),
        errors => Err(Failure::Errors(errors)),
    }
}
