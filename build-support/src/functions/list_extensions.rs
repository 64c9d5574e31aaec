//! The lists extension. Kubernetes 1.34 can evaluate it, and 1.35 is the first to accept it in a new policy.

use super::signature::{Row, row};
use super::symbol::{cost, dynamic, typed};
use super::{Cost, Entry};

/// The function that the macro `sortBy` calls with the list and its keys.
pub(crate) const SORT_BY_KEYS: &str = "@sortByAssociatedKeys";
/// The first minor version that accepts the extension.
const SINCE: u8 = 35;

const SORT: Entry = dynamic!(list_extensions::sort);
const SORT_BY: Entry = dynamic!(list_extensions::sort_by);
const PAIRS: Cost = cost!(Aborting, list_extensions::pairs_cost);
const LEVELS: Cost = cost!(Aborting, list_extensions::flatten_cost);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("list(T).slice(int, int) -> list(T)", typed!(list_extensions::slice)).cost(cost!(Overload, list_extensions::slice_cost)).since(SINCE),
    row("list(T).reverse() -> list(T)", typed!(list_extensions::reverse)).cost(cost!(Overload, list_extensions::reverse_cost)).since(SINCE),
    row("lists.range(int) -> list(int)", typed!(list_extensions::range)).cost(cost!(Overload, list_extensions::range_cost)).since(SINCE),
    row("list(T).distinct() -> list(T)", typed!(list_extensions::distinct)).cost(PAIRS).since(SINCE),
    row("list(list(T)).flatten() -> list(T)", dynamic!(list_extensions::flatten)).cost(LEVELS).since(SINCE),
    row("list(dyn).flatten(int) -> list(dyn)", dynamic!(list_extensions::flatten_to)).cost(LEVELS).since(SINCE),
    row("list(int).sort() -> list(int)", SORT).cost(PAIRS).since(SINCE),
    row("list(uint).sort() -> list(uint)", SORT).cost(PAIRS).since(SINCE),
    row("list(double).sort() -> list(double)", SORT).cost(PAIRS).since(SINCE),
    row("list(bool).sort() -> list(bool)", SORT).cost(PAIRS).since(SINCE),
    row("list(duration).sort() -> list(duration)", SORT).cost(PAIRS).since(SINCE),
    row("list(timestamp).sort() -> list(timestamp)", SORT).cost(PAIRS).since(SINCE),
    row("list(string).sort() -> list(string)", SORT).cost(PAIRS).since(SINCE),
    row("list(bytes).sort() -> list(bytes)", SORT).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(int)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(uint)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(double)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(bool)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(duration)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(timestamp)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(string)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
    row("list(T).@sortByAssociatedKeys(list(bytes)) -> list(T)", SORT_BY).cost(PAIRS).since(SINCE),
];
