//! Kyverno's kinds: which are compiled, and the way forward for each of the others. It is built without the feature
//! too, for the errors.

use std::path::Path;

use celadmit_manifest::document::Document;

use super::role::group;

pub(super) const VERSIONS: &[&str] =
    &["policies.kyverno.io/v1", "policies.kyverno.io/v1beta1", "policies.kyverno.io/v1alpha1"];
const GROUP: &str = "policies.kyverno.io";

/// Those of [`GROUP`], without the `Namespaced` that each policy's twin starts with.
const COMPILED: [&str; 3] = ["ValidatingPolicy", "MutatingPolicy", "PolicyException"];

/// The kind, without `Namespaced`.
pub(crate) fn base_kind(document: &Document) -> &str {
    document.kind().strip_prefix("Namespaced").unwrap_or(document.kind())
}

/// Whether the kind lives in a namespace.
pub(crate) fn is_namespaced(document: &Document) -> bool {
    group(document) == GROUP && (document.kind().starts_with("Namespaced") || document.kind() == "PolicyException")
}

/// Whether it is of a kind that the right features compile, under a version that may be wrong.
pub(crate) fn is_known(document: &Document) -> bool {
    let is_misplaced = group(document) == "kyverno.io" && document.kind() != "PolicyException";
    (group(document) == GROUP || is_misplaced) && COMPILED.contains(&base_kind(document))
}

/// The features that a known kind needs, in words, unless this build has them.
pub(super) fn missing_features(document: &Document) -> Option<&'static str> {
    match base_kind(document) {
        "MutatingPolicy" => {
            (!cfg!(all(feature = "kyverno", feature = "mutation"))).then_some("features `kyverno` and `mutation`")
        }
        _ => (!cfg!(feature = "kyverno")).then_some("feature `kyverno`"),
    }
}

/// Whether it is a file of `kyverno test` or of Chainsaw. An old suite is known only by its file's name.
pub(super) fn is_for_tests(document: &Document) -> bool {
    let is_old_suite = || Path::new(&document.file.name).file_stem().is_some_and(|stem| stem == "kyverno-test");
    matches!(group(document), "cli.kyverno.io" | "chainsaw.kyverno.io")
        || (document.kind().is_empty() && is_old_suite())
}

/// What to do with an object of Kyverno's that is not compiled.
pub(super) fn way_forward(document: &Document) -> Option<String> {
    if is_known(document) {
        let features = missing_features(document)?;
        return Some(format!("turn on the {features} of celadmit, and of celadmit-build or celadmit-macros"));
    }
    let does = match (group(document), base_kind(document)) {
        ("kyverno.io", "ClusterPolicy" | "Policy") => {
            let twin = if document.kind() == "Policy" { "Namespaced" } else { "" };
            return Some(format!(
                "only Kyverno's CEL kinds compile: write its `validate` rules as a {twin}ValidatingPolicy and its \
                 `mutate` rules as a {twin}MutatingPolicy of `{GROUP}/v1`, or leave it to Kyverno and move it out of \
                 the inputs"
            ));
        }
        ("kyverno.io", "PolicyException") => {
            return Some(format!(
                "one of `kyverno.io` exempts only from a ClusterPolicy or a Policy: write it as a PolicyException of \
                 `{GROUP}/v1`, with `policyRefs` and `matchConditions`, or move it out of the inputs"
            ));
        }
        (GROUP, "GeneratingPolicy") => "creates objects",
        (GROUP, "DeletingPolicy") | ("kyverno.io", "CleanupPolicy" | "ClusterCleanupPolicy") => "deletes objects",
        (GROUP, "ImageValidatingPolicy") => "asks image registries for signatures",
        ("kyverno.io", "GlobalContextEntry") => "caches calls to other services",
        _ => return None,
    };
    Some(format!(
        "it {does}, and celadmit only judges and mutates requests; leave it to Kyverno, and move it out of the inputs"
    ))
}
