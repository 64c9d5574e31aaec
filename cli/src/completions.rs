//! The `completions` command: prints a script through which a shell completes commands and options.

use clap_complete::Shell;

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "For bash, put `source <(celadmit completions bash)` in ~/.bashrc.")]
pub(crate) struct Arguments {
    /// The shell to complete for
    shell: Shell,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    // The generator panics when a write fails, so it gets a buffer and not a pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::interface(), "celadmit", &mut script);
    crate::print(&String::from_utf8_lossy(&script))
}
