//! Tells from their read plans which stored objects Gatekeeper's templates and OPA's rules look up.

use celadmit::PolicySet;
use celadmit::host::Reads;
use celadmit::host::gatekeeper::CONFIG_KIND;
use celadmit::host::rego::{ADMISSION, Entrypoint, Template, TemplateEngine, reads_under};

use crate::offline::RBAC_KINDS;
use crate::offline::lookups::Lookups;

/// Where `kubectl apply` leaves a copy of the whole object.
const LAST_APPLIED: [&str; 3] = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
/// Where templates, and OPA's rules, find Namespaces in `data`.
const NAMESPACES: [&[&str]; 2] = [&["inventory", "cluster", "v1", "Namespace"], &["kubernetes", "namespaces"]];

type Read = Vec<&'static Reads>;

/// The kinds that count as cluster state for templates and rules, or `None` if they cannot be listed.
pub(crate) fn state_kinds(policies: &PolicySet) -> Option<Vec<&'static str>> {
    let Some(bundle) = policies.rego() else { return Some(Vec::new()) };
    let mut kinds = kinds_in(policies, bundle.entries().map(|rule| &rule.data).collect())?;
    kinds.extend(bundle.templates.iter().map(|template| template.kind).chain([CONFIG_KIND]));
    if bundle.templates.iter().any(|own| matches!(own.engine, TemplateEngine::Cel(cel) if cel.reads_request)) {
        kinds.extend(RBAC_KINDS);
    }
    Some(kinds)
}

/// What each template, and OPA's rules, read besides the object.
pub(crate) fn lookups(policies: &PolicySet) -> Vec<(&'static str, Lookups)> {
    let Some(bundle) = policies.rego() else { return Vec::new() };
    let of_rule = |rule: &'static Entrypoint, request| Lookups {
        namespace: false,
        stored_namespaces: NAMESPACES.iter().any(|path| !at(&[&rule.data], path).is_empty()),
        user: !at(&[&rule.input], &[request, "userInfo"]).is_empty(),
        is_unscoped: false,
        kinds: kinds_in(policies, vec![&rule.data]),
    };
    let templates = bundle.templates.iter().map(|template| match &template.engine {
        TemplateEngine::Rego(rule) => (template.name, of_rule(rule, "review")),
        TemplateEngine::Cel(policy) => (template.name, Lookups::of(policy)),
    });
    let rules = bundle.admission.iter().map(|(rule, _)| Lookups { is_unscoped: true, ..of_rule(rule, "request") });
    templates.chain(rules.map(|lookups| (ADMISSION, lookups))).collect()
}

fn kinds_in(policies: &PolicySet, data: Read) -> Option<Vec<&'static str>> {
    let mut kinds = keys(&by_kind(&data))?;
    for resource in keys(&reads_under(&data, "kubernetes"))? {
        let mut served = policies.program().kinds().filter(|known| known.resource == resource).peekable();
        served.peek()?;
        kinds.extend(served.map(|known| known.kind));
    }
    Some(kinds)
}

/// Whether the template of this name, or OPA's rules, can read the values of a stored Secret.
pub(crate) fn reads_secrets(policies: &PolicySet, name: &str) -> bool {
    let Some(bundle) = policies.rego() else { return false };
    let data = match (bundle.templates.iter().find(|own| own.name == name), &bundle.admission) {
        (Some(Template { engine: TemplateEngine::Rego(rule), .. }), _) => vec![&rule.data],
        (None, Some((rule, _))) if name == ADMISSION => vec![&rule.data],
        _ => return false,
    };
    let mut secrets = below(&reads_under(&by_kind(&data), "Secret"));
    secrets.extend(below(&below(&at(&data, &["kubernetes", "secrets"]))));
    [&["data"][..], &["stringData"], &LAST_APPLIED].iter().any(|path| !at(&secrets, path).is_empty())
}

/// The read plans through which a template, or OPA's rules, reach the object under review.
pub(crate) fn object_reads(policies: &PolicySet, name: &str) -> Read {
    let Some(bundle) = policies.rego() else { return Vec::new() };
    match (bundle.templates.iter().find(|own| own.name == name).map(|own| &own.engine), &bundle.admission) {
        (Some(TemplateEngine::Cel(policy)), _) => vec![&policy.object, &policy.old_object],
        (Some(TemplateEngine::Rego(rule)), _) | (None, Some((rule, _))) => vec![&rule.input],
        (None, None) => Vec::new(),
    }
}

/// What is read of the objects in `data.inventory` whose keys are kinds.
fn by_kind(data: &[&'static Reads]) -> Read {
    [below(&at(data, &["inventory", "cluster"])), below(&below(&at(data, &["inventory", "namespace"])))].concat()
}

fn at(all: &[&'static Reads], path: &[&str]) -> Read {
    path.iter().fold(all.to_vec(), |all, key| reads_under(&all, key))
}

/// What is read under any key.
fn below(all: &[&'static Reads]) -> Read {
    let mut under: Read = Vec::new();
    for reads in all {
        match reads {
            Reads::Whole => under.push(reads),
            Reads::Parts(fields, each) => under.extend(fields.iter().map(|(_, reads)| reads).chain(*each)),
        }
    }
    under
}

/// The keys that are read, or `None` if any may be.
fn keys(all: &[&'static Reads]) -> Option<Vec<&'static str>> {
    let mut keys = Vec::new();
    for reads in all {
        let Reads::Parts(fields, None) = reads else { return None };
        keys.extend(fields.iter().map(|(field, _)| field.name));
    }
    Some(keys)
}
