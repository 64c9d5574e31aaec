//! `--baseline` and `--write-baseline`: known violations pass, and new ones fail.

mod entries;
mod known;
mod read;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use self::entries::{Entries, named};
use self::known::Known;
use super::identity::{Batch, Identified, Occurrence};
use super::input::Input;
use super::passes::Passes;
use crate::failure::Failure;
use crate::report::record::Finding;
use crate::report::{Rendered, Report, Style};

const API_VERSION: &str = "celadmit.dev/v1";
const KIND: &str = "Baseline";

const STOPPED: &str = "known to be refused by mutating admission, and so judged by no validating policy";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Let the violations in this file pass, and report those that are mended
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write every violation that fails to this file, and let them pass; --baseline is then not read
    #[arg(long, value_name = "FILE", conflicts_with = "with_object")]
    write_baseline: Option<PathBuf>,
}

pub(super) struct Baseline(Mode);

enum Mode {
    Reading(Known),
    Writing(Draft),
}

/// The baseline that this run will write.
struct Draft {
    /// As the user gave it.
    name: String,
    target: PathBuf,
    entries: Entries,
    has_errors: bool,
    has_objects: bool,
}

impl Arguments {
    pub(super) fn is_given(&self) -> bool {
        self.baseline.is_some() || self.write_baseline.is_some()
    }

    pub(super) fn open(&self) -> Result<Option<Baseline>, Failure> {
        let mode = match (&self.write_baseline, &self.baseline) {
            (Some(path), _) => Mode::Writing(Draft {
                name: path.display().to_string(),
                target: write::target(path)?,
                entries: Entries::default(),
                has_errors: false,
                has_objects: false,
            }),
            (None, Some(path)) => Mode::Reading(Known::new(read::read(path)?)),
            (None, None) => return Ok(None),
        };
        Ok(Some(Baseline(mode)))
    }
}

impl Baseline {
    /// Judges the input and reports on it. This thread alone sees the entries, in the order of the input. The result
    /// holds the closing notes.
    pub(super) fn check(
        mut self,
        passes: Passes<'_>,
        input: &Input,
        report: &mut Report,
        style: Style,
    ) -> Result<Rendered, Failure> {
        let (policies, choice) = (passes.policies, &passes.arguments.choice);
        let take = |batch: Batch| {
            let mut rendered = Rendered::default();
            batch.all.into_iter().for_each(|judged| self.take(judged, style, &mut rendered));
            report.add(rendered)
        };
        let mut said = passes.run(input, |batch: &mut Batch, record| batch.add(record, policies), take)?;
        match self.0 {
            Mode::Reading(known) => known.report_unused(choice, &mut said),
            Mode::Writing(draft) => draft.write(&mut said)?,
        }
        Ok(said)
    }

    fn take(&mut self, mut judged: Identified, style: Style, rendered: &mut Rendered) {
        let root = judged.record.rendered_from.as_deref().unwrap_or_default().replace('\\', "/");
        let root = root.trim_start_matches("./").trim_end_matches('/');
        let known = match &mut self.0 {
            Mode::Reading(known) => known.of(&judged, root, rendered),
            // A baseline with a merge conflict may lie among the manifests, and is about to be replaced.
            Mode::Writing(draft) if judged.object.is_none() && draft.is_at(&judged.record.file) => return,
            Mode::Writing(draft) => draft.add(&judged, root),
        };
        let failing = Vec::from_iter(known.into_iter().filter(|occurrence| occurrence.fails));
        rendered.count(["known violation", "known violations"], failing.len());
        if let Some(object) = judged.object.as_ref().filter(|_| judged.is_stopped && !failing.is_empty()) {
            rendered.name(STOPPED, object.to_string());
        }
        for position in Vec::from_iter(failing.iter().flat_map(|occurrence| &occurrence.positions).copied()) {
            judged.record.findings.get_mut(position).into_iter().for_each(Finding::excuse);
        }
        rendered.add(&judged.record, style);
    }
}

impl Draft {
    fn is_at(&self, file: &str) -> bool {
        fs::canonicalize(Path::new(file)).is_ok_and(|file| file == self.target)
    }

    /// Gives the occurrences that became entries.
    fn add<'i>(&mut self, judged: &'i Identified, root: &str) -> Vec<&'i Occurrence> {
        self.has_errors |= judged.record.findings.iter().any(Finding::is_error);
        let Some(object) = &judged.object else { return Vec::new() };
        self.has_objects = true;
        let failing = Vec::from_iter(judged.occurrences.iter().filter(|occurrence| occurrence.fails));
        if !failing.is_empty() || !root.is_empty() {
            let faults = self.entries.0.entry((object.clone(), root.into())).or_default();
            faults.extend(failing.iter().map(|occurrence| (occurrence.fault.clone(), 1)));
        }
        failing
    }

    fn write(self, said: &mut Rendered) -> Result<(), Failure> {
        let Draft { name, target, entries, has_errors, has_objects } = self;
        if has_errors || !has_objects {
            let why =
                if has_errors { "what could not be checked would be missing from it" } else { "it would be empty" };
            crate::tell(format_args!("error: the baseline {name} was not written, since {why}"));
            return Ok(());
        }
        let (entries, earlier) = (entries.with_short_overlays(), read::read(&target).ok());
        write::write(&target, &entries).map_err(|it| Failure::cannot(format_args!("write the baseline {name}"), it))?;
        let beyond = |other: &Entries| entries.beyond(other).map(|(.., count)| count).sum::<usize>();
        let total = beyond(&Entries::default());
        let mut note = format!("wrote {total} {} to {name}", if total == 1 { "entry" } else { "entries" });
        if let Some(earlier) = &earlier {
            let mut removed = 0;
            for (key, fault, count) in earlier.beyond(&entries) {
                said.name("taken out of the baseline", named(key, fault));
                removed += count;
            }
            note += &format!(": {} added, {removed} taken out", beyond(earlier));
        }
        said.note(note);
        Ok(())
    }
}
