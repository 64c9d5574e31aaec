//! Kubernetes' list library. A `dyn` receiver of `indexOf` may be a list, so these rows precede the strings'.

use super::signature::{Row, row};
use super::{Cost, Entry};

pub(super) const ROWS: &[Row] = &[
    traversal("list(A).indexOf(A) -> int", "lists::index_of"),
    traversal("list(A).lastIndexOf(A) -> int", "lists::last_index_of"),
    traversal("list(int).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(uint).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(double).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(bool).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(duration).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(timestamp).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(string).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(bytes).isSorted() -> bool", "lists::is_sorted"),
    traversal("list(int).sum() -> int", "lists::sum_ints"),
    traversal("list(uint).sum() -> uint", "lists::sum_uints"),
    traversal("list(double).sum() -> double", "lists::sum_doubles"),
    traversal("list(duration).sum() -> duration", "lists::sum_durations"),
    traversal("list(int).min() -> int", "lists::min"),
    traversal("list(uint).min() -> uint", "lists::min"),
    traversal("list(double).min() -> double", "lists::min"),
    traversal("list(bool).min() -> bool", "lists::min_bool"),
    traversal("list(duration).min() -> duration", "lists::min"),
    traversal("list(timestamp).min() -> timestamp", "lists::min"),
    traversal("list(string).min() -> string", "lists::min"),
    traversal("list(bytes).min() -> bytes", "lists::min"),
    traversal("list(int).max() -> int", "lists::max"),
    traversal("list(uint).max() -> uint", "lists::max"),
    traversal("list(double).max() -> double", "lists::max"),
    traversal("list(bool).max() -> bool", "lists::max_bool"),
    traversal("list(duration).max() -> duration", "lists::max"),
    traversal("list(timestamp).max() -> timestamp", "lists::max"),
    traversal("list(string).max() -> string", "lists::max"),
    traversal("list(bytes).max() -> bytes", "lists::max"),
];

/// Each of these functions costs one pass over all that its receiver holds.
const fn traversal(signature: &'static str, entry: &'static str) -> Row {
    row(signature, Entry::Typed(entry)).cost(Cost::Function("cost::traversal"))
}
