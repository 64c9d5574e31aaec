//! The conversions between the language's types.

use super::signature::{Row, row};
use super::symbol::{cost, dynamic, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("type(A) -> type(A)", dynamic!(conversions::type_of)),
    row("bool(bool) -> bool", typed!(conversions::identity::<bool>)),
    row("bool(string) -> bool", typed!(conversions::string_to_bool)),
    row("bytes(bytes) -> bytes", typed!(conversions::identity::<&[u8]>)),
    row("bytes(string) -> bytes", typed!(conversions::string_to_bytes)).cost(cost!(Overload, cost::scan)),
    row("double(double) -> double", typed!(conversions::identity::<f64>)),
    row("double(int) -> double", typed!(conversions::int_to_double)),
    row("double(string) -> double", typed!(conversions::string_to_double)),
    row("double(uint) -> double", typed!(conversions::uint_to_double)),
    row("duration(duration) -> duration", typed!(time::duration_to_duration)),
    row("duration(int) -> duration", typed!(time::int_to_duration)),
    row("duration(string) -> duration", typed!(time::string_to_duration)),
    row("dyn(A) -> dyn", dynamic!(conversions::to_dyn)),
    row("int(int) -> int", typed!(conversions::identity::<i64>)),
    row("int(double) -> int", typed!(conversions::double_to_int)),
    row("int(duration) -> int", typed!(time::duration_to_int)),
    row("int(string) -> int", typed!(conversions::string_to_int)),
    row("int(timestamp) -> int", typed!(time::timestamp_to_int)),
    row("int(uint) -> int", typed!(conversions::uint_to_int)),
    row("string(string) -> string", typed!(conversions::identity::<&str>)),
    row("string(bool) -> string", typed!(conversions::bool_to_string)),
    row("string(bytes) -> string", typed!(conversions::bytes_to_string)).cost(cost!(Overload, cost::scan)),
    row("string(double) -> string", typed!(conversions::double_to_string)),
    row("string(duration) -> string", typed!(time::duration_to_string)),
    row("string(int) -> string", typed!(conversions::int_to_string)),
    row("string(timestamp) -> string", typed!(time::timestamp_to_string)),
    row("string(uint) -> string", typed!(conversions::uint_to_string)),
    row("timestamp(timestamp) -> timestamp", typed!(conversions::identity::<library::Timestamp>)),
    row("timestamp(int) -> timestamp", typed!(time::int_to_timestamp)),
    row("timestamp(string) -> timestamp", typed!(time::string_to_timestamp)),
    row("uint(uint) -> uint", typed!(conversions::identity::<u64>)),
    row("uint(double) -> uint", typed!(conversions::double_to_uint)),
    row("uint(int) -> uint", typed!(conversions::int_to_uint)),
    row("uint(string) -> uint", typed!(conversions::string_to_uint)),
];
