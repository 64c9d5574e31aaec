//! The `expand` command: prints the generated Rust.

use crate::failure::Failure;
use crate::policies::Policies;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    policies: Policies,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    crate::print(&arguments.policies.compile()?.code)
}
