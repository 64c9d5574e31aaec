//! Where in the object under review a value comes from.

use std::rc::Rc;

use celadmit::__private::{Value, push_step, rego};

/// The most paths in any list. Without a limit, a rule over a long list would take quadratic time.
const MAX_PATHS: usize = 64;

/// A field of the object under review, which may be missing. That of the object itself is empty.
pub(super) type Path = Rc<str>;

/// The field that some keys lead to from another.
pub(super) fn below(parent: &str, keys: &[Value<'_>]) -> Path {
    let mut path = parent.into();
    keys.iter().for_each(|key| push_step(&mut path, key));
    path.into()
}

/// Distinct paths, the most telling first.
#[derive(Clone, Default)]
pub(super) struct Paths(Vec<Path>);

impl Paths {
    pub fn add<'p>(&mut self, paths: impl IntoIterator<Item = &'p Path>) {
        for path in paths {
            if self.0.len() == MAX_PATHS {
                return;
            } else if !path.is_empty() && !self.0.contains(path) {
                self.0.push(path.clone());
            }
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Path> {
        self.0.iter()
    }
}

impl<'p> FromIterator<&'p Path> for Paths {
    fn from_iter<I: IntoIterator<Item = &'p Path>>(paths: I) -> Self {
        let mut all = Paths::default();
        all.add(paths);
        all
    }
}

/// What a rule did with a field, from the most telling to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    /// One of its own conditions depends on it.
    Tested,
    /// A condition of a function or a rule that it used does.
    TestedByCallee,
    Read,
}

pub(super) type Access = (Usage, Path);

/// The most telling first, and each path once.
pub(super) fn ranked<'p>(accesses: impl Iterator<Item = &'p Access>) -> Vec<Access> {
    let mut all: Vec<_> = accesses.filter(|(_, path)| !path.is_empty()).collect();
    all.sort_by_key(|(usage, _)| *usage);
    let mut distinct: Vec<Access> = Vec::new();
    for access in all {
        if distinct.len() < MAX_PATHS && distinct.iter().all(|(_, known)| *known != access.1) {
            distinct.push(access.clone());
        }
    }
    distinct
}

/// A key as a scan gives it, and the origin of the value under it.
pub(super) type Member<'a> = (Value<'a>, Rc<Origin<'a>>);

#[derive(Clone, Default)]
pub(super) struct Origin<'a> {
    /// The field that the value is.
    pub field: Option<Path>,
    /// The fields that it follows from. For what is undefined, those that made it so.
    pub sources: Paths,
    /// The map of which it is a key, or a set of keys.
    pub keys_of: Option<Path>,
    /// Whether it is a part of the cluster's objects under `data`.
    pub is_stored: bool,
    /// For a result or a member: what was read on the way to it, the most telling first.
    pub accesses: Vec<Access>,
    /// For a collection that the rules have built. Sorted by key.
    pub members: Rc<[Member<'a>]>,
}

impl<'a> Origin<'a> {
    pub fn of_field(path: Path) -> Self {
        Origin { sources: Paths::from_iter([&path]), field: Some(path), ..Origin::default() }
    }

    pub fn stored() -> Self {
        Origin { is_stored: true, ..Origin::default() }
    }

    pub fn computed(sources: Paths) -> Self {
        Origin { sources, ..Origin::default() }
    }

    /// Members with one key become one, which was reached in each of their ways.
    pub fn of_collection(mut members: Vec<Member<'a>>) -> Self {
        let sources = members.iter().flat_map(|(_, member)| member.tested().chain(member.sources.iter())).collect();
        let keys_of = members.first().and_then(|(_, first)| first.keys_of.clone());
        let keys_of = keys_of.filter(|map| members.iter().all(|(_, member)| member.keys_of.as_ref() == Some(map)));
        members.sort_by(|a, b| rego::compare(&a.0, &b.0));
        let merged = |same: &[Member<'a>]| match same {
            [only] => only.clone(),
            _ => {
                let accesses = ranked(same.iter().flat_map(|(_, member)| &member.accesses));
                let sources = same.iter().flat_map(|(_, member)| member.sources.iter()).collect();
                (same[0].0, Rc::new(Origin { accesses, sources, ..Origin::clone(&same[0].1) }))
            }
        };
        let members = members.chunk_by(|a, b| rego::equal(&a.0, &b.0)).map(merged).collect();
        Origin { sources, keys_of, members, ..Origin::default() }
    }

    pub fn member(&self, key: &Value<'_>) -> Option<&Rc<Origin<'a>>> {
        self.members.binary_search_by(|member| rego::compare(&member.0, key)).ok().map(|at| &self.members[at].1)
    }

    /// Why a collection that is no field lacks a key.
    pub fn missing(&self, key: &Value<'_>) -> Paths {
        self.keys_of.as_ref().map_or(self.sources.clone(), |map| Paths::from_iter([&below(map, &[*key])]))
    }

    /// The fields that conditions tested on the way to it.
    pub fn tested(&self) -> impl Iterator<Item = &Path> {
        self.accesses.iter().filter(|(usage, _)| *usage != Usage::Read).map(|(_, path)| path)
    }

    /// The fields at fault for a violation of this origin. What only picks the kind, or only words the message, tells
    /// least. A field that merely leads to another is left out.
    pub fn fields(&self) -> Vec<String> {
        let worded = self.sources.iter().map(|path| (Usage::Read, path.clone()));
        let mut all = ranked(self.accesses.iter().chain(&Vec::from_iter(worded)));
        let known = all.clone();
        all.retain(|(usage, path)| {
            let is_inside = |other: &str| other.strip_prefix(&**path).is_some_and(|rest| rest.starts_with(['.', '[']));
            !known.iter().any(|other| other.0 <= Usage::TestedByCallee.max(*usage) && is_inside(&other.1))
        });
        all.sort_by_key(|(usage, path)| {
            let is_worded = *usage == Usage::Read && self.sources.iter().any(|source| source == path);
            (matches!(&**path, "kind" | "apiVersion"), is_worded)
        });
        all.iter().map(|(_, path)| path.to_string()).collect()
    }
}
