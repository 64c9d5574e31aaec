//! `--baseline`: lets each entry excuse one finding, and says what became of the entries that are left.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::pod_security;

use super::entries::{Entries, Key, endings, named};
use crate::check::identity::{Fault, Identified, Occurrence};
use crate::report::Rendered;

/// The most entries of one object and policy that are searched for a finding that equals none. Past it, the finding
/// is new.
const MAX_SEARCHED: usize = 1024;

const MENDED: &str = "mended since the baseline was written (--write-baseline takes them out)";
const PARTLY: &str = "partly mended since the baseline was written (--write-baseline narrows them)";
const GROWN: &str = "in the baseline, but now at more fields";
const NO_OBJECT: &str = "in the baseline, but the object was not in this run";
const NO_POLICY: &str = "in the baseline, but the policy did not judge the object in this run";

pub(super) struct Known(BTreeMap<Key, Unused>);

/// What is left of one object's entries.
#[derive(Default)]
struct Unused {
    faults: Vec<(Fault, usize)>,
    /// The sum of the counts.
    total: usize,
    /// The policies that judged the object; `None` until it is met.
    judges: Option<BTreeSet<&'static str>>,
    /// The policy and first field of each entry that a new finding has replaced, which is no mending.
    replaced: BTreeSet<(String, Option<String>)>,
}

impl Known {
    pub(super) fn new(entries: Entries) -> Self {
        let unused = |faults: Vec<(Fault, usize)>| {
            let total = faults.iter().fold(0, |sum, (_, count)| count.saturating_add(sum));
            Unused { faults, total, ..Unused::default() }
        };
        Known(entries.0.into_iter().map(|(key, faults)| (key, unused(faults))).collect())
    }

    /// The occurrences that have an entry. Records must come in the order of the input, since entries are used up.
    pub(super) fn of<'i>(&mut self, judged: &'i Identified, root: &str, said: &mut Rendered) -> Vec<&'i Occurrence> {
        let (Some(object), Some(verdict)) = (&judged.object, &judged.record.verdict) else { return Vec::new() };
        let mut keys = endings(root).rev().map(|ending| (object.clone(), ending.to_owned()));
        let Some(key) = keys.find(|key| self.0.contains_key(key)) else { return Vec::new() };
        let Some(unused) = self.0.get_mut(&key) else { return Vec::new() };
        let mut known = Vec::new();
        // A violation that only warns in this run is not mended, so it uses up its entry too, but after those that fail.
        for alike in judged.occurrences.chunk_by(|a, b| a.fails == b.fails) {
            let (same, others): (Vec<_>, Vec<_>) = alike.iter().partition(|own| unused.take_equal(&own.fault));
            known.extend(same);
            for occurrence in others {
                if let Some(entry) = unused.take_covering(occurrence) {
                    said.name(PARTLY, named(&key, entry));
                    known.push(occurrence);
                } else if let Some(more) = unused.outgrown_by(&occurrence.fault).filter(|_| occurrence.fails) {
                    said.name(GROWN, format!("{object} [{}] at {more}", occurrence.fault.policy));
                }
            }
        }
        let judges = unused.judges.get_or_insert_default();
        if unused.total > 0 {
            judges.extend(verdict.matched.iter().chain(&verdict.mutating));
            judges.extend(["celadmit/unknown-field", "celadmit/duplicate-field", "celadmit/refused"]);
            judges.extend(verdict.is_validated.then_some("celadmit/invalid"));
            judges.extend((!judged.is_stopped).then_some(pod_security::NAME));
        }
        known
    }

    pub(super) fn report_unused(&self, is_left_out: impl Fn(&Fault) -> bool, said: &mut Rendered) {
        for (key, Unused { faults, judges, replaced, .. }) in &self.0 {
            for (fault, count) in faults.iter().filter(|(_, count)| *count > 0) {
                let note = match judges {
                    None => NO_OBJECT,
                    Some(_) if is_left_out(fault) => NO_POLICY,
                    Some(_) if replaced.contains(&(fault.policy.clone(), fault.fields.first().cloned())) => continue,
                    Some(judges) if judges.contains(fault.policy.as_str()) => MENDED,
                    Some(_) => NO_POLICY,
                };
                said.name(note, named(key, fault));
                match note == MENDED {
                    true => said.count(["mended", "mended"], *count),
                    false => said.count(["baseline entry not in this run", "baseline entries not in this run"], *count),
                }
            }
        }
    }
}

impl Unused {
    fn take_equal(&mut self, fault: &Fault) -> bool {
        let found = self.faults.binary_search_by(|(entry, _)| entry.cmp(fault));
        found.ok().filter(|at| self.faults[*at].1 > 0).map(|at| self.take(at)).is_some()
    }

    /// Takes the narrowest, so that a wider one is left for a finding that needs it.
    fn take_covering(&mut self, occurrence: &Occurrence) -> Option<&Fault> {
        let covering = self.of_policy(&occurrence.fault.policy).filter(|(_, entry)| entry.covers(occurrence));
        let (at, _) = covering.min_by_key(|(_, entry)| (entry.fields.len(), entry.message.len()))?;
        Some(self.take(at))
    }

    fn take(&mut self, at: usize) -> &Fault {
        let (fault, count) = &mut self.faults[at];
        *count -= 1;
        self.total = self.total.saturating_sub(1);
        fault
    }

    /// Notes the entry that a new fault has replaced, if there is one. Gives the fields that the entry lacks.
    fn outgrown_by(&mut self, fault: &Fault) -> Option<String> {
        let overlaps = |entry: &Fault| {
            entry.fields == fault.fields || entry.fields.iter().any(|field| fault.fields.binary_search(field).is_ok())
        };
        let (_, entry) = self.of_policy(&fault.policy).find(|(_, entry)| overlaps(entry))?;
        let more = fault.fields.iter().filter(|field| entry.fields.binary_search(field).is_err());
        let more = Vec::from_iter(more.map(String::as_str)).join(" and ");
        let replaced = (entry.policy.clone(), entry.fields.first().cloned());
        self.replaced.insert(replaced);
        (!more.is_empty()).then_some(more)
    }

    fn of_policy(&self, policy: &str) -> impl Iterator<Item = (usize, &Fault)> {
        let start = self.faults.partition_point(|(entry, _)| entry.policy.as_str() < policy);
        let end = self.faults.partition_point(|(entry, _)| entry.policy.as_str() <= policy);
        let searched = (start..end).zip(&self.faults[start..end]).take(MAX_SEARCHED);
        searched.filter(|(_, (_, count))| *count > 0).map(|(at, (entry, _))| (at, entry))
    }
}
