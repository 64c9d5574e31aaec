//! The `lint` command: reports diagnostics, for people or for tools.

mod annotations;

use celadmit_build::{Diagnostic, Severity};

use crate::failure::Failure;
use crate::policies::{self, Policies};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    policies: Policies,
    /// How to write the diagnostics to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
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

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let diagnostics = arguments.policies.lint();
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
    match policies::count(&diagnostics, Severity::Error) {
        0 => Ok(()),
        errors => Err(Failure::Errors(errors)),
    }
}
