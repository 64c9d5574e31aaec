//! The objects that rules look up: `data.inventory` as Gatekeeper lays it out, and `data.kubernetes` as kube-mgmt does.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use crate::decoding::{Plan, Reads, reads_under};
use crate::languages::context::Context;
use crate::languages::rego::collect::replaced;
use crate::program::rego::Bundle;
use crate::program::{Program, split_api_version};
use crate::state::{Identity, Owned, pruned};
use crate::values::{EMPTY_MAP, Map, Value};

/// The keys under `data` at which an object stands.
pub(super) type Path = Arc<[Box<str>]>;

impl Identity<'_> {
    /// Its place for Gatekeeper, and its place for OPA.
    pub fn paths(self, program: &Program) -> [Path; 2] {
        let Identity { api_version, kind, name, .. } = self;
        let known = program.kind_in_group(split_api_version(api_version).0, kind);
        let resource = known.map_or_else(|| plural(kind), |known| known.resource.into());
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

/// The regular resource of a kind whose CRD is not known.
fn plural(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => format!("{singular}es"),
        _ => format!("{singular}s"),
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    objects: BTreeMap<Path, Owned>,
    /// Made by the first request that needs it after a change.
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
        Inventory { objects: self.objects.clone(), tree: OnceLock::new() }
    }
}

impl std::fmt::Debug for Inventory {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.objects.keys()).finish()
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

/// `data` without the object at a path, and without what that leaves empty below the root.
pub(crate) fn without<'a>(cx: &Context<'a>, data: &Value<'a>, path: &[Box<str>]) -> Value<'a> {
    let follow = |keys: &[Box<str>]| keys.iter().fold(*data, |at, key| *at.at(key));
    if follow(path).is_null() {
        return *data;
    }
    let keys = cx.arena().alloc_slice_fill_iter(path.iter().map(Box::as_ref).map(|key| &*cx.arena().alloc_str(key)));
    let depth = if keys.first() == Some(&"inventory") { 1 } else { 2 }.min(keys.len());
    let rest = replaced(cx, &follow(&path[..depth]), &keys[depth..], None).unwrap_or(EMPTY_MAP);
    replaced(cx, data, &keys[..depth], Some(&rest)).unwrap_or(EMPTY_MAP)
}

impl Inventory {
    /// Keeps what is read of an object. Returns whether any rule looks at its kind.
    pub fn insert(&mut self, bundle: &'static Bundle, path: Path, whole: &Owned, keep_all: bool) -> bool {
        // One that no rule reaches is kept too, empty: a rule may ask whether its namespace holds anything.
        let plan = if keep_all { Plan::whole() } else { Plan::union(&reads_at(bundle, &path)) };
        let to_kind = if path.first().map(AsRef::as_ref) == Some("inventory") { path.len() - 1 } else { 2 };
        let is_read = !reads_at(bundle, path.get(..to_kind).unwrap_or_default()).is_empty();
        self.set(path, Some(pruned(whole.get().value, &plan).unwrap_or_else(|| whole.clone())));
        is_read
    }

    pub fn set(&mut self, path: Path, object: Option<Owned>) {
        self.forget_tree();
        match object {
            Some(object) => self.objects.insert(path, object),
            None => self.objects.remove(&path),
        };
    }

    pub fn get(&self, path: &Path) -> Option<&Owned> {
        self.objects.get(path)
    }

    pub fn forget_tree(&mut self) {
        self.tree = OnceLock::new();
    }

    /// `data`. Gatekeeper's part lacks the namespaces that are `unsynced`.
    pub fn tree(&self, bundle: &'static Bundle, unsynced: impl Fn(&str) -> bool) -> &Value<'_> {
        let build = || {
            let is_shown =
                |(path, _): &(Path, Owned)| match &path.iter().map(AsRef::as_ref).collect::<Vec<&str>>()[..] {
                    ["inventory", "namespace", namespace, ..]
                    | ["inventory", "cluster", "v1", "Namespace", namespace] => !unsynced(namespace),
                    _ => true,
                };
            let mut objects: Vec<_> = (self.objects.clone().into_iter().filter(is_shown))
                .map(|(path, object)| (path, Some(object)))
                .collect();
            for root in roots(bundle) {
                let at = objects.partition_point(|(path, _)| *path < root);
                if !objects.get(at).is_some_and(|(path, _)| path.starts_with(&root)) {
                    objects.insert(at, (root, None));
                }
            }
            Tree::new((objects, MutBorrow::new(Bump::new())), |(objects, arena)| branch(objects, 0, arena.borrow_mut()))
        };
        self.tree.get_or_init(build).borrow_dependent()
    }
}

/// The value of sorted objects whose paths agree in their first `depth` keys.
fn branch<'a>(objects: &'a [Placed], depth: usize, arena: &'a Bump) -> Value<'a> {
    let mut entries = Vec::new();
    for of_key in objects.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)) {
        let Some((path, object)) = of_key.first() else { continue };
        let Some(key) = path.get(depth) else {
            return object.as_ref().map_or(EMPTY_MAP, |object| *object.get().value);
        };
        entries.push((Value::text(key), branch(of_key, depth + 1, arena)));
    }
    Value::Map(Map::build(arena, &entries))
}
