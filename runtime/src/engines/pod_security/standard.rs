//! Levels, and the versions of their rules.

use std::fmt;
use std::str::FromStr;

use crate::values::Error;

pub(super) const LEVELS: &str = "must be one of privileged, baseline, restricted";
pub(super) const VERSIONS: &str = r#"must be "latest" or "v1.x""#;

/// How much a pod may do. A later level is stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Anything.
    #[default]
    Privileged,
    /// Nothing that is a known way to escalate privileges.
    Baseline,
    /// Only what a hardened pod does.
    Restricted,
}

/// A level at a version, written `restricted:v1.34` or `baseline:latest`. A level alone is at `latest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Standard {
    pub(super) level: Level,
    /// `None` is `latest`.
    pub(super) minor: Option<u64>,
}

impl Level {
    /// Its rules as of Kubernetes 1.`minor`.
    pub fn at(self, minor: u32) -> Standard {
        Standard { level: self, minor: Some(minor.into()) }
    }

    /// The name that labels use.
    pub fn as_str(self) -> &'static str {
        match self {
            Level::Privileged => "privileged",
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        }
    }

    pub(super) fn named(name: &str) -> Option<Level> {
        [Level::Privileged, Level::Baseline, Level::Restricted].into_iter().find(|level| level.as_str() == name)
    }
}

impl Standard {
    /// Its level.
    pub fn level(self) -> Level {
        self.level
    }

    /// The `N` of its version v1.`N`, or `None` for `latest`.
    pub fn minor(self) -> Option<u64> {
        self.minor
    }

    pub(super) fn allows_all(self) -> bool {
        self.level == Level::Privileged
    }
}

/// The `minor` of a [`Standard`], if the text is a version.
pub(super) fn version_named(name: &str) -> Option<Option<u64>> {
    if name == "latest" {
        return Some(None);
    }
    let digits = name.strip_prefix("v1.")?;
    let is_canonical = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
    digits.parse::<i64>().ok().filter(|_| is_canonical).map(|minor| Some(minor.unsigned_abs()))
}

impl From<Level> for Standard {
    fn from(level: Level) -> Self {
        Standard { level, minor: None }
    }
}

impl FromStr for Standard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (level, version) = text.split_once(':').unwrap_or((text, "latest"));
        let refuse = |what, rule| Error::invalid(format!("the {what} {rule}"));
        Ok(Standard {
            level: Level::named(level).ok_or_else(|| refuse("level", LEVELS))?,
            minor: version_named(version).ok_or_else(|| refuse("version", VERSIONS))?,
        })
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.minor {
            None => write!(out, "{}:latest", self.level),
            Some(minor) => write!(out, "{}:v1.{minor}", self.level),
        }
    }
}
