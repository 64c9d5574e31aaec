//! The build cache: one generated project, one target folder, and the binaries used most recently.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use crate::failure::Failure;

const BINARIES_KEPT: usize = 16;

/// The user's cache folder, which need not exist yet.
pub(super) fn folder() -> Result<PathBuf, Failure> {
    let folder = variable("CELADMIT_CACHE_DIR").or_else(|| Some(user_cache_folder()?.join("celadmit")));
    folder.ok_or_else(|| Failure::Stopped("there is no home folder to cache builds in; set CELADMIT_CACHE_DIR".into()))
}

/// The cache, which is this process's alone until dropped.
pub(super) struct Cache {
    root: PathBuf,
    _lock: File,
}

impl Cache {
    /// Waits for any other build that holds the cache.
    pub(super) fn lock(folder: &Path) -> Result<Self, Failure> {
        // The cache deletes files, so it keeps to a subfolder that a folder named by the user is unlikely to have.
        let root = std::path::absolute(folder).map_err(Failure::file("find", folder))?.join("celadmit-builds");
        for folder in ["project", "binaries"].map(|name| root.join(name)) {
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

    /// The binary stored under `key`, which now counts as the most recently used.
    pub(super) fn binary(&self, key: &str) -> Option<PathBuf> {
        let path = self.root.join("binaries").join(key);
        // Windows sets a time only through a handle that can write.
        if let Ok(file) = File::options().read(true).write(cfg!(windows)).open(&path) {
            let _ = file.set_modified(SystemTime::now());
        }
        path.is_file().then_some(path)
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
        let cache = Cache::lock(folder.path()).unwrap();
        let binary = folder.path().join("binary");
        fs::write(&binary, "").unwrap();
        for age in 0..BINARIES_KEPT {
            let stored = File::create(cache.store(&age.to_string(), &binary).unwrap()).unwrap();
            stored.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(age as u64)).unwrap();
        }
        cache.binary("0").unwrap();
        cache.store("new", &binary).unwrap();
        assert_eq!(["0", "1", "2", "new"].map(|key| cache.binary(key).is_some()), [true, false, true, true]);
    }

    #[test]
    fn the_target_folder_lasts_for_one_generation() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::lock(folder.path()).unwrap();
        fs::create_dir(cache.target("one").unwrap()).unwrap();
        assert!(cache.target("one").unwrap().exists());
        assert!(!cache.target("two").unwrap().exists());
    }

    #[test]
    fn an_open_cache_is_locked() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::lock(folder.path()).unwrap();
        let other = File::open(cache.root.join("lock")).unwrap();
        assert!(matches!(other.try_lock(), Err(TryLockError::WouldBlock)));
        drop(cache);
        assert!(other.try_lock().is_ok());
    }
}
