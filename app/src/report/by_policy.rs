//! The table that ends a large run: how many objects each policy denied, warned of and audited.

use std::cmp::Reverse;
use std::collections::HashMap;

use celadmit::Action;
use celadmit_manifest::escape::visible;

use super::record::{Cause, Finding, Record, Violated};

/// With this many objects or counts, a run no longer fits on a screen.
const LARGE: usize = 20;
const COLUMNS: [&str; 4] = ["denied", "warned", "audited", "known"];
/// The column that is shown only with a baseline.
const KNOWN: usize = 3;

#[derive(Default)]
pub(super) struct ByPolicy {
    rows: HashMap<String, Row>,
    /// The objects seen so far, which numbers the current one.
    objects: usize,
}

#[derive(Default)]
struct Row {
    counts: [usize; COLUMNS.len()],
    /// The last object in each count. One that breaks a policy three times counts once.
    last: [usize; COLUMNS.len()],
}

impl Row {
    fn count(&mut self, column: usize, object: usize) {
        self.counts[column] += usize::from(std::mem::replace(&mut self.last[column], object) != object);
    }
}

/// A violation goes by its binding's action, whatever `--fail-on` makes of it.
fn column(finding: &Finding) -> usize {
    match finding.cause {
        Cause::Known(_) => KNOWN,
        Cause::Violation(Violated { action: Action::Audit, .. }) => 2,
        Cause::Violation(Violated { action: Action::Warn, .. }) => 1,
        _ => usize::from(!finding.fails()),
    }
}

impl ByPolicy {
    pub(super) fn count(&mut self, record: &Record) {
        self.objects += 1;
        for finding in record.findings.iter().filter(|finding| !finding.is_error()) {
            // Only a new row needs a copy of the name.
            match self.rows.get_mut(finding.rule()) {
                Some(row) => row.count(column(finding), self.objects),
                None => self.rows.entry(finding.rule().into()).or_default().count(column(finding), self.objects),
            }
        }
    }

    pub(super) fn merge(&mut self, later: ByPolicy) {
        self.objects += later.objects;
        for (name, more) in later.rows {
            let row = self.rows.entry(name).or_default();
            row.counts.iter_mut().zip(more.counts).for_each(|(count, more)| *count += more);
        }
    }

    /// Empty if nothing was found, or if the run is small and the table was not asked for.
    pub(super) fn table(&self, is_asked_for: bool) -> String {
        let sum = |row: &Row| row.counts.iter().sum::<usize>();
        let is_large = self.objects.max(self.rows.values().map(sum).sum()) >= LARGE;
        if self.rows.is_empty() || !(is_large || is_asked_for) {
            return String::new();
        }
        let mut rows = Vec::from_iter(&self.rows);
        rows.sort_by_key(|&(name, row)| (Reverse(sum(row)), Reverse(row.counts), name));
        let shown = KNOWN + usize::from(rows.iter().any(|(_, row)| row.counts[KNOWN] > 0));
        let line = |cells: [String; COLUMNS.len()], name: &str| {
            format!("{}  {name}\n", cells.map(|cell| format!("{cell:>8}"))[..shown].concat())
        };
        let cell = |count: usize| if count == 0 { "-".into() } else { count.to_string() };
        let body = String::from_iter(rows.iter().map(|(name, row)| line(row.counts.map(cell), &visible(name))));
        format!("\nObjects by policy:\n{}{body}\n", line(COLUMNS.map(String::from), "policy"))
    }
}
