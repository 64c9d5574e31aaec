//! Words a drift, and chooses how loud it is.

use celadmit::__private::lists;

use super::{Confidence, Crd, Named, name_of, split};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Level, Severity, Site};
use crate::load::ParamKind;

/// A rule or `paramKind` that no longer names its CRD.
pub(in crate::check::lints) struct Drift {
    confidence: Confidence,
    is_error: bool,
    /// What is at fault, if it is not the resource or the kind.
    field: Option<String>,
    message: String,
    help: String,
}

/// A name of the CRD that differs from what was written.
struct Change {
    what: &'static str,
    field: Option<String>,
    old: String,
    new: String,
}

impl Change {
    fn new(what: &'static str, field: Option<&str>, old: &str, new: &str) -> Option<Self> {
        let field = field.map(str::to_owned);
        (old != new && old != "*").then(|| Self { what, field, old: old.to_owned(), new: new.to_owned() })
    }
}

impl Drift {
    pub(super) fn of_rule(crd: &Crd<'_>, confidence: Confidence, named: Named<'_>, group: &str) -> Self {
        let (names, versions) = (crd.names, named.rule.versions);
        let position = named.rule.groups.iter().position(|listed| *listed == group).unwrap_or(0);
        let is_served = crd.served.iter().any(|kind| lists(versions, &kind.version));
        let changes = [
            Change::new("group", Some(&format!("apiGroups[{position}]")), group, &names.group)
                .filter(|_| !lists(named.rule.groups, &names.group)),
            Change::new("plural", None, named.resource, &names.resource),
            Change::new("version", Some("apiVersions[0]"), &versions.join(", "), &names.version).filter(|_| !is_served),
        ];
        // A stale exclusion lets no request past the policy.
        let (subject, confidence) = match named.is_exclusion {
            true => ("this rule does not exclude", confidence.min(Confidence::Likely)),
            false => ("this rule does not match", confidence),
        };
        Self::new(crd, confidence, subject, changes)
    }

    pub(super) fn of_param(crd: &Crd<'_>, confidence: Confidence, param: &ParamKind) -> Self {
        let (names, (group, version)) = (crd.names, split(param));
        let is_served = crd.served.iter().any(|kind| kind.version == version);
        let changes = [
            Change::new("group", Some("apiVersion"), group, &names.group),
            Change::new("kind", None, &param.kind, &names.kind),
            Change::new("version", Some("apiVersion"), version, &names.version).filter(|_| !is_served),
        ];
        Self::new(crd, confidence, "this `paramKind` does not match", changes)
    }

    fn new(crd: &Crd<'_>, confidence: Confidence, subject: &str, changes: [Option<Change>; 3]) -> Self {
        let changes: Vec<_> = changes.into_iter().flatten().collect();
        let list = |word: fn(&Change) -> String| changes.iter().map(word).collect::<Vec<_>>().join(" and ");
        let has = list(|change| format!("the {} `{}`", change.what, change.new));
        let edit = list(|change| format!("`{}` to `{}`", change.old, change.new));
        let help = match changes.iter().all(|change| change.what == "version") {
            true => format!("change {edit}"),
            false => format!("change {edit}; if another CRD is meant, add that one to the inputs or allow `crd-drift`"),
        };
        Self {
            confidence,
            is_error: crd.is_generated && confidence == Confidence::Sure,
            field: changes.first().and_then(|change| change.field.clone()),
            message: format!("{subject} the CRD `{}`, which has {has}", name_of(crd.names)),
            help,
        }
    }

    /// Reports it in place of `plain`, which knows of no CRD, unless the levels of the two codes say otherwise.
    /// `parent` is the rule or the `paramKind`, and `name` its resource or kind.
    pub(in crate::check::lints) fn report(
        self,
        plain: &Diagnostic,
        (parent, name): (&Site, &Site),
        diagnostics: &mut Diagnostics,
    ) -> bool {
        let site = self.field.map_or_else(|| name.clone(), |field| parent.child(&field));
        let mut found = site.diagnostic(Code::CrdDrift, self.message).with_help(self.help);
        let level = diagnostics.level(plain);
        // A build allows `missing-schema` for the sake of other people's CRDs, and that must not hide its own.
        let is_accepted = level == Some(Level::Allow)
            && (self.confidence < Confidence::Sure
                || plain.code != Code::MissingSchema
                || plain.annotated_level().is_some());
        if is_accepted || diagnostics.level(&found) == Some(Level::Allow) {
            return false;
        }
        if self.is_error {
            found = found.raised_because("the CRD comes from this crate's build script");
        } else if level == Some(Level::Deny) {
            found.severity = Severity::Error;
        }
        diagnostics.push(found);
        true
    }
}
