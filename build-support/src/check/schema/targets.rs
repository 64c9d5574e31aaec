//! Finds the kinds of object that a policy's rules can match.
//!
//! Operations, scopes and exclusions are not looked at. A kind too many can hide a mistake, but cannot invent one.

use celadmit_manifest::schema::{Kind, Origin, Schemas, Subresource, Type};
use serde_json::Value;

/// What `object` can be in a request.
#[derive(Debug, PartialEq)]
pub(super) struct Target<'a> {
    /// `None` stands for every kind that has no schema.
    pub kind: Option<&'a str>,
    /// The plural of the resource, or of the one that has the subresource.
    pub resource: Option<&'a str>,
    pub schema: Type,
}

/// Never empty, so that `metadata` and `params` are checked even where no rule matches a known kind.
pub(super) fn matched<'a>(match_constraints: &Value, schemas: &'a Schemas) -> Vec<Target<'a>> {
    let mut targets: Vec<Target<'a>> = Vec::new();
    let mut matches_unknown: bool = false;
    for rule in match_constraints["resourceRules"].as_array().into_iter().flatten().map(Rule::new) {
        for target in schemas.kinds().flat_map(|kind: &'a Kind| rule.targets(kind)) {
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        matches_unknown |= rule.may_match_unknown(schemas);
    }
    if matches_unknown || targets.is_empty() {
        targets.push(Target { kind: None, resource: None, schema: schemas.unknown_kind() });
    }
    targets
}

struct Rule<'r> {
    groups: Vec<&'r str>,
    versions: Vec<&'r str>,
    /// Each resource and its subresource, which is empty for the resource itself.
    resources: Vec<(&'r str, &'r str)>,
}

impl<'r> Rule<'r> {
    fn new(rule: &'r Value) -> Self {
        let names = |key: &str| rule[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        Rule {
            groups: names("apiGroups").collect(),
            versions: names("apiVersions").collect(),
            resources: names("resources").map(|name: &'r str| name.split_once('/').unwrap_or((name, ""))).collect(),
        }
    }

    fn covers_version_of(&self, kind: &Kind) -> bool {
        self.groups.iter().any(|group: &&str| covers(group, &kind.group))
            && self.versions.iter().any(|version: &&str| covers(version, &kind.version))
    }

    /// `pods/*` covers pods themselves too.
    fn covers(&self, kind: &Kind, subresource: &str) -> bool {
        self.covers_version_of(kind)
            && self
                .resources
                .iter()
                .any(|(name, sub): &(&str, &str)| covers(name, &kind.resource) && covers(sub, subresource))
    }

    fn targets<'a>(&self, kind: &'a Kind) -> impl Iterator<Item = Target<'a>> {
        let whole: Option<Target<'a>> = self.covers(kind, "").then(|| Target {
            kind: Some(&kind.kind),
            resource: Some(&kind.resource),
            schema: kind.schema.clone(),
        });
        let parts = kind.subresources.iter().filter(|part: &&Subresource| self.covers(kind, &part.name));
        whole.into_iter().chain(parts.map(|part: &'a Subresource| Target {
            kind: Some(&part.kind),
            resource: Some(&kind.resource),
            schema: part.schema.clone(),
        }))
    }

    /// Whether the rule seems meant for a custom resource whose CRD was not supplied.
    fn may_match_unknown(&self, schemas: &Schemas) -> bool {
        let named: Vec<&Kind> = schemas
            .kinds()
            .filter(|kind: &&Kind| self.covers_version_of(kind))
            .filter(|kind: &&Kind| self.resources.iter().any(|(name, _): &(&str, &str)| *name == kind.resource))
            .collect();
        // A wildcard is the name of no kind, and so counts here.
        let has_unknown_resource: bool = self
            .resources
            .iter()
            .any(|(name, _): &(&str, &str)| named.iter().all(|kind: &&Kind| kind.resource != *name));
        self.groups
            .iter()
            .filter(|group: &&&str| may_be_custom(group, schemas))
            .any(|group: &&str| has_unknown_resource || !named.iter().any(|kind: &&Kind| covers(group, &kind.group)))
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
