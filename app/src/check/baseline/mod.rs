//! `--baseline` and `--write-baseline`: known violations pass, and new ones fail.

mod draft;
mod entries;
mod known;
mod read;
mod write;

use std::path::PathBuf;

use self::draft::Draft;
use self::known::Known;
use super::choice;
use super::identity::{Batch, Fault, Identified};
use super::input::Input;
use super::passes::Passes;
use crate::failure::Failure;
use crate::report::record::Finding;
use crate::report::{Rendered, Report, Style};

const API_VERSION: &str = "celadmit.dev/v1";
const KIND: &str = "Baseline";

const STOPPED: &str = "known to be refused by mutating admission, and so judged by no validating policy";
const VAGUE: &str = "policies whose known violations go by their message, so that the same one for another field or \
                     container passes too (an admission binary names no fields, and the celadmit command names most)";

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

impl Arguments {
    pub(super) fn is_given(&self) -> bool {
        self.baseline.is_some() || self.write_baseline.is_some()
    }

    pub(super) fn open(&self, choice: &choice::Arguments) -> Result<Option<Baseline>, Failure> {
        let mode = match (&self.write_baseline, &self.baseline) {
            (Some(path), _) => Mode::Writing(Draft::open(path, choice.is_narrowed())?),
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
        let left_out = choice.left_out(policies, &said);
        let is_left_out =
            |fault: &Fault| !fault.policy.starts_with("celadmit/") && left_out(&fault.policy, &fault.binding);
        match self.0 {
            Mode::Reading(known) => known.report_unused(is_left_out, &mut said),
            Mode::Writing(draft) => draft.write(is_left_out, &mut said)?,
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
        for occurrence in failing.iter().filter(|occurrence| occurrence.is_vague) {
            rendered.name(VAGUE, occurrence.fault.policy.clone());
        }
        for position in Vec::from_iter(failing.iter().flat_map(|occurrence| &occurrence.positions).copied()) {
            judged.record.findings.get_mut(position).into_iter().for_each(Finding::excuse);
        }
        rendered.add(&judged.record, style);
    }
}
