//! `unknown-resource`, `missing-schema` and `unconvertible-version`: what rules and `paramKind` name, against the kinds
//! that are known. Where one of the CRDs seems meant, `crd-drift` takes the place of the first two.

use std::collections::{BTreeSet, HashMap};

use celadmit::__private::{MatchResources, Rule, lists};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Origin, Schemas};
use serde_json::Value;

use super::LintInput;
use super::drift::{Crds, Drift, Named, Owner};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site, did_you_mean};
use crate::load::{ParamKind, Policy};

const SUPPLY_CRD: &str = "put its CustomResourceDefinition among the inputs (`kubectl get crd NAME -o yaml`), or give it to \
                          `Builder::crd`";

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let (schemas, definitions) = (&input.loaded.schemas, &input.loaded.definitions[..]);
    let mut lint =
        ResourceLint { crds: Crds::new(input), schemas, definitions, diagnostics, unschemed: BTreeSet::new() };
    let policies = input.loaded.policies.iter().take_while(|policy| !policy.is_template);
    let mut positions = HashMap::new();
    for (position, (policy, constraints)) in policies.zip(&input.objects.constraints).enumerate() {
        positions.extend(policy.needs_binding().then_some(((policy.name.as_str(), policy.is_mutating()), position)));
        lint.param_kind(position, policy);
        if let Some(constraints) = constraints.as_ref().filter(|_| policy.is_written()) {
            lint.rules(constraints, Site::new(&policy.document, "spec.matchConstraints"), Owner::Policy(position));
        }
    }
    for (binding, document, is_mutating) in input.bindings() {
        if let Some(resources) = binding.resources {
            let owner = Owner::Binding(positions.get(&(binding.policy, is_mutating)).copied());
            lint.rules(resources, Site::new(document, "spec.matchResources"), owner);
        }
    }
}

struct ResourceLint<'l> {
    crds: Crds<'l>,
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

    /// Whether a drift was reported in place of `plain`.
    fn drifted(&mut self, drift: Option<Drift>, plain: &Diagnostic, sites: (&Site, &Site)) -> bool {
        drift.is_some_and(|drift| drift.report(plain, sites, self.diagnostics))
    }

    /// With no `consequence`, no expression reads the kind, and only a drift is worth a report.
    fn missing_schema(&mut self, sites: (&Site, &Site), what: String, consequence: Option<&str>, drift: Option<Drift>) {
        let is_new = consequence.is_some() && !self.unschemed.contains(&what);
        if !is_new && drift.is_none() {
            return;
        }
        let message = format!("{what} has no schema, so {}", consequence.unwrap_or_default());
        let plain = sites.1.diagnostic(Code::MissingSchema, message).with_help(SUPPLY_CRD);
        if !self.drifted(drift, &plain, sites) && is_new {
            self.unschemed.insert(what);
            self.diagnostics.push(plain);
        }
    }

    fn unknown_resource(&mut self, sites: (&Site, &Site), message: String, help: Option<String>, drift: Option<Drift>) {
        let plain = sites.1.diagnostic(Code::UnknownResource, message).maybe_help(help);
        if !self.drifted(drift, &plain, sites) {
            self.diagnostics.push(plain);
        }
    }

    fn param_kind(&mut self, position: usize, policy: &Policy) {
        let Some(param @ ParamKind { api_version, kind }) = &policy.param_kind else { return };
        if api_version.is_empty() || kind.is_empty() || self.schemas.find(api_version, kind).is_some() {
            return;
        }
        let parent = Site::new(&policy.document, "spec.paramKind");
        let sites = (&parent, &parent.child("kind"));
        let group = api_version.split_once('/').map_or("", |parts| parts.0);
        let drift = self.may_be_custom(group).then(|| self.crds.of_param(position, param)).flatten();
        let near = did_you_mean(kind, self.kinds().filter(|it| it.group == group).map(|it| it.kind.as_str()));
        if near.is_none() && self.may_be_custom(group) {
            let what = format!("`{kind}` of `{api_version}`");
            return self.missing_schema(sites, what, Some("what is read of `params` is not checked"), drift);
        }
        let elsewhere = (self.kinds().find(|it| it.kind == *kind))
            .map(|other| format!("`{kind}` has the apiVersion `{}`", other.api_version()));
        let help = self.schemas.removal(api_version, kind).or(elsewhere).or(near);
        let message =
            format!("there is no kind `{kind}` in `{api_version}`, so this policy is misconfigured for every request");
        self.unknown_resource(sites, message, help, drift);
    }

    fn rules(&mut self, resources: &MatchResources<'_>, site: Site, owner: Owner) {
        let lists = [("resourceRules", resources.rules, false), ("excludeResourceRules", resources.exclusions, true)];
        for (key, list, is_exclusion) in lists {
            // A policy's own rules decide what its expressions see.
            let is_read = matches!(owner, Owner::Policy(_)) && !is_exclusion;
            for (at, rule) in list.iter().enumerate() {
                let parent = site.child(key).item(at);
                for (position, resource) in rule.resources.iter().enumerate() {
                    let site = parent.child("resources").item(position);
                    if !(resources.equivalent && self.names_unserved_version(rule, resource.0)) {
                        let named = Named { rule, resource: resource.0, list, is_exclusion, owner };
                        self.resource(named, resource.1, (&parent, &site), is_read);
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

    fn resource(&mut self, written: Named<'_>, sub: &str, sites: (&Site, &Site), is_read: bool) {
        let Named { rule, resource: name, .. } = written;
        let in_groups: Vec<_> = self.kinds().filter(|kind| lists(rule.groups, &kind.group)).collect();
        let named: Vec<_> = in_groups.iter().copied().filter(|kind| lists(&[name], &kind.resource)).collect();
        let served: Vec<_> = named.iter().copied().filter(|kind| lists(rule.versions, &kind.version)).collect();
        let subresources = || served.iter().flat_map(|kind| &kind.subresources).map(|it| it.name.as_str());
        let (message, help, drift) = match (&named[..], &served[..]) {
            (_, [_, ..]) if matches!(sub, "" | "*") || subresources().any(|known| known == sub) => return,
            (_, [_, ..]) => (
                format!("no request for `{name}/{sub}` passes through admission"),
                did_you_mean(sub, subresources()),
                None,
            ),
            ([first, ..], []) => {
                let removal = |version| self.schemas.removal(&format!("{}/{version}", first.group), &first.kind);
                let help = (rule.versions.iter().find_map(removal))
                    .unwrap_or_else(|| format!("`{}` has the version `{}`", first.resource, first.version));
                (
                    format!("`{name}` has no version {}", quoted(rule.versions)),
                    Some(help),
                    self.crds.of_version(written, first),
                )
            }
            ([], []) => {
                let singular =
                    |kind: &&Kind| kind.kind.eq_ignore_ascii_case(name) || kind.resource.eq_ignore_ascii_case(name);
                let near = (in_groups.iter().copied().find(singular))
                    .map(|kind| format!("did you mean `{}`?", kind.resource))
                    .or_else(|| did_you_mean(name, in_groups.iter().map(|kind| kind.resource.as_str())));
                let custom = rule.groups.iter().find(|group| **group == "*" || self.may_be_custom(group));
                let drift = custom.and_then(|group| self.crds.of_resource(written, group));
                if let Some(group) = custom.filter(|_| near.is_none()) {
                    let consequence = is_read.then_some("only its metadata is checked");
                    return self.missing_schema(sites, format!("`{name}` of `{group}`"), consequence, drift);
                }
                let elsewhere = (self.kinds().find(singular))
                    .filter(|kind| !lists(rule.groups, &kind.group))
                    .map(|kind| format!("`{}` is in the group {:?}", kind.resource, kind.group));
                (
                    format!("there is no resource `{name}` in the group {}", quoted(rule.groups)),
                    elsewhere.or(near),
                    drift,
                )
            }
        };
        self.unknown_resource(sites, format!("this matches nothing: {message}"), help, drift);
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
