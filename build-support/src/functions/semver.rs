//! Semantic versions, at version 1 of the library.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("semver(string) -> Semver", typed!(semver::semver)).cost(cost!(Function, cost::library_scan)).since(33),
    row("semver(string, bool) -> Semver", typed!(semver::semver_normalising)).cost(cost!(Function, cost::library_scan)).since(33),
    row("isSemver(string) -> bool", typed!(semver::is_semver)).cost(cost!(Function, cost::library_scan)).since(33),
    row("isSemver(string, bool) -> bool", typed!(semver::is_semver_normalising)).cost(cost!(Function, cost::library_scan)).since(33),
    row("Semver.isGreaterThan(Semver) -> bool", typed!(semver::is_greater_than)).since(33),
    row("Semver.isLessThan(Semver) -> bool", typed!(semver::is_less_than)).since(33),
    row("Semver.compareTo(Semver) -> int", typed!(semver::compare_to)).since(33),
    row("Semver.major() -> int", typed!(semver::major)).since(33),
    row("Semver.minor() -> int", typed!(semver::minor)).since(33),
    row("Semver.patch() -> int", typed!(semver::patch)).since(33),
];
