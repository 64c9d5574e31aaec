//! `unknown-resource`, `missing-schema` and `unconvertible-version`: what rules and `paramKind` name, against the kinds
//! that are known.

use std::collections::BTreeSet;

use celadmit::__private::{MatchResources, Rule, lists};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Origin, Schemas};
use serde_json::Value;

use super::LintInput;
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};
use crate::load::{ParamKind, Policy};

const SUPPLY_CRD: &str = "put its CustomResourceDefinition among the inputs (`kubectl get crd NAME -o yaml`), or give it to \
                          `Builder::crd`";

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let (schemas, definitions) = (&input.loaded.schemas, &input.loaded.definitions[..]);
    let mut lint = ResourceLint { schemas, definitions, diagnostics, unschemed: BTreeSet::new() };
    for (policy, constraints) in
        input.loaded.policies.iter().take_while(|policy| !policy.is_template).zip(&input.objects.constraints)
    {
        lint.param_kind(policy);
        constraints.iter().for_each(|it| lint.rules(it, Site::new(&policy.document, "spec.matchConstraints"), true));
    }
    for (binding, document, _) in input.bindings() {
        if let Some(resources) = binding.resources {
            lint.rules(resources, Site::new(document, "spec.matchResources"), false);
        }
    }
}

struct ResourceLint<'l> {
    schemas: &'l Schemas,
    definitions: &'l [Document],
    diagnostics: &'l mut Diagnostics,
    /// What `missing-schema` has been said of: once is enough.
    unschemed: BTreeSet<String>,
}

impl<'l> ResourceLint<'l> {
    fn kinds(&self) -> impl Iterator<Item = &'l Kind> + use<'l> {
        self.schemas.kinds()
    }

    /// A CRD's group must hold a dot, and cannot be one of Kubernetes' own.
    fn may_be_custom(&self, group: &str) -> bool {
        group.contains('.') && !self.kinds().any(|kind| kind.origin == Origin::BuiltIn && kind.group == group)
    }

    fn missing_schema(&mut self, site: &Site, what: String, consequence: &str) {
        let message = format!("{what} has no schema, so {consequence}");
        if self.unschemed.insert(what) {
            self.diagnostics.push(site.diagnostic(Code::MissingSchema, message).with_help(SUPPLY_CRD));
        }
    }

    fn param_kind(&mut self, policy: &Policy) {
        let Some(ParamKind { api_version, kind }) = &policy.param_kind else { return };
        if api_version.is_empty() || kind.is_empty() || self.schemas.find(api_version, kind).is_some() {
            return;
        }
        let site = Site::new(&policy.document, "spec.paramKind.kind");
        let group = api_version.split_once('/').map_or("", |parts| parts.0);
        let near = did_you_mean(kind, self.kinds().filter(|it| it.group == group).map(|it| it.kind.as_str()));
        if near.is_none() && self.may_be_custom(group) {
            let what = format!("`{kind}` of `{api_version}`");
            return self.missing_schema(&site, what, "what is read of `params` is not checked");
        }
        let elsewhere = (self.kinds().find(|it| it.kind == *kind))
            .map(|other| format!("`{kind}` has the apiVersion `{}`", other.api_version()));
        let help = self.schemas.removal(api_version, kind).or(elsewhere).or(near);
        let message =
            format!("there is no kind `{kind}` in `{api_version}`, so this policy is misconfigured for every request");
        self.diagnostics.push(site.diagnostic(Code::UnknownResource, message).maybe_help(help));
    }

    /// `reads_objects` for a policy's own rules, which decide what its expressions see.
    fn rules(&mut self, resources: &MatchResources<'_>, site: Site, reads_objects: bool) {
        for (key, rules) in [("resourceRules", resources.rules), ("excludeResourceRules", resources.exclusions)] {
            for (at, rule) in rules.iter().enumerate() {
                for (position, resource) in rule.resources.iter().enumerate() {
                    let site = site.child(key).item(at).child("resources").item(position);
                    let is_read = reads_objects && key == "resourceRules";
                    if !(resources.equivalent && self.names_unserved_version(rule, resource.0)) {
                        self.resource(rule, *resource, &site, is_read);
                    }
                    if is_read && resources.equivalent {
                        self.versions(resources.rules, rule, *resource, &site);
                    }
                }
            }
        }
    }

    /// A version that a CRD lists is equivalent to the others even if it is not served.
    fn names_unserved_version(&self, rule: &Rule<'_>, resource: &str) -> bool {
        let is_listed = |names, name: &Value| name.as_str().is_some_and(|name| lists(names, name));
        (self.definitions.iter().map(|crd| &crd.value["spec"]))
            .filter(|spec| is_listed(rule.groups, &spec["group"]) && spec["names"]["plural"] == resource)
            .flat_map(|spec| spec["versions"].as_array().into_iter().flatten())
            .filter(|version| is_listed(rule.versions, &version["name"]))
            .map(|version| version["served"] != true)
            .reduce(|all, one| all && one)
            .unwrap_or(false)
    }

    fn resource(&mut self, rule: &Rule<'_>, (name, sub): (&str, &str), site: &Site, is_read: bool) {
        let in_groups: Vec<_> = self.kinds().filter(|kind| lists(rule.groups, &kind.group)).collect();
        let named: Vec<_> = in_groups.iter().copied().filter(|kind| lists(&[name], &kind.resource)).collect();
        let served: Vec<_> = named.iter().copied().filter(|kind| lists(rule.versions, &kind.version)).collect();
        let subresources = || served.iter().flat_map(|kind| &kind.subresources).map(|it| it.name.as_str());
        let (message, help) = match (&named[..], &served[..]) {
            (_, [_, ..]) if matches!(sub, "" | "*") || subresources().any(|known| known == sub) => return,
            (_, [_, ..]) => {
                (format!("no request for `{name}/{sub}` passes through admission"), did_you_mean(sub, subresources()))
            }
            ([first, ..], []) => {
                let removal = |version| self.schemas.removal(&format!("{}/{version}", first.group), &first.kind);
                let help = (rule.versions.iter().find_map(removal))
                    .unwrap_or_else(|| format!("`{}` has the version `{}`", first.resource, first.version));
                (format!("`{name}` has no version {}", quoted(rule.versions)), Some(help))
            }
            ([], []) => {
                let singular =
                    |kind: &&Kind| kind.kind.eq_ignore_ascii_case(name) || kind.resource.eq_ignore_ascii_case(name);
                let near = (in_groups.iter().copied().find(singular))
                    .map(|kind| format!("did you mean `{}`?", kind.resource))
                    .or_else(|| did_you_mean(name, in_groups.iter().map(|kind| kind.resource.as_str())));
                let custom = rule.groups.iter().find(|group| **group == "*" || self.may_be_custom(group));
                if let Some(group) = custom.filter(|_| near.is_none()) {
                    if is_read {
                        self.missing_schema(site, format!("`{name}` of `{group}`"), "only its metadata is checked");
                    }
                    return;
                }
                let elsewhere = (self.kinds().find(singular))
                    .filter(|kind| !lists(rule.groups, &kind.group))
                    .map(|kind| format!("`{}` is in the group {:?}", kind.resource, kind.group));
                (format!("there is no resource `{name}` in the group {}", quoted(rule.groups)), elsewhere.or(near))
            }
        };
        self.diagnostics
            .push(site.diagnostic(Code::UnknownResource, format!("this matches nothing: {message}")).maybe_help(help));
    }

    /// Other stable versions of a named resource, for which no rule stands.
    fn versions(&mut self, all: &[Rule<'_>], rule: &Rule<'_>, (name, sub): (&str, &str), site: &Site) {
        let names = |rule: &Rule<'_>, kind: &Kind| {
            lists(rule.groups, &kind.group)
                && lists(rule.versions, &kind.version)
                && rule.resources.iter().any(|it| lists(&[it.0], &kind.resource))
        };
        let Some(named) = self.kinds().find(|kind| kind.resource == name && sub != "scale" && names(rule, kind)) else {
            return;
        };
        let other = self.kinds().find(|other| {
            // Kubernetes' own alpha and beta versions are off unless a cluster turns them on.
            let is_served = other.origin != Origin::BuiltIn || !other.version.contains('a');

            other.resource == name
                && is_served
                && other.group == named.group
                && !named.converts_to(other)
                && !all.iter().any(|rule| names(rule, other))
        });
        if let Some(other) = other {
            let (from, to) = (other.api_version(), named.api_version());
            let message =
                format!("a request for `{name}` of `{from}` matches too, and celadmit cannot convert it to `{to}`");
            let help = format!("add a rule for `{from}`, or set `matchPolicy: Exact` to leave such requests unchecked");
            self.diagnostics.push(site.diagnostic(Code::UnconvertibleVersion, message).with_help(help));
        }
    }
}

fn quoted(names: &[&str]) -> String {
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<String>>().join(" or ")
}
