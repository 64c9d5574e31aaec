//! Makes the paths of the file and those of the command line start from one folder.

use std::any::TypeId;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use clap::Arg;

use super::find::is_repository;
use crate::failure::Failure;

/// Which part of a flag's value depends on the folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Text,
    Path,
    /// That of `--exclude`.
    Glob,
    /// `[CHART[@ENV]=]FILE`
    ChartAndFile,
    /// `[CHART=]TEXT`
    ChartAndText,
}

impl Form {
    pub(super) fn of(argument: &Arg) -> Self {
        match argument.get_long() {
            Some("exclude") => Self::Glob,
            Some("values") => Self::ChartAndFile,
            Some("release-name") => Self::ChartAndText,
            _ if argument.get_value_parser().type_id() == TypeId::of::<PathBuf>() => Self::Path,
            _ => Self::Text,
        }
    }
}

pub(super) fn working_folder() -> Result<PathBuf, Failure> {
    dunce::canonicalize(".").map_err(Failure::file("find", Path::new("the working folder")))
}

/// The folder in which the command runs, and from which it prints paths.
pub(super) struct Base {
    pub(super) folder: PathBuf,
    /// Where the user is.
    pub(super) working: PathBuf,
}

impl Base {
    pub(super) fn here() -> Result<Self, Failure> {
        working_folder().map(|working| Self { folder: working.clone(), working })
    }

    /// The folder of the file if the user is under it, so that a run prints the same from any subfolder. Annotations
    /// count from the repository's root.
    pub(super) fn choose(of_file: &Path, annotates: bool) -> Result<Self, Failure> {
        let working = working_folder()?;
        let root = working.ancestors().find(|folder| annotates && is_repository(folder));
        let folder = root.unwrap_or(if working.starts_with(of_file) { of_file } else { &working }).to_owned();
        Ok(Self { folder, working })
    }

    pub(super) fn enter(&self) -> Result<(), Failure> {
        std::env::set_current_dir(&self.folder).map_err(Failure::file("enter", &self.folder))
    }

    /// The way from here to a `path` that starts at the real folder `from`.
    pub(super) fn path(&self, from: &Path, path: &Path) -> PathBuf {
        if path.is_absolute() {
            return path.to_owned();
        }
        // Only a leading `..` is folded, since a later one may follow a link.
        let (mut whole, mut rest) =
            (from.to_owned(), path.components().filter(|part| *part != Component::CurDir).peekable());
        while rest.next_if_eq(&Component::ParentDir).is_some() {
            whole.pop();
        }
        whole.extend(rest);
        match pathdiff::diff_paths(&whole, &self.folder) {
            Some(way) if way.as_os_str().is_empty() => ".".into(),
            way => way.unwrap_or(whole),
        }
    }

    /// The words that give a flag this value, which was written in the folder `from`.
    pub(super) fn words(&self, from: &Path, argument: &Arg, value: &OsStr) -> Vec<OsString> {
        let text = value.to_string_lossy();
        let moved = |path: &str| match path {
            "" => String::new(),
            _ => self.path(from, Path::new(path)).display().to_string(),
        };
        let value = match (Form::of(argument), text.split_once('=')) {
            _ if from == self.folder || value == "-" => value.to_owned(),
            (Form::Glob, _) => return vec!["--exclude-in".into(), moved(".").into(), value.to_owned()],
            (Form::Path, _) | (Form::ChartAndFile, None) => self.path(from, Path::new(value)).into(),
            (Form::ChartAndFile, Some((chart, file))) => {
                let (chart, environment) = chart.split_at(chart.rfind('@').unwrap_or(chart.len()));
                format!("{}{environment}={}", moved(chart), moved(file)).into()
            }
            (Form::ChartAndText, Some((chart, rest))) => format!("{}={rest}", moved(chart)).into(),
            (Form::Text | Form::ChartAndText, _) => value.to_owned(),
        };
        let flag = argument.get_long().map(|long| OsString::from(format!("--{long}=")));
        vec![flag.into_iter().chain([value]).collect()]
    }
}

/// What a path with wildcards matches from `folder`, as a shell would give it.
pub(super) fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let found = glob::glob_with(&whole.to_string_lossy(), options).into_iter().flatten();
    // A folder that cannot be searched is kept, for the command to report.
    let found = found.map(|path| path.unwrap_or_else(|error| error.path().to_owned()));
    found.map(|path| path.strip_prefix(folder).unwrap_or(&path).to_owned()).collect()
}
