//! The arithmetic operators.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("_+_(bytes, bytes) -> bytes", Entry::Dynamic("arithmetic::add")).cost(Cost::Overload("cost::concatenation")),
    row("_+_(double, double) -> double", Entry::Dynamic("arithmetic::add")),
    row("_+_(duration, duration) -> duration", Entry::Dynamic("arithmetic::add")),
    row("_+_(duration, timestamp) -> timestamp", Entry::Dynamic("arithmetic::add")),
    row("_+_(timestamp, duration) -> timestamp", Entry::Dynamic("arithmetic::add")),
    row("_+_(int, int) -> int", Entry::Dynamic("arithmetic::add")),
    row("_+_(list(A), list(A)) -> list(A)", Entry::Dynamic("arithmetic::add")),
    row("_+_(string, string) -> string", Entry::Dynamic("arithmetic::add")).cost(Cost::Overload("cost::concatenation")),
    row("_+_(uint, uint) -> uint", Entry::Dynamic("arithmetic::add")),
    row("_/_(double, double) -> double", Entry::Dynamic("arithmetic::divide")),
    row("_/_(int, int) -> int", Entry::Dynamic("arithmetic::divide")),
    row("_/_(uint, uint) -> uint", Entry::Dynamic("arithmetic::divide")),
    row("_%_(int, int) -> int", Entry::Dynamic("arithmetic::remainder")),
    row("_%_(uint, uint) -> uint", Entry::Dynamic("arithmetic::remainder")),
    row("_*_(double, double) -> double", Entry::Dynamic("arithmetic::multiply")),
    row("_*_(int, int) -> int", Entry::Dynamic("arithmetic::multiply")),
    row("_*_(uint, uint) -> uint", Entry::Dynamic("arithmetic::multiply")),
    row("-_(double) -> double", Entry::Dynamic("arithmetic::negate")),
    row("-_(int) -> int", Entry::Dynamic("arithmetic::negate")),
    row("_-_(double, double) -> double", Entry::Dynamic("arithmetic::subtract")),
    row("_-_(duration, duration) -> duration", Entry::Dynamic("arithmetic::subtract")),
    row("_-_(int, int) -> int", Entry::Dynamic("arithmetic::subtract")),
    row("_-_(timestamp, duration) -> timestamp", Entry::Dynamic("arithmetic::subtract")),
    row("_-_(timestamp, timestamp) -> duration", Entry::Dynamic("arithmetic::subtract")),
    row("_-_(uint, uint) -> uint", Entry::Dynamic("arithmetic::subtract")),
];
