//! The cluster state of Gatekeeper's templates and OPA's rules: constraints, configuration and inventory.

mod config;
mod gator;
mod index;
mod inventory;
mod joins;
mod view;

pub use gator::GatorCase;
pub(crate) use index::{Candidate, KindEntry};
pub(crate) use view::InventoryView;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use serde::Serialize;

use self::gator::as_written;
use self::index::KindIndex;
use self::inventory::{Inventory, is_visible};
use super::{Identity, Object, Owned};
use crate::program::gatekeeper::{CONFIG_KIND, CONFIG_NAME, CONSTRAINTS, is_config_or_sync_set, is_home};
use crate::program::rego::constraint::{Constraint, read_constraint};
use crate::program::rego::schema::Schema;
use crate::program::rego::{Bundle, Template};
use crate::program::{Program, split_api_version};
use crate::values::{Error, Value};

/// Gatekeeper's constraints, and the objects under `data.inventory` and `data.kubernetes`.
///
/// A [`MemoryCluster`](crate::MemoryCluster) holds one, and fills it from the objects that it is given.
#[derive(Clone, Debug)]
pub struct RegoData {
    pub(crate) bundle: &'static Bundle,
    program: &'static Program,
    keeps_everything: bool,
    constraints: Arc<Constraints>,
    /// By kind and name.
    configs: BTreeMap<(String, String), Object>,
    inventory: Arc<Inventory>,
    /// In a case of gator's, Rego's `input.review` and CEL's `request`.
    pub(crate) written_request: Option<[Owned; 2]>,
}

#[derive(Debug, Default)]
struct Constraints {
    /// By their templates' positions, and then by name.
    all: BTreeMap<(usize, Box<str>), StoredConstraint>,
    index: OnceLock<KindIndex>,
}

impl Clone for Constraints {
    /// A copy is made only to be changed.
    fn clone(&self) -> Self {
        Constraints { all: self.all.clone(), index: OnceLock::new() }
    }
}

self_cell!(
    struct Cell {
        owner: (Object, MutBorrow<Bump>),
        #[covariant]
        dependent: Constraint,
    }
);

/// A constraint with its template. Clones share it.
#[derive(Clone)]
pub(crate) struct StoredConstraint {
    pub template: &'static Template,
    cell: Arc<Cell>,
}

impl StoredConstraint {
    fn new(template: &'static Template, schema: Schema<'static>, object: Object) -> Self {
        let cell = Cell::new((object, MutBorrow::new(Bump::new())), |(object, arena)| {
            read_constraint(object.value(), schema, arena.borrow_mut()).constraint
        });
        StoredConstraint { template, cell: Arc::new(cell) }
    }

    #[inline]
    pub fn get(&self) -> &Constraint<'_> {
        self.cell.borrow_dependent()
    }
}

impl std::fmt::Debug for StoredConstraint {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.template.kind, self.get().name)
    }
}

impl RegoData {
    pub(crate) fn new(bundle: &'static Bundle, program: &'static Program, keeps_everything: bool) -> Self {
        RegoData {
            bundle,
            program,
            keeps_everything,
            constraints: Arc::default(),
            configs: BTreeMap::new(),
            inventory: Arc::default(),
            written_request: None,
        }
    }

    fn template_of(&self, identity: Identity<'_>) -> Option<(usize, &'static Template)> {
        (split_api_version(identity.api_version).0 == CONSTRAINTS).then(|| self.bundle.template(identity.kind))?
    }

    /// Whether it is a constraint of one of the templates, or configures Gatekeeper.
    pub(crate) fn is_own(&self, identity: Identity<'_>) -> bool {
        let Identity { api_version, kind, namespace, .. } = identity;
        self.template_of(identity).is_some()
            || (is_config_or_sync_set(split_api_version(api_version).0, kind)
                && (kind != CONFIG_KIND || is_home(namespace)))
    }

    /// Adds or removes a constraint or a configuration. Anything else changes nothing.
    pub(crate) fn set(&mut self, identity: Identity<'_>, object: Option<&Object>) {
        if let Some((position, template)) = self.template_of(identity) {
            let constraints = Arc::make_mut(&mut self.constraints);
            constraints.index = OnceLock::new();
            match object {
                Some(object) => constraints.all.insert(
                    (position, identity.name.into()),
                    StoredConstraint::new(template, template.schema, object.clone()),
                ),
                None => constraints.all.remove(&(position, identity.name.into())),
            };
        } else if self.is_own(identity) {
            Arc::make_mut(&mut self.inventory).forget_tree();
            let key = (identity.kind.into(), identity.name.into());
            match object {
                Some(object) => self.configs.insert(key, object.clone()),
                None => self.configs.remove(&key),
            };
        }
    }

    /// Adds an object to the inventory, or, if `strictly`, refuses a constraint or `Config` that Gatekeeper would. Returns whether the
    /// object is of use here.
    pub(crate) fn receive(&mut self, whole: &Owned, strictly: bool) -> Result<bool, Error> {
        let identity = Identity::of(whole.get().value);
        if let Some((_, template)) = self.template_of(identity).filter(|_| strictly)
            && let Some(flaw) = read_constraint(whole.get().value, template.schema, &Bump::new()).constraint.flaw
        {
            return Err(Error::invalid(flaw));
        } else if self.is_own(identity) {
            let is_misnamed =
                self.template_of(identity).is_none() && identity.kind == CONFIG_KIND && identity.name != CONFIG_NAME;
            return match strictly && is_misnamed {
                true => Err(Error::invalid("Gatekeeper's Config must be named \"config\"")),
                false => Ok(true),
            };
        }
        let mut is_read = false;
        for path in identity.paths(self.program).into_iter().filter(|path| is_visible(self.bundle, path)) {
            is_read |= Arc::make_mut(&mut self.inventory).insert(self.bundle, path, whole, self.keeps_everything);
        }
        Ok(is_read)
    }

    /// Takes the constraint, the inventory and the request of a case.
    pub(crate) fn stage(&mut self, case: &GatorCase<'_, impl Serialize>) -> Result<(), Error> {
        let stored = StoredConstraint::new(case.template, Schema::NONE, Object::given(case.defaulted_constraint()?));
        let position = self.bundle.templates.iter().position(|own| std::ptr::eq(own, case.template));
        let all = BTreeMap::from([((position.unwrap_or_default(), stored.get().name.into()), stored.clone())]);
        self.constraints = Arc::new(Constraints { all, index: OnceLock::new() });
        for object in case.inventory {
            let object = as_written(object)?;
            let [path, _] = Identity::of(object.get().value).paths(self.program);
            Arc::make_mut(&mut self.inventory).set(self.bundle, path, Some(object));
        }
        self.written_request = Some([as_written(case.review)?, as_written(case.request)?]);
        Ok(())
    }

    /// Removes all objects of a kind.
    pub(crate) fn clear(&mut self, api_version: &str, kind: &str) {
        let identity = Identity { api_version, kind, namespace: "", name: "" };
        if let Some((position, _)) = self.template_of(identity) {
            let constraints = Arc::make_mut(&mut self.constraints);
            constraints.index = OnceLock::new();
            constraints.all.retain(|(own, _), _| *own != position);
        } else if self.is_own(identity) {
            Arc::make_mut(&mut self.inventory).forget_tree();
            self.configs.retain(|(own, _), _| own != kind);
        }
        for path in self.inventory.paths_of(self.program, api_version, kind) {
            Arc::make_mut(&mut self.inventory).set(self.bundle, path, None);
        }
    }

    /// Leaves under an identity what `base` has there, or nothing.
    pub(crate) fn restore(&mut self, identity: Identity<'_>, base: Option<&RegoData>) {
        let earlier = |base: &'_ RegoData| match self.template_of(identity) {
            Some((at, _)) => Some(base.constraints.all.get(&(at, identity.name.into()))?.cell.borrow_owner().0.clone()),
            None => base.configs.get(&(identity.kind.into(), identity.name.into())).cloned(),
        };
        let earlier = base.and_then(earlier);
        self.set(identity, earlier.as_ref());
        for path in identity.paths(self.program) {
            let object = base.and_then(|base| base.inventory.get(&path)).cloned();
            if object.is_some() || self.inventory.get(&path).is_some() {
                Arc::make_mut(&mut self.inventory).set(self.bundle, path, object);
            }
        }
    }

    #[inline]
    pub(crate) fn for_kind(&self, kind: &str) -> &KindEntry {
        self.constraints.index.get_or_init(|| KindIndex::new(self.bundle, self.constraints.all.values())).of(kind)
    }

    fn tree(&self) -> &Value<'_> {
        self.inventory.tree(self.bundle, |namespace| self.excludes("sync", namespace))
    }

    #[inline]
    pub(crate) fn has_configs(&self) -> bool {
        !self.configs.is_empty()
    }

    /// Whether a `Config` keeps one of Gatekeeper's processes out of a namespace.
    #[inline]
    pub(crate) fn excludes(&self, process: &str, namespace: &str) -> bool {
        !namespace.is_empty()
            && self.configs.iter().any(|((kind, name), config)| {
                (kind.as_str(), name.as_str()) == (CONFIG_KIND, CONFIG_NAME)
                    && config::excludes(config.value(), process, namespace)
            })
    }

    /// Whether the inventory has an object at a path under `data`.
    pub(crate) fn holds(&self, path: &inventory::Path) -> bool {
        self.inventory.get(path).is_some()
    }

    /// Each constraint, with its template.
    pub fn constraints(&self) -> impl Iterator<Item = (&'static Template, &Constraint<'_>)> {
        self.constraints.all.values().map(|stored| (stored.template, stored.get()))
    }

    /// The group, version and kind of all that a `Config` or `SyncSet` syncs.
    pub fn synced(&self) -> impl Iterator<Item = [&str; 3]> {
        self.configs.values().flat_map(|config| config::synced(config.value()))
    }

    pub(crate) fn reads_namespaces(&self) -> bool {
        self.constraints()
            .any(|(_, constraint)| constraint.criteria.namespace_labels.is_some_and(|selector| !selector.is_empty()))
    }
}
