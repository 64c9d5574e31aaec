//! `--render`: puts what the user's own tools make of overlays and charts in the place of their files.

pub(super) mod helm;
mod kustomize;
pub(super) mod origins;
pub(super) mod scopes;
mod tool;

use std::path::PathBuf;

use celadmit_manifest::document::Document;

use self::origins::Origins;
use super::parallel;
use super::sources::{Entry, Found, Source, Sources};
use crate::failure::Failure;
use crate::report::record::Record;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Run your kustomize (or kubectl) and helm on overlays and charts, and check what they print
    #[arg(long)]
    render: bool,
    /// Passed to kustomize; Flux builds with LoadRestrictionsNone
    #[arg(long, value_name = "RULE", value_parser = ["LoadRestrictionsRootOnly", "LoadRestrictionsNone"])]
    load_restrictor: Option<String>,
    #[command(flatten)]
    helm: helm::Arguments,
}

/// What a tool made of one overlay or chart.
pub(super) struct Rendering {
    /// The name that its findings give.
    root: String,
    /// Where a finding points if its origin is unknown.
    file: String,
    text: Vec<u8>,
    origins: Box<dyn Origins>,
}

/// A rendering, or the one error that stands for it.
type Outcome = Result<Rendering, Box<Record>>;
type Job = Box<dyn FnOnce() -> Outcome + Send>;

/// Takes the files of overlays and charts out of `found`, and renders each of these once.
pub(super) fn expand(
    found: &mut Found,
    named: &[PathBuf],
    arguments: &Arguments,
    target: helm::Target<'_>,
) -> Result<(Vec<Rendering>, Vec<Record>), Failure> {
    let (mut jobs, inflated) = kustomize::jobs(found, named, arguments);
    jobs.extend(helm::jobs(found, named, &inflated, arguments, target)?);
    let (mut renderings, mut errors) = (Vec::new(), Vec::new());
    if !jobs.is_empty() {
        let keep = |outcome: Outcome| {
            match outcome {
                Ok(rendering) if rendering.is_empty() => {
                    found.said.name("overlays or charts that rendered no object", rendering.root);
                }
                Ok(rendering) => renderings.push(rendering),
                Err(record) => errors.push(*record),
            }
            Ok(())
        };
        parallel::in_order(jobs.into_iter(), |job: Job, (): &mut ()| job(), keep)?;
    }
    Ok((renderings, errors))
}

impl Rendering {
    /// helm prints the comments of a template that gives nothing else.
    fn is_empty(&self) -> bool {
        let mut lines = self.text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
        lines.all(|line| matches!(line, [] | [b'#', ..] | b"---"))
    }

    pub(super) fn sources(&self) -> Sources {
        Sources::new(vec![Entry::Ready(Source::spool(self.root.clone(), Ok(self.text.as_slice())))])
    }

    /// Makes a record on one of its objects point at the repository's files.
    pub(super) fn relocate(&self, record: &mut Record, document: &Document) {
        origins::relocate(record, document, &*self.origins, Some(&self.file));
        record.rendered_from = Some(self.root.clone());
    }

    /// Does the same for a record on text that gave no object.
    pub(super) fn relocate_unread(&self, record: &mut Record) {
        if record.rendered_from.is_none() {
            (record.file, record.line, record.rendered_from) = (self.file.clone(), None, Some(self.root.clone()));
            record.findings.iter_mut().for_each(|finding| finding.line = None);
        }
    }
}
