//! The `explain` command: what a diagnostic's code means, with an example and its fix.

use celadmit_build::{Code, Diagnostic, driver};

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A code such as `unknown-field`; without one, all are listed
    #[arg(value_parser = known)]
    code: Option<Code>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    crate::print(&arguments.code.map_or_else(list, page))
}

/// The line that follows diagnostics shown as text, if there are any.
pub(crate) fn pointer(diagnostics: &[Diagnostic]) -> Option<String> {
    let gravest = diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity)?;
    Some(format!("For an example and its fix, run `celadmit explain {}`.", gravest.code))
}

fn list() -> String {
    let width = Code::ALL.iter().map(|code| code.name().len()).max().unwrap_or_default();
    let line = |code: &Code| format!("{:width$}  {:7}  {}\n", code.name(), code.severity().name(), code.summary());
    Code::ALL.iter().map(line).collect()
}

fn page(code: Code) -> String {
    let allowed = if code.is_allowable() { "can" } else { "cannot" };
    format!("{}[{code}], which {allowed} be allowed\n\n{}\n\n{}", code.severity(), code.summary(), code.explanation())
}

fn known(name: &str) -> Result<Code, String> {
    let names = Code::ALL.iter().copied().map(Code::name);
    Code::from_name(name).ok_or_else(|| format!("no diagnostic has this code; {}", driver::advice(name, names)))
}
