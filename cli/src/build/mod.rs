//! The `build` command: compiles policies in this process, then has cargo compile the result into a binary,
//! which it can pack as an image.

mod cache;
mod image;
#[cfg(unix)]
mod process;
mod project;
mod toolchain;
pub(crate) mod wrapper;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

use self::cache::Cache;
use self::image::{Image, Reference};
use self::toolchain::{Build, Profile, Toolchain};
use crate::failure::Failure;
use crate::policies::{Compiled, Policies};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths: clap::Arg| paths.required(false)))]
#[command(
    after_help = "With no PATH, the binary has only validation and Pod Security.\n\nBuilds are cached in CELADMIT_CACHE_DIR, or else in `celadmit` in the user's cache folder."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    policies: Policies,
    /// Where to write the binary
    #[arg(short, long, value_name = "BINARY", required_unless_present = "image")]
    output: Option<PathBuf>,
    /// Link the binary statically, and write an OCI image of it to this file
    #[arg(long, value_name = "FILE.tar", requires = "server")]
    image: Option<PathBuf>,
    /// The image's name [default: localhost/celadmit:latest]
    #[arg(long, value_name = "NAME[:TAG]", requires = "image")]
    tag: Option<Reference>,
    /// The Rust target to build for, such as aarch64-unknown-linux-musl
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Skip optimisation: quicker to build, slower to run
    #[arg(long)]
    debug: bool,
    /// Add the commands `serve`, `manifests` and `audit`
    #[arg(long)]
    server: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Compiled { code, mut features } = arguments.policies.compile()?;
    let Arguments { policies, output, image, .. } = arguments;
    output.iter().chain(image).try_for_each(|path| check_destination(path))?;
    let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
    if image.is_some() && absolute(image) == absolute(output) {
        return Err(Failure::Stopped("--output and --image name the same file".into()));
    }
    if policies.paths.is_empty() {
        crate::tell("note: no policy was given, so the binary has only validation and Pod Security");
    }
    features.extend(arguments.server.then_some("server"));
    let build = Build {
        profile: if arguments.debug { Profile::Debug } else { Profile::Release },
        features,
        target: arguments.target.clone().or_else(|| env::var("CARGO_BUILD_TARGET").ok()),
        is_static: image.is_some(),
    };
    let cache = Cache::lock(&cache::folder()?)?;
    let binary = binary(&cache, policies, &code, &build)?;
    if let Some(path) = image {
        let image = Image::of(&fs::read(&binary).map_err(Failure::file("read", &binary))?)?;
        replace(path, |partial| image.write(fs::File::create(partial)?, &arguments.tag.clone().unwrap_or_default()))?;
        crate::tell(&format!("Wrote an image for {}.", image.platform()));
    }
    output.iter().try_for_each(|path| install(&binary, path))
}

/// The cached binary of `code`, which is built first if need be.
fn binary(cache: &Cache, policies: &Policies, code: &str, build: &Build) -> Result<PathBuf, Failure> {
    let toolchain = Toolchain::find(&cache.project())?;
    toolchain.check(build)?;
    let generation = format!("celadmit {}\n{}\n{}", env!("CARGO_PKG_VERSION"), wrapper::REVISION, toolchain.version());
    let key = digest(&[
        generation.as_str(),
        &toolchain::settings(),
        project::SOURCES_DIGEST,
        project::MANIFEST,
        &format!("{build:?}"),
        &policies.settings.describe(),
        code,
    ]);
    if let Some(binary) = cache.binary(&key) {
        return Ok(binary);
    }
    let target = cache.target(&generation)?;
    crate::tell(if target.join(build.folder()).exists() {
        "Compiling the policies."
    } else {
        "Compiling the policies. This first build also compiles the runtime, which takes some minutes."
    });
    project::write(&cache.project(), code)?;
    cache.store(&key, &toolchain.build(&target, build)?)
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

fn install(from: &Path, to: &Path) -> Result<(), Failure> {
    replace(to, |partial| fs::copy(from, partial).map(drop))
}

/// Writes through a rename, so that `to` is never half written and may be running.
fn replace(to: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Failure> {
    let partial = to.with_added_extension(format!("{}.partial", std::process::id()));
    write(&partial).and_then(|()| fs::rename(&partial, to)).map_err(|cause| {
        // The file may not exist, and the first failure is the one worth reporting.
        let _ = fs::remove_file(&partial);
        Failure::file("write", to)(cause)
    })
}
