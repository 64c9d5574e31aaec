//! Embeds the sources that an admission binary is built from, so that `celadmit build` needs neither this repository
//! nor a published crate. Writes `sources.rs`: each file by its path in the generated project, and a digest of all.

mod manifest;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Each crate carried, and the variable through which its `links` metadata gives its folder.
const CRATES: [(&str, &str); 4] = [
    ("celadmit", "DEP_CELADMIT_ROOT"),
    ("celadmit-app", "DEP_CELADMIT_APP_ROOT"),
    ("celadmit-kube", "DEP_CELADMIT_KUBE_ROOT"),
    ("celadmit-manifest", "DEP_CELADMIT_MANIFEST_ROOT"),
];

/// What a crate's folder holds that its library does not need.
const LEFT_OUT: [&str; 10] = [
    "Cargo.lock",
    "Cargo.toml",
    "Cargo.toml.orig",
    "LICENSE",
    "README.md",
    "benches",
    "build.rs",
    "examples",
    "target",
    "tests",
];

fn main() -> Fallible<()> {
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        // Evaluation recurses, and Windows gives the main thread 1 MiB of stack where Linux and macOS give 8.
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
    let out = folder("OUT_DIR")?;
    let lock = lock_file()?;
    println!("cargo::rerun-if-changed={}", lock.display());
    let mut files = vec![("Cargo.lock.seed".to_owned(), lock)];
    for (name, variable) in CRATES {
        let root = folder(variable)?;
        println!("cargo::rerun-if-changed={}", root.display());
        let standalone = out.join(format!("{name}.toml"));
        fs::write(&standalone, manifest::standalone(&root)?)?;
        files.push((format!("crates/{name}/Cargo.toml"), standalone));
        for (entry, path) in entries(&root)? {
            if !LEFT_OUT.contains(&entry.as_str()) {
                collect(format!("crates/{name}/{entry}"), path, &mut files)?;
            }
        }
    }
    Ok(fs::write(out.join("sources.rs"), listing(&files)?)?)
}

fn folder(variable: &str) -> Fallible<PathBuf> {
    Ok(env::var_os(variable).ok_or_else(|| format!("Cargo did not set {variable}"))?.into())
}

/// A package has its lock file beside its manifest; a checkout has it one folder up.
fn lock_file() -> Fallible<PathBuf> {
    let root = folder("CARGO_MANIFEST_DIR")?;
    let found = root.ancestors().take(2).map(|folder| folder.join("Cargo.lock")).find(|path| path.is_file());
    Ok(found.ok_or("celadmit-cli has no Cargo.lock")?)
}

/// What `folder` holds, by name, without hidden files.
fn entries(folder: &Path) -> Fallible<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        found.push((entry.file_name().to_string_lossy().into_owned(), entry.path()));
    }
    found.retain(|(name, _)| !name.starts_with('.'));
    found.sort();
    Ok(found)
}

fn collect(name: String, path: PathBuf, files: &mut Vec<(String, PathBuf)>) -> Fallible<()> {
    if path.is_dir() {
        for (entry, path) in entries(&path)? {
            collect(format!("{name}/{entry}"), path, files)?;
        }
    } else {
        files.push((name, path));
    }
    Ok(())
}

fn listing(files: &[(String, PathBuf)]) -> Fallible<String> {
    let mut digest = Sha256::new();
    let mut code = "const FILES: &[(&str, &[u8])] = &[\n".to_owned();
    for (name, path) in files {
        let bytes = fs::read(path)?;
        digest.update(format!("{name} {}\n", bytes.len()));
        digest.update(bytes);
        writeln!(code, "    ({name:?}, include_bytes!({path:?})),")?;
    }
    writeln!(code, "];\npub(super) const SOURCES_DIGEST: &str = \"{:x}\";", digest.finalize())?;
    Ok(code)
}
