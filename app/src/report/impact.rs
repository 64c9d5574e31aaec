//! The report of `impact`: a line for each finding that differs, and the number of objects of each fate.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::process::ExitCode;

use celadmit_manifest::escape::push_json;
use serde_json::{Value, json};

use super::annotation::Level;
use super::record::{Cause, Finding, Record};
use super::text::{self, CYAN, GREEN, RED, YELLOW};
use super::{Format, Rendered, Style, print};
use crate::failure::{COULD_NOT_RUN, Failure};

/// One object under the old and the new policies.
pub(crate) struct Comparison<'a> {
    /// Absent if the old policies found and changed nothing.
    pub(crate) before: Option<&'a Record>,
    pub(crate) after: &'a Record,
    pub(crate) differences: Vec<Difference<'a>>,
    pub(crate) is_mutated_differently: bool,
}

/// A finding that came, went, or has another action or message.
pub(crate) struct Difference<'a> {
    pub(crate) before: Option<&'a Finding>,
    pub(crate) after: Option<&'a Finding>,
}

/// The gravest thing that the change does to an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    NewlyDenied,
    NewlyPasses,
    DeniedForMore,
    DeniedForLess,
    Warnings,
    Mutations,
    Reworded,
    Unchanged,
    NotCompared,
}

impl Fate {
    /// Its name in JSON, and what the summary says after the number.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Fate::NewlyDenied => ("newly-denied", "newly denied"),
            Fate::NewlyPasses => ("newly-passes", "newly passing"),
            Fate::DeniedForMore => ("denied-for-more", "denied already and for a new reason"),
            Fate::DeniedForLess => ("denied-for-less", "still denied for fewer reasons"),
            Fate::Warnings => ("warnings", "with other warnings or audits"),
            Fate::Mutations => ("mutations", "mutated differently"),
            Fate::Reworded => ("reworded", "with only other messages"),
            Fate::Unchanged => ("unchanged", "unchanged"),
            Fate::NotCompared => ("not-compared", "not compared"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    objects: BTreeMap<Fate, usize>,
    pub(crate) is_incomplete: bool,
}

impl Difference<'_> {
    fn levels(&self) -> [Option<Level>; 2] {
        [self.before, self.after].map(|finding| finding.map(Finding::level))
    }

    fn is_reworded(&self) -> bool {
        self.levels()[0] == self.levels()[1]
    }

    fn starts_to_fail(&self) -> bool {
        !self.is_reworded() && self.after.is_some_and(Finding::fails)
    }

    fn ceases_to_fail(&self) -> bool {
        !self.is_reworded() && self.before.is_some_and(Finding::fails)
    }
}

impl Comparison<'_> {
    fn errors(&self) -> Vec<(&Record, &Finding)> {
        // What cannot be read fails alike on both sides, and is said once.
        let both = [Some(self.after), self.before].into_iter().flatten();
        let errors = both.map(|own| Vec::from_iter(own.findings.iter().filter(|it| it.is_error()).map(|it| (own, it))));
        errors.into_iter().find(|errors| !errors.is_empty()).unwrap_or_default()
    }

    fn fate(&self) -> Fate {
        let any = |test: fn(&Difference<'_>) -> bool| self.differences.iter().any(test);
        match (self.before.is_some_and(Record::fails), self.after.fails()) {
            _ if !self.errors().is_empty() => Fate::NotCompared,
            (false, true) => Fate::NewlyDenied,
            (true, false) => Fate::NewlyPasses,
            _ if any(|own| own.starts_to_fail()) => Fate::DeniedForMore,
            _ if any(|own| own.ceases_to_fail()) => Fate::DeniedForLess,
            _ if any(|own| !own.is_reworded()) => Fate::Warnings,
            _ if self.is_mutated_differently => Fate::Mutations,
            _ if !self.differences.is_empty() => Fate::Reworded,
            _ => Fate::Unchanged,
        }
    }

    /// The changes that only the old policies make, and those that only the new ones do.
    fn mutations(&self) -> [Vec<String>; 2] {
        let [old, new] = [self.before, Some(self.after)].map(|record| {
            let changed = record.and_then(|record| record.verdict.as_ref()?.changes.as_ref()).into_iter().flatten();
            BTreeSet::from_iter(changed.flat_map(|changed| &changed.changes).map(|change| change.line()))
        });
        [old.difference(&new).cloned().collect(), new.difference(&old).cloned().collect()]
    }

    fn text(&self, fate: Fate, style: Style, out: &mut String) {
        for difference in self.differences.iter().filter(|own| style.is_verbose || !own.is_reworded()) {
            let label = match difference.levels() {
                _ if difference.is_reworded() => ("reworded", CYAN),
                [_, Some(Level::Error)] => ("newly denied", RED),
                [Some(Level::Error), _] if fate == Fate::NewlyPasses => ("newly passes", GREEN),
                [Some(Level::Error), _] => ("no longer a reason", GREEN),
                [_, Some(Level::Warning)] => ("newly warned", YELLOW),
                [Some(Level::Warning), _] => ("no longer warned", GREEN),
                [_, Some(Level::Note)] => ("newly audited", CYAN),
                _ => ("no longer audited", GREEN),
            };
            let actions = [difference.before, difference.after].map(|finding| finding.and_then(action));
            let words = match actions {
                [Some(old), Some(new)] if old != new => format!("{} (was {old}, now {new})", label.0),
                _ => label.0.into(),
            };
            if let Some((record, finding)) =
                difference.after.map(|it| (self.after, it)).or(self.before.zip(difference.before))
            {
                text::labelled((&words, label.1), record, finding, style.colour, out);
            }
        }
        if self.is_mutated_differently {
            let subject = self.after.subject.as_ref().map(ToString::to_string).unwrap_or_default();
            text::paint(("mutated differently", CYAN), style.colour, out);
            text::line(&format!(": {}: {subject}", self.after.place(self.after.line)), out);
            for (side, changes) in ["before", "now"].into_iter().zip(self.mutations()) {
                changes.iter().for_each(|change| text::line(&format!("  {side}: {change}"), out));
            }
        }
    }

    fn json(&self, fate: Fate, out: &mut String) {
        let Record { file, line, subject, rendered_from, .. } = self.after;
        let mut entry = json!({"file": file, "line": line, "change": fate.words().0});
        rendered_from.iter().for_each(|root| entry["renderedFrom"] = root.as_str().into());
        if let Some(subject) = subject {
            entry["apiVersion"] = subject.api_version.as_str().into();
            entry["kind"] = subject.kind.as_str().into();
            entry["namespace"] = subject.namespace.as_str().into();
            entry["name"] = subject.name.as_str().into();
            subject.workload.iter().for_each(|workload| entry["workload"] = workload.as_str().into());
        }
        if fate == Fate::NotCompared {
            let error = |(_, error): &(&Record, &Finding)| json!({"message": error.message, "line": error.line});
            entry["errors"] = self.errors().iter().map(error).collect();
        } else {
            entry["passedBefore"] = (!self.before.is_some_and(Record::fails)).into();
            entry["passed"] = (!self.after.fails()).into();
            let pair = |own: &Difference<'_>| json!({"before": own.before.map(value), "after": own.after.map(value)});
            entry["findings"] = self.differences.iter().map(pair).collect();
            if self.is_mutated_differently {
                let [before, after] = self.mutations();
                entry["mutations"] = json!({"before": before, "after": after});
            }
        }
        push_json(&format!("{entry}\n"), out);
    }
}

fn action(finding: &Finding) -> Option<&'static str> {
    if let Cause::Violation(violated) = &finding.cause { Some(violated.action.as_str()) } else { None }
}

fn value(finding: &Finding) -> Value {
    let (binding, fields) = match &finding.cause {
        Cause::Violation(violated) => (violated.binding.as_deref(), violated.fields.as_slice()),
        Cause::Invalid { field, .. } | Cause::UnknownField { field, .. } | Cause::DuplicateField { field, .. } => {
            (None, std::slice::from_ref(field))
        }
        _ => (None, &[][..]),
    };
    json!({
        "policy": finding.rule(),
        "binding": binding,
        "action": action(finding),
        "fails": finding.fails(),
        "message": finding.message,
        "fields": fields,
        "line": finding.line,
    })
}

impl Rendered {
    /// The summary and the closing notes are those of `check` with the new policies.
    pub(crate) fn compare(&mut self, comparison: &Comparison<'_>, style: Style, totals: &mut Totals) {
        self.tally.count(comparison.after);
        let fate = comparison.fate();
        if comparison.after.subject.is_some() || fate == Fate::NotCompared {
            *totals.objects.entry(fate).or_default() += 1;
        }
        for (record, error) in comparison.errors() {
            let label = if std::ptr::eq(record, comparison.after) { "error" } else { "error with --before" };
            text::labelled((label, RED), record, error, false, &mut self.errors);
        }
        match (fate, style.format) {
            (Fate::Unchanged, _) | (Fate::NotCompared, Format::Text) => {}
            (_, Format::Text) => comparison.text(fate, style, &mut self.output),
            _ => comparison.json(fate, &mut self.output),
        }
    }
}

impl Totals {
    /// Prints the last line, and gives the exit status.
    pub(crate) fn finish(mut self, style: Style) -> Result<ExitCode, Failure> {
        let has = |fate| self.objects.contains_key(&fate);
        let status = match self.is_incomplete || has(Fate::NotCompared) {
            true => COULD_NOT_RUN,
            false => u8::from(has(Fate::NewlyDenied) || has(Fate::DeniedForMore)),
        };
        if !self.objects.is_empty() {
            for fate in [Fate::NewlyDenied, Fate::NewlyPasses] {
                self.objects.entry(fate).or_default();
            }
            let counts = Vec::from_iter(self.objects.iter().map(|(fate, count)| format!("{count} {}", fate.words().1)));
            let mut line = String::new();
            let colour = if status == 0 { GREEN } else { RED };
            text::paint((&format!("impact: {}", counts.join(", ")), colour), style.colour, &mut line);
            line.push('\n');
            if style.format == Format::Text {
                print(&line)?;
            } else {
                let _ = io::stderr().write_all(line.as_bytes());
            }
        }
        Ok(ExitCode::from(status))
    }
}
