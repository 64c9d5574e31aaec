//! `matchPolicy: Equivalent`: a rule that names one version of a resource also sees requests for the others, with the
//! objects converted.

use super::{Evaluation, Stop, events, shapes};
use crate::admission::{Admission, Qualified};
use crate::binding::Rule;
use crate::cluster::Param;
use crate::program::{Kind, Policy};
use crate::route::{EVENT_GROUPS, names_resource};
use crate::value::{Value, same};

impl<'a> Evaluation<'a> {
    /// Another version of the requested resource that the rule names.
    pub(super) fn equivalent_named_by(&self, rule: &Rule<'a>, in_doubt: bool) -> Option<Qualified<'a>> {
        let requested: Qualified<'a> = self.admission.request_resource;
        let is_event: bool = requested.name == "events" && EVENT_GROUPS.contains(&requested.group);
        let groups: &[&'a str] = if is_event { &EVENT_GROUPS } else { &[requested.group] };
        for group in groups {
            for version in rule.versions {
                let version: &'a str = if *version == "*" { requested.version } else { version };
                let other: Qualified<'a> = Qualified { group, version, name: requested.name };
                // With no CRD to say which versions there are, the one that the rule names may well exist.
                if names_resource(rule, other, self.admission.subresource)
                    && (other == self.admission.resource
                        || self.served(other).is_some()
                        || (in_doubt && self.served(requested).is_none()))
                {
                    return Some(other);
                }
            }
        }
        None
    }

    fn served(&self, resource: Qualified<'_>) -> Option<&'static Kind> {
        self.program.kinds.iter().find(|kind: &&Kind| {
            (kind.resource, kind.group, kind.version) == (resource.name, resource.group, resource.version)
        })
    }

    /// A param in the version that the policy reads.
    #[inline(always)]
    pub(super) fn param_for(&self, policy: &Policy, param: &'a Param) -> Result<&'a Value<'a>, Stop<'a>> {
        let (written, param): (&str, &'a Value<'a>) = (&param.api_version, param.object.value());
        let Some((wanted, kind)) = policy.param_kind.filter(|of: &(&str, &str)| !same(of.0, written)) else {
            return Ok(param);
        };
        self.relabelled(param, kind, written, wanted)
    }

    #[cold]
    fn relabelled(
        &self,
        param: &Value<'a>,
        kind: &str,
        written: &str,
        wanted: &'static str,
    ) -> Result<&'a Value<'a>, Stop<'a>> {
        let shape = |api_version: &str| -> Option<u32> { self.program.kind(api_version, kind)?.shape };
        if shape(wanted).is_none() || shape(wanted) != shape(written) {
            let why: &str = self
                .cx
                .print(format_args!("celadmit cannot convert the param of kind {kind} from {written} to {wanted}"));
            return Err(Stop::Misconfigured(why));
        }
        Ok(self.cx.keep(shapes::with(self.cx.arena(), param, &[("apiVersion", wanted.into())])))
    }

    /// The request with its objects in another version.
    #[cold]
    pub(super) fn converted(&self, resource: Qualified<'a>) -> Result<&'a Admission<'a>, Stop<'a>> {
        let mut admission: Admission<'a> = Admission { resource, ..*self.admission };
        let (had, kind): (Qualified<'a>, Qualified<'a>) = (self.admission.resource, self.admission.kind);
        // A subresource with a kind of its own, such as Scale, is the same in every version.
        if admission.subresource.is_empty() || (kind.group, kind.version) == (had.group, had.version) {
            let shape = |of: Qualified<'_>| -> Option<u32> { self.served(of)?.shape };
            // Only Events have equivalents in another group.
            let is_event: bool = had.group != resource.group && had.version == resource.version;
            if !is_event && (shape(had).is_none() || shape(had) != shape(resource)) {
                return Err(Stop::Misconfigured(self.cx.print(format_args!(
                    "failed to convert object version: celadmit cannot convert {} from {} to {}",
                    kind.name,
                    had.api_version(),
                    resource.api_version()
                ))));
            }
            let api_version: Value<'a> = Value::text(self.cx.print(format_args!("{}", resource.api_version())));
            for object in [&mut admission.object, &mut admission.old_object] {
                if !object.is_null() {
                    let renamed: Value<'a> = if is_event {
                        events::convert(self.cx.arena(), object, resource.group.is_empty())
                    } else {
                        **object
                    };
                    *object = self.cx.keep(shapes::with(self.cx.arena(), &renamed, &[("apiVersion", api_version)]));
                }
            }
            admission.kind = Qualified { name: kind.name, ..resource };
        }
        Ok(self.cx.arena().alloc(admission))
    }
}
