//! Gives each overlay or chart the cluster state that it would meet.
//!
//! Its own objects win, and then those of plain files. It also sees what the others give, as an application sees the
//! Namespace that the infrastructure's overlay makes. But two that give an object of the same kind and name, as staging
//! and production do, are taken to be meant for different clusters, and see nothing of each other but CRDs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use celadmit::PolicySet;
use celadmit_manifest::document::Document;

use super::Rendering;
use crate::check::gather::{self, Arrival, Refusals};
use crate::failure::Failure;
use crate::offline::{ClusterState, group, is_crd};

const NAMESPACE: &str = "Namespace";
const DISPUTED: &str =
    "cluster state that several overlays or charts give differently, of which the others saw the last";
const WITHHELD: &str =
    "cluster state kept from overlays or charts that share an object's name with the one that gives it";

/// An object's group, kind, namespace and name.
type Key = [String; 4];

pub(in crate::check) struct Scopes<'a> {
    renderings: &'a [Rendering],
    arrival: Arrival<'a>,
    /// The rendered objects that are cluster state and that not all share, each with the position of its rendering.
    objects: BTreeMap<Key, Vec<(usize, Document)>>,
    /// Those of `objects` that a plain file gives too.
    plain: HashSet<Key>,
    /// For each rendering, those that give an object of the same kind and name.
    rivals: Vec<BTreeSet<usize>>,
    /// For each rendering, the namespaces of its objects.
    namespaces: Vec<HashSet<String>>,
}

impl<'a> Scopes<'a> {
    pub(in crate::check) fn empty(arrival: Arrival<'a>) -> Self {
        Scopes {
            renderings: &[],
            arrival,
            objects: BTreeMap::new(),
            plain: HashSet::new(),
            rivals: Vec::new(),
            namespaces: Vec::new(),
        }
    }

    /// Adds the rendered CRDs to `state` at once, since plain files may need them.
    pub(in crate::check) fn read(
        policies: &PolicySet,
        renderings: &'a [Rendering],
        arrival: Arrival<'a>,
        state: &mut ClusterState,
    ) -> Result<Self, Failure> {
        let kinds = gather::state_kinds(policies);
        let mut scopes = Scopes { renderings, ..Scopes::empty(arrival) };
        let mut givers: HashMap<_, BTreeSet<usize>> = HashMap::new();
        for (position, rendering) in renderings.iter().enumerate() {
            let mut namespaces = HashSet::new();
            gather::search(&rendering.sources(), None, |documents| {
                for document in documents {
                    let key = scopes.key(&document);
                    namespaces.insert(key[2].clone());
                    if is_crd(&document) {
                        // It is added again later, and then any refusal is kept.
                        gather::add(document.clone(), arrival, state, &mut Refusals::default());
                    } else if document.kind() != NAMESPACE {
                        givers.entry((key[1].clone(), key[3].clone())).or_default().insert(position);
                    }
                    if kinds.as_ref().is_none_or(|kinds| kinds.contains(&document.kind())) {
                        scopes.objects.entry(key).or_default().push((position, document));
                    }
                }
                Ok(())
            })?;
            scopes.namespaces.push(namespaces);
        }
        scopes.rivals = vec![BTreeSet::new(); renderings.len()];
        for alike in givers.into_values().collect::<HashSet<_>>() {
            for position in &alike {
                scopes.rivals[*position].extend(alike.iter().filter(|other| *other != position));
            }
        }
        Ok(scopes)
    }

    /// An object that names no namespace has the default one here, whatever its kind's scope.
    fn key(&self, document: &Document) -> Key {
        let namespace = match document.namespace() {
            own if own.is_empty() || document.kind() == NAMESPACE => self.arrival.namespace.unwrap_or("default"),
            own => own,
        };
        [group(document), document.kind(), namespace, document.name()].map(String::from)
    }

    /// Learns of cluster state in a plain file.
    pub(in crate::check) fn see_plain(&mut self, document: &Document) {
        if !self.objects.is_empty() {
            let key = self.key(document);
            self.plain.extend(self.objects.contains_key(&key).then_some(key));
        }
    }

    /// Adds what all would see alike, so that it is not added again for each.
    pub(in crate::check) fn share(&mut self, state: &mut ClusterState, refusals: &mut Refusals) {
        self.objects.retain(|key, givers| {
            let is_shared = !self.plain.contains(key)
                && givers.iter().all(|(position, document)| {
                    document.value == givers[0].1.value && (is_crd(document) || self.rivals[*position].is_empty())
                });
            if is_shared {
                givers.drain(..).for_each(|(_, document)| gather::add(document, self.arrival, state, refusals));
            }
            !is_shared
        });
    }

    /// Adds the rest for the rendering at `position`, or with `None` for plain files. Returns notes on what was in doubt.
    pub(in crate::check) fn complete(
        &self,
        position: Option<usize>,
        state: &mut ClusterState,
        refusals: &mut Refusals,
    ) -> Vec<(&'static str, String)> {
        let mut notes = Vec::new();
        let is_rival = |other: usize| position.is_some_and(|own| self.rivals[own].contains(&other));
        let uses = |namespace: &str| position.is_none_or(|own| self.namespaces[own].contains(namespace));
        for (key @ [_, kind, namespace, name], givers) in &self.objects {
            let mut note = |what, giver: usize| {
                if kind != NAMESPACE || uses(name) {
                    notes.push((what, format!("{kind} {name} of {}", self.renderings[giver].root)));
                }
            };
            let mut lent = givers.iter().filter(|(giver, document)| is_crd(document) || !is_rival(*giver));
            let document = if let Some((_, own)) = givers.iter().rfind(|(giver, _)| Some(*giver) == position) {
                own
            } else if self.plain.contains(key) {
                continue;
            } else if let Some((giver, last)) = lent.next_back() {
                if lent.any(|(_, other)| other.value != last.value) {
                    note(DISPUTED, *giver);
                }
                last
            } else {
                if let Some((giver, _)) = givers.last().filter(|(_, own)| own.namespace().is_empty() || uses(namespace))
                {
                    note(WITHHELD, *giver);
                }
                continue;
            };
            gather::add(document.clone(), self.arrival, state, refusals);
        }
        notes
    }
}
