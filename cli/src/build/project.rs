//! Writes the Cargo project of an admission binary: the generated Rust, and the sources that this command carries.

use std::path::Path;
use std::{fs, io};

use crate::failure::Failure;

include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub(super) const MANIFEST: &str = r#"[package]
name = "admission"
edition = "2024"

[dependencies]
celadmit = { path = "crates/celadmit", features = ["crd"] }
celadmit-app = { path = "crates/celadmit-app" }
# kube needs some version of it. No type of it is used, so it need not be the cluster's.
k8s-openapi = { version = "0.29", features = ["v1_34"], optional = true }

[features]
kyverno = ["celadmit/kyverno", "celadmit-app/kyverno"]
mutation = ["celadmit/mutation", "celadmit-app/mutation"]
rego = ["celadmit/rego", "celadmit-app/rego"]
server = ["celadmit-app/server", "dep:k8s-openapi"]

[workspace]
resolver = "3"
exclude = ["crates"]

[profile.dev]
debug = false

# No LTO: it would optimise the whole server again after each edit, and makes no request faster.
[profile.release]
strip = true
"#;

const MAIN: &str = r#"fn main() -> std::process::ExitCode {
    celadmit_app::main(include!("policies.rs"))
}
"#;

/// Brings the project in `folder` up to date. Cargo goes by modification times, so unchanged files are left alone.
pub(super) fn write(folder: &Path, code: &str) -> Result<(), Failure> {
    // Cargo trims the lock file to this project, so the file carried is kept beside it to tell when that has changed.
    let (seed, lock) = (folder.join("Cargo.lock.seed"), folder.join("Cargo.lock"));
    for (name, bytes) in FILES {
        let path = folder.join(name);
        if path == seed && !(holds(&seed, bytes) && lock.exists()) {
            update(&lock, bytes)?;
        }
        update(&path, bytes)?;
    }
    let crates = folder.join("crates");
    remove_stale(folder, &crates).map_err(Failure::file("clean", &crates))?;
    update(&folder.join("Cargo.toml"), MANIFEST.as_bytes())?;
    update(&folder.join("src/main.rs"), MAIN.as_bytes())?;
    update(&folder.join("src/policies.rs"), code.as_bytes())
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).is_ok_and(|found| found == bytes)
}

fn update(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if holds(path, bytes) {
        return Ok(());
    }
    let created = path.parent().map_or(Ok(()), fs::create_dir_all);
    created.and_then(|()| fs::write(path, bytes)).map_err(Failure::file("write", path))
}

/// Removes what another celadmit wrote: a leftover `a.rs` beside a new `a/mod.rs` would not compile.
fn remove_stale(project: &Path, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            remove_stale(project, &path)?;
        } else if !FILES.iter().any(|(name, _)| path.strip_prefix(project) == Ok(Path::new(name))) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn writing_again_touches_only_what_differs() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        write(folder.path(), "one").unwrap();
        let library = path("crates/celadmit/src/lib.rs");
        fs::File::options().append(true).open(&library).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        fs::write(path("Cargo.lock"), "trimmed").unwrap();
        fs::write(path("crates/celadmit/src/stale.rs"), "").unwrap();

        write(folder.path(), "two").unwrap();

        assert_eq!(fs::metadata(library).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
        assert!(holds(&path("Cargo.lock"), b"trimmed"));
        assert!(holds(&path("src/policies.rs"), b"two"));
        assert!(!path("crates/celadmit/src/stale.rs").exists());
    }
}
