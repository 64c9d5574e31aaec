//! Semantic versions, at version 1 of the library.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("semver(string) -> Semver", Entry::Typed("semver::semver")).cost(Cost::Function("cost::library_scan")).since(33),
    row("semver(string, bool) -> Semver", Entry::Typed("semver::semver_normalising")).cost(Cost::Function("cost::library_scan")).since(33),
    row("isSemver(string) -> bool", Entry::Typed("semver::is_semver")).cost(Cost::Function("cost::library_scan")).since(33),
    row("isSemver(string, bool) -> bool", Entry::Typed("semver::is_semver_normalising")).cost(Cost::Function("cost::library_scan")).since(33),
    row("Semver.isGreaterThan(Semver) -> bool", Entry::Typed("semver::is_greater_than")).since(33),
    row("Semver.isLessThan(Semver) -> bool", Entry::Typed("semver::is_less_than")).since(33),
    row("Semver.compareTo(Semver) -> int", Entry::Typed("semver::compare_to")).since(33),
    row("Semver.major() -> int", Entry::Typed("semver::major")).since(33),
    row("Semver.minor() -> int", Entry::Typed("semver::minor")).since(33),
    row("Semver.patch() -> int", Entry::Typed("semver::patch")).since(33),
];
