//! Kubernetes' list library. A `dyn` receiver of `indexOf` may be a list, so these rows precede the strings'.

use super::Entry;
use super::signature::{Row, row};
use super::symbol::{cost, typed};

pub(super) const ROWS: &[Row] = &[
    traversal("list(A).indexOf(A) -> int", typed!(lists::index_of)),
    traversal("list(A).lastIndexOf(A) -> int", typed!(lists::last_index_of)),
    traversal("list(int).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(uint).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(double).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(bool).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(duration).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(timestamp).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(string).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(bytes).isSorted() -> bool", typed!(lists::is_sorted)),
    traversal("list(int).sum() -> int", typed!(lists::sum_ints)),
    traversal("list(uint).sum() -> uint", typed!(lists::sum_uints)),
    traversal("list(double).sum() -> double", typed!(lists::sum_doubles)),
    traversal("list(duration).sum() -> duration", typed!(lists::sum_durations)),
    traversal("list(int).min() -> int", typed!(lists::min)),
    traversal("list(uint).min() -> uint", typed!(lists::min)),
    traversal("list(double).min() -> double", typed!(lists::min)),
    traversal("list(bool).min() -> bool", typed!(lists::min_bool)),
    traversal("list(duration).min() -> duration", typed!(lists::min)),
    traversal("list(timestamp).min() -> timestamp", typed!(lists::min)),
    traversal("list(string).min() -> string", typed!(lists::min)),
    traversal("list(bytes).min() -> bytes", typed!(lists::min)),
    traversal("list(int).max() -> int", typed!(lists::max)),
    traversal("list(uint).max() -> uint", typed!(lists::max)),
    traversal("list(double).max() -> double", typed!(lists::max)),
    traversal("list(bool).max() -> bool", typed!(lists::max_bool)),
    traversal("list(duration).max() -> duration", typed!(lists::max)),
    traversal("list(timestamp).max() -> timestamp", typed!(lists::max)),
    traversal("list(string).max() -> string", typed!(lists::max)),
    traversal("list(bytes).max() -> bytes", typed!(lists::max)),
];

/// Each of these functions costs one pass over all that its receiver holds.
const fn traversal(signature: &'static str, entry: Entry) -> Row {
    row(signature, entry).cost(cost!(Function, cost::traversal))
}
