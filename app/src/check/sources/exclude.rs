//! `--exclude`: globs that are written as the lines of a `.gitignore`. Links are not resolved, since a glob is written
//! for the names that its author sees.

use std::env;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use path_clean::clean;

use super::Arguments;
use crate::failure::Failure;

pub(super) struct Excludes {
    working: PathBuf,
    globs: Vec<Glob>,
}

struct Glob {
    written: String,
    /// The absolute folder that it starts at.
    base: PathBuf,
    /// Whether it matches at any depth, and so outside its base too.
    is_floating: bool,
    matcher: Gitignore,
    has_matched: bool,
}

impl Excludes {
    pub(super) fn new(arguments: &Arguments) -> Result<Self, Failure> {
        let working = env::current_dir().unwrap_or_default();
        let elsewhere = arguments.exclude_in.as_chunks().0.iter().map(|[folder, glob]| (folder.as_str(), glob));
        let globs = elsewhere.chain(arguments.exclude.iter().map(|glob| ("", glob)));
        let globs = globs.map(|(folder, glob)| Glob::new(glob, &working.join(folder))).collect::<Result<_, _>>()?;
        Ok(Excludes { working, globs })
    }

    /// The last glob that matches decides, so that `!` takes a file in again.
    pub(super) fn excludes(&mut self, path: &Path, is_folder: bool) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let (absolute, mut is_excluded) = (clean(self.working.join(path)), false);
        for glob in &mut self.globs {
            let below = absolute.strip_prefix(&glob.base).ok().or(glob.is_floating.then_some(path));
            if let Some(found) = below.map(|below| glob.matcher.matched(below, is_folder))
                && !found.is_none()
            {
                (is_excluded, glob.has_matched) = (found.is_ignore(), true);
            }
        }
        is_excluded
    }

    pub(super) fn idle(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().filter(|glob| !glob.has_matched).map(|glob| glob.written.as_str())
    }
}

impl Glob {
    fn new(written: &str, folder: &Path) -> Result<Self, Failure> {
        let (sign, mut rest) = written.split_at(usize::from(written.starts_with('!')));
        // A shell completes `./a`, `../a` and absolute paths, none of which means anything to Git.
        let (mut base, mut anchor) = (folder.to_owned(), "");
        while let Some((dots @ ("." | ".."), after)) = rest.split_once('/') {
            base.push(dots);
            (rest, anchor) = (after, "/");
        }
        if let Some((first, _)) = rest.strip_prefix('/').and_then(|inner| inner.split_once('/'))
            && !base.join(first).exists()
            && Path::new("/").join(first).exists()
        {
            base = "/".into();
        }
        let is_floating = anchor.is_empty() && (rest.starts_with("**/") || !rest.trim_end_matches('/').contains('/'));
        let line = format!("{sign}{anchor}{rest}");
        let matcher = (GitignoreBuilder::new(".").add_line(None, &line).and_then(|builder| builder.build()))
            .map_err(|cause| Failure(format!("--exclude: {cause}")))?;
        Ok(Glob { written: written.into(), base: clean(base), is_floating, matcher, has_matched: false })
    }
}
