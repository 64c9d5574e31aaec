//! The positions in its inputs that a policy reaches, and how much of each it reads. CEL and Rego share this.

use std::collections::{BTreeMap, BTreeSet};

/// Past these bounds the analysis gives up on a value and keeps it whole.
const MAX_PLACES: usize = 256;
const MAX_DEPTH: usize = 64;

/// The parts of a value that are read.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reads<Name = String> {
    Whole,
    /// Its type, a scalar's value, the named fields, and perhaps every member.
    Parts(Vec<(Name, Self)>, Option<Box<Self>>),
}

#[derive(Default)]
struct Place {
    whole: bool,
    depth: usize,
    fields: BTreeMap<String, usize>,
    each: Option<usize>,
}

/// Where a value may come from.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    /// The places that it may be.
    pub places: BTreeSet<usize>,
    /// If it may be a collection that the policy built: the origin of its members.
    pub members: Option<Box<Origin>>,
}

impl Origin {
    pub fn of(place: usize) -> Origin {
        Origin { places: BTreeSet::from([place]), members: None }
    }

    pub fn holding(members: Origin) -> Origin {
        Origin { places: BTreeSet::new(), members: Some(Box::new(members)) }
    }

    pub fn or(mut self, other: Origin) -> Origin {
        self.places.extend(other.places);
        self.members = match (self.members, other.members) {
            (Some(own), Some(others)) => Some(Box::new(own.or(*others))),
            (own, others) => own.or(others),
        };
        self
    }
}

/// The first are the inputs themselves.
pub(crate) struct Places(Vec<Place>);

impl Places {
    pub fn new(inputs: usize) -> Self {
        Places((0..inputs).map(|_| Place::default()).collect())
    }

    /// A named field of a value, or any of its members. The latter keeps all of its keys, and so its size.
    pub fn descend(&mut self, origin: Origin, field: Option<&str>) -> Origin {
        let mut result = origin.members.map(|members| *members).unwrap_or_default();
        let too_many = origin.places.len() > MAX_PLACES;
        for place in origin.places {
            let (fresh, parent) = (self.0.len(), &mut self.0[place]);
            parent.whole |= too_many || parent.depth >= MAX_DEPTH;
            if parent.whole {
                continue;
            }
            let depth = parent.depth + 1;
            let child = match field {
                Some(name) => *parent.fields.entry(name.into()).or_insert(fresh),
                None => *parent.each.get_or_insert(fresh),
            };
            self.0.extend((child == fresh).then(|| Place { depth, ..Place::default() }));
            result.places.insert(child);
        }
        result
    }

    pub fn keep_whole(&mut self, origin: &Origin) {
        origin.places.iter().for_each(|place| self.0[*place].whole = true);
        if let Some(members) = &origin.members {
            self.keep_whole(members);
        }
    }

    pub fn reads(&self, place: usize) -> Reads {
        let Place { whole, fields, each, .. } = &self.0[place];
        if *whole {
            return Reads::Whole;
        }
        Reads::Parts(
            fields.iter().map(|(name, child)| (name.clone(), self.reads(*child))).collect(),
            each.map(|child| Box::new(self.reads(child))),
        )
    }
}
