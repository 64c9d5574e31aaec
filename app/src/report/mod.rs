//! The reports of `check` and `audit`. Workers render records as they come; one thread writes them in order.

#[doc(hidden)]
pub mod annotation;
pub(crate) mod assumptions;
mod by_policy;
pub(crate) mod decision;
mod deployers;
pub(crate) mod evidence;
pub(crate) mod explain;
pub(crate) mod fail_on;
pub(crate) mod impact;
mod json;
pub(crate) mod junit;
pub(crate) mod mutation;
mod notes;
mod progress;
pub(crate) mod record;
mod rules;
pub(crate) mod secrets;
#[cfg_attr(not(feature = "snippets"), path = "without_snippets.rs")]
mod snippet;
mod tally;
mod text;
mod unevaluated;

use std::fs::File;
use std::io::{self, IsTerminal, Seek, Write};
use std::process::ExitCode;

use celadmit::PolicySet;

use self::annotation::{github, sarif};
use self::progress::Progress;
use self::record::Record;
pub(crate) use self::tally::Counted;
use self::tally::Tally;
use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Junit,
    Sarif,
    Github,
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    format: Format,
    /// Whether standard output takes colour.
    colour: bool,
    /// Whether the closing notes name all that they count, and even a small run gets its table.
    is_verbose: bool,
}

impl Style {
    pub(crate) fn new(format: Format) -> Self {
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Style { format, colour: format == Format::Text && !declined && io::stdout().is_terminal(), is_verbose: false }
    }

    pub(crate) fn verbose(self, is_verbose: bool) -> Self {
        Style { is_verbose, ..self }
    }
}

/// The results of one batch.
#[derive(Default)]
pub(crate) struct Rendered {
    output: String,
    errors: String,
    tally: Tally,
}

impl Rendered {
    /// Adds to a count in the summary line.
    pub(crate) fn count(&mut self, what: Counted, count: usize) {
        self.tally.add(what, count);
    }

    /// Adds a name to the closing note that begins with `what`.
    pub(crate) fn name(&mut self, what: &'static str, name: String) {
        self.tally.notes.name(what, name);
    }

    /// Notes a policy that `--policy` or `--skip-policy` keeps from running.
    pub(crate) fn left_out(&mut self, policy: &'static str, is_mutating: bool) {
        self.tally.notes.left_out.insert((policy, is_mutating));
        self.count(["policy left out", "policies left out"], 1);
    }

    pub(crate) fn has_left_out(&self, policy: &'static str, is_mutating: bool) -> bool {
        self.tally.notes.left_out.contains(&(policy, is_mutating))
    }

    /// Notes a policy that has no binding, or a template that has no constraint.
    pub(crate) fn unbound(&mut self, policy: &'static str, is_mutating: bool) {
        self.tally.notes.unbound.insert((policy, is_mutating));
        self.count(["policy not bound", "policies not bound"], 1);
    }

    /// Adds a closing note.
    pub(crate) fn note(&mut self, sentence: String) {
        self.tally.notes.sentences.push(sentence);
    }

    pub(crate) fn add(&mut self, record: &Record, style: Style) {
        self.tally.count(record);
        match style.format {
            _ if record.is_skipped => {}
            Format::Text => text::record(record, style.colour, &mut self.output),
            Format::Json => json::record(record, &mut self.output),
            Format::Junit => junit::record(record, &mut self.output),
            Format::Sarif => record.annotations().zip(&record.findings).for_each(|(found, finding)| {
                let write = if finding.is_known() { sarif::known_result } else { sarif::result };
                write(&found, &mut self.output);
            }),
            // The log shows annotations, so errors need no second mention.
            Format::Github => {
                let new = record.annotations().zip(&record.findings).filter(|(_, finding)| !finding.is_known());
                return new.for_each(|(found, _)| github::command(&found, &mut self.output));
            }
        }
        for error in record.findings.iter().filter(|finding| finding.is_error()) {
            text::finding(record, error, false, &mut self.errors);
        }
    }
}

pub(crate) struct Report {
    style: Style,
    tally: Tally,
    progress: Progress,
    /// JUnit's counts stand before its cases, which wait here.
    held: Option<File>,
    /// SARIF's opening, which waits so that a mistake in the options leaves no half of a log.
    opening: Option<String>,
    is_empty: bool,
}

impl Report {
    pub(crate) fn begin(style: Style, policies: &PolicySet) -> Result<Self, Failure> {
        let opening = (style.format == Format::Sarif).then(|| sarif::opening(&rules::all(policies)));
        let held = (style.format == Format::Junit).then(tempfile::tempfile).transpose().map_err(temporary)?;
        Ok(Report { style, tally: Tally::default(), progress: Progress::new(), held, opening, is_empty: true })
    }

    /// Says that the mutating policies run, so that those which match nothing are noted.
    pub(crate) fn showing_mutations(mut self) -> Self {
        self.tally.notes.mutates = true;
        self
    }

    pub(crate) fn add(&mut self, rendered: Rendered) -> Result<(), Failure> {
        if !rendered.output.is_empty() || !rendered.errors.is_empty() {
            self.progress.clear();
        }
        self.write(&rendered.output)?;
        let _ = io::stderr().write_all(rendered.errors.as_bytes());
        self.tally.merge(rendered.tally);
        self.progress.show(self.tally.checked() + self.tally.errors);
        Ok(())
    }

    fn write(&mut self, mut output: &str) -> Result<(), Failure> {
        if let Some(opening) = self.opening.take_if(|_| !output.is_empty()) {
            print(&opening)?;
        }
        if !output.is_empty() && std::mem::take(&mut self.is_empty) && self.style.format == Format::Sarif {
            output = output.trim_start_matches(',');
        }
        match &mut self.held {
            Some(file) => file.write_all(output.as_bytes()).map_err(temporary),
            None => print(output),
        }
    }

    /// Reports what was assumed or not evaluated as results where the format allows. Returns it as text for the summary.
    fn assumptions(&mut self) -> Result<String, Failure> {
        let (mut results, mut lines) = (String::new(), String::new());
        for warning in self.tally.assumed.warnings().into_iter().chain(self.tally.unevaluated.warnings()) {
            match self.style.format {
                Format::Sarif => warning.annotations().for_each(|found| sarif::result(&found, &mut results)),
                Format::Github => warning.annotations().for_each(|found| github::command(&found, &mut results)),
                Format::Text | Format::Json | Format::Junit => text::record(&warning, self.style.colour, &mut lines),
            }
        }
        self.write(&results)?;
        Ok(lines)
    }

    /// `if_empty` says why there was nothing to check.
    pub(crate) fn finish(mut self, policies: &PolicySet, if_empty: &str) -> Result<ExitCode, Failure> {
        self.progress.clear();
        let notes = self.tally.notes.all(policies, self.tally.checked() > 0, self.style.is_verbose);
        let assumed = self.assumptions()?;
        if let Some(mut file) = self.held {
            print(&junit::opening(&self.tally))?;
            file.rewind().map_err(temporary)?;
            io::copy(&mut file, &mut io::stdout().lock()).map_err(Failure::output)?;
            print(&junit::closing(&assumed))?;
        } else if self.style.format == Format::Sarif {
            print(&self.opening.unwrap_or_default())?;
            print(&sarif::closing(self.tally.errors == 0 && self.tally.checked() > 0, &notes))?;
        }
        let summary = assumed + &text::summary(&self.tally, &notes, self.style);
        if self.tally.checked() + self.tally.errors == 0 {
            // What was skipped may be why.
            let _ = io::stderr().write_all(text::notes(&notes, false).as_bytes());
            crate::tell(format_args!("error: nothing to check: {if_empty}"));
        } else if self.style.format == Format::Text {
            print(&summary)?;
        } else {
            let _ = io::stderr().write_all(summary.as_bytes());
        }
        Ok(self.tally.status())
    }
}

fn temporary(cause: io::Error) -> Failure {
    Failure::cannot("use a temporary file", cause)
}

fn print(text: &str) -> Result<(), Failure> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()).map_err(Failure::output)
}
