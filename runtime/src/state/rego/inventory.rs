//! The objects that rules look up: `data.inventory` as Gatekeeper lays it out, and `data.kubernetes` as kube-mgmt does.

use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use immutable_chunkmap::map::MapS;
use self_cell::{MutBorrow, self_cell};

use super::joins::{JoinIndex, Places};
use crate::decoding::{Plan, Reads, reads_under};
use crate::program::rego::Bundle;
use crate::program::{Program, regular_plural, split_api_version};
use crate::state::{Identity, Owned, pruned};
use crate::values::{EMPTY_MAP, Map, Value};

/// The keys under `data` at which an object stands.
pub(super) type Path = Arc<[Box<str>]>;

impl Identity<'_> {
    /// Its place for Gatekeeper, and its place for OPA.
    pub fn paths(self, program: &Program) -> [Path; 2] {
        let Identity { api_version, kind, name, .. } = self;
        let known = program.kind_in_group(split_api_version(api_version).0, kind);
        let resource = known.map_or_else(|| regular_plural(kind), |known| known.resource.into());
        let path = |keys: &[&str]| keys.iter().copied().map(Box::from).collect();
        let namespace = match (known.map(|known| known.namespaced), self.namespace) {
            (Some(false), _) | (None, "") => {
                return [
                    path(&["inventory", "cluster", api_version, kind, name]),
                    path(&["kubernetes", &resource, name]),
                ];
            }
            (Some(true), "") => "default",
            (_, namespace) => namespace,
        };
        [
            path(&["inventory", "namespace", namespace, api_version, kind, name]),
            path(&["kubernetes", &resource, namespace, name]),
        ]
    }
}

/// Its maps are persistent, so that neither a copy nor a change takes time in proportion to the objects.
#[derive(Default)]
pub(super) struct Inventory {
    objects: MapS<Path, (Owned, Places)>,
    pub index: JoinIndex,
    /// Made after a change, by the first request that reads `data` other than through the index.
    tree: OnceLock<Tree>,
}

/// An object, or `None` for a root that holds none.
type Placed = (Path, Option<Owned>);

self_cell!(
    struct Tree {
        owner: (Vec<Placed>, MutBorrow<Bump>),
        #[covariant]
        dependent: Value,
    }
);

impl Clone for Inventory {
    /// A copy is made only to be changed.
    fn clone(&self) -> Self {
        Inventory { objects: self.objects.clone(), index: self.index.clone(), tree: OnceLock::new() }
    }
}

impl std::fmt::Debug for Inventory {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.objects.into_iter().map(|(path, _)| path)).finish()
    }
}

/// What rules read at a path under `data`.
fn reads_at(bundle: &'static Bundle, path: &[Box<str>]) -> Vec<&'static Reads> {
    let all: Vec<_> = bundle.entries().map(|rule| &rule.data).collect();
    path.iter().map(AsRef::as_ref).fold(all, |all, key| reads_under(&all, key))
}

/// Whether any rule looks into the layout that the path belongs to.
pub(super) fn is_visible(bundle: &'static Bundle, path: &[Box<str>]) -> bool {
    !reads_at(bundle, path.get(..1).unwrap_or_default()).is_empty()
}

/// What exists even with no object in it: `inventory`, and each resource that rules name under `kubernetes`. Were it
/// undefined, a rule that demands some object would pass while there is none at all.
fn roots(bundle: &'static Bundle) -> impl Iterator<Item = Path> {
    let named =
        |reads: &'static Reads| -> &'static [_] { if let Reads::Parts(fields, _) = reads { fields } else { &[] } };
    (reads_at(bundle, &["kubernetes".into()]).into_iter().flat_map(named))
        .filter(|(field, _)| field.name != "admission")
        .map(|(field, _)| Path::from(["kubernetes".into(), field.name.into()]))
        .chain([Path::from(["inventory".into()])])
}

impl Inventory {
    /// Keeps what is read of an object. Returns whether any rule looks at its kind.
    pub fn insert(&mut self, bundle: &'static Bundle, path: Path, whole: &Owned, keep_all: bool) -> bool {
        // One that no rule reaches is kept too, empty: a rule may ask whether its namespace holds anything.
        let plan = if keep_all { Plan::whole() } else { Plan::union(&reads_at(bundle, &path)) };
        let to_kind = if path.first().map(AsRef::as_ref) == Some("inventory") { path.len() - 1 } else { 2 };
        let is_read = !reads_at(bundle, path.get(..to_kind).unwrap_or_default()).is_empty();
        self.set(bundle, path, Some(pruned(whole.get().value, &plan).unwrap_or_else(|| whole.clone())));
        is_read
    }

    pub fn set(&mut self, bundle: &'static Bundle, path: Path, object: Option<Owned>) {
        self.forget_tree();
        if let Some((_, places)) = self.objects.get(&path) {
            self.index.remove(&path, places);
        }
        match object {
            Some(object) => {
                let places = self.index.insert(bundle, &path, &object);
                self.objects.insert_cow(path, (object, places))
            }
            None => self.objects.remove_cow(&path),
        };
    }

    pub fn get(&self, path: &Path) -> Option<&Owned> {
        self.objects.get(path).map(|(object, _)| object)
    }

    /// The paths of a kind's objects, in both layouts.
    pub fn paths_of(&self, program: &Program, api_version: &str, kind: &str) -> Vec<Path> {
        let [_, for_opa] = Identity { api_version, kind, namespace: "", name: "" }.paths(program);
        let is_of_kind = |path: &&Path| match &path[..] {
            [root, .., own_version, own_kind, _] if &**root == "inventory" => {
                (&**own_version, &**own_kind) == (api_version, kind)
            }
            _ => path.get(..2) == for_opa.get(..2),
        };
        self.objects.into_iter().map(|(path, _)| path).filter(is_of_kind).cloned().collect()
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn forget_tree(&mut self) {
        self.tree = OnceLock::new();
    }

    /// Whether `data` has the object at a path. Gatekeeper's part lacks the namespaces that are `unsynced`.
    pub fn shows(&self, path: &[Box<str>], unsynced: impl Fn(&str) -> bool) -> bool {
        match std::array::from_fn(|at| path.get(at).map_or("", AsRef::as_ref)) {
            ["inventory", "namespace", namespace, _, _] | ["inventory", "cluster", "v1", "Namespace", namespace] => {
                !unsynced(namespace)
            }
            // An object of an unknown kind that has no namespace stands in place of the namespace of its name.
            ["kubernetes", ..] if path.len() > 3 => self.objects.get(&path[..3]).is_none(),
            _ => true,
        }
    }

    /// `data`.
    pub fn tree(&self, bundle: &'static Bundle, unsynced: impl Fn(&str) -> bool) -> &Value<'_> {
        let build = || {
            let mut objects: Vec<_> = (self.objects.into_iter().filter(|(path, _)| self.shows(path, &unsynced)))
                .map(|(path, (object, _))| (path.clone(), Some(object.clone())))
                .collect();
            for root in roots(bundle) {
                let at = objects.partition_point(|(path, _)| *path < root);
                if !objects.get(at).is_some_and(|(path, _)| path.starts_with(&root)) {
                    objects.insert(at, (root, None));
                }
            }
            Tree::new((objects, MutBorrow::new(Bump::new())), |(objects, arena)| {
                let values = (objects.iter())
                    .map(|(path, object)| (&**path, object.as_ref().map_or(EMPTY_MAP, |object| *object.get().value)));
                branch(&Vec::from_iter(values), 0, arena.borrow_mut())
            })
        };
        self.tree.get_or_init(build).borrow_dependent()
    }
}

/// The value of sorted objects whose paths agree in their first `depth` keys.
pub(super) fn branch<'a>(objects: &[(&'a [Box<str>], Value<'a>)], depth: usize, arena: &'a Bump) -> Value<'a> {
    match objects.first() {
        None => return EMPTY_MAP,
        Some((path, object)) if path.len() == depth => return *object,
        Some(_) => {}
    }
    let groups = || objects.chunk_by(|a, b| a.0[depth] == b.0[depth]);
    let entries = arena.alloc_slice_fill_copy(groups().count(), (Value::Null, Value::Null));
    for (entry, of_key) in entries.iter_mut().zip(groups()) {
        *entry = (Value::text(&of_key[0].0[depth]), branch(of_key, depth + 1, arena));
    }
    Value::Map(arena.alloc(Map::new(entries)))
}
