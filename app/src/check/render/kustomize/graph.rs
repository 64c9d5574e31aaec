//! Which kustomization uses which, and so which are the roots.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::Kustomization;

/// By real folder: the kustomizations that were found, and all that they use, inside the checked paths or not.
#[derive(Default)]
pub(super) struct Graph(HashMap<PathBuf, Option<Arc<Kustomization>>>);

/// A kustomization and all that it uses.
pub(super) struct Tree {
    pub(super) folder: PathBuf,
    pub(super) root: Arc<Kustomization>,
    /// Each after those that it uses, as they are applied. So the root is last.
    pub(super) members: Vec<Arc<Kustomization>>,
    pub(super) has_cycle: bool,
}

impl Graph {
    pub(super) fn read(folders: impl Iterator<Item = PathBuf>) -> Self {
        let (mut graph, mut pending) = (Graph::default(), Vec::from_iter(folders));
        while let Some(folder) = pending.pop() {
            graph.0.entry(folder).or_insert_with_key(|folder| {
                let own = Kustomization::read(folder)?;
                pending.extend(used(&own).map(PathBuf::from));
                Some(Arc::new(own))
            });
        }
        graph
    }

    pub(super) fn get(&self, folder: &Path) -> Option<&Arc<Kustomization>> {
        self.0.get(folder)?.as_ref()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<Kustomization>> {
        self.0.values().flatten()
    }

    /// Those of `found` that nothing uses or that were named, and then one of each cycle that none of them reaches.
    pub(super) fn roots(&self, found: &[PathBuf], named: &HashSet<PathBuf>) -> Vec<Tree> {
        // What only an unused Component lists is built by no overlay, and so must be a root.
        let is_component = |folder: &Path| self.get(folder).is_some_and(|own| own.is_component());
        let built = found.iter().filter(|folder| !is_component(folder) || named.contains(*folder));
        let (mut pending, mut all_used) = (Vec::from_iter(built.map(PathBuf::as_path)), HashSet::new());
        while let Some(folder) = pending.pop() {
            pending
                .extend(self.get(folder).into_iter().flat_map(|own| used(own)).filter(|inner| all_used.insert(*inner)));
        }
        let is_root = |folder: &&PathBuf| {
            // A Component means nothing apart from the overlay that uses it.
            let stands_alone = named.contains(*folder) && !is_component(folder);
            stands_alone || !all_used.contains(folder.as_path())
        };
        let mut trees: Vec<_> = found.iter().filter(is_root).filter_map(|folder| self.tree(folder)).collect();
        let files = |tree: &Tree| Vec::from_iter(tree.members.iter().map(|member| member.file.clone()));
        let mut reached: HashSet<_> = trees.iter().flat_map(files).collect();
        for folder in found {
            if self.get(folder).is_some_and(|own| !reached.contains(&own.file))
                && let Some(tree) = self.tree(folder).filter(|tree| tree.has_cycle)
            {
                reached.extend(files(&tree));
                trees.push(tree);
            }
        }
        trees
    }

    pub(super) fn tree(&self, folder: &Path) -> Option<Tree> {
        let root = self.get(folder)?;
        let mut tree = Tree { folder: folder.into(), root: root.clone(), members: Vec::new(), has_cycle: false };
        let mut is_open = HashMap::from([(folder, true)]);
        let mut stack = vec![(folder, root, used(root))];
        while let Some((folder, own, rest)) = stack.last_mut() {
            let Some(next) = rest.next() else {
                is_open.insert(*folder, false);
                tree.members.push(Arc::clone(own));
                stack.pop();
                continue;
            };
            match (is_open.get(next), self.get(next)) {
                (Some(is_open), _) => tree.has_cycle |= is_open,
                (None, Some(inner)) => {
                    is_open.insert(next, true);
                    stack.push((next, inner, used(inner)));
                }
                (None, None) => {}
            }
        }
        Some(tree)
    }
}

fn used(own: &Kustomization) -> impl Iterator<Item = &Path> {
    own.bases.iter().map(|base| &base.path).chain(&own.plugins).map(PathBuf::as_path)
}
