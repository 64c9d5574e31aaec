//! The build cache: one generated project, one target folder, the binaries used most recently, and a receipt for each
//! set of policy files that led to one. Writing needs the lock. Reading does not, since files appear by renaming.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use crate::failure::Failure;

const BINARIES_KEPT: usize = 16;
const RECEIPTS_KEPT: usize = 64;

/// The cache's finished work, which is read while others build.
pub(super) struct Artifacts {
    root: PathBuf,
}

impl Artifacts {
    /// The user's cache, which need not exist yet.
    pub(super) fn open() -> Result<Self, Failure> {
        let folder = variable("CELADMIT_CACHE_DIR").or_else(|| Some(user_cache_folder()?.join("celadmit")));
        let homeless = || Failure::Stopped("there is no home folder to cache builds in; set CELADMIT_CACHE_DIR".into());
        Self::at(&folder.ok_or_else(homeless)?)
    }

    fn at(folder: &Path) -> Result<Self, Failure> {
        // The cache deletes files, so it keeps to a subfolder that a folder named by the user is unlikely to have.
        Ok(Self { root: std::path::absolute(folder).map_err(Failure::file("find", folder))?.join("celadmit-builds") })
    }

    /// The binary stored under `key`, which now counts as the most recently used.
    pub(super) fn binary(&self, key: &str) -> Option<PathBuf> {
        touch(self.root.join("binaries").join(key))
    }

    pub(super) fn receipt(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(touch(self.root.join("receipts").join(key))?).ok()
    }
}

/// Gives `path` if it exists, and marks it as used where the cache can be written.
fn touch(path: PathBuf) -> Option<PathBuf> {
    // On Unix a file that is open for writing cannot be run; Windows sets a time only through such a handle.
    if let Ok(file) = File::options().read(true).write(cfg!(windows)).open(&path) {
        let _ = file.set_modified(SystemTime::now());
    }
    path.is_file().then_some(path)
}

/// The cache, which is this process's alone to write until dropped.
pub(super) struct Cache {
    root: PathBuf,
    _lock: File,
}

impl Cache {
    /// Waits for any other build that holds the cache.
    pub(super) fn lock(artifacts: &Artifacts) -> Result<Self, Failure> {
        let root = artifacts.root.clone();
        for folder in ["project", "binaries", "receipts"].map(|name| root.join(name)) {
            fs::create_dir_all(&folder).map_err(Failure::file("create", &folder))?;
        }
        let path = root.join("lock");
        let lock = File::create(&path).map_err(Failure::file("create", &path))?;
        match lock.try_lock() {
            Ok(()) => Ok(()),
            Err(TryLockError::WouldBlock) => {
                crate::tell(&format!(
                    "Waiting for another build to release {}.",
                    celadmit_manifest::escape::visible(&path.to_string_lossy())
                ));
                lock.lock()
            }
            Err(TryLockError::Error(cause)) => Err(cause),
        }
        .map_err(Failure::file("lock", &path))?;
        Ok(Self { root, _lock: lock })
    }

    pub(super) fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// Cargo's target folder. Cargo never deletes what another compiler or celadmit left, so a new `generation` does.
    pub(super) fn target(&self, generation: &str) -> Result<PathBuf, Failure> {
        let target = self.root.join("target");
        let stamp = self.root.join("generation");
        if !fs::read(&stamp).is_ok_and(|found| found == generation.as_bytes()) {
            if target.exists() {
                fs::remove_dir_all(&target).map_err(Failure::file("remove", &target))?;
            }
            fs::write(&stamp, generation).map_err(Failure::file("write", &stamp))?;
        }
        Ok(target)
    }

    pub(super) fn store_receipt(&self, key: &str, receipt: &str) -> Result<(), Failure> {
        let (folder, partial) = (self.root.join("receipts"), self.root.join("receipt.partial"));
        keep_newest(&folder, RECEIPTS_KEPT - 1)
            .and_then(|()| fs::write(&partial, receipt))
            .and_then(|()| fs::rename(&partial, folder.join(key)))
            .map_err(Failure::file("write to", &folder))
    }

    /// Stores a copy of `binary`, in place of the least recently used when the cache is full.
    pub(super) fn store(&self, key: &str, binary: &Path) -> Result<PathBuf, Failure> {
        let folder = self.root.join("binaries");
        keep_newest(&folder, BINARIES_KEPT - 1).map_err(Failure::file("prune", &folder))?;
        let path = folder.join(key);
        super::install(binary, &path)?;
        Ok(path)
    }
}

fn keep_newest(folder: &Path, count: usize) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.push((Reverse(entry.metadata()?.modified()?), entry.path()));
    }
    files.sort();
    files.iter().skip(count).try_for_each(|(_, path)| fs::remove_file(path))
}

fn user_cache_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(env::home_dir()?.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_the_binary_used_longest_ago() {
        let folder = tempfile::tempdir().unwrap();
        let artifacts = Artifacts::at(folder.path()).unwrap();
        let cache = Cache::lock(&artifacts).unwrap();
        let binary = folder.path().join("binary");
        fs::write(&binary, "").unwrap();
        for age in 0..BINARIES_KEPT {
            let stored = File::create(cache.store(&age.to_string(), &binary).unwrap()).unwrap();
            stored.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(age as u64)).unwrap();
        }
        artifacts.binary("0").unwrap();
        cache.store("new", &binary).unwrap();
        assert_eq!(["0", "1", "2", "new"].map(|key| artifacts.binary(key).is_some()), [true, false, true, true]);
    }

    #[test]
    fn the_target_folder_lasts_for_one_generation() {
        let folder = tempfile::tempdir().unwrap();
        let artifacts = Artifacts::at(folder.path()).unwrap();
        let cache = Cache::lock(&artifacts).unwrap();
        fs::create_dir(cache.target("one").unwrap()).unwrap();
        assert!(cache.target("one").unwrap().exists());
        assert!(!cache.target("two").unwrap().exists());
    }

    #[test]
    fn an_open_cache_is_locked() {
        let folder = tempfile::tempdir().unwrap();
        let artifacts = Artifacts::at(folder.path()).unwrap();
        let cache = Cache::lock(&artifacts).unwrap();
        let other = File::open(cache.root.join("lock")).unwrap();
        assert!(matches!(other.try_lock(), Err(TryLockError::WouldBlock)));
        drop(cache);
        assert!(other.try_lock().is_ok());
    }
}
