//! The `celadmit` command: lints admission policies, shows their Rust, and builds them into a binary.

mod build;
mod expand;
mod explain;
mod failure;
mod lint;
mod policies;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::failure::Failure;

/// Compiles Kubernetes admission policies to native validators
#[derive(Parser)]
#[command(
    name = "celadmit",
    version,
    after_help = "Exit status: 0 passed, 1 the policies have errors, 2 could not run."
)]
enum Command {
    /// Report the mistakes in policies
    Lint(lint::Arguments),
    /// Explain a diagnostic's code, with an example and its fix
    Explain(explain::Arguments),
    /// Print the Rust that policies compile to
    Expand(expand::Arguments),
    /// Compile policies to an admission binary (needs cargo)
    Build(build::Arguments),
}

fn main() -> ExitCode {
    let outcome: Result<(), Failure> = match Command::parse() {
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Expand(arguments) => expand::run(&arguments),
        Command::Build(arguments) => build::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(&format!("error: {failure}"));
            failure.status()
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a command's result to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()).and_then(|()| std::io::stdout().flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::Output(cause)),
        _ => Ok(()),
    }
}
