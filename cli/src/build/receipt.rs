//! Remembers which binary a set of policy files led to, so that unchanged files need no compiler, cargo or lock.

use std::path::{Path, PathBuf};
use std::{env, fs};

use celadmit_manifest::document;

use super::cache::{Artifacts, Cache};
use super::toolchain::{self, Profile};
use super::{digest, project};
use crate::failure::Failure;
use crate::policies::{Compiled, Policies, RenderedDiagnostics};
use crate::tested;

/// What an earlier build of the same files gave.
pub(crate) struct Receipt {
    pub(crate) binary: PathBuf,
    pub(crate) warnings: RenderedDiagnostics,
}

impl Receipt {
    pub(crate) fn find(policies: &Policies) -> Option<Self> {
        let artifacts = Artifacts::open().ok()?;
        let [binary, plain, colored]: [String; 3] =
            serde_json::from_slice(&artifacts.receipt(&key(policies)?)?).ok()?;
        Some(Self { binary: artifacts.binary(&binary)?, warnings: RenderedDiagnostics { plain, colored } })
    }
}

/// Compiles the policies, showing their diagnostics, and leaves a receipt. Gives the binary in the cache.
pub(crate) fn build(policies: &Policies) -> Result<PathBuf, Failure> {
    let before = key(policies);
    let Compiled { code, features, warnings } = policies.compile()?;
    // A file saved while the compiler read would leave one text's binary under another's key.
    let key = key(policies).filter(|after| before.as_ref() == Some(after));
    let artifacts = Artifacts::open()?;
    let cache = Cache::lock(&artifacts)?;
    let binary = super::binary(&artifacts, &cache, policies, &code, Profile::Quick, &features)?;
    if let (Some(key), Some(name)) = (key, binary.file_name()) {
        let receipt = serde_json::json!([name.to_string_lossy(), warnings.plain, warnings.colored]);
        cache.store_receipt(&key, &receipt.to_string())?;
    }
    Ok(binary)
}

/// A digest of all that the compiler's answer depends on. There is none if a path cannot be read, or read twice.
fn key(policies: &Policies) -> Option<String> {
    // Two builds of one version may hold different compilers.
    let command = env::current_exe().and_then(fs::metadata).ok()?;
    let mut parts = vec![
        format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), command.len(), command.modified().ok()?),
        project::SOURCES_DIGEST.to_owned(),
        toolchain::settings(),
        policies.settings.describe(),
    ];
    for path in &policies.paths {
        parts.push(contents(path)?);
    }
    for path in &policies.tests {
        parts.push(files(format!("test {path:?}"), &tested::sources(path))?);
    }
    Some(digest(&parts))
}

fn contents(path: &Path) -> Option<String> {
    let listing = document::list(path);
    if !listing.errors.is_empty() {
        return None;
    }
    let rego = listing.other_files.iter().filter(|file| tested::is_rego(file));
    files(format!("{path:?}"), &listing.files.iter().chain(rego).cloned().collect::<Vec<PathBuf>>())
}

fn files(origin: String, files: &[PathBuf]) -> Option<String> {
    let mut parts = vec![format!("{origin} {files:?}")];
    for file in files {
        // Reading a pipe would leave nothing for the compiler.
        parts.push(digest(&[file.is_file().then(|| fs::read(file))?.ok()?]));
    }
    Some(digest(&parts))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use clap::{Args, FromArgMatches};

    use super::*;

    fn key_of(folder: &Path, options: &[&str]) -> Option<String> {
        let command = Policies::augment_args(clap::Command::new("celadmit"));
        let matches = command.get_matches_from([&["celadmit", folder.to_str().unwrap()], options].concat());
        key(&Policies::from_arg_matches(&matches).unwrap())
    }

    #[test]
    fn each_change_of_bytes_listing_or_options_changes_the_key() {
        let folder = tempfile::tempdir().unwrap();
        let mut seen = HashSet::new();
        for (file, text) in [("a.yaml", "1"), ("a.yaml", "2"), ("b.json", ""), ("c.rego", ""), ("c.rego", "#")] {
            fs::write(folder.path().join(file), text).unwrap();
            for options in [&[][..], &["--allow", "all"], &["--deny", "warnings"], &["--kubernetes", "1.35"]] {
                assert!(seen.insert(key_of(folder.path(), options).unwrap()), "{file} {options:?}");
            }
        }
        fs::write(folder.path().join("a.yaml"), "2").unwrap();
        assert!(seen.contains(&key_of(folder.path(), &[]).unwrap()));
    }

    #[test]
    fn the_key_covers_what_tested_paths_bring_and_not_their_samples() {
        let folder = tempfile::tempdir().unwrap();
        let tests = folder.path().join("tests");
        fs::create_dir(&tests).unwrap();
        let command = Policies::augment_args(clap::Command::new("celadmit"));
        let policies = Policies::from_arg_matches(&command.get_matches_from(["celadmit", "."])).unwrap();
        let policies = Policies { paths: Vec::new(), tests: vec![tests], ..policies };
        let after = |file, text| {
            fs::write(folder.path().join(file), text).unwrap();
            key(&policies).unwrap()
        };
        let suite = "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{template: ../template.yaml}]}";
        let keys = [
            after("template.yaml", "a: 1"),
            after("tests/suite.yaml", suite),
            after("template.yaml", "a: 2"),
            after("tests/a_test.rego", "package a"),
            after("tests/a_test.rego", "package b"),
        ];
        assert_eq!(keys.iter().collect::<HashSet<_>>().len(), keys.len());
        assert_eq!(after("tests/sample.yaml", "kind: Pod"), keys[4]);
    }

    #[cfg(unix)]
    #[test]
    fn what_is_no_regular_file_has_no_key() {
        assert_eq!(key_of(Path::new("/dev/null"), &[]), None);
    }
}
