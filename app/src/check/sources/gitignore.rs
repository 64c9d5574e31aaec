//! The `.gitignore` files that bear on a folder. Nothing of the user's or the machine's own counts, so that every
//! copy of a repository gives the same result.

use std::path::{Path, PathBuf};
use std::{env, fs};

use celadmit_manifest::document;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub(super) struct Gitignores<'p> {
    root: &'p Path,
    /// Those above the root, the nearest first, each with the way from its folder to the root.
    above: Vec<(PathBuf, Gitignore)>,
    /// Those from the root down to the entry in hand, each with its folder.
    within: Vec<(PathBuf, Gitignore)>,
    /// What could not be read, and so ignores nothing.
    pub(super) faults: Vec<String>,
}

impl<'p> Gitignores<'p> {
    pub(super) fn of(root: &'p Path) -> Self {
        let mut all = Gitignores { root, above: Vec::new(), within: Vec::new(), faults: Vec::new() };
        let real = fs::canonicalize(root).unwrap_or_default();
        let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok());
        for (inner, folder) in real.ancestors().zip(real.ancestors().skip(1)) {
            let is_machines = folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder));
            if is_machines || inner.join(".git").exists() {
                break;
            }
            if let (Ok(way), Some(rules)) = (real.strip_prefix(folder), all.read(folder)) {
                all.above.push((way.into(), rules));
            }
        }
        // Whoever names a folder wants it checked, even if those above ignore it, or whatever is in it.
        all.above.retain(|(way, rules)| !rules.matched_path_or_any_parents(way.join("\u{1}"), false).is_ignore());
        all.enter(root);
        all
    }

    /// Takes in the rules of a folder whose entries come next.
    pub(super) fn enter(&mut self, folder: &Path) {
        if let Some(rules) = self.read(folder) {
            self.within.push((folder.into(), rules));
        }
    }

    /// The entries must come depth first.
    pub(super) fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        while self.within.pop_if(|(folder, _)| !path.starts_with(folder)).is_some() {}
        let below = |folder| path.strip_prefix(folder).unwrap_or(path);
        let within = self.within.iter().rev().map(|(folder, rules)| rules.matched(below(folder.as_path()), is_folder));
        let above = self.above.iter().map(|(way, rules)| rules.matched(way.join(below(self.root)), is_folder));
        within.chain(above).find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }

    fn read(&mut self, folder: &Path) -> Option<Gitignore> {
        let file = Some(folder.join(".gitignore")).filter(|file| file.is_file())?;
        let name = file.display();
        let bytes = fs::read(&file).map_err(|cause| self.faults.push(format!("{name} ({cause})"))).ok()?;
        // Git takes any bytes, as in a Latin-1 comment.
        let text = document::read_to_string(&*bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        let mut rules = GitignoreBuilder::new(".");
        for (index, line) in text.lines().enumerate() {
            // Git has no `{a,b}`, and so tracks the files that such a line seems to ignore.
            if let Err(cause) = rules.add_line(None, &line.replace('{', "\\{").replace('}', "\\}")) {
                self.faults.push(format!("{name}:{} ({cause})", index + 1));
            }
        }
        rules.build().map_err(|cause| self.faults.push(format!("{name} ({cause})"))).ok()
    }
}
