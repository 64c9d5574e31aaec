//! Whether a request falls under a policy's `matchConstraints` or a binding's `matchResources`.

use super::versions::{GIVE_THE_CRD, Versions};
use crate::engines::{Evaluation, Stop};
use crate::program::binding::{MatchResources, Rule, Scope, Selector, lists, names_resource};
use crate::state::convert::{AUTOSCALERS, EVENT_GROUPS};
use crate::values::{Admission, Error, Operation, Qualified, Value};

/// Whether a rule can match some request for a resource of a group, in any version.
pub(super) fn reaches(rule: &Rule<'_>, resource: &str, group: &str) -> bool {
    let is_event = resource == "events" && EVENT_GROUPS.contains(&group);
    (lists(rule.groups, group) || (is_event && EVENT_GROUPS.iter().any(|group| lists(rule.groups, group))))
        && rule.resources.iter().any(|(name, _)| lists(&[name], resource))
}

/// Whether converting an object of this resource moves its fields, so that a policy may read any under another name.
pub(super) fn moves_fields(resource: &str, group: &str) -> bool {
    (resource == "events" && EVENT_GROUPS.contains(&group)) || (resource, group) == AUTOSCALERS
}

/// Matches the request of an evaluation.
#[derive(Clone, Copy)]
pub(super) struct Matcher<'e, 'a> {
    pub evaluation: &'e Evaluation<'a>,
}

impl<'a> Matcher<'_, 'a> {
    /// The resource, in the version by which it matched; or why it did not.
    pub fn matches(&self, criteria: &MatchResources<'a>) -> Result<Qualified<'a>, Stop<'a>> {
        let resource = match criteria.rules {
            [] => self.evaluation.admission.request_resource,
            rules => self
                .matching_rule(rules, criteria.equivalent, true)
                .ok_or(Stop::Skipped("no rule matches the request"))?,
        };
        if self.matching_rule(criteria.exclusions, criteria.equivalent, false).is_some() {
            return Err(Stop::Skipped("an exclusion matches the request"));
        }
        if !self.selects_object(criteria.objects)? {
            return Err(Stop::Skipped("the objectSelector does not match"));
        }
        // Last, since it may fail, and the API server reports that only where all else matches.
        if !self.selects_namespace(criteria.namespaces)? {
            return Err(Stop::Skipped("the namespaceSelector does not match"));
        }
        self.require_known_versions(criteria.exclusions, criteria.equivalent)?;
        Ok(resource)
    }

    /// `in_doubt` is the answer where it is not known whether a version exists. It must be the one that skips no policy.
    fn matching_rule(&self, rules: &[Rule<'a>], equivalent: bool, in_doubt: bool) -> Option<Qualified<'a>> {
        let (requested, subresource) =
            (self.evaluation.admission.request_resource, self.evaluation.admission.subresource);
        let mut rules = rules.iter().filter(|rule| self.fits(rule));
        if rules.clone().any(|rule| names_resource(rule, requested, subresource)) {
            return Some(requested);
        }
        if !equivalent {
            return None;
        }
        // A version that is known to exist comes first: no webhook entry is called for one that does not.
        let known =
            rules.clone().find_map(|rule| Versions { evaluation: self.evaluation }.equivalent_named_by(rule, false));
        known.or_else(|| {
            rules.find_map(|rule| {
                in_doubt.then(|| Versions { evaluation: self.evaluation }.equivalent_named_by(rule, true)).flatten()
            })
        })
    }

    /// Tests all of a rule but the resource.
    fn fits(&self, rule: &Rule<'a>) -> bool {
        let admission = self.evaluation.admission;
        let in_scope = rule.scope == Scope::Any
            || (rule.scope == Scope::Cluster) == (admission.namespace.is_empty() || admission.is_for_namespace());
        in_scope
            && rule.operations.contains(&admission.operation)
            && (rule.names.is_empty() || rule.names.contains(&admission.name))
    }

    fn selects_object(&self, selector: Selector<'_>) -> Result<bool, Error> {
        let Admission { object, old_object, operation, .. } = self.evaluation.admission;
        if !selector.is_empty() && *operation == Operation::Delete && old_object.is_null() {
            return Err(Error::invalid("a DELETE request needs request.oldObject, for an objectSelector"));
        }
        // What has no metadata, such as the options of a CONNECT, matches no selector, not even a negative one.
        let selects = |object: &Value<'_>| !object.at("metadata").is_null() && selector.selects(object);
        Ok(selector.is_empty() || selects(object) || selects(old_object))
    }

    fn selects_namespace(&self, selector: Selector<'_>) -> Result<bool, Stop<'a>> {
        let admission = self.evaluation.admission;
        if selector.is_empty() || (admission.namespace.is_empty() && !admission.is_for_namespace()) {
            return Ok(true);
        }
        let is_written =
            admission.subresource.is_empty() && matches!(admission.operation, Operation::Create | Operation::Update);
        let namespace = match admission.is_for_namespace() {
            true if is_written => admission.object,
            // The old object is the stored Namespace.
            true if !admission.old_object.is_null() => admission.old_object,
            _ => self.evaluation.namespace()?.0,
        };
        self.evaluation.note_selector(selector);
        Ok(selector.selects(namespace))
    }

    /// Offline there is no decision where it depends on whether these rules name a version that exists.
    pub fn require_known_versions(&self, rules: &[Rule<'a>], equivalent: bool) -> Result<(), Error> {
        if !self.evaluation.options.is_offline || self.matching_rule(rules, equivalent, false).is_some() {
            return Ok(());
        }
        let Some(doubtful) = self.matching_rule(rules, equivalent, true) else { return Ok(()) };
        let (kind, version) = (self.evaluation.admission.kind.name, doubtful.api_version());
        let why =
            format!("a rule names {version}, and it is not known whether {kind} has that version; {GIVE_THE_CRD}");
        Err(Error::invalid(why))
    }
}
