//! Finds the requests that a policy's rules can match: each kind and subresource, with its operations.

use celadmit_manifest::schema::{Kind, Origin, Schemas, Subresource, Type};
use serde_json::Value;

use crate::load::Policy;

pub(super) const OPERATIONS: &[&str] = &["CREATE", "UPDATE", "DELETE", "CONNECT"];

/// The requests for one resource or subresource.
#[derive(Debug)]
pub(crate) struct Target<'a> {
    /// `None` stands for every kind that has no schema.
    pub resource: Option<&'a Kind>,
    pub subresource: Option<&'a Subresource>,
    /// `None` where kinds without a schema may be of either scope.
    pub namespaced: Option<bool>,
    /// Never empty.
    pub operations: Vec<&'static str>,
    /// That of `object`.
    pub schema: Type,
    /// False where a selector may keep the kind away, or a cluster serves it only when told to.
    pub is_certain: bool,
}

impl<'a> Target<'a> {
    /// The group, version and kind of `object`.
    pub(crate) fn names(&self) -> Option<[&'a str; 3]> {
        match self.subresource {
            Some(part) => Some([&part.group, &part.version, &part.kind]),
            None => self.resource.map(|of| [of.group.as_str(), &of.version, &of.kind]),
        }
    }

    pub(crate) fn kind(&self) -> Option<&'a str> {
        self.names().map(|[_, _, kind]| kind)
    }
}

/// Never empty, so that `metadata` and `params` are checked even where no rule matches a known kind.
pub(crate) fn matched<'a>(policy: &Policy, schemas: &'a Schemas) -> Vec<Target<'a>> {
    let constraints = &policy.match_constraints;
    let reaches = |operation: &&str| *operation != "DELETE" || !policy.is_mutating();
    let all_operations = || Vec::from_iter(OPERATIONS.iter().copied().filter(reaches));
    let read = |key| Vec::from_iter(constraints[key].as_array().into_iter().flatten().map(Rule::new));
    let (rules, mut exclusions) = (read("resourceRules"), read("excludeResourceRules"));
    exclusions.retain(|rule| !rule.names_objects);
    let selects = ["matchLabels", "matchExpressions"].iter().any(|key| !constraints["objectSelector"][key].is_null());

    let mut targets = Vec::new();
    for kind in schemas.kinds() {
        for subresource in [None].into_iter().chain(kind.subresources.iter().map(Some)) {
            let name = subresource.map_or("", |part| &part.name);
            let any_covers = |rules: &[Rule<'_>], operation| {
                rules.iter().any(|rule| rule.covers(kind, name) && any_is(&rule.operations, operation))
            };
            let mut operations = Vec::from_iter(operations_of(name).iter().copied().filter(reaches));
            operations.retain(|operation| any_covers(&rules, operation) && !any_covers(&exclusions, operation));
            if !operations.is_empty() {
                let schema = subresource.map_or(&kind.schema, |part| &part.schema).clone();
                let is_preview =
                    kind.origin == Origin::BuiltIn && (kind.version.contains("alpha") || kind.version.contains("beta"));
                let is_certain = !selects && !is_preview;
                let namespaced = Some(kind.namespaced);
                targets.push(Target { resource: Some(kind), subresource, namespaced, operations, schema, is_certain });
            }
        }
    }

    let open: Vec<_> = rules.iter().filter(|rule| targets.is_empty() || rule.may_match_unknown(schemas)).collect();
    let mut operations = all_operations();
    operations.retain(|operation| open.iter().any(|rule| any_is(&rule.operations, operation)));
    if operations.is_empty() && targets.is_empty() {
        operations = all_operations();
    }
    // A custom resource has no CONNECT.
    if operations.len() > 1 || !targets.is_empty() {
        operations.retain(|operation| *operation != "CONNECT");
    }
    if !operations.is_empty() {
        let schema = schemas.unknown_kind();
        let is_namespaced = |rule: &&Rule<'_>| {
            rule.scope == "Namespaced" || exclusions.iter().any(|it| it.takes_cluster_scope_from(rule))
        };
        let namespaced = open.iter().all(is_namespaced).then_some(true);
        targets.push(Target { resource: None, subresource: None, namespaced, operations, schema, is_certain: false });
    }
    targets
}

/// The operations with which a subresource, or the resource itself, reaches admission.
pub(crate) fn operations_of(subresource: &str) -> &'static [&'static str] {
    match subresource {
        "" => &["CREATE", "UPDATE", "DELETE"],
        "attach" | "exec" | "portforward" | "proxy" => &["CONNECT"],
        "binding" | "eviction" | "token" => &["CREATE"],
        _ => &["UPDATE"],
    }
}

struct Rule<'r> {
    groups: Vec<&'r str>,
    versions: Vec<&'r str>,
    operations: Vec<&'r str>,
    /// Each resource and its subresource, which is empty for the resource itself.
    resources: Vec<(&'r str, &'r str)>,
    scope: &'r str,
    names_objects: bool,
}

impl<'r> Rule<'r> {
    fn new(rule: &'r Value) -> Self {
        let names = |key| rule[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        Rule {
            groups: names("apiGroups").collect(),
            versions: names("apiVersions").collect(),
            operations: names("operations").collect(),
            resources: names("resources").map(|name| name.split_once('/').unwrap_or((name, ""))).collect(),
            scope: rule["scope"].as_str().unwrap_or("*"),
            names_objects: names("resourceNames").next().is_some(),
        }
    }

    fn covers_version_of(&self, kind: &Kind) -> bool {
        any_is(&self.groups, &kind.group) && any_is(&self.versions, &kind.version)
    }

    /// `pods/*` covers pods themselves too.
    fn covers(&self, kind: &Kind, subresource: &str) -> bool {
        self.covers_version_of(kind)
            && covers(self.scope, if kind.namespaced { "Namespaced" } else { "Cluster" })
            && self.resources.iter().any(|(name, sub)| covers(name, &kind.resource) && covers(sub, subresource))
    }

    /// Whether this exclusion leaves `rule` only the kinds that live in a namespace.
    fn takes_cluster_scope_from(&self, rule: &Rule<'_>) -> bool {
        let has_all = |own, names: &[&str]| names.iter().all(|name| any_is(own, name));
        let has_resource =
            |(name, sub): &(&str, &str)| self.resources.iter().any(|own| covers(own.0, name) && covers(own.1, sub));
        self.scope == "Cluster"
            && has_all(&self.groups, &rule.groups)
            && has_all(&self.versions, &rule.versions)
            && has_all(&self.operations, &rule.operations)
            && rule.resources.iter().all(has_resource)
    }

    /// Whether the rule seems meant for a custom resource whose CRD was not supplied.
    fn may_match_unknown(&self, schemas: &Schemas) -> bool {
        let named: Vec<_> = schemas
            .kinds()
            .filter(|kind| self.covers_version_of(kind))
            .filter(|kind| self.resources.iter().any(|(name, _)| *name == kind.resource))
            .collect();
        // A wildcard is the name of no kind, and so counts here.
        let has_unknown_resource =
            self.resources.iter().any(|(name, _)| named.iter().all(|kind| kind.resource != *name));
        self.groups
            .iter()
            .filter(|group| may_be_custom(group, schemas))
            .any(|group| has_unknown_resource || !named.iter().any(|kind| covers(group, &kind.group)))
    }
}

fn covers(pattern: &str, name: &str) -> bool {
    pattern == "*" || pattern == name
}

/// The group of a CRD must hold a dot, so a retired group such as `extensions` matches nothing.
fn may_be_custom(group: &str, schemas: &Schemas) -> bool {
    let is_built_in = |kind: &Kind| kind.origin == Origin::BuiltIn && kind.group == group;
    group == "*" || (group.contains('.') && !schemas.kinds().any(is_built_in))
}

fn any_is(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| covers(pattern, name))
}
