//! A semantic version, and the order of versions.

use std::cmp::Ordering;
use std::fmt;

/// A version. Its pre-release and build parts are valid, and empty if absent.
#[derive(Clone, Copy, Debug)]
pub struct Semver<'a> {
    pub(crate) numbers: [u64; 3],
    pub(crate) pre_release: &'a str,
    pub(crate) build: &'a str,
}

pub(crate) fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Sorts numbers before words. With no leading zeros, the longer number is the greater.
fn rank(piece: &str) -> (usize, &str) {
    (if is_numeric(piece) { piece.len() } else { usize::MAX }, piece)
}

impl Semver<'_> {
    /// The order of versions, in which the build plays no part.
    pub(crate) fn precedence(&self, other: &Semver<'_>) -> Ordering {
        (self.numbers, self.pre_release.is_empty())
            .cmp(&(other.numbers, other.pre_release.is_empty()))
            .then_with(|| self.pre_release.split('.').map(rank).cmp(other.pre_release.split('.').map(rank)))
    }
}

impl fmt::Display for Semver<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(out, "{major}.{minor}.{patch}")?;
        for (mark, part) in [('-', self.pre_release), ('+', self.build)] {
            if !part.is_empty() {
                write!(out, "{mark}{part}")?;
            }
        }
        Ok(())
    }
}
