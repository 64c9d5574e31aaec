//! The closing notes, which say what makes a pass mean less than it seems to.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::PolicySet;
use celadmit::host::gatekeeper::CONSTRAINTS;

use super::deployers;
use super::record::Record;
use crate::offline::kyverno::{self, Role};
use crate::offline::{CRD, mutation};

/// The most names that a note shows without `--verbose`.
const MAX_SHOWN: usize = 3;
/// The most names that are kept for one note, so that memory does not grow with the input.
const MAX_KEPT: usize = 10_000;

/// The names that one note lists.
#[derive(Default)]
struct Names {
    kept: BTreeSet<String>,
    has_more: bool,
}

impl Names {
    fn insert(&mut self, name: String) {
        if self.kept.len() < MAX_KEPT {
            self.kept.insert(name);
        } else {
            self.has_more |= !self.kept.contains(&name);
        }
    }

    fn merge(&mut self, later: Names) {
        self.has_more |= later.has_more;
        later.kept.into_iter().for_each(|name| self.insert(name));
    }

    fn without(&self, own: impl Iterator<Item = &'static str>) -> Names {
        let own = BTreeSet::from_iter(own);
        Names { kept: self.kept.iter().filter(|name| !own.contains(name.as_str())).cloned().collect(), ..*self }
    }

    fn listed(&self, is_verbose: bool) -> String {
        // One more name is shorter than saying that there is one more.
        let shown = if is_verbose || self.kept.len() <= MAX_SHOWN + 1 { self.kept.len() } else { MAX_SHOWN };
        let first = Vec::from_iter(self.kept.iter().take(shown).map(String::as_str)).join(", ");
        match (self.kept.len() - shown, self.has_more) {
            (0, false) => first,
            (0, true) => format!("{first} and more"),
            (rest, false) => format!("{first} and {rest} more (--verbose names them)"),
            (rest, true) => format!("{first} and over {rest} more"),
        }
    }
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        Names { kept: names.into_iter().map(String::from).collect(), has_more: false }
    }
}

#[derive(Default)]
pub(super) struct Notes {
    matched: BTreeSet<&'static str>,
    schemaless: Names,
    /// The CRDs among the checked objects.
    crds: Names,
    /// The policies among the checked objects.
    policies: Names,
    /// Kyverno's exceptions among them.
    exceptions: Names,
    /// Whether the mutating policies run.
    pub(super) mutates: bool,
    /// As `matched` and `policies`, since a mutating policy may have a validating one's name.
    mutating_matched: BTreeSet<&'static str>,
    mutating_policies: Names,
    /// The policies that were left out by name and those that have no binding, each with whether it mutates.
    pub(super) left_out: BTreeSet<(&'static str, bool)>,
    pub(super) unbound: BTreeSet<(&'static str, bool)>,
    /// By what the note says of them.
    named: BTreeMap<&'static str, Names>,
    pub(super) sentences: Vec<String>,
}

impl Notes {
    pub(super) fn name(&mut self, what: &'static str, name: String) {
        self.named.entry(what).or_default().insert(name);
    }

    pub(super) fn count(&mut self, record: &Record) {
        record.notes.iter().for_each(|(what, name)| self.name(what, name.clone()));
        // Even one of a version that the cluster does not serve.
        if let Some(subject) = record.subject.as_ref().filter(|subject| subject.kind == mutation::POLICY_KIND) {
            self.mutating_policies.insert(subject.name.clone());
        }
        if let Some(subject) = &record.subject {
            match Role::of(&subject.api_version, &subject.kind) {
                Some(Role::Validates) => self.policies.insert(subject.name.clone()),
                Some(Role::Mutates) => self.mutating_policies.insert(subject.name.clone()),
                Some(Role::Exempts) => {
                    self.exceptions.insert(kyverno::exception_name(&subject.namespace, &subject.name))
                }
                None => {}
            }
        }
        let (Some(verdict), Some(subject)) = (&record.verdict, &record.subject) else { return };
        self.matched.extend(&verdict.matched);
        self.mutating_matched.extend(&verdict.mutating);
        let group = subject.api_version.split_once('/').unwrap_or_default().0;
        if deployers::deploys(group, subject) {
            self.name(deployers::NOTE, subject.to_string());
        }
        // Gatekeeper's own kinds need no CRD here.
        if !verdict.has_schema && !group.ends_with(".gatekeeper.sh") {
            self.schemaless.insert(format!("{} {}", subject.api_version, subject.kind));
        }
        if matches!(&*subject.kind, "ValidatingAdmissionPolicy" | "ConstraintTemplate") {
            self.policies.insert(subject.name.clone());
        } else if subject.kind == CRD && verdict.is_validated {
            self.crds.insert(subject.name.clone());
        } else if group == CONSTRAINTS {
            // That is its template's name.
            self.policies.insert(subject.kind.to_ascii_lowercase());
        }
    }

    pub(super) fn merge(&mut self, later: Notes) {
        self.matched.extend(later.matched);
        self.schemaless.merge(later.schemaless);
        self.crds.merge(later.crds);
        self.policies.merge(later.policies);
        self.exceptions.merge(later.exceptions);
        self.mutating_matched.extend(later.mutating_matched);
        self.mutating_policies.merge(later.mutating_policies);
        later.named.into_iter().for_each(|(what, names)| self.named.entry(what).or_default().merge(names));
        self.left_out.extend(later.left_out);
        self.unbound.extend(later.unbound);
        self.sentences.extend(later.sentences);
    }

    /// `any_checked` is false if no object reached a verdict, when it is no news that no policy matched.
    pub(super) fn all(&self, policies: &PolicySet, any_checked: bool, is_verbose: bool) -> Vec<String> {
        let mutating = || mutation::named(policies).map(|policy| policy.name);
        let matched_nothing = |own @ (name, is_mutating): (&'static str, bool)| {
            let matched = if is_mutating { &self.mutating_matched } else { &self.matched };
            !matched.contains(name) && !self.left_out.contains(&own) && !self.unbound.contains(&own)
        };
        let idle = policies.names().filter(|name| matched_nothing((name, false))).collect();
        let idle_mutating = mutating().filter(|name| self.mutates && matched_nothing((name, true))).collect();
        let unbound = self.unbound.iter().map(|own| own.0).collect();
        let left_out = self.left_out.iter().map(|own| own.0).collect();
        let (foreign, unapplied) =
            (self.policies.without(policies.names()), self.mutating_policies.without(mutating()));
        let exceptions = self.exceptions.without(kyverno::exceptions(policies));
        let own = [
            ("policies that were left out by --policy or --skip-policy", &left_out),
            ("policies that have no binding or constraint, and so did not run (--bind-unbound tries them)", &unbound),
            ("mutating policies that matched nothing (--explain says why)", &idle_mutating),
            ("policies that matched nothing (--explain says why)", &idle),
            (
                "kinds with no known schema, checked without defaults or validation (give their CRDs with --cluster)",
                &self.schemaless,
            ),
            ("CRDs in the input, which the API server may refuse (`celadmit lint` checks them)", &self.crds),
            ("policies in the input that are not compiled in, and so were not enforced", &foreign),
            ("mutating policies in the input that are not compiled in, and so changed no object", &unapplied),
            ("exceptions in the input that are not compiled in, and so did not apply", &exceptions),
        ];
        (own.into_iter().filter(|_| any_checked))
            .chain(self.named.iter().map(|(what, names)| (*what, names)))
            .filter(|(_, names)| !names.kept.is_empty())
            .map(|(what, names)| format!("{what}: {}", names.listed(is_verbose)))
            .chain(self.sentences.iter().cloned())
            .collect()
    }
}
