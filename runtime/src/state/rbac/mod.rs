//! Kubernetes' RBAC authorizer, over the roles and role bindings that were given.

mod rules;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use bumpalo::Bump;

use super::Object;
use crate::program::binding::read_selector;
use crate::values::{AccessCheck, Authorization, Value};

const GROUP: &str = "rbac.authorization.k8s.io";

/// The roles and bindings that kube-apiserver v1.34.3 creates when it starts, as it lists them.
static STOCK: LazyLock<Rbac> = LazyLock::new(|| {
    let mut stock = Rbac::default();
    include_str!("stock.jsonl").lines().filter_map(Object::of_json).for_each(|object| stock.insert(&object));
    stock
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    ClusterRole,
    ClusterRoleBinding,
    Role,
    RoleBinding,
}

impl Kind {
    pub fn of(api_version: &str, kind: &str) -> Option<Kind> {
        api_version.strip_prefix(GROUP)?.strip_prefix('/')?;
        match kind {
            "ClusterRole" => Some(Kind::ClusterRole),
            "ClusterRoleBinding" => Some(Kind::ClusterRoleBinding),
            "Role" => Some(Kind::Role),
            "RoleBinding" => Some(Kind::RoleBinding),
            _ => None,
        }
    }

    fn key(self, namespace: &str, name: &str) -> Key {
        let namespace = match self {
            Kind::ClusterRole | Kind::ClusterRoleBinding => "",
            _ if namespace.is_empty() => "default",
            _ => namespace,
        };
        (self, namespace.into(), name.into())
    }
}

/// A kind, a namespace and a name.
type Key = (Kind, String, String);

#[derive(Clone, Debug, Default)]
pub(super) struct Rbac {
    objects: BTreeMap<Key, Object>,
}

impl Rbac {
    /// Keeps the object, if it is of one of the four kinds.
    pub fn insert(&mut self, object: &Object) {
        let value = object.value();
        if let Some(kind) = Kind::of(value.str_at("apiVersion"), value.str_at("kind")) {
            self.objects.insert(kind.key(value.at("metadata").str_at("namespace"), object.name()), object.clone());
        }
    }

    pub fn remove(&mut self, kind: Kind, namespace: &str, name: &str) {
        self.objects.remove(&kind.key(namespace, name));
    }

    pub fn clear(&mut self, kind: Kind) {
        self.objects.retain(|key, _| key.0 != kind);
    }

    fn get(&self, key: &Key) -> Option<&Value<'_>> {
        self.objects.get(key).or_else(|| STOCK.objects.get(key)).map(Object::value)
    }

    fn own<'r>(&'r self, kind: Kind, namespace: &'r str) -> impl Iterator<Item = (&'r Key, &'r Object)> {
        (self.objects.range((kind, namespace.to_owned(), String::new())..))
            .take_while(move |(key, _)| key.0 == kind && key.1 == namespace)
    }

    fn all<'r>(&'r self, kind: Kind, namespace: &'r str) -> impl Iterator<Item = (&'r Key, &'r Object)> {
        let stock = STOCK.own(kind, namespace).filter(|(key, _)| !self.objects.contains_key(key));
        self.own(kind, namespace).chain(stock)
    }

    pub fn authorize(&self, check: &AccessCheck) -> Authorization {
        // The API server lets this group pass before it asks RBAC.
        if check.groups.iter().any(|group| group == "system:masters") {
            return Authorization::new(true, "");
        }
        let mut missing = Vec::new();
        let bindings = self.all(Kind::ClusterRoleBinding, "").chain(self.all(Kind::RoleBinding, &check.namespace));
        for ((kind, namespace, name), binding) in bindings {
            let (subjects, role) = (binding.value().at("subjects"), binding.value().at("roleRef"));
            let Some(subject) = subjects.items().iter().find_map(|it| rules::names_user(it, namespace, check)) else {
                continue;
            };
            let role_kind = if role.str_at("kind") == "Role" { Kind::Role } else { Kind::ClusterRole };
            let role_name = role.str_at("name");
            match self.get(&role_kind.key(namespace, role_name)) {
                Some(role) if self.grants(role, check) => {
                    let name = if namespace.is_empty() { name.clone() } else { format!("{name}/{namespace}") };
                    let reason =
                        format!("RBAC: allowed by {kind:?} {name:?} of {role_kind:?} {role_name:?} to {subject}");
                    return Authorization::new(true, reason);
                }
                Some(_) => {}
                None => {
                    let error = format!("{}.{GROUP} {role_name:?} not found", format!("{role_kind:?}").to_lowercase());
                    missing.extend((!missing.contains(&error)).then_some(error));
                }
            }
        }
        match &missing[..] {
            [] => Authorization::new(false, ""),
            [only] => Authorization::new(false, format!("RBAC: {only}")),
            several => Authorization::new(false, format!("RBAC: [{}]", several.join(", "))),
        }
    }

    /// Looks at a role's rules, and at those that a controller would aggregate into it.
    fn grants<'r>(&'r self, role: &'r Value<'r>, check: &AccessCheck) -> bool {
        let arena = Bump::new();
        let (mut waiting, mut seen) = (vec![role], BTreeSet::new());
        while let Some(role) = waiting.pop() {
            if role.at("rules").items().iter().any(|rule| rules::allows(rule, check)) {
                return true;
            }
            for selector in role.at("aggregationRule").at("clusterRoleSelectors").items() {
                let selector = read_selector(selector, &arena).ok();
                for (key, other) in self.all(Kind::ClusterRole, "") {
                    if selector.is_some_and(|selector| selector.selects(other.value())) && seen.insert(key) {
                        waiting.push(other.value());
                    }
                }
            }
        }
        false
    }
}
