//! Read plans: the union of what the policies of one resource can read, in the form that the decoders look keys up in.

use std::collections::BTreeMap;

use crate::program::{Policy, Reads};
use crate::value::{Field, id_of, same};

static METADATA: Field = Field::new("metadata");
static LABELS: Field = Field::new("labels");
/// A binding given later may select on any label.
static RUNTIME_READS: Reads = Reads::Parts(&[(&METADATA, Reads::Parts(&[(&LABELS, Reads::Whole)], None))], None);

/// Merging named fields with reads of every member can multiply nodes. Past this many, subtrees are kept whole.
const MAX_NODES: usize = 50_000;

type Slot = Option<(&'static Field, Box<Plan>)>;

/// What to keep of one value.
#[derive(Debug)]
pub(crate) struct Plan {
    pub whole: bool,
    /// An open-addressed table by field id, at most half full; empty if no field is named.
    fields: Box<[Slot]>,
    /// For every element, and for every entry that `fields` does not name.
    pub each: Option<Box<Plan>>,
}

impl Plan {
    pub fn whole() -> Plan {
        Plan { whole: true, fields: Box::default(), each: None }
    }

    pub fn union(all: &[&'static Reads]) -> Plan {
        let mut room: usize = MAX_NODES;
        Plan::merge(all, &mut room)
    }

    fn merge(all: &[&'static Reads], room: &mut usize) -> Plan {
        let Some(left) = room.checked_sub(1) else { return Plan::whole() };
        *room = left;
        let mut named: BTreeMap<&str, (&'static Field, Vec<&'static Reads>)> = BTreeMap::new();
        let mut every: Vec<&'static Reads> = Vec::new();
        for reads in all {
            let Reads::Parts(fields, each) = reads else { return Plan::whole() };
            for (field, reads) in *fields {
                named.entry(field.name).or_insert((field, Vec::new())).1.push(reads);
            }
            every.extend(*each);
        }
        let slots: usize = if named.is_empty() { 0 } else { (named.len() * 4).next_power_of_two() };
        let mut fields: Box<[Slot]> = (0..slots).map(|_: usize| None).collect();
        for (field, mut reads) in named.into_values() {
            // What is read of every entry is read of this one too.
            reads.extend(&every);
            let mut slot: usize = field.id as usize % slots;
            while fields[slot].is_some() {
                slot = (slot + 1) % slots;
            }
            fields[slot] = Some((field, Box::new(Plan::merge(&reads, room))));
        }
        Plan { whole: false, fields, each: (!every.is_empty()).then(|| Box::new(Plan::merge(&every, room))) }
    }

    /// Whether nothing inside a list or map is kept.
    #[inline]
    pub fn is_surface(&self) -> bool {
        !self.whole && self.fields.is_empty() && self.each.is_none()
    }

    #[inline]
    pub fn field(&self, key: &str) -> Option<(&'static Field, &Plan)> {
        let id: u32 = id_of(key);
        let mask: usize = self.fields.len().wrapping_sub(1);
        let mut slot: usize = id as usize & mask;
        while let Some(Some((field, plan))) = self.fields.get(slot) {
            if field.id == id && same(field.name, key) {
                return Some((field, plan));
            }
            slot = (slot + 1) & mask;
        }
        None
    }
}

/// What to keep of a request.
#[derive(Debug)]
pub(crate) struct RequestPlan {
    pub object: Plan,
    pub old_object: Plan,
    /// Whether `userInfo` and `options` are kept.
    pub details: bool,
}

impl RequestPlan {
    pub fn union(policies: &[&'static Policy]) -> Self {
        let of = |side: fn(&'static Policy) -> &'static Reads| -> Plan {
            Plan::union(&policies.iter().copied().map(side).chain([&RUNTIME_READS]).collect::<Vec<&Reads>>())
        };
        RequestPlan {
            object: of(|policy: &'static Policy| &policy.object),
            old_object: of(|policy: &'static Policy| &policy.old_object),
            details: policies.iter().any(|policy: &&Policy| policy.reads_request),
        }
    }

    pub fn whole() -> Self {
        RequestPlan { object: Plan::whole(), old_object: Plan::whole(), details: true }
    }
}
