//! `matchPolicy: Equivalent`: a rule that names one version of a resource also sees requests for the others, with the
//! objects converted.

use crate::engines::{Evaluation, Stop};
use crate::program::binding::{Rule, lists, names_resource};
use crate::program::{Kind, Policy};
use crate::state::Param;
use crate::state::convert::{Conversion, Definition, EVENT_GROUPS};
use crate::values::{Admission, Error, Qualified, Value};

pub(super) const GIVE_THE_CRD: &str = "give its CustomResourceDefinition";

/// The versions of an evaluation's resource.
#[derive(Clone, Copy)]
pub(super) struct Versions<'e, 'a> {
    pub evaluation: &'e Evaluation<'a>,
}

impl<'a> Versions<'_, 'a> {
    /// The first version of the requested resource that the rule names, in the API server's order.
    pub fn equivalent_named_by(&self, rule: &Rule<'a>, in_doubt: bool) -> Option<Qualified<'a>> {
        let (requested, subresource) =
            (self.evaluation.admission.request_resource, self.evaluation.admission.subresource);
        if !rule.resources.iter().any(|(name, _)| lists(&[name], requested.name)) {
            return None;
        }
        let is_event = requested.name == "events" && EVENT_GROUPS.contains(&requested.group);
        let groups: &[&str] = if is_event { &EVENT_GROUPS } else { &[requested.group] };
        groups.iter().filter(|group| lists(rule.groups, group)).find_map(|group| {
            let named = |version| {
                Some(Qualified { group, version, ..requested })
                    .filter(|other| names_resource(rule, *other, subresource))
            };
            // The API server has converted the request to this version, or was asked for it.
            let sent = named(self.evaluation.admission.resource.version)
                .filter(|other| *other == self.evaluation.admission.resource);
            if let Some(definition) = self.definition(requested) {
                return definition.versions(subresource).find_map(named).or(sent);
            }
            let mut served = self.served(Qualified { group, ..requested }).map(|kind| kind.version);
            sent.or_else(|| served.find_map(named)).or_else(|| {
                // With no CRD to say which versions there are, the one that the rule names may well exist.
                let is_unknown = in_doubt && self.served(requested).all(|kind| kind.version != requested.version);
                is_unknown.then(|| rule.versions.iter().copied().filter(|it| *it != "*").find_map(named)).flatten()
            })
        })
    }

    /// Every version of a resource in the table of kinds.
    fn served(&self, resource: Qualified<'a>) -> impl Iterator<Item = &'static Kind> + use<'a> {
        (self.evaluation.program.kinds())
            .filter(move |kind| (kind.resource, kind.group) == (resource.name, resource.group))
    }

    /// The CRD that the cluster holds, or else the one that was compiled in.
    fn definition(&self, Qualified { group, name, .. }: Qualified<'_>) -> Option<Definition<'a>> {
        // The group of a CRD holds a dot.
        let held = group.contains('.').then(|| self.evaluation.cluster.definition(group, name))?;
        held.or_else(|| self.evaluation.definitions.find("plural", (group, name))).map(Definition::of)
    }

    /// A param in the version that the policy reads.
    #[inline(always)]
    pub fn param_for(&self, policy: &Policy, param: &'a Param) -> Result<&'a Value<'a>, Stop<'a>> {
        let Some((wanted, kind)) = policy.param_kind else { return Ok(param.object.value()) };
        match param.in_version(wanted) {
            Some(object) => Ok(object.value()),
            None => Err(self.unconverted_param(kind, &param.api_version, wanted)),
        }
    }

    #[cold]
    fn unconverted_param(&self, kind: &str, written: &str, wanted: &str) -> Stop<'a> {
        let why = format_args!("celadmit cannot convert the param of kind {kind} from {written} to {wanted}");
        match self.evaluation.options.is_offline {
            true => Error::invalid(format!("{why}; give it as {wanted}")).into(),
            false => Stop::Misconfigured(self.evaluation.cx.print(why)),
        }
    }

    /// A form of the request, with its objects in another version.
    #[cold]
    pub fn converted(&self, given: &Admission<'a>, resource: Qualified<'a>) -> Result<&'a Admission<'a>, Stop<'a>> {
        let mut admission = Admission { resource, ..*given };
        let (had, kind) = (given.resource, given.kind);
        // A subresource with a kind of its own, such as Scale, is the same in every version.
        if admission.subresource.is_empty() || (kind.group, kind.version) == (had.group, had.version) {
            let [from, to] = [had, resource].map(|it| self.evaluation.cx.print(format_args!("{}", it.api_version())));
            let relabels = self.definition(had).is_some_and(Definition::relabels);
            let conversion = (relabels.then_some(Conversion::Relabel))
                .or_else(|| Conversion::built_in(kind.name, from, to))
                .ok_or_else(|| self.unconverted_request(from, to))?;
            for object in [&mut admission.object, &mut admission.old_object] {
                if !object.is_null() {
                    *object = self.evaluation.cx.keep(conversion.apply(self.evaluation.cx.arena(), object, to));
                }
            }
            admission.kind = Qualified { name: kind.name, ..resource };
        }
        Ok(self.evaluation.cx.arena().alloc(admission))
    }

    /// In a cluster a conversion that fails is a matter for `failurePolicy`. Offline, the API server's would not have failed.
    fn unconverted_request(&self, from: &str, to: &str) -> Stop<'a> {
        let Admission { kind, resource, .. } = *self.evaluation.admission;
        let why = self.evaluation.cx.print(format_args!("celadmit cannot convert {} from {from} to {to}", kind.name));
        if !self.evaluation.options.is_offline {
            return Stop::Misconfigured(
                self.evaluation.cx.print(format_args!("failed to convert object version: {why}")),
            );
        }
        let advice = match (self.definition(resource), self.served(resource).next()) {
            (Some(_), _) => "that takes its conversion webhook, so write it in that version",
            (None, Some(_)) => "write it in that version",
            (None, None) => GIVE_THE_CRD,
        };
        Error::invalid(format!("{why}, which a policy's rule names; {advice}")).into()
    }
}
