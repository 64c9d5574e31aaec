//! `crd-drift`: finds the CRD that a rule or `paramKind` was meant for, when it names nothing that is known.
//!
//! The compiler sees no history, so it weighs what the names share, whether anything else uses the CRD, and whether
//! the CRD has the fields that the policy reads. `resources.rs` asks, and reports the answer in place of its own.

mod fields;
mod report;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use celadmit::__private::{Rule, lists};
use celadmit_manifest::schema::{Kind, Origin};

use self::fields::{Fields, Fit};
pub(super) use self::report::Drift;
use super::LintInput;
use crate::load::ParamKind;

/// How sure it is that the CRD was meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Confidence {
    /// Nothing uses the CRD, and there is no other sign.
    Guess,
    Likely,
    /// An error, if the CRD comes from a Rust value.
    Sure,
}

/// A CRD among the inputs.
struct Crd<'s> {
    /// Its first served version, which has the names of all.
    names: &'s Kind,
    served: Vec<&'s Kind>,
    is_generated: bool,
    /// Whether some policy's rule has its group and plural.
    is_matched: bool,
    /// Whether some `paramKind` has its group and kind.
    is_param: bool,
}

/// One resource of a rule, and where the rule stands.
#[derive(Clone, Copy)]
pub(super) struct Named<'s> {
    pub rule: &'s Rule<'s>,
    pub resource: &'s str,
    /// The list that holds the rule.
    pub list: &'s [Rule<'s>],
    pub is_exclusion: bool,
    pub owner: Owner,
}

/// What holds a rule, with the position of the policy.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Policy(usize),
    Binding(Option<usize>),
}

/// What speaks for and against one CRD.
struct Signs {
    same_group: bool,
    /// The plural or kind is the CRD's, or the plural is made from the CRD's kind.
    same_name: bool,
    /// Nothing else names the CRD in this way: in a rule, or as a `paramKind`.
    is_free: bool,
    /// Nothing else names it in either way.
    is_unused: bool,
    fit: Fit,
}

impl Signs {
    fn confidence(&self, crd: &Crd<'_>) -> Option<Confidence> {
        let is_related = self.same_group || self.same_name;
        match self.fit {
            Fit::None => (is_related && self.is_unused).then_some(Confidence::Guess),
            Fit::All if self.same_name && self.is_free => Some(Confidence::Sure),
            _ if is_related && self.is_unused => Some(Confidence::Sure),
            _ if self.same_group && self.same_name && self.is_free => Some(Confidence::Sure),
            _ if self.same_name => Some(Confidence::Likely),
            Fit::All if self.is_unused => Some(Confidence::Likely),
            // A folder of CRDs often holds some that no policy is about.
            _ => (self.is_unused && crd.is_generated).then_some(Confidence::Guess),
        }
    }
}

/// The CRDs among the inputs, and what each policy reads.
pub(super) struct Crds<'s> {
    input: LintInput<'s>,
    all: Vec<Crd<'s>>,
    /// Of the objects and of the params, for each policy.
    reads: Vec<[Fields<'s>; 2]>,
}

impl<'s> Crds<'s> {
    pub(super) fn new(input: LintInput<'s>) -> Self {
        let LintInput { loaded, objects, checked } = input;
        let is_generated: HashMap<_, _> = (loaded.definitions.iter())
            .map(|crd| (crd.name(), loaded.generated.iter().any(|it| Path::new(&crd.file.name).starts_with(it))))
            .collect();
        let custom: Vec<_> = loaded.schemas.kinds().filter(|kind| kind.origin != Origin::BuiltIn).collect();
        let crd = |served: &[&'s Kind]| {
            let names = *served.first()?;
            let mut params = loaded.policies.iter().filter_map(|policy| policy.param_kind.as_ref());
            Some(Crd {
                names,
                served: served.to_vec(),
                is_generated: is_generated.get(name_of(names).as_str()) == Some(&true),
                is_matched: objects.constraints.iter().flatten().any(|it| names_kind(it.rules, names)),
                is_param: params.any(|param| param.kind == names.kind && split(param).0 == names.group),
            })
        };
        let all: Vec<_> =
            custom.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource)).filter_map(crd).collect();
        let reads = (checked.iter().filter(|_| !all.is_empty()))
            .map(|code| [&["object", "oldObject"][..], &["params"]].map(|inputs| Fields::read(code.as_ref(), inputs)))
            .collect();
        Self { input, all, reads }
    }

    /// For a rule that names `kind` with none of its served versions.
    pub(super) fn of_version(&self, named: Named<'_>, kind: &Kind) -> Option<Drift> {
        let crd =
            self.all.iter().find(|crd| (&crd.names.group, &crd.names.resource) == (&kind.group, &kind.resource))?;
        // With several groups, the version may be that of another group's resource.
        let is_alone = named.rule.groups == [kind.group.as_str()];
        let confidence = if is_alone { Confidence::Sure } else { Confidence::Likely };
        (!crd.is_also_in(named.list)).then(|| Drift::of_rule(crd, confidence, named, &kind.group))
    }

    /// For a rule whose resource is unknown in `group`, which may be that of a CRD.
    pub(super) fn of_resource(&self, named: Named<'_>, group: &str) -> Option<Drift> {
        let name = named.resource;
        let (Owner::Binding(Some(position)) | Owner::Policy(position)) = named.owner else { return None };
        let policy = self.input.objects.constraints.get(position)?.as_ref().map_or(&[][..], |it| it.rules);
        let fields = &self.reads.get(position)?[0];
        let covers = |rule: &Rule<'_>| {
            (group == "*" || lists(rule.groups, group)) && rule.resources.iter().any(|it| lists(&[it.0], name))
        };
        // A binding or an exclusion can only narrow the policy's rules, so those tell what it was meant for.
        let is_left_behind = !policy.iter().any(covers);
        let candidates = self.all.iter().filter(|crd| !crd.is_also_in(named.list)).filter_map(|crd| {
            let signs = Signs {
                same_group: group == crd.names.group,
                same_name: name == crd.names.resource || is_plural_of(name, &crd.names.kind),
                is_free: !crd.is_matched,
                is_unused: !crd.is_matched && !crd.is_param,
                fit: crd.fit(fields),
            };
            let confidence = match is_left_behind && names_kind(policy, crd.names) {
                true if signs.same_group || signs.same_name => Confidence::Sure,
                true => Confidence::Likely,
                false => signs.confidence(crd)?,
            };
            Some((confidence, signs, crd))
        });
        let (confidence, crd) = best(candidates, &format!("{name}.{group}"))?;
        Some(Drift::of_rule(crd, confidence, named, group))
    }

    /// For the `paramKind` of the policy at `position`, which names no known kind.
    pub(super) fn of_param(&self, position: usize, param: &ParamKind) -> Option<Drift> {
        let (group, fields) = (split(param).0, &self.reads.get(position)?[1]);
        if let Some(crd) = self.all.iter().find(|crd| crd.names.group == group && crd.names.kind == param.kind) {
            return Some(Drift::of_param(crd, Confidence::Sure, param));
        }
        let candidates = self.all.iter().filter_map(|crd| {
            let (same_group, same_name) = (group == crd.names.group, param.kind == crd.names.kind);
            let is_free = !crd.is_param;
            let is_unused = !crd.is_matched && !crd.is_param;
            let signs = Signs { same_group, same_name, is_free, is_unused, fit: crd.fit(fields) };
            Some((signs.confidence(crd)?, signs, crd))
        });
        let (confidence, crd) = best(candidates, &format!("{}.{group}", param.kind.to_lowercase()))?;
        Some(Drift::of_param(crd, confidence, param))
    }
}

impl Crd<'_> {
    fn fit(&self, fields: &Fields<'_>) -> Fit {
        self.served.iter().map(|kind| fields.fit(kind)).max().unwrap_or(Fit::Unclear)
    }

    /// A list may keep an old spelling beside the new one, for clusters that still have the old CRD.
    fn is_also_in(&self, list: &[Rule<'_>]) -> bool {
        let is_served = |rule: &&Rule<'_>| self.served.iter().any(|kind| lists(rule.versions, &kind.version));
        list.iter().filter(is_served).any(|rule| names_kind(&[*rule], self.names))
    }
}

/// The surest candidate, and among equals the one whose name is most like `written`.
fn best<'c, 's>(
    candidates: impl Iterator<Item = (Confidence, Signs, &'c Crd<'s>)>,
    written: &str,
) -> Option<(Confidence, &'c Crd<'s>)> {
    let shared_start =
        |crd: &Crd<'_>| name_of(crd.names).bytes().zip(written.bytes()).take_while(|(a, b)| a == b).count();
    candidates
        .max_by_key(|(confidence, signs, crd)| {
            (*confidence, signs.same_name, signs.fit, signs.same_group, shared_start(crd))
        })
        .map(|(confidence, _, crd)| (confidence, crd))
}

/// Whether a rule spells the kind's plural. A wildcard would go on matching after a rename, and so tells nothing.
fn names_kind(rules: &[Rule<'_>], kind: &Kind) -> bool {
    rules.iter().any(|rule| lists(rule.groups, &kind.group) && rule.resources.iter().any(|it| it.0 == kind.resource))
}

/// Whether `name` is the plural that kube-derive gives `kind` unless it is told another.
fn is_plural_of(name: &str, kind: &str) -> bool {
    let kind = kind.to_lowercase();
    matches!(name.strip_prefix(&kind), Some("s" | "es"))
        || kind.strip_suffix('y').is_some_and(|stem| name.strip_prefix(stem) == Some("ies"))
}

/// The name of the kind's CRD.
fn name_of(kind: &Kind) -> String {
    format!("{}.{}", kind.resource, kind.group)
}

/// The group and the version.
fn split(param: &ParamKind) -> (&str, &str) {
    param.api_version.split_once('/').unwrap_or(("", &param.api_version))
}
