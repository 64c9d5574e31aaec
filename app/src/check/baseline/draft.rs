//! `--write-baseline`: gathers a run's faults, and says how they differ from those of the file that they replace.

use std::fs;
use std::path::{Path, PathBuf};

use super::entries::{Entries, named};
use super::{read, write};
use crate::check::identity::{Fault, Identified, Occurrence};
use crate::failure::Failure;
use crate::report::Rendered;
use crate::report::record::Finding;

/// The baseline that this run will write.
pub(super) struct Draft {
    /// As the user gave it.
    name: String,
    target: PathBuf,
    /// What the file holds now, if that can be read.
    earlier: Option<Entries>,
    entries: Entries,
    has_errors: bool,
    has_objects: bool,
}

impl Draft {
    /// `is_narrowed` says that policies are left out, whose entries must then be read from the file.
    pub(super) fn open(path: &Path, is_narrowed: bool) -> Result<Self, Failure> {
        let (name, target) = (path.display().to_string(), write::target(path)?);
        let earlier = read::read(path).ok();
        if is_narrowed && earlier.is_none() && fs::metadata(path).is_ok_and(|file| file.len() > 0) {
            return Err(Failure(format!(
                "the baseline {name} cannot be read, so the entries of the policies that are left out would be lost; \
                 mend it, delete it, or run without --policy and --skip-policy"
            )));
        }
        Ok(Draft { name, target, earlier, entries: Entries::default(), has_errors: false, has_objects: false })
    }

    pub(super) fn is_at(&self, file: &str) -> bool {
        fs::canonicalize(file).is_ok_and(|file| file == self.target)
    }

    /// Gives the occurrences that became entries.
    pub(super) fn add<'i>(&mut self, judged: &'i Identified, root: &str) -> Vec<&'i Occurrence> {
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

    pub(super) fn write(self, is_left_out: impl Fn(&Fault) -> bool, said: &mut Rendered) -> Result<(), Failure> {
        let Draft { name, target, earlier, entries, has_errors, has_objects } = self;
        if has_errors || !has_objects {
            let why =
                if has_errors { "what could not be checked would be missing from it" } else { "it would be empty" };
            crate::tell(format_args!("error: the baseline {name} was not written, since {why}"));
            return Ok(());
        }
        let (mut entries, mut kept) = (entries.with_short_overlays(), 0);
        for (key, faults) in earlier.iter().flat_map(|earlier| &earlier.0) {
            for (fault, count) in faults.iter().filter(|(fault, _)| is_left_out(fault)) {
                entries.0.entry(key.clone()).or_default().push((fault.clone(), *count));
                kept += count;
            }
        }
        let entries = entries.sorted();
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
        if kept > 0 {
            note += &format!(", {kept} kept for policies that were left out");
        }
        said.note(note);
        Ok(())
    }
}
