//! The arithmetic operators.

use super::signature::{Row, row};
use super::symbol::{cost, dynamic};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("_+_(bytes, bytes) -> bytes", dynamic!(arithmetic::add)).cost(cost!(Overload, cost::concatenation)),
    row("_+_(double, double) -> double", dynamic!(arithmetic::add)),
    row("_+_(duration, duration) -> duration", dynamic!(arithmetic::add)),
    row("_+_(duration, timestamp) -> timestamp", dynamic!(arithmetic::add)),
    row("_+_(timestamp, duration) -> timestamp", dynamic!(arithmetic::add)),
    row("_+_(int, int) -> int", dynamic!(arithmetic::add)),
    row("_+_(list(A), list(A)) -> list(A)", dynamic!(arithmetic::add)),
    row("_+_(string, string) -> string", dynamic!(arithmetic::add)).cost(cost!(Overload, cost::concatenation)),
    row("_+_(uint, uint) -> uint", dynamic!(arithmetic::add)),
    row("_/_(double, double) -> double", dynamic!(arithmetic::divide)),
    row("_/_(int, int) -> int", dynamic!(arithmetic::divide)),
    row("_/_(uint, uint) -> uint", dynamic!(arithmetic::divide)),
    row("_%_(int, int) -> int", dynamic!(arithmetic::remainder)),
    row("_%_(uint, uint) -> uint", dynamic!(arithmetic::remainder)),
    row("_*_(double, double) -> double", dynamic!(arithmetic::multiply)),
    row("_*_(int, int) -> int", dynamic!(arithmetic::multiply)),
    row("_*_(uint, uint) -> uint", dynamic!(arithmetic::multiply)),
    row("-_(double) -> double", dynamic!(arithmetic::negate)),
    row("-_(int) -> int", dynamic!(arithmetic::negate)),
    row("_-_(double, double) -> double", dynamic!(arithmetic::subtract)),
    row("_-_(duration, duration) -> duration", dynamic!(arithmetic::subtract)),
    row("_-_(int, int) -> int", dynamic!(arithmetic::subtract)),
    row("_-_(timestamp, duration) -> timestamp", dynamic!(arithmetic::subtract)),
    row("_-_(timestamp, timestamp) -> duration", dynamic!(arithmetic::subtract)),
    row("_-_(uint, uint) -> uint", dynamic!(arithmetic::subtract)),
];
