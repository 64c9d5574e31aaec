//! Read plans: the union of what the policies of one resource can read, in the form that the decoders look keys up in.

use std::collections::BTreeMap;

use super::{PerRoute, Reads, parts};
use crate::values::{id_of, same};

/// A binding given later may select on any label.
static RUNTIME_READS: Reads = parts!("metadata": parts!("labels": Reads::Whole));

/// By these a param or Namespace is stored and selected.
static IDENTITY: Reads = parts!(
    "apiVersion": Reads::SURFACE,
    "kind": Reads::SURFACE,
    "metadata": parts!("name": Reads::SURFACE, "namespace": Reads::SURFACE, "labels": Reads::Whole),
);

/// Merging named fields with reads of every member can multiply nodes. Past this many, subtrees are kept whole.
const MAX_NODES: usize = 50_000;

/// A field that a plan names. It has what is needed for a scalar at hand, which saves a trip to memory.
#[derive(Debug)]
pub(crate) struct Named {
    pub name: &'static str,
    pub chars: u32,
    pub plan: Box<Plan>,
}

/// What to keep of one value.
#[derive(Debug)]
pub(crate) struct Plan {
    pub whole: bool,
    fields: Box<[Named]>,
    /// An open-addressed table by field id, mostly empty: one more than each field's position.
    slots: Box<[u16]>,
    /// For every element, and for every entry that `fields` does not name.
    pub each: Option<Box<Plan>>,
}

impl Plan {
    pub fn whole() -> Plan {
        Plan { whole: true, fields: Box::default(), slots: Box::default(), each: None }
    }

    pub fn union(all: &[&'static Reads]) -> Plan {
        let mut room = MAX_NODES;
        Plan::merge(all, &mut room)
    }

    /// What to keep of an object of the cluster.
    pub fn of_state(all: impl Iterator<Item = &'static Reads>) -> Plan {
        Plan::union(&all.chain([&IDENTITY]).collect::<Vec<&Reads>>())
    }

    fn merge(all: &[&'static Reads], room: &mut usize) -> Plan {
        let Some(left) = room.checked_sub(1) else { return Plan::whole() };
        *room = left;
        let mut named = BTreeMap::new();
        let mut every = Vec::new();
        for reads in all {
            let Reads::Parts(fields, each) = reads else { return Plan::whole() };
            for (field, reads) in *fields {
                named.entry(field.name).or_insert((field, Vec::new())).1.push(reads);
            }
            every.extend(*each);
        }
        let Ok(count) = u16::try_from(named.len()) else { return Plan::whole() };
        let mut slots: Box<[u16]> = vec![0; (named.len() * 4).next_power_of_two()].into();
        let mut fields = Vec::new();
        for (position, (field, mut reads)) in (1..=count).zip(named.into_values()) {
            // What is read of every entry is read of this one too.
            reads.extend(&every);
            let mut slot = field.id as usize % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = position;
            fields.push(Named { name: field.name, chars: field.chars, plan: Box::new(Plan::merge(&reads, room)) });
        }
        let each = (!every.is_empty()).then(|| Box::new(Plan::merge(&every, room)));
        Plan { whole: false, fields: fields.into(), slots, each }
    }

    /// Whether nothing inside a list or map is kept.
    #[inline]
    pub fn is_surface(&self) -> bool {
        !self.whole && self.fields.is_empty() && self.each.is_none()
    }

    #[inline(always)]
    pub fn field(&self, key: &str) -> Option<&Named> {
        let mask = self.slots.len().wrapping_sub(1);
        let mut slot = id_of(key) as usize;
        loop {
            let named = self.fields.get(usize::from(*self.slots.get(slot & mask)?).wrapping_sub(1))?;
            if same(named.name, key) {
                return Some(named);
            }
            slot += 1;
        }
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

/// What all that judges a request can read of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct RequestReads {
    /// Of the object, and of the old object.
    objects: [Vec<&'static Reads>; 2],
    details: bool,
    /// Whether all of it is kept, whatever the rest says.
    pub whole: bool,
}

impl RequestReads {
    pub fn add(&mut self, objects: [&'static Reads; 2], details: bool) {
        self.objects.iter_mut().zip(objects).for_each(|(all, reads)| all.push(reads));
        self.details |= details;
    }

    pub fn and(&self, other: &RequestReads) -> RequestReads {
        let objects = [0, 1].map(|side| [&self.objects[side][..], &other.objects[side]].concat());
        RequestReads { objects, details: self.details | other.details, whole: self.whole | other.whole }
    }
}

impl RequestPlan {
    pub fn new(wants: &RequestReads) -> Self {
        if wants.whole {
            return Self::whole();
        }
        let [object, old_object] =
            wants.objects.each_ref().map(|all| Plan::union(&[all, &[&RUNTIME_READS][..]].concat()));
        RequestPlan { object, old_object, details: wants.details }
    }

    pub fn whole() -> Self {
        RequestPlan { object: Plan::whole(), old_object: Plan::whole(), details: true }
    }
}

/// Reads that depend on the cluster's state. The router keeps its plans for them here, so that they go when that changes.
#[derive(Debug, Default)]
pub(crate) struct StateReads {
    pub reads: RequestReads,
    /// For each route, the plan that has both the route's reads and these.
    pub plans: PerRoute<RequestPlan>,
}
