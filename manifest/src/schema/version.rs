//! The Kubernetes versions that have schemas.

use std::fmt;
use std::str::FromStr;

use celadmit::__private::scheme::table;

/// A Kubernetes minor version, written `1.34`.
///
/// ```
/// use celadmit_manifest::schema::Version;
///
/// assert_eq!("1.35".parse::<Version>().map(Version::minor), Ok(35));
/// assert_eq!(Version::default().to_string(), "1.34");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8);

impl Version {
    /// The oldest version that has schemas.
    pub const OLDEST: Version = Version(table::OLDEST);
    /// The newest version that has schemas.
    pub const NEWEST: Version = Version(table::NEWEST);

    /// The `N` of `1.N`.
    pub const fn minor(self) -> u8 {
        self.0
    }

    /// Every version, oldest first.
    pub fn all() -> impl Iterator<Item = Version> {
        (Self::OLDEST.0..=Self::NEWEST.0).map(Version)
    }
}

impl Default for Version {
    fn default() -> Self {
        Version(34)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}

impl FromStr for Version {
    type Err = UnknownVersion;

    /// Also reads `v1.34.3`, as `kubectl version` prints it. A patch release changes no schema.
    fn from_str(text: &str) -> Result<Self, UnknownVersion> {
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        text.strip_prefix('v')
            .unwrap_or(text)
            .strip_prefix("1.")
            .map(|rest| rest.split_once('.').unwrap_or((rest, "0")))
            .filter(|(minor, patch)| is_number(minor) && is_number(patch))
            .and_then(|(minor, _)| minor.parse().ok().map(Version))
            .filter(|version| (Self::OLDEST..=Self::NEWEST).contains(version))
            .ok_or_else(|| UnknownVersion(text.to_owned()))
    }
}

/// Text that names no [`Version`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownVersion(String);

impl fmt::Display for UnknownVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (oldest, newest) = (Version::OLDEST, Version::NEWEST);
        write!(formatter, "unknown Kubernetes version `{}`: choose one from {oldest} to {newest}", self.0)
    }
}

impl std::error::Error for UnknownVersion {}
