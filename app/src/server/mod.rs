//! What the feature `server` adds: the commands that work with a cluster, and handlers.

pub(crate) mod audit;
mod client;
pub(crate) mod handler;
mod install;
mod live;
mod serve;

use std::process::ExitCode;

use celadmit::PolicySet;
use clap::Parser;

use self::handler::Handler;
use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Answer an API server's AdmissionReviews over HTTPS
    Serve(serve::Arguments),
    /// Print the objects that install this binary as a webhook
    Manifests(install::Arguments),
}

impl Command {
    pub(crate) fn run(&self, policies: &PolicySet, handlers: &[Handler]) -> Result<ExitCode, Failure> {
        match self {
            Command::Serve(arguments) => serve::run(policies, handlers, arguments),
            Command::Manifests(arguments) => install::run(policies, handlers, arguments),
        }
    }
}

/// Like [`main`](crate::main), with handlers that `serve` runs beside the policies and that `manifests` registers.
///
/// The other commands do not run handlers, and say so on standard error.
pub fn main_with(policies: PolicySet, handlers: impl IntoIterator<Item = Handler>) -> ExitCode {
    let handlers = Vec::from_iter(handlers);
    let command = crate::Command::parse();
    crate::exit_status(&policies, || {
        handler::validate(&handlers)?;
        let command = match &command {
            crate::Command::Webhook(command) => return command.run(&policies, &handlers),
            crate::Command::Judge(command) => command,
        };
        if !handlers.is_empty() {
            let names = Vec::from_iter(handlers.iter().map(|handler| &*handler.registration.name));
            crate::tell(format_args!("note: only `serve` runs handlers, so this leaves out {}", names.join(", ")));
        }
        command.run(&policies)
    })
}
