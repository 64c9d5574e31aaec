//! Gives a param in each version that policies read it in. That is done once, when it is applied.

use bumpalo::Bump;

use super::convert::{Definition, through_storage};
use super::{Object, Param, pruned};
use crate::decoding::Plan;

/// The versions of one `paramKind`.
#[derive(Clone, Debug, Default)]
pub(super) struct Versions {
    /// Each `apiVersion` that a policy names.
    pub wanted: Vec<&'static str>,
    /// The kind's CRD.
    pub definition: Option<Object>,
    /// Whether the host applies each object in every wanted version, so that one does not replace the others.
    pub each_is_applied: bool,
}

impl Versions {
    pub fn want(&mut self, api_version: &'static str) {
        if !self.wanted.contains(&api_version) {
            self.wanted.push(api_version);
        }
    }

    /// The object in each wanted version, other than those in which it is read as it is or cannot be had.
    pub fn of(&self, object: &Object, earlier: Option<&Param>) -> Box<[(&'static str, Object)]> {
        let (value, arena) = (object.value(), Bump::new());
        let convert = |wanted| {
            if self.each_is_applied && wanted == value.str_at("apiVersion") {
                return None;
            }
            let applied = earlier.filter(|_| self.each_is_applied).and_then(|earlier| earlier.in_version(wanted));
            applied.cloned().or_else(|| {
                let converted = through_storage(&arena, value, wanted, self.definition.as_ref().map(Definition::of))?;
                pruned(&converted, &Plan::whole()).map(Object::given)
            })
        };
        self.wanted.iter().filter_map(|wanted| Some((*wanted, convert(wanted)?))).collect()
    }
}
