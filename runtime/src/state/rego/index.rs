//! The index from a request's kind to the constraints that can match it, and to what they read.
//!
//! A template can match any kind, so its reads would slow every request. Only constraints say which kinds are meant, and
//! they are data: the index belongs to the cluster's state, and is made anew when a constraint changes.

use super::StoredConstraint;
use crate::decoding::{Reads, RequestReads, StateReads, parts, reads_under};
use crate::program::rego::input::Parts;
use crate::program::rego::{Bundle, Entrypoint, TemplateEngine};
use crate::values::{same, shorter_first};

/// What `match` looks at, besides the labels that are always kept.
static MATCHED: Reads =
    parts!("metadata": parts!("name": Reads::SURFACE, "generateName": Reads::SURFACE, "namespace": Reads::SURFACE));

#[derive(Debug)]
pub(super) struct KindIndex {
    /// The kinds that constraints name, the shorter first.
    named: Vec<(Box<str>, KindEntry)>,
    others: KindEntry,
}

/// What judges the requests for one kind.
#[derive(Debug, Default)]
pub(crate) struct KindEntry {
    /// By their templates' kinds, and then by name.
    pub constraints: Vec<Candidate>,
    /// What templates read of `input.review`.
    pub review: Parts,
    /// What OPA's rules read of `input.request`.
    pub request: Parts,
    pub reads: StateReads,
}

/// A constraint that may be for a kind.
#[derive(Debug)]
pub(crate) struct Candidate {
    pub stored: StoredConstraint,
    /// A group, or `*`, in which it matches every object of the kind.
    certain_group: Option<Box<str>>,
}

impl Candidate {
    fn new(stored: &StoredConstraint, kind: &str) -> Self {
        let criteria = &stored.get().criteria;
        let listed = criteria.kinds.iter().flat_map(|(groups, _)| groups.iter().copied());
        let group = ["*"].into_iter().chain(listed).find(|group| criteria.names(group, kind));
        Candidate { stored: stored.clone(), certain_group: group.filter(|_| criteria.has_only_kinds()).map(Box::from) }
    }

    /// Whether it is known to match, with no look at the object.
    #[inline]
    pub fn is_certain(&self, group: &str) -> bool {
        self.certain_group.as_deref().is_some_and(|certain| certain == "*" || same(certain, group))
    }
}

impl KindIndex {
    pub fn new<'h>(bundle: &'static Bundle, all: impl Iterator<Item = &'h StoredConstraint> + Clone) -> Self {
        let of_kind = |kind| {
            let constraints = all.clone().filter(|stored| stored.get().criteria.may_name(kind));
            KindEntry::new(bundle, constraints.map(|stored| Candidate::new(stored, kind)).collect())
        };
        let kinds = all.clone().flat_map(|stored| stored.get().criteria.kinds);
        let mut kinds: Vec<_> = kinds.flat_map(|(_, kinds)| kinds.iter().copied()).collect();
        kinds.sort_unstable_by(|a, b| shorter_first(a, b));
        kinds.dedup();
        KindIndex { named: kinds.into_iter().map(|kind| (kind.into(), of_kind(kind))).collect(), others: of_kind("*") }
    }

    #[inline(always)]
    pub fn of(&self, kind: &str) -> &KindEntry {
        let position = match self.named.len() {
            ..=16 => self.named.iter().position(|(named, _)| same(named, kind)),
            _ => self.named.binary_search_by(|(named, _)| shorter_first(named, kind)).ok(),
        };
        position.and_then(|position| self.named.get(position)).map_or(&self.others, |(_, of_kind)| of_kind)
    }
}

impl KindEntry {
    fn new(bundle: &'static Bundle, constraints: Vec<Candidate>) -> Self {
        let mut of_kind = KindEntry::default();
        for of_template in constraints.chunk_by(|a, b| std::ptr::eq(a.stored.template, b.stored.template)) {
            match of_template.first().map(|first| &first.stored.template.engine) {
                Some(TemplateEngine::Rego(entry)) => {
                    of_kind.review = of_kind.review.and(add(&mut of_kind.reads.reads, entry, "review"))
                }
                Some(TemplateEngine::Cel(policy)) => policy.add_reads(&mut of_kind.reads.reads),
                None => {}
            }
        }
        if let Some((entry, _)) = &bundle.admission {
            of_kind.request = add(&mut of_kind.reads.reads, entry, "request");
        }
        // Last, so that a decoded key is the compiled code's own name, which it finds by address.
        if !constraints.is_empty() {
            of_kind.reads.reads.add([&MATCHED; 2], false);
        }
        KindEntry { constraints, ..of_kind }
    }
}

/// Adds what a rule reads of the request, which it finds under `key`.
fn add(wants: &mut RequestReads, entry: &'static Entrypoint, key: &str) -> Parts {
    let request = reads_under(&[&entry.input], key);
    let parts = Parts::read_by(&request);
    // Gatekeeper shows a deleted object as `object` too.
    for reads in reads_under(&request, "object") {
        wants.add([reads, if key == "review" { reads } else { &Reads::SURFACE }], false);
    }
    for reads in reads_under(&request, "oldObject") {
        wants.add([&Reads::SURFACE, reads], false);
    }
    wants.add([&Reads::SURFACE; 2], parts.has_details());
    parts
}
