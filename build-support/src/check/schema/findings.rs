//! Weighs what each target made of each node, and reports the nodes that cannot work or may fail.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::rc::Rc;

use celadmit_manifest::schema::Object;

use super::enums::Comparisons;
use super::guard::{self, Guard};
use super::logic::Cond;
use super::outcome::Fault;
use super::shape::short_name;
use super::{Unit, suggest};
use crate::check::server;
use crate::diagnostic::{Code, Diagnostic};
use crate::parse::ast::NodeId;

/// What is asked of a node. A condition, for one, must work and must also be a bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    Value,
    Condition,
    Range,
}

/// A node of one of a policy's expressions, and what is asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeUse {
    pub unit: usize,
    pub node: NodeId,
    pub usage: Usage,
}

#[derive(Debug)]
pub(super) enum Problem {
    /// The node does not suit the types of this target.
    Fault(Fault),
    /// A read of a field that this kind does not have.
    Undefined(Guard),
    /// A read of what a request may leave out.
    Omitted(Guard),
    /// A read into this input while it is null.
    Null(&'static str),
    /// `authorizer` in an audit annotation.
    Unbound,
    Hazard(Hazard),
}

/// A use of a field that fails for one of the types that it can have.
#[derive(Clone, Debug)]
pub(super) struct Hazard {
    pub code: Code,
    pub message: String,
    pub help: String,
}

/// A problem, and the requests for which no guard keeps it from the result.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub node_use: NodeUse,
    pub underline: Range<usize>,
    pub when: Cond,
    pub problem: Rc<Problem>,
}

impl Mark {
    /// A fault is about how the node is written. The other problems are failures at run time.
    pub(super) fn is_fault(&self) -> bool {
        matches!(*self.problem, Problem::Fault(_) | Problem::Unbound)
    }
}

/// `None` is any kind without a schema.
pub(super) type Kinds<'a> = BTreeSet<Option<&'a str>>;

/// One sort of problem at one node, over all targets.
struct Occurrences<'a, T> {
    what: T,
    underline: Range<usize>,
    kinds: Kinds<'a>,
}

#[derive(Default)]
struct Finding<'a> {
    /// Whether it suits some target that reaches it.
    is_sound: bool,
    fault: Option<Occurrences<'a, Fault>>,
    /// The kinds that lack the field, and are sure to read it.
    doomed: Kinds<'a>,
    unguarded: Option<Occurrences<'a, Guard>>,
    null: Option<Occurrences<'a, &'static str>>,
    unbound: Option<Occurrences<'a, ()>>,
    hazards: BTreeMap<Code, Option<Occurrences<'a, Hazard>>>,
}

/// The findings on one policy.
#[derive(Default)]
pub(super) struct Findings<'a> {
    nodes: BTreeMap<NodeUse, Finding<'a>>,
    pub comparisons: Comparisons<'a>,
}

impl<'a> Findings<'a> {
    pub(super) fn vouch(&mut self, node_use: NodeUse) {
        self.nodes.entry(node_use).or_default().is_sound = true;
    }

    /// `is_certain` says that some request of this kind meets the problem, whatever the guards not understood do.
    pub(super) fn record(&mut self, mark: &Mark, kind: Option<&'a str>, is_certain: bool) {
        fn see<'a, T: Clone>(seen: &mut Option<Occurrences<'a, T>>, what: &T, mark: &Mark, kind: Option<&'a str>) {
            let first = || Occurrences { what: what.clone(), underline: mark.underline.clone(), kinds: Kinds::new() };
            seen.get_or_insert_with(first).kinds.insert(kind);
        }
        let finding = self.nodes.entry(mark.node_use).or_default();
        match &*mark.problem {
            Problem::Fault(fault) => {
                if let Some(seen) = &mut finding.fault {
                    seen.what = seen.what.clone().merge(fault.clone());
                }
                see(&mut finding.fault, fault, mark, kind);
            }
            Problem::Undefined(guard) | Problem::Omitted(guard) => {
                if is_certain && matches!(*mark.problem, Problem::Undefined(_)) {
                    finding.doomed.insert(kind);
                }
                see(&mut finding.unguarded, guard, mark, kind);
            }
            Problem::Null(input) => see(&mut finding.null, input, mark, kind),
            Problem::Hazard(hazard) => see(finding.hazards.entry(hazard.code).or_default(), hazard, mark, kind),
            Problem::Unbound => see(&mut finding.unbound, &(), mark, kind),
        }
    }

    pub(super) fn report(&self, unit: Unit<'_>) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let mut nulls: BTreeMap<&str, Vec<(bool, &Occurrences<'a, &str>)>> = BTreeMap::new();
        let mut unguarded = Vec::new();
        let mut hazards = Vec::new();
        let start_of = |unit| NodeUse { unit, node: 0, usage: Usage::Value };
        for (_, finding) in self.nodes.range(start_of(unit.index)..start_of(unit.index + 1)) {
            hazards.extend(finding.hazards.values().flatten());
            match finding.error(unit) {
                Some(error) => found.push(error),
                None => unguarded.extend(&finding.unguarded),
            }
            if let Some(null) = &finding.null {
                nulls.entry(null.what).or_default().push((finding.is_sound || finding.fault.is_some(), null));
            }
        }
        // One guard mends all the reads into an input, so the first of the worst stands for them.
        let worst = nulls
            .into_values()
            .filter_map(|reads| reads.into_iter().min_by_key(|(can_work, seen)| (*can_work, seen.underline.start)));
        found.extend(worst.map(|(can_work, seen)| null_input(unit, seen, can_work)));
        let nulls = hazards.iter().filter(|seen| seen.what.code == Code::UnguardedNull);
        found.extend(unguarded_reads(unit, unguarded, &nulls.map(|seen| seen.underline.clone()).collect()));
        let mut told = BTreeSet::new();
        for Occurrences { what, underline, kinds } in hazards {
            // One test for null mends every use, whereas each needs its own conversion.
            if what.code != Code::UnguardedNull || told.insert(&what.help) {
                found.push(diagnostic(unit, what.code, underline, what.message.clone(), kinds).with_help(&what.help));
            }
        }
        found
    }
}

impl Finding<'_> {
    fn error(&self, unit: Unit<'_>) -> Option<Diagnostic> {
        if let Some(seen) = &self.unbound {
            let message = "`authorizer` is never bound in an audit annotation";
            let error = unit.source.site.diagnostic_at(Code::AlwaysNull, seen.underline.clone(), message);
            return Some(error.with_help("ask it in a validation or a match condition"));
        }
        let seen = self.fault.as_ref()?;
        let (code, message, help) = match &seen.what {
            Fault::UnknownField { field, objects } if !self.is_sound => {
                (Code::UnknownField, unknown_field(field, objects), suggest::instead_of(field, objects))
            }
            Fault::UnknownField { field, .. } if !self.doomed.is_empty() => {
                let (kind, guard) = ((*self.doomed.first()?)?, &self.unguarded.as_ref()?.what);
                let others = if self.doomed.len() > 1 { ", as for other matched kinds" } else { "" };
                let message = format!("no field `{field}` for a {kind}{others}, so this fails");
                let help = format!("test `object.kind` or `{}` first, or match fewer kinds", guard.test);
                return Some(
                    diagnostic(unit, Code::UnknownField, &seen.underline, message, &self.doomed).with_help(help),
                );
            }
            Fault::Mismatch { message, help } if !self.is_sound => {
                (Code::TypeMismatch, message.clone(), help.map(str::to_owned))
            }
            _ => return None,
        };
        let error = diagnostic(unit, code, &seen.underline, message, &seen.kinds);
        Some(error.maybe_help(help))
    }
}

pub(super) fn diagnostic(
    unit: Unit<'_>,
    code: Code,
    underline: &Range<usize>,
    message: String,
    kinds: &Kinds<'_>,
) -> Diagnostic {
    // What fails even for a kind without a schema does not depend on the kind.
    let kinds = kinds.iter().copied().collect::<Option<Vec<&str>>>().unwrap_or_default();
    unit.source.site.diagnostic_at(code, underline.clone(), message).with_kinds(kinds)
}

fn null_input(unit: Unit<'_>, seen: &Occurrences<'_, &str>, can_work: bool) -> Diagnostic {
    let input = seen.what;
    let (when, instead) = match input {
        "object" => ("on DELETE", "read `oldObject`, which holds what is being deleted"),
        "oldObject" => ("on CREATE and CONNECT", "read `object`, or match UPDATE"),
        _ if unit.section == server::Section::MatchCondition => {
            ("in a match condition", "use a `namespaceSelector`, or move the test into a validation")
        }
        _ => ("for a kind that has no namespace", "match a namespaced kind, or read `object`"),
    };
    let (code, message, help) = if can_work {
        (Code::SometimesNull, format!("`{input}` is null {when}"), format!("test `{input} != null` first"))
    } else {
        (Code::AlwaysNull, format!("`{input}` is always null here, as it is {when}"), instead.to_owned())
    };
    diagnostic(unit, code, &seen.underline, message, &seen.kinds).with_help(help)
}

/// One warning for each chain of reads, but for a chain that an earlier one's guards would cover. The reads at
/// `nulls` fail on null too.
fn unguarded_reads(
    unit: Unit<'_>,
    mut reads: Vec<&Occurrences<'_, Guard>>,
    nulls: &HashSet<Range<usize>>,
) -> Vec<Diagnostic> {
    reads.sort_by_key(|seen| (seen.what.span.start, seen.what.span.end));
    let mut told = BTreeSet::new();
    reads.retain(|seen| told.insert(&seen.what.test));
    let chains = reads.chunk_by(|inner, outer| outer.what.continues(&inner.what));
    let warning = |chain: &[&Occurrences<'_, Guard>]| {
        let first = chain.first()?;
        let guards: Vec<_> = chain.iter().map(|seen| &seen.what).collect();
        let kinds: Kinds<'_> = chain.iter().flat_map(|seen| seen.kinds.clone()).collect();
        let message = format!("`{}` may be absent, and reading it then fails", first.what.read);
        let help = guard::help(&guards, |guard| nulls.contains(&guard.span))?;
        Some(diagnostic(unit, Code::UnguardedRead, &first.underline, message, &kinds).with_help(help))
    };
    chains.filter_map(warning).collect()
}

pub(crate) fn unknown_field(field: &str, objects: &[Object]) -> String {
    let names: BTreeSet<_> = objects.iter().map(|object| short_name(object).unwrap_or("the CRD's schema")).collect();
    match Vec::from_iter(names).as_slice() {
        [only] => format!("no field `{field}` in {only}"),
        [most @ .., last] if most.len() < 4 => format!("no field `{field}` in {} or {last}", most.join(", ")),
        _ => format!("no field `{field}` in any of the matched kinds"),
    }
}
