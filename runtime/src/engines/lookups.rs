//! Answers `resource.Get` and `resource.List` from the cluster's state.

use crate::languages::context::{Objects, Stored};
use crate::program::{Program, split_api_version};
use crate::state::{Cluster, Identity, Param};
use crate::values::{Admission, Lookup, Operation, Value};

pub(super) struct Lookups<'a> {
    pub program: &'static Program,
    pub cluster: &'a dyn Cluster,
    pub admission: &'a Admission<'a>,
    /// Whether the state may hold the object that is being created, which no cluster would.
    pub holds_own: bool,
}

impl Lookups<'_> {
    fn is_being_created(&self, param: &Param) -> bool {
        let Admission { operation, kind, namespace, name, subresource, .. } = *self.admission;
        self.holds_own && operation == Operation::Create && subresource.is_empty() && {
            let own = Identity::of(param.object.value());
            (split_api_version(own.api_version).0, own.kind, own.name) == (kind.group, kind.name, name)
                && ["", namespace].contains(&param.namespace())
        }
    }
}

impl Stored for Lookups<'_> {
    fn search<'s>(&'s self, objects: Objects<'_>, each: &mut dyn FnMut(&'s Value<'s>)) -> Lookup<&'s str> {
        let Objects { api_version, resource, namespace, name } = objects;
        let params = match self.cluster.objects(api_version, resource) {
            Lookup::Found(params) if params.namespaced || namespace.is_empty() => params,
            Lookup::Found(params) if params.scope_is_assumed => {
                return Lookup::Failed("none of them names a namespace; give their CRD, or their namespaces".into());
            }
            Lookup::Found(_) | Lookup::Absent => return Lookup::Absent,
            Lookup::Failed(why) => return Lookup::Failed(why),
            Lookup::Pending => return Lookup::Pending,
        };
        let mut is_found = false;
        for param in params.matching(namespace, name).iter().filter(|param| !self.is_being_created(param)) {
            let Some(object) = param.in_version(api_version) else {
                let (name, own) = (param.object.name(), &param.api_version);
                return Lookup::Failed(format!("{name:?} is held as {own}, and celadmit cannot convert it"));
            };
            each(object.value());
            is_found = true;
        }
        if !(is_found && name.is_some()) {
            self.cluster.on_search(api_version, resource);
        }
        let any = params.matching("", None).first().map(|param| param.object.value().str_at("kind"));
        Lookup::Found(any.or_else(|| Some(self.program.resource(api_version, resource)?.kind)).unwrap_or_default())
    }
}
