use std::process::ExitCode;
#[derive(clap::Args)]
pub(crate) struct Arguments {}
pub(crate) fn run(_: &celadmit::PolicySet, _: &Arguments) -> Result<ExitCode, crate::failure::Failure> { Ok(ExitCode::from(2)) }
