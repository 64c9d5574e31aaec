//! `never-matches`: searches for one request that matches a policy, and then for one that matches a binding too.
//!
//! Rules tell requests apart only by the names that they list, so those names and one that none lists are all that need
//! trying.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use celadmit::__private::{MatchResources, Operation, Operator, Requirement, Rule, Scope, Selector, lists};
use celadmit_manifest::schema::{Kind, Origin, Schemas};

use super::LintInput;
use crate::check::schema::operations_of;
use crate::diagnostic::{Code, Diagnostics, Site};

/// Stands for every name that no rule lists. None can, as it holds a slash and a space.
const OTHER: &str = "/ ";
const OPERATIONS: [Operation; 4] = [Operation::Create, Operation::Update, Operation::Delete, Operation::Connect];
/// The groups that serve Events from one store.
const EVENT_GROUPS: [&str; 2] = ["", "events.k8s.io"];
/// A search that has tried this many requests is taken to have found one.
const MAX_TRIES: usize = 50_000;

/// The requests that name a namespace, which those for a Namespace do too.
const IN_A_NAMESPACE: MatchResources<'static> = {
    const ANY: Rule<'static> = Rule {
        groups: &["*"],
        versions: &["*"],
        resources: &[("*", "*")],
        names: &[],
        operations: &OPERATIONS,
        scope: Scope::Namespaced,
    };
    MatchResources {
        rules: &[ANY, Rule { groups: &[""], resources: &[("namespaces", "*")], scope: Scope::Any, ..ANY }],
        exclusions: &[],
        namespaces: Selector(&[]),
        objects: Selector(&[]),
        equivalent: true,
    }
};

/// A part of the criteria that may be why nothing matches.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Exclusions,
    Selectors,
    Operations,
    Scope,
    Names,
    Versions,
}

const CAUSES: [(Part, &str); 6] = [
    (Part::Exclusions, "`excludeResourceRules` take away all that the rules match"),
    (Part::Selectors, "no labels satisfy the selectors"),
    (Part::Operations, "no request for these resources has an operation that the rules allow"),
    (Part::Scope, "none of these resources has a `scope` that the rules allow"),
    (Part::Names, "the `resourceNames` have no name in common"),
    (Part::Versions, "the rules have no version in common, and `matchPolicy` is `Exact`"),
];

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let LintInput { loaded, objects, .. } = input;
    let mut matching = HashMap::new();
    for (policy, constraints) in loaded.policies.iter().zip(&objects.constraints) {
        let Some(constraints) = constraints.as_ref().filter(|_| policy.is_written()) else { continue };
        let is_confined = policy.kyverno.as_ref().is_some_and(|kyverno| !kyverno.namespace.is_empty());
        let finds_none_inside = || is_confined && why_none(&[constraints, &IN_A_NAMESPACE], &loaded.schemas).is_some();
        let outside = || finds_none_inside().then_some("it is namespaced, and none of these resources is");
        match why_none(&[constraints], &loaded.schemas).or_else(outside) {
            None if !policy.needs_binding() => {}
            None => drop(matching.insert((policy.name.as_str(), policy.is_mutating()), constraints)),
            Some(why) => {
                let site = Site::new(&policy.document, "spec.matchConstraints");
                diagnostics.push(site.diagnostic(Code::NeverMatches, format!("this policy matches no request: {why}")));
            }
        }
    }
    for (binding, document, is_mutating) in input.bindings() {
        if let (Some(own), Some(policy)) = (binding.resources, matching.get(&(binding.policy, is_mutating)))
            && let Some(why) = why_none(&[policy, own], &loaded.schemas)
        {
            let message = format!("no request matches both this binding and its policy: {why}");
            let help = format!("a binding can only narrow the `matchConstraints` of `{}`", binding.policy);
            let site = Site::new(document, "spec.matchResources");
            diagnostics.push(site.diagnostic(Code::NeverMatches, message).with_help(help));
        }
    }
}

/// Whether some request meets all the criteria.
#[cfg(feature = "mutation")]
pub(crate) fn may_all_match(criteria: &[&MatchResources<'_>], schemas: &Schemas) -> bool {
    // The search lets two selectors take the two objects of an update, which only a change of labels does.
    let objects = Vec::from_iter(criteria.iter().map(|criteria| criteria.objects));
    can_select(&objects) && Search { criteria, schemas, ignored: None, tries: Cell::new(0) }.finds()
}

/// Why no request meets all the criteria, if none does.
fn why_none(criteria: &[&MatchResources<'_>], schemas: &Schemas) -> Option<&'static str> {
    let finds = |ignored| Search { criteria, schemas, ignored, tries: Cell::new(0) }.finds();
    if finds(None) {
        return None;
    }
    let cause = CAUSES.iter().find(|(part, _)| finds(Some(*part)));
    Some(cause.map_or("the rules have no resource and operation in common", |(_, why)| why))
}

struct Search<'s> {
    criteria: &'s [&'s MatchResources<'s>],
    schemas: &'s Schemas,
    ignored: Option<Part>,
    tries: Cell<usize>,
}

/// One resource, with its versions if they are known.
struct Resource<'s> {
    group: &'s str,
    name: &'s str,
    kinds: Vec<&'s Kind>,
}

struct Request<'s> {
    resource: &'s Resource<'s>,
    version: &'s str,
    subresource: &'s str,
    operation: Operation,
    namespaced: bool,
    name: &'s str,
}

impl<'s> Search<'s> {
    fn finds(&self) -> bool {
        let names = self.listed(|rule| rule.resources.iter().map(|(name, _)| *name).collect());
        let mut groups = self.listed(|rule| rule.groups.to_vec());
        groups.extend(EVENT_GROUPS);
        groups
            .iter()
            .any(|group| names.iter().any(|name| self.resource(group, name).is_some_and(|it| self.finds_for(&it))))
    }

    fn heeds(&self, part: Part) -> bool {
        self.ignored != Some(part)
    }

    fn rules(&self) -> impl Iterator<Item = &'s Rule<'s>> {
        self.criteria.iter().flat_map(|criteria| criteria.rules.iter().chain(criteria.exclusions))
    }

    fn listed(&self, of: impl Fn(&'s Rule<'s>) -> Vec<&'s str>) -> BTreeSet<&'s str> {
        self.rules().flat_map(of).filter(|name| *name != "*").chain([OTHER]).collect()
    }

    /// `None` if the criteria do not all name it, or if it only arises from the wildcards of two rules.
    fn resource(&self, group: &'s str, name: &'s str) -> Option<Resource<'s>> {
        let has_name = |rule: &Rule<'_>| rule.resources.iter().any(|(own, _)| lists(&[own], name));
        let reaches = |rule| has_name(rule) && (name == "events" || lists(rule.groups, group));
        if !self.criteria.iter().all(|criteria| criteria.rules.is_empty() || criteria.rules.iter().any(reaches)) {
            return None;
        }
        let in_group = Vec::from_iter(self.schemas.kinds().filter(|kind| kind.group == group));
        let kinds = Vec::from_iter(in_group.iter().copied().filter(|kind| kind.resource == name));
        // `unknown-resource` speaks of a rule that names what does not exist.
        let is_named = |rule: &Rule<'_>| rule.groups.contains(&group) && rule.resources.iter().any(|it| it.0 == name);
        let is_closed = in_group.iter().any(|kind| kind.origin == Origin::BuiltIn);
        let may_exist = !kinds.is_empty() || !is_closed || name == OTHER || self.rules().any(is_named);
        may_exist.then_some(Resource { group, name, kinds })
    }

    fn finds_for(&self, resource: &Resource<'s>) -> bool {
        let mut versions = self.listed(|rule| rule.versions.to_vec());
        let mut subresources = self.listed(|rule| rule.resources.iter().map(|(_, sub)| *sub).collect());
        subresources.insert("");
        if let Some(kind) = resource.kinds.first() {
            versions.remove(OTHER);
            versions.extend(resource.kinds.iter().map(|kind| kind.version.as_str()));
            subresources.remove(OTHER);
            subresources.extend(kind.subresources.iter().map(|part| part.name.as_str()));
        }
        let names = self.listed(|rule| rule.names.to_vec());
        for subresource in subresources {
            for (operation, namespaced) in OPERATIONS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
                let request = |version, name| Request { resource, version, subresource, operation, namespaced, name };
                if self.is_possible(&request(OTHER, OTHER))
                    && versions.iter().any(|version| names.iter().any(|name| self.matches(&request(version, name))))
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the API server sends such a request, and its labels can satisfy the selectors.
    fn is_possible(&self, request: &Request<'_>) -> bool {
        let Request { resource, subresource, operation, namespaced, .. } = *request;
        if let Some(kind) = resource.kinds.first() {
            let is_known = subresource.is_empty() || kind.subresources.iter().any(|part| part.name == subresource);
            let has_operation = !is_known || operations_of(subresource).contains(&operation.as_str());
            if (self.heeds(Part::Operations) && !has_operation)
                || (self.heeds(Part::Scope) && kind.namespaced != namespaced)
            {
                return false;
            }
        }
        let objects = Vec::from_iter(self.criteria.iter().map(|criteria| criteria.objects));
        let namespaces = Vec::from_iter(self.criteria.iter().map(|criteria| criteria.namespaces));
        // One selector may take the old object of an update, and the other the new.
        let has_objects = match operation {
            Operation::Update => objects.chunks(1).all(can_select),
            _ => can_select(&objects),
        };
        let has_namespace = namespaced || (resource.group, resource.name) == ("", "namespaces");
        !self.heeds(Part::Selectors) || (has_objects && (!has_namespace || can_select(&namespaces)))
    }

    fn matches(&self, request: &Request<'_>) -> bool {
        self.tries.set(self.tries.get() + 1);
        let meets = |criteria: &&MatchResources<'_>| {
            let covers = |rule, in_doubt| self.covers(rule, request, criteria.equivalent, in_doubt);
            (criteria.rules.is_empty() || criteria.rules.iter().any(|rule| covers(rule, true)))
                && !(self.heeds(Part::Exclusions) && criteria.exclusions.iter().any(|rule| covers(rule, false)))
        };
        self.tries.get() > MAX_TRIES || self.criteria.iter().all(meets)
    }

    /// `in_doubt` is the answer where it rests on a version that is not known to exist.
    fn covers(&self, rule: &Rule<'_>, request: &Request<'_>, equivalent: bool, in_doubt: bool) -> bool {
        let Request { resource, version, subresource, operation, namespaced, name } = *request;
        let is_event = resource.name == "events" && EVENT_GROUPS.contains(&resource.group);
        let has_group = lists(rule.groups, resource.group)
            || (equivalent && is_event && EVENT_GROUPS.iter().any(|group| lists(rule.groups, group)));
        let has_version = lists(rule.versions, version)
            || (equivalent && (in_doubt || resource.kinds.iter().any(|kind| lists(rule.versions, &kind.version))));
        let has = |part, holds| holds || (in_doubt && !self.heeds(part));
        has_group
            && rule.resources.iter().any(|(own, sub)| lists(&[own], resource.name) && lists(&[sub], subresource))
            && has(Part::Versions, has_version)
            && has(Part::Operations, rule.operations.contains(&operation))
            && has(Part::Scope, rule.scope == Scope::Any || (rule.scope == Scope::Namespaced) == namespaced)
            && has(Part::Names, rule.names.is_empty() || rule.names.contains(&name))
    }
}

/// Whether one set of labels satisfies all the selectors.
fn can_select(selectors: &[Selector<'_>]) -> bool {
    let requirements = Vec::from_iter(selectors.iter().flat_map(|selector| selector.0));
    requirements.iter().all(|Requirement(key, ..)| {
        let own = Vec::from_iter(requirements.iter().filter(|other| other.0 == *key));
        let mut labels = own.iter().flat_map(|it| it.2).map(|value| Some(*value)).chain([None, Some(OTHER)]);
        labels.any(|label| {
            own.iter().all(|Requirement(_, operator, values)| match operator {
                Operator::In => label.is_some_and(|value| values.contains(&value)),
                Operator::NotIn => label.is_none_or(|value| !values.contains(&value)),
                Operator::Exists => label.is_some(),
                Operator::DoesNotExist => label.is_none(),
            })
        })
    })
}
