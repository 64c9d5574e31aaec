//! What the examples link: no parser of YAML or CEL, and no part of the compiler, and nothing for Rego, mutation or
//! Kyverno unless they use it.
#![cfg(test)]

use std::collections::BTreeSet;
use std::process::Command;

const FOR_REGO: &[&str] = &["rego", "regorus", "num-bigint", "num-integer", "hmac", "md-5", "sha1"];

/// A line for each crate that `package` reaches by these edges: its name, version and features. Flags may follow `package`.
fn tree(package: &str, edges: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges", edges, "--prefix", "none", "--format", "{p} {f}", "--package"])
        .args(package.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The crates that are built for `package` with the feature `rego`, or only for its sake.
fn built_for_rego(package: &str) -> Vec<String> {
    let tree = tree(package, "normal,build");
    assert!(tree.lines().any(|line| line.starts_with("celadmit-build ")), "{tree}");
    let is_for_rego = |line: &&str| line.split([' ', ',']).any(|word| FOR_REGO.contains(&word));
    tree.lines().filter(is_for_rego).filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

/// The parsers among the crates that `package` links.
fn parsers(package: &str) -> Vec<String> {
    let tree = tree(package, "normal,no-proc-macro");
    let names: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"celadmit"), "{tree}");
    let parses = |name: &&str| {
        ["yaml", "antlr", "saphyr"].iter().any(|part| name.contains(part))
            || ["cel", "cel-parser", "celadmit-build", "celadmit-manifest"].contains(name)
    };
    names.into_iter().filter(parses).map(str::to_owned).collect()
}

#[test]
fn the_examples_link_no_parser() {
    for example in ["typed-structs", "admission-binary"] {
        assert_eq!(parsers(example), [""; 0], "{example}");
    }
}

#[test]
fn a_user_of_cel_alone_builds_nothing_for_rego() {
    for example in ["typed-structs", "admission-binary"] {
        assert_eq!(built_for_rego(example), [""; 0], "{example}");
    }
}

/// The crates that are built for `package` with a feature.
fn built_with(feature: &str, package: &str) -> BTreeSet<String> {
    let tree = tree(package, "normal,build");
    let has_feature = |line: &&str| line.split([' ', ',']).skip(1).any(|word| word == feature);
    tree.lines().filter(has_feature).filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

#[test]
fn a_user_with_no_mutating_policy_builds_nothing_for_one() {
    for example in ["typed-structs", "admission-binary", "gatekeeper", "celadmit-app --features files,server"] {
        assert_eq!(built_with("mutation", example), BTreeSet::new(), "{example}");
    }
    let found = built_with("mutation", "celadmit-cli");
    assert!(["celadmit", "celadmit-app", "celadmit-build"].iter().all(|name| found.contains(*name)), "{found:?}");
}

#[test]
fn a_user_with_no_policy_of_kyvernos_builds_nothing_for_one() {
    let all_else = [
        "celadmit-macros --features mutation,rego",
        "celadmit-app --features files,server,mutation,rego",
        "celadmit-cli --no-default-features --features mutation,rego",
    ];
    for package in ["typed-structs", "admission-binary", "gatekeeper", "webhook"].into_iter().chain(all_else) {
        assert_eq!(built_with("kyverno", package), BTreeSet::new(), "{package}");
    }
    let found = built_with("kyverno", "celadmit-cli");
    assert!(["celadmit", "celadmit-app", "celadmit-build"].iter().all(|name| found.contains(*name)), "{found:?}");

    let has_gzip = |package| tree(package, "normal,build").contains("\nflate2 ");
    assert_eq!([all_else[0], "celadmit-macros --features kyverno"].map(has_gzip), [false, true]);
}

#[test]
fn the_feature_kyverno_brings_neither_rego_nor_mutation() {
    for feature in ["rego", "mutation"] {
        assert_eq!(built_with(feature, "celadmit-macros --features kyverno"), BTreeSet::new(), "{feature}");
    }
}

/// The compiler's own copy of the runtime has the schemas and the defaults. The copy in the program need not.
#[test]
fn a_library_user_links_no_schemas_of_built_in_kinds() {
    let tree = tree("typed-structs", "normal,no-proc-macro");
    let runtime = tree.lines().find(|line| line.starts_with("celadmit ")).unwrap();
    assert!(!runtime.split([' ', ',']).any(|word| word == "defaults"), "{runtime}");
}

/// Whether the compiler is built for `package` with its direct back end.
fn builds_direct(package: &str) -> bool {
    let tree = tree(package, "normal,build");
    let compilers = Vec::from_iter(tree.lines().filter(|line| line.starts_with("celadmit-build ")));
    assert!(!compilers.is_empty(), "{tree}");
    compilers.iter().any(|line| line.split([' ', ',']).any(|word| word == "direct"))
}

#[test]
fn only_the_command_builds_the_direct_back_end() {
    for example in ["typed-structs", "admission-binary", "gatekeeper", "webhook"] {
        assert!(!builds_direct(example), "{example}");
    }
    assert!(builds_direct("celadmit-cli"));
}

/// Whether the runtime that `package` links can validate custom resources.
fn links_crd(package: &str) -> bool {
    let tree = tree(package, "normal,no-proc-macro");
    let runtime = tree.lines().find(|line| line.starts_with("celadmit ")).unwrap();
    runtime.split([' ', ',']).any(|word| word == "crd")
}

#[test]
fn a_library_user_links_the_validation_of_custom_resources_only_by_asking() {
    assert_eq!(["typed-structs", "celadmit-strict-tests"].map(links_crd), [false, true]);
}

/// `celadmit build` makes its binary of this crate and the runtime.
#[test]
fn no_feature_of_the_app_reaches_the_compiler() {
    let tree = tree("celadmit-app --all-features", "normal,build");
    assert!(tree.contains("\nkube ") && !tree.contains("celadmit-build"), "{tree}");
}

#[test]
fn the_command_builds_a_kubernetes_client_only_for_audit() {
    let has_client = |package| tree(package, "normal,build").contains("\nkube ");
    assert_eq!(["celadmit-cli", "celadmit-cli --features audit"].map(has_client), [false, true]);
}

#[test]
fn a_binary_that_is_no_server_builds_nothing_of_kube() {
    assert!(!tree("celadmit-app --features files,mutation,rego", "normal,build").contains("kube"));
    assert!(!tree("celadmit-cli", "normal,build").contains("k8s-openapi"));
}

#[test]
fn the_kube_crate_leaves_tls_and_the_kubernetes_version_to_its_user() {
    let tree = tree("celadmit-kube --all-features", "normal,build");
    assert!(
        tree.contains("\nkube ") && !["rustls", "openssl", "v1_3"].iter().any(|name| tree.contains(name)),
        "{tree}"
    );
}

#[test]
fn the_check_sees_what_rego_brings() {
    let found = built_for_rego("celadmit-cli");
    for name in ["celadmit", "celadmit-build", "num-bigint", "hmac"] {
        assert!(found.iter().any(|own| own == name), "{found:?}");
    }
}

#[test]
fn the_check_sees_the_compilers_parsers() {
    let found = parsers("celadmit-cli");
    assert!(found.iter().any(|name| name == "cel") && found.iter().any(|name| name.contains("yaml")), "{found:?}");
}

/// The names of the crates that a user of `celadmit` and `celadmit-macros` builds, on one platform so that the count holds
/// on all.
fn built_for_the_macro(flags: &str) -> BTreeSet<String> {
    let packages = format!("celadmit-macros --package celadmit --target x86_64-unknown-linux-gnu{flags}");
    tree(&packages, "normal,build")
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .map(str::to_owned)
        .collect()
}

/// docs/install.md gives these counts.
#[test]
fn a_user_of_the_macro_builds_few_crates() {
    let [usual, least] = ["", " --no-default-features"].map(built_for_the_macro);
    assert!(usual.len() <= 69 && least.len() <= 61, "{} and {} crates: {usual:?}", usual.len(), least.len());
    assert!(!usual.contains("prettyplease"), "{usual:?}");
    assert_eq!([&usual, &least].map(|names| names.contains("proc-macro-crate")), [true, false]);
}
