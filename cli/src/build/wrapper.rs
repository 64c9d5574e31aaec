//! Stands between cargo and rustc, and keeps this machine's paths out of the binary, where they would name the places
//! of panics. The same policies then give the same bytes from any cache and for any user.
//!
//! `RUSTFLAGS` could not do it: cargo takes flags from one source only, so ours would displace the user's, and only
//! cargo knows the folder of each crate.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode};

use crate::failure::Failure;

/// Cargo does not see what a wrapper adds. Changing this empties the target folder.
pub(super) const REVISION: &str = "paths 1";

/// Set only for cargo. Its value maps the standard library's sources.
const ACTIVE: &str = "CELADMIT_WRAPS_RUSTC";
/// The user's own wrapper, such as sccache.
const INNER: &str = "CELADMIT_INNER_RUSTC_WRAPPER";

/// Has `cargo` start this program in place of rustc.
pub(super) fn attach(cargo: &mut Command, sysroot: &str, commit: &str) -> Result<(), Failure> {
    let own = env::current_exe().map_err(|cause| Failure::Stopped(format!("cannot find this program: {cause}")))?;
    let inner = env::var_os("RUSTC_WRAPPER").or_else(|| env::var_os("CARGO_BUILD_RUSTC_WRAPPER"));
    cargo.env("RUSTC_WRAPPER", own).env(INNER, inner.unwrap_or_default());
    // Where the component rust-src is installed, rustc names its folder in place of this one.
    cargo.env(ACTIVE, format!("{sysroot}/lib/rustlib/src/rust=/rustc/{commit}"));
    Ok(())
}

/// Runs the rustc that the arguments name, if cargo started this process.
pub(crate) fn run() -> Option<ExitCode> {
    let library = env::var_os(ACTIVE)?;
    let mut words = env::var_os(INNER).filter(|inner| !inner.is_empty()).into_iter().chain(env::args_os().skip(1));
    let mut rustc = Command::new(words.next()?);
    rustc.args(words);

    let package = env::var_os("CARGO_PKG_NAME").unwrap_or_default();
    // Of the prefixes that match a path, rustc takes the last.
    let folders = [
        (env::current_dir().ok().map(OsString::from), OsStr::new(".")),
        (env::var_os("CARGO_MANIFEST_DIR"), &package),
        (env::var_os("OUT_DIR"), OsStr::new("out")),
    ];
    let mappings = folders.into_iter().filter_map(|(from, to)| Some([from?.as_os_str(), to].join(OsStr::new("="))));
    for mapping in mappings.chain([library]) {
        rustc.arg("--remap-path-prefix").arg(mapping);
    }

    #[cfg(unix)]
    let cause = std::os::unix::process::CommandExt::exec(&mut rustc);
    #[cfg(not(unix))]
    let cause = match rustc.status() {
        Ok(status) => return Some(ExitCode::from(u8::from(!status.success()))),
        Err(cause) => cause,
    };
    crate::tell(&format!("error: cannot run `{}`: {cause}", rustc.get_program().display()));
    Some(ExitCode::FAILURE)
}
