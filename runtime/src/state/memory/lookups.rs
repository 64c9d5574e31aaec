//! The resources that policies look up. Their objects are held as params are, by kind.

use super::{MemoryCluster, ParamKind, param_kind};
use crate::program::{LookedUp, regular_plural};
use crate::state::Params;
use crate::state::versions::Versions;
use crate::values::Lookup;

/// Stands for a custom resource of which nothing is known, not even its scope.
static NOTHING: Params = Params::new(true);

impl MemoryCluster {
    /// Notes that a resource that policies look up has this kind and scope, as its CRD would.
    pub fn declare_resource(&mut self, group: &str, resource: &str, kind: &str, namespaced: bool) -> bool {
        self.make_room(group, kind);
        if let Some(known) = self.kinds.iter_mut().find(|known| known.is(group, kind)) {
            known.resource = Some(resource.into());
        }
        self.declare(group, kind, namespaced)
    }

    /// The kind of a resource that policies look up, if the compiler, a CRD or an object has told it.
    pub fn kind_of(&self, api_version: &str, resource: &str) -> Option<&str> {
        let lookup = self.lookup(api_version, resource)?;
        lookup.kind.or_else(|| Some(&*self.home_of(lookup)?.kind))
    }

    pub(super) fn looked_up(&self, api_version: &str, resource: &str) -> Lookup<&Params> {
        let Some(lookup) = self.lookup(api_version, resource) else {
            return Lookup::Failed("the MemoryCluster was made for a policy set that does not look them up".into());
        };
        let is_served = match lookup.kind.filter(|kind| self.program.kind_in_group(lookup.group(), kind).is_some()) {
            Some(kind) => self.program.kind(api_version, kind).is_some(),
            // A CRD's group has a dot.
            None => lookup.group().contains('.'),
        };
        match self.home_of(lookup) {
            _ if !is_served => Lookup::Absent,
            Some(ParamKind { params: Some(params), scope_is_known, .. }) if *scope_is_known || !params.is_empty() => {
                Lookup::Found(params)
            }
            _ => Lookup::Found(&NOTHING),
        }
    }

    fn lookup(&self, api_version: &str, resource: &str) -> Option<&LookedUp> {
        self.lookups.iter().find(|lookup| (lookup.resource, lookup.api_version) == (resource, api_version))
    }

    fn home_of(&self, lookup: &LookedUp) -> Option<&ParamKind> {
        let mut in_group = self.kinds.iter().filter(|known| known.group == lookup.group());
        match lookup.kind {
            Some(kind) => in_group.find(|known| known.kind == kind),
            None => (in_group.clone().find(|known| known.resource.as_deref() == Some(lookup.resource))).or_else(|| {
                in_group.find(|known| known.resource.is_none() && regular_plural(&known.kind) == lookup.resource)
            }),
        }
    }

    /// Makes a place for a kind that a lookup without a CRD may mean. Its CRD may come after its objects.
    pub(super) fn make_room(&mut self, group: &str, kind: &str) {
        for lookup in self.lookups.iter().filter(|lookup| lookup.kind.is_none()) {
            if !lookup.may_cover(self.program, (group, kind)) {
                continue;
            }
            if !self.kinds.iter().any(|known| known.is(group, kind)) {
                let versions = Versions { each_is_applied: self.each_is_applied, ..Versions::default() };
                self.kinds.push(ParamKind::new((lookup.group(), kind), None, versions));
            }
            if let Some(known) = param_kind(&mut self.kinds, lookup.api_version, kind) {
                known.versions.want(lookup.api_version);
            }
        }
    }
}
