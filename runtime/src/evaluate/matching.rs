//! Whether a request falls under a policy's `matchConstraints` or a binding's `matchResources`.

use super::{Evaluation, Stop};
use crate::admission::{Admission, Qualified};
use crate::binding::{MatchResources, Operation, Rule, Scope, Selector};
use crate::error::{Error, ErrorKind};
use crate::route::names_resource;
use crate::value::Value;

impl<'a> Evaluation<'a> {
    /// The resource, in the version by which it matched; or why it did not.
    pub(super) fn matches(&self, criteria: &MatchResources<'a>) -> Result<Qualified<'a>, Stop<'a>> {
        let resource = match criteria.rules {
            [] => self.admission.request_resource,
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
    pub(super) fn matching_rule(&self, rules: &[Rule<'a>], equivalent: bool, in_doubt: bool) -> Option<Qualified<'a>> {
        let (requested, subresource) = (self.admission.request_resource, self.admission.subresource);
        let mut rules = rules.iter().filter(|rule| self.fits(rule));
        if rules.clone().any(|rule| names_resource(rule, requested, subresource)) {
            return Some(requested);
        }
        if !equivalent {
            return None;
        }
        // A version that is known to exist comes first: no webhook entry is called for one that does not.
        let known = rules.clone().find_map(|rule| self.equivalent_named_by(rule, false));
        known.or_else(|| rules.find_map(|rule| in_doubt.then(|| self.equivalent_named_by(rule, true)).flatten()))
    }

    /// Tests all of a rule but the resource.
    fn fits(&self, rule: &Rule<'a>) -> bool {
        let admission = self.admission;
        let in_scope = rule.scope == Scope::Any
            || (rule.scope == Scope::Cluster) == (admission.namespace.is_empty() || admission.is_for_namespace());
        in_scope
            && rule.operations.contains(&admission.operation)
            && (rule.names.is_empty() || rule.names.contains(&admission.name))
    }

    fn selects_object(&self, selector: Selector<'_>) -> Result<bool, Error> {
        let Admission { object, old_object, operation, .. } = self.admission;
        if !selector.is_empty() && *operation == Operation::Delete && old_object.is_null() {
            return Err(Error::new(
                ErrorKind::Invalid,
                "a DELETE request needs request.oldObject, for an objectSelector",
            ));
        }
        // What has no metadata, such as the options of a CONNECT, matches no selector, not even a negative one.
        let selects = |object: &Value<'_>| !object.at("metadata").is_null() && selector.selects(object);
        Ok(selector.is_empty() || selects(object) || selects(old_object))
    }

    fn selects_namespace(&self, selector: Selector<'_>) -> Result<bool, Stop<'a>> {
        let admission = self.admission;
        if selector.is_empty() || (admission.namespace.is_empty() && !admission.is_for_namespace()) {
            return Ok(true);
        }
        let is_written =
            admission.subresource.is_empty() && matches!(admission.operation, Operation::Create | Operation::Update);
        let namespace = match admission.is_for_namespace() {
            true if is_written => admission.object,
            // The old object is the stored Namespace.
            true if !admission.old_object.is_null() => admission.old_object,
            _ => self.namespace()?.0,
        };
        self.note_selector(selector);
        Ok(selector.selects(namespace))
    }

    /// `check` warns where a selector goes by labels that it was not given.
    #[inline]
    pub(super) fn note_selector(&self, selector: Selector<'_>) {
        if self.recorder.tracing && selector.needs_labels_of(self.admission.namespace) {
            self.cluster.on_label_selector();
        }
    }
}
