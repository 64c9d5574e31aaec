//! `exempt-resource` and `invalid-static-policy`: what sets a policy from the API server's `staticManifestsDir` apart.

use celadmit::__private::{POLICY_RESOURCES, REVIEW_RESOURCES, SeenBy, lists};

use super::LintInput;
use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::{Policy, STATIC_SUFFIX};

pub(super) fn check(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    check_manifests(input, diagnostics);
    check_rules(input, diagnostics);
}

fn check_manifests(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    let is_static = |name: &str| name.ends_with(STATIC_SUFFIX);
    let mut refuse = |document, field, problem| {
        let message = format!("the API server would not load this from `staticManifestsDir`: {problem}");
        diagnostics.push(Site::new(document, field).diagnostic(Code::InvalidStaticPolicy, message));
    };
    for policy in input.loaded.policies.iter().filter(|policy| is_static(&policy.name)) {
        if policy.param_kind.is_some() {
            refuse(&policy.document, "spec.paramKind", "a static policy cannot have params".into());
        }
    }
    for binding in &input.loaded.bindings {
        let policy = binding.value["spec"]["policyName"].as_str().unwrap_or_default();
        if is_static(binding.name()) != is_static(policy) {
            let problem = format!("the names of a binding and of its policy must both end in `{STATIC_SUFFIX}`");
            refuse(binding, "metadata.name", problem);
        } else if is_static(policy) && !binding.value["spec"]["paramRef"].is_null() {
            refuse(binding, "spec.paramRef", "a static binding cannot have params".into());
        }
    }
}

fn check_rules(input: LintInput<'_>, diagnostics: &mut Diagnostics) {
    for (policy, constraints) in input.loaded.policies.iter().zip(&input.objects.constraints) {
        let rules = Site::new(&policy.document, "spec.matchConstraints.resourceRules");
        for (position, rule) in constraints.iter().flat_map(|constraints| constraints.rules).enumerate() {
            for (at, (resource, _)) in rule.resources.iter().enumerate() {
                let Some(seen_by) = exemption(rule.groups, resource) else { continue };
                if !seen_by.includes(policy.is_static(input.loaded.schemas.version())) {
                    let site = rules.item(position).child("resources").item(at);
                    let message = format!("this matches nothing: the API server keeps `{resource}` from this policy");
                    diagnostics.push(site.diagnostic(Code::ExemptResource, message).with_help(advice(policy, seen_by)));
                }
            }
        }
    }
}

fn exemption(groups: &[&str], resource: &str) -> Option<SeenBy> {
    let exempt = REVIEW_RESOURCES.iter().chain([&POLICY_RESOURCES]).map(|(group, _)| *group);
    let named = exempt.filter(|group| lists(groups, group));
    named.map(|group| SeenBy::of(group, resource)).find(|seen_by| *seen_by != SeenBy::All)
}

fn advice(policy: &Policy, seen_by: SeenBy) -> String {
    match seen_by {
        SeenBy::Static if policy.kyverno.is_some() => "use RBAC to limit who may change it".into(),
        SeenBy::Static if policy.name.ends_with(STATIC_SUFFIX) => {
            "a policy is static only from Kubernetes 1.36 on: set `--kubernetes`".into()
        }
        SeenBy::Static => format!("only a policy from `staticManifestsDir`, named `*{STATIC_SUFFIX}`, sees it"),
        SeenBy::All | SeenBy::Nobody => "use RBAC to limit who may ask for these reviews".into(),
    }
}
