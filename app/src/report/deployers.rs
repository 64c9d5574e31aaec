//! The kinds that tell a controller to deploy other objects, which no manifest shows.

use super::record::Subject;

pub(super) const NOTE: &str =
    "objects that were checked, but not the workloads that they deploy (check their charts or folders too)";

/// By group and kind.
const KINDS: [(&str, &str); 6] = [
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("helm.fluxcd.io", "HelmRelease"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("argoproj.io", "Application"),
    ("argoproj.io", "ApplicationSet"),
    ("helm.cattle.io", "HelmChart"),
];

pub(super) fn deploys(group: &str, subject: &Subject) -> bool {
    KINDS.contains(&(group, &subject.kind))
}
