//! The kinds for which rules are followed.

use celadmit_manifest::schema::{Kind, Origin, Schemas, Type};

use super::Host;
use crate::rego::source::Source;

/// What a request is for.
#[derive(Clone, PartialEq)]
pub(super) struct Target<'a> {
    /// `None` stands for every kind that no other target names.
    pub kind: Option<&'a str>,
    /// `None` for a kind without a schema.
    pub served: Option<Served<'a>>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Served<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub api_version: String,
    pub schema: &'a Type,
}

impl<'a> Target<'a> {
    fn new(group: &'a str, version: &'a str, kind: &'a str, schema: &'a Type) -> Self {
        let api_version = if group.is_empty() { version.into() } else { format!("{group}/{version}") };
        Target { kind: Some(kind), served: Some(Served { group, version, api_version, schema }) }
    }

    fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == Some(kind) && self.served.as_ref().is_some_and(|served| served.group == group)
    }
}

/// Those that constraints name. Where any kind may come, those that the code names, and one for all others.
pub(super) fn matched<'a>(host: Host<'a>, code: &[Source], schemas: &'a Schemas) -> Vec<Target<'a>> {
    let constraints = match host {
        Host::Gatekeeper(_, constraints) => constraints,
        Host::Opa => &[],
    };
    let known = known(schemas);
    let mut is_open = constraints.is_empty() || constraints.iter().any(|of| of.kinds.is_empty());
    let mut targets = Vec::new();
    for &(groups, kinds) in constraints.iter().flat_map(|of| of.kinds) {
        is_open |= kinds.is_empty() || kinds.contains(&"*");
        for &kind in kinds.iter().filter(|kind| **kind != "*") {
            let has = |group: &&str| known.iter().any(|target| target.is(group, kind));
            let is_unknown =
                !groups.iter().any(has) || groups.iter().any(|group| !has(group) && may_be_custom(group, schemas));
            let named = known.iter().filter(|target| groups.iter().any(|of| target.is(of, kind)));
            targets.extend(named.cloned().chain(is_unknown.then_some(Target { kind: Some(kind), served: None })));
        }
    }
    if is_open {
        let is_tested = |target: &Target<'a>| {
            let Some((kind, served)) = target.kind.zip(target.served.as_ref()) else { return false };
            let quoted = format!("\"{kind}\"");
            (constraints.is_empty() || constraints.iter().any(|of| of.names(served.group, kind)))
                && code.iter().any(|source| source.text().contains(&quoted))
        };
        targets.extend(known.into_iter().filter(is_tested).chain([Target { kind: None, served: None }]));
    }
    let mut distinct = Vec::new();
    for target in targets {
        distinct.extend((!distinct.contains(&target)).then_some(target));
    }
    distinct
}

/// Each version of each kind, and what subresources take.
fn known(schemas: &Schemas) -> Vec<Target<'_>> {
    let parts = schemas.kinds().flat_map(|kind| &kind.subresources);
    (schemas.kinds().map(|of| Target::new(&of.group, &of.version, &of.kind, &of.schema)))
        .chain(parts.map(|of| Target::new(&of.group, &of.version, &of.kind, &of.schema)))
        .collect()
}

/// The group of a CRD holds a dot, so a retired group such as `extensions` has no kinds.
fn may_be_custom(group: &str, schemas: &Schemas) -> bool {
    let is_built_in = |kind: &Kind| kind.origin == Origin::BuiltIn && kind.group == group;
    group == "*" || (group.contains('.') && !schemas.kinds().any(is_built_in))
}
