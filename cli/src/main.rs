//! The `celadmit` command: lints admission policies, runs them on manifests and suites, and builds them into a binary.

mod build;
mod completions;
mod config;
mod eval;
mod expand;
mod explain;
mod failure;
mod impact;
mod judge;
mod lint;
mod new;
mod policies;
mod warnings;

use std::io::Write;
use std::process::ExitCode;

use celadmit_manifest::escape::visible;
use clap::error::ContextValue;
use clap::{ArgMatches, FromArgMatches, Subcommand};

use crate::config::Refusal;
use crate::failure::Failure;

/// The commands about policies themselves. `judge` adds those that give verdicts.
#[derive(Subcommand)]
enum Command {
    /// Write a working policy, its binding and a test suite
    New(new::Arguments),
    /// Report the mistakes in policies
    Lint(lint::Arguments),
    /// Print the value of a CEL expression as JSON
    Eval(eval::Arguments),
    /// Explain a diagnostic's code, with an example and its fix
    Explain(explain::Arguments),
    /// Print the Rust that policies compile to
    Expand(expand::Arguments),
    /// Compile policies to an admission binary (needs cargo)
    Build(build::Arguments),
    /// Check celadmit.yaml, and print the command lines that it stands for
    Config(config::show::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

fn interface() -> clap::Command {
    config::with_flags(Command::augment_subcommands(
        clap::Command::new("celadmit").subcommands(judge::commands()).subcommand(impact::command()),
    ))
    .version(env!("CARGO_PKG_VERSION"))
    .about("Compiles Kubernetes admission policies to native validators")
    .long_about(None)
    .after_help("Exit status: 0 passed, 1 denied or failed, 2 could not run.")
    .subcommand_required(true)
    .arg_required_else_help(true)
}

fn main() -> ExitCode {
    if let Some(status) = build::wrapper::run() {
        return status;
    }
    let matches = match config::matches() {
        Ok(matches) => matches,
        Err(Refusal::Usage(error, tip)) => return usage(&error, tip),
        Err(Refusal::Failed(failure)) => return failed(failure),
    };
    let outcome = match matches.subcommand() {
        Some((name, arguments)) if judge::COMMANDS.contains(&name) => judge::run(name, arguments, &matches),
        Some((impact::NAME, arguments)) => impact::run(arguments),
        _ => run(parsed(&matches)),
    };
    outcome.unwrap_or_else(failed)
}

fn failed(failure: Failure) -> ExitCode {
    tell(&format!("error: {failure}"));
    failure.status()
}

/// Shows help or a mistake in the arguments. clap would quote a mistaken one as it is, and a glob can bring any name.
fn usage(error: &clap::Error, tip: Option<String>) -> ExitCode {
    if !error.use_stderr() {
        error.exit();
    }
    let mut text = error.to_string();
    for (_, value) in error.context() {
        if let ContextValue::String(given) = value {
            text = text.replace(given, &visible(given));
        }
    }
    tell(text.trim_end());
    tip.iter().for_each(|tip| tell(&format!("\n{tip}")));
    ExitCode::from(2)
}

fn parsed<T: FromArgMatches>(matches: &ArgMatches) -> T {
    T::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

fn run(command: Command) -> Result<ExitCode, Failure> {
    let done = match command {
        Command::Eval(arguments) => return eval::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Expand(arguments) => expand::run(&arguments),
        Command::Build(arguments) => build::run(&arguments),
        Command::Config(arguments) => config::show::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    done.map(|()| ExitCode::SUCCESS)
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a command's result to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()).and_then(|()| std::io::stdout().flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Stopped(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn our_options_and_the_binarys_do_not_collide() {
        super::interface().debug_assert();
    }
}
