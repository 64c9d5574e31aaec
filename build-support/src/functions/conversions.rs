//! The conversions between the language's types.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("type(A) -> type(A)", Entry::Dynamic("conversions::type_of")),
    row("bool(bool) -> bool", Entry::Typed("conversions::identity")),
    row("bool(string) -> bool", Entry::Typed("conversions::string_to_bool")),
    row("bytes(bytes) -> bytes", Entry::Typed("conversions::identity")),
    row("bytes(string) -> bytes", Entry::Typed("conversions::string_to_bytes")).cost(Cost::Overload("cost::scan")),
    row("double(double) -> double", Entry::Typed("conversions::identity")),
    row("double(int) -> double", Entry::Typed("conversions::int_to_double")),
    row("double(string) -> double", Entry::Typed("conversions::string_to_double")),
    row("double(uint) -> double", Entry::Typed("conversions::uint_to_double")),
    row("duration(duration) -> duration", Entry::Typed("time::duration_to_duration")),
    row("duration(int) -> duration", Entry::Typed("time::int_to_duration")),
    row("duration(string) -> duration", Entry::Typed("time::string_to_duration")),
    row("dyn(A) -> dyn", Entry::Dynamic("conversions::to_dyn")),
    row("int(int) -> int", Entry::Typed("conversions::identity")),
    row("int(double) -> int", Entry::Typed("conversions::double_to_int")),
    row("int(duration) -> int", Entry::Typed("time::duration_to_int")),
    row("int(string) -> int", Entry::Typed("conversions::string_to_int")),
    row("int(timestamp) -> int", Entry::Typed("time::timestamp_to_int")),
    row("int(uint) -> int", Entry::Typed("conversions::uint_to_int")),
    row("string(string) -> string", Entry::Typed("conversions::identity")),
    row("string(bool) -> string", Entry::Typed("conversions::bool_to_string")),
    row("string(bytes) -> string", Entry::Typed("conversions::bytes_to_string")).cost(Cost::Overload("cost::scan")),
    row("string(double) -> string", Entry::Typed("conversions::double_to_string")),
    row("string(duration) -> string", Entry::Typed("time::duration_to_string")),
    row("string(int) -> string", Entry::Typed("conversions::int_to_string")),
    row("string(timestamp) -> string", Entry::Typed("time::timestamp_to_string")),
    row("string(uint) -> string", Entry::Typed("conversions::uint_to_string")),
    row("timestamp(timestamp) -> timestamp", Entry::Typed("conversions::identity")),
    row("timestamp(int) -> timestamp", Entry::Typed("time::int_to_timestamp")),
    row("timestamp(string) -> timestamp", Entry::Typed("time::string_to_timestamp")),
    row("uint(uint) -> uint", Entry::Typed("conversions::identity")),
    row("uint(double) -> uint", Entry::Typed("conversions::double_to_uint")),
    row("uint(int) -> uint", Entry::Typed("conversions::int_to_uint")),
    row("uint(string) -> uint", Entry::Typed("conversions::string_to_uint")),
];
