//! Which kinds a rule looks up, as its read plan tells.

use std::collections::BTreeSet;
use std::fmt;

use celadmit::PolicySet;
use celadmit::host::rego::{Entrypoint, reads_under};
use celadmit::host::{Kind, Reads};
use kube::core::Version;

use crate::Error;
use crate::live::kinds::{BINDINGS, MUTATING_BINDINGS, Watched};
use crate::live::stage::Stage;

/// A key, or `None` for any.
type MapKey = Option<&'static str>;

/// The kinds under `data.inventory` that one reference can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KindPattern {
    api_version: MapKey,
    kind: MapKey,
}

impl KindPattern {
    pub(super) fn reaches(self, kind: Watched) -> bool {
        self.api_version.is_none_or(|own| own == kind.api_version) && self.kind.is_none_or(|own| own == kind.kind)
    }
}

impl fmt::Display for KindPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.unwrap_or("objects"))?;
        self.api_version.map_or(Ok(()), |api_version| write!(out, " ({api_version})"))
    }
}

/// A value whose members are not told apart can depend on any of them.
fn members(reads: &'static Reads) -> Vec<(MapKey, &'static Reads)> {
    match reads {
        Reads::Whole | Reads::Parts([], None) => vec![(None, reads)],
        Reads::Parts(fields, each) => (fields.iter())
            .map(|(field, reads)| (Some(field.name), reads))
            .chain(each.map(|reads| (None, reads)))
            .collect(),
    }
}

pub(super) fn in_inventory(rule: &'static Entrypoint) -> BTreeSet<KindPattern> {
    let mut by_version = Vec::new();
    for (scope, reads) in reads_under(&[&rule.data], "inventory").into_iter().flat_map(members) {
        by_version.extend(matches!(scope, None | Some("cluster")).then_some(reads));
        if matches!(scope, None | Some("namespace")) {
            by_version.extend(members(reads).into_iter().map(|(_, reads)| reads));
        }
    }
    let kinds =
        |(api_version, reads)| members(reads).into_iter().map(move |(kind, _)| KindPattern { api_version, kind });
    by_version.into_iter().flat_map(members).flat_map(kinds).collect()
}

/// The kinds of the resources that OPA's rules name under `data.kubernetes`.
pub(super) fn by_resource(policies: &PolicySet) -> Result<Vec<Watched>, Error> {
    let Some((rule, _)) = policies.rego().and_then(|bundle| bundle.admission.as_ref()) else {
        return Ok(Vec::new());
    };
    // All versions of a kind share one store, so a policy's params settle the version.
    let params = Watched::for_policies(policies, &Stage::BOTH);
    let watched = |kind: Watched| {
        if is_binding(kind, &params) {
            return Err("they look up bindings, of which only this webhook's are watched".into());
        }
        Ok(params.iter().copied().find(|param| param.is(kind)).unwrap_or(kind))
    };
    (reads_under(&[&rule.data], "kubernetes").into_iter().flat_map(members))
        .filter(|(resource, _)| *resource != Some("admission"))
        .map(|(resource, _)| kind_of(resource, &Vec::from_iter(policies.program().kinds().copied())).and_then(watched))
        .collect::<Result<Vec<Watched>, String>>()
        .map_err(|why| Error::cannot("tell what to watch for OPA's rules", why))
}

/// Whether only this webhook's objects of a kind are watched, given the kinds that the policies need.
pub(super) fn is_binding(kind: Watched, needed: &[Watched]) -> bool {
    kind.is(BINDINGS) || (kind.is(MUTATING_BINDINGS) && needed.contains(&MUTATING_BINDINGS))
}

/// Its most stable version. The core group goes before any other, as for kubectl.
fn kind_of(resource: MapKey, kinds: &[Kind]) -> Result<Watched, String> {
    let resource =
        resource.ok_or("they read data.kubernetes without naming a resource; write one, as in data.kubernetes.pods")?;
    let mut named: Vec<_> = kinds.iter().filter(|known| known.resource == resource).collect();
    if named.iter().any(|known| known.group.is_empty()) {
        named.retain(|known| known.group.is_empty());
    }
    let best = (named.iter().max_by_key(|known| Version::parse(known.version).priority()))
        .ok_or_else(|| format!("data.kubernetes.{resource} is no known resource; if it has a CRD, compile that in"))?;
    match named.iter().find(|other| other.group != best.group) {
        Some(other) => Err(format!("data.kubernetes.{resource} could be of {} or of {}", best.group, other.group)),
        None => Ok(Watched::named(best.group, best.version, best.kind)),
    }
}

#[cfg(test)]
mod tests {
    use celadmit::host::Kind;

    use super::kind_of;

    const KINDS: [Kind; 7] = [
        Kind::new(["", "v1", "Event", "events"], true, false),
        Kind::new(["events.k8s.io", "v1", "Event", "events"], true, false),
        Kind::new(["a.io", "v1", "Widget", "widgets"], true, false),
        Kind::new(["a.io", "v2", "Widget", "widgets"], true, false),
        Kind::new(["a.io", "v3beta1", "Widget", "widgets"], true, false),
        Kind::new(["a.io", "v1", "Twin", "twins"], true, false),
        Kind::new(["b.io", "v1", "Twin", "twins"], true, false),
    ];

    #[test]
    fn a_resource_has_one_kind_or_is_refused() {
        assert_eq!(kind_of(Some("events"), &KINDS).unwrap().api_version, "v1");
        assert_eq!(kind_of(Some("widgets"), &KINDS).unwrap().api_version, "a.io/v2");
        for (resource, cause) in
            [(Some("twins"), "could be of"), (Some("gadgets"), "no known resource"), (None, "without naming")]
        {
            assert!(kind_of(resource, &KINDS).unwrap_err().contains(cause), "{resource:?}");
        }
    }
}
