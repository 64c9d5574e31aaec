//! The `config` command: prints the command lines that the configuration file stands for.

use std::path::PathBuf;

use celadmit_manifest::escape::visible;

use super::file::Configuration;
use super::merge::Line;
use super::paths::Base;
use super::{find, keys};
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "Prints a line for each of `lint`, `test` and `check` to which the file gives paths.")]
pub(crate) struct Arguments {
    /// The file to read [default: celadmit.yaml, here or in a parent folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Some(path) = arguments.config.clone().map_or_else(find::nearest, |named| Ok(Some(named)))? else {
        crate::tell("note: there is no configuration file here or in a parent folder");
        return Ok(());
    };
    let (interface, base) = (keys::interface(), Base::here()?);
    let configuration = Configuration::read(&path, &interface)?;
    crate::tell(&format!("note: using {}", configuration.name));
    let mut text = String::new();
    for command in keys::configured(&interface).filter(|command| command.get_name() != "impact") {
        let mut line = Line::default();
        configuration.settings(command).iter().try_for_each(|one| line.add_setting(one, &configuration, &base))?;
        if line.has_paths() {
            let words = Vec::from_iter(line.words().iter().map(|word| quoted(&visible(&word.to_string_lossy()))));
            text += &format!("celadmit {} {}\n", command.get_name(), words.join(" "));
        }
    }
    crate::print(&text)
}

/// As a POSIX shell needs it. A flag's name stays outside the quotes.
fn quoted(word: &str) -> String {
    let (flag, value) = word.split_at(word.find('=').filter(|_| word.starts_with("--")).map_or(0, |at| at + 1));
    format!("{flag}{}", shlex::try_quote(value).unwrap_or_default())
}
