//! The `impact` command: what a change of policies would do to manifests.
//!
//! The input is opened once and judged twice. Records come in the same order each time, so an object is paired with
//! itself by its position, even if another has its name.

mod pairing;
mod versions;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitCode;

use celadmit::PolicySet;

use super::identity::{Batch, Identified};
use super::input::Input;
use super::passes::Passes;
use super::{Arguments, NO_OBJECT};
use crate::failure::{COULD_NOT_RUN, Failure};
use crate::offline::SetAside;
use crate::report::decision::Detail;
use crate::report::explain::Explain;
use crate::report::impact::{Comparison, Totals};
use crate::report::record::Finding;
use crate::report::{Format, Rendered, Report, Style};

/// A set of policies, and the paths that it was read from.
pub(crate) type Version<'a> = (&'a PolicySet, &'a [PathBuf]);

/// Counts the written objects. What `--pods` makes of one has its number and another kind, and may be missing on one
/// side.
#[derive(Default)]
struct Position(usize);

impl Position {
    fn of(&mut self, judged: &Identified) -> (usize, String) {
        let made = judged.record.subject.as_ref().filter(|subject| subject.workload.is_some());
        self.0 += usize::from(made.is_none());
        (self.0, made.map(|subject| subject.kind.clone()).unwrap_or_default())
    }
}

pub(crate) fn run(before: Version<'_>, after: Version<'_>, mut arguments: Arguments) -> Result<ExitCode, Failure> {
    if !matches!(arguments.format, Format::Text | Format::Json) {
        return Err(Failure::of("impact has only the formats text and json"));
    }
    if let Some(pipe) = arguments.cluster.pipe() {
        return Err(Failure(format!(
            "{} can be read only once, and impact reads it twice; use a file",
            pipe.display()
        )));
    }
    (arguments.compares, arguments.diff) = (true, true);
    let arguments = &arguments;
    let old_policies = &arguments.cluster.with_pod_security(before.0, arguments.pod_security)?;
    let new_policies = &arguments.cluster.with_pod_security(after.0, arguments.pod_security)?;
    let old_passes = passes([old_policies, new_policies], arguments, versions::of_new_policies(after.1, before.0))?;
    let new_passes = passes([new_policies, old_policies], arguments, versions::of_old_policies(before.1, after.1))?;
    let (input, said) = Input::open(arguments, new_policies)?;
    let mut earlier = findings(old_passes, &input)?;

    let style = Style::new(arguments.format).verbose(arguments.verbose);
    let mut report = Report::begin(style, new_policies)?.showing_mutations();
    report.add(said)?;
    let (mut position, mut totals) = (Position::default(), Totals::default());
    let take = |batch: Batch| {
        let mut rendered = Rendered::default();
        for after in &batch.all {
            let before = earlier.remove(&position.of(after));
            let comparison = Comparison {
                before: before.as_ref().map(|before| &before.record),
                after: &after.record,
                differences: pairing::differences(before.as_ref(), after),
                is_mutated_differently: before.as_ref().and_then(|before| before.mutated) != after.mutated,
            };
            rendered.compare(&comparison, style, &mut totals);
        }
        report.add(rendered)
    };
    let choice = new_passes.run(&input, |batch: &mut Batch, record| batch.add(record, new_policies), take)?;
    report.add(choice)?;
    if report.finish(new_policies, NO_OBJECT)? == ExitCode::from(COULD_NOT_RUN) {
        totals.is_incomplete = true;
    }
    totals.finish(style)
}

fn passes<'a>(
    [policies, other]: [&'a PolicySet; 2],
    arguments: &'a Arguments,
    set_aside: SetAside,
) -> Result<Passes<'a>, Failure> {
    let mut state = arguments.cluster.state(policies)?;
    state.set_aside = Some(set_aside);
    Ok(Passes {
        policies,
        compared: Some(other),
        arguments,
        detail: Detail { format: Format::Text, explain: Explain::Nothing },
        state,
    })
}

/// The records that have anything to compare, so that memory grows only with the findings.
fn findings(passes: Passes<'_>, input: &Input) -> Result<HashMap<(usize, String), Identified>, Failure> {
    let (policies, mut position, mut kept) = (passes.policies, Position::default(), HashMap::new());
    let take = |batch: Batch| {
        for mut judged in batch.all {
            let key = position.of(&judged);
            let has_error = judged.record.findings.iter().any(Finding::is_error);
            if has_error || !judged.occurrences.is_empty() || judged.mutated.is_some() {
                judged.record.verdict.iter_mut().for_each(|verdict| verdict.matched = Vec::new());
                kept.insert(key, judged);
            }
        }
        Ok(())
    };
    passes.run(input, |batch: &mut Batch, record| batch.add(record, policies), take)?;
    Ok(kept)
}
