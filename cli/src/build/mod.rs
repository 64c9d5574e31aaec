//! The `build` command: compiles policies in this process, then has cargo compile the result into a binary.

mod cache;
#[cfg(unix)]
mod process;
mod project;
mod toolchain;

use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

use self::cache::Cache;
use self::toolchain::{Profile, Toolchain};
use crate::failure::Failure;
use crate::policies::{Compiled, Policies};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths: clap::Arg| paths.required(false)))]
#[command(
    after_help = "With no PATH, the binary has Pod Security alone.\n\nBuilds are cached in CELADMIT_CACHE_DIR, or else in `celadmit` in the user's cache folder."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    policies: Policies,
    /// Where to write the binary
    #[arg(short, long, value_name = "BINARY")]
    output: PathBuf,
    /// Skip optimisation: quicker to build, slower to run
    #[arg(long)]
    debug: bool,
    /// Add the commands `serve`, `manifests` and `audit`
    #[arg(long)]
    server: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Compiled { code, mut features } = arguments.policies.compile()?;
    check_destination(&arguments.output)?;
    if arguments.policies.paths.is_empty() {
        crate::tell("note: no policy was given, so the binary has Pod Security alone");
    }
    let profile = if arguments.debug { Profile::Debug } else { Profile::Release };
    let cache = Cache::lock(&cache::folder()?)?;
    features.extend(arguments.server.then_some("server"));
    install(&binary(&cache, &arguments.policies, &code, profile, &features)?, &arguments.output)
}

/// The cached binary of `code`, which is built first if need be.
fn binary(
    cache: &Cache,
    policies: &Policies,
    code: &str,
    profile: Profile,
    features: &[&str],
) -> Result<PathBuf, Failure> {
    let toolchain = Toolchain::find(&cache.project())?;
    let generation = format!("celadmit {}\n{}", env!("CARGO_PKG_VERSION"), toolchain.version());
    let key = digest(&[
        generation.as_str(),
        &toolchain::settings(),
        project::SOURCES_DIGEST,
        project::MANIFEST,
        profile.name(),
        &features.join(","),
        &policies.settings.describe(),
        code,
    ]);
    if let Some(binary) = cache.binary(&key) {
        return Ok(binary);
    }
    let target = cache.target(&generation)?;
    crate::tell(if target.join(profile.folder()).exists() {
        "Compiling the policies."
    } else {
        "Compiling the policies. This first build also compiles the runtime, which takes a minute or two."
    });
    project::write(&cache.project(), code)?;
    cache.store(&key, &toolchain.build(&target, profile, features)?)
}

fn digest(parts: &[impl AsRef<[u8]>]) -> String {
    let mut digest = Sha256::new();
    for part in parts {
        digest.update(part.as_ref().len().to_le_bytes());
        digest.update(part);
    }
    format!("{:x}", digest.finalize())
}

/// Finds a bad destination before the build rather than after, and keeps `install` from replacing a device.
fn check_destination(path: &Path) -> Result<(), Failure> {
    if path.exists() && !path.is_file() {
        return Err(Failure::file("write", path)(io::Error::other("it exists and is not a regular file")));
    }
    path.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).map_err(Failure::file("create", folder)))
}

/// Copies through a rename, so that `to` is never half written and may be running.
fn install(from: &Path, to: &Path) -> Result<(), Failure> {
    let partial = to.with_added_extension(format!("{}.partial", std::process::id()));
    fs::copy(from, &partial).and_then(|_| fs::rename(&partial, to)).map_err(|cause| {
        // The copy may not exist, and its failure is the one worth reporting.
        let _ = fs::remove_file(&partial);
        Failure::file("write", to)(cause)
    })
}
