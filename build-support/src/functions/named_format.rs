//! Named formats.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("Format.validate(string) -> optional(list(string))", typed!(named_format::validate)).cost(cost!(Function, named_format::validate_cost)).since(32),
    row("format.named(string) -> optional(Format)", typed!(named_format::named)).since(32),
    row("format.dns1123Label() -> Format", typed!(named_format::dns1123_label)).since(32),
    row("format.dns1123Subdomain() -> Format", typed!(named_format::dns1123_subdomain)).since(32),
    row("format.dns1035Label() -> Format", typed!(named_format::dns1035_label)).since(32),
    row("format.qualifiedName() -> Format", typed!(named_format::qualified_name)).since(32),
    row("format.dns1123LabelPrefix() -> Format", typed!(named_format::dns1123_label_prefix)).since(32),
    row("format.dns1123SubdomainPrefix() -> Format", typed!(named_format::dns1123_subdomain_prefix)).since(32),
    row("format.dns1035LabelPrefix() -> Format", typed!(named_format::dns1035_label_prefix)).since(32),
    row("format.labelValue() -> Format", typed!(named_format::label_value)).since(32),
    row("format.uri() -> Format", typed!(named_format::uri)).since(32),
    row("format.uuid() -> Format", typed!(named_format::uuid)).since(32),
    row("format.byte() -> Format", typed!(named_format::byte)).since(32),
    row("format.date() -> Format", typed!(named_format::date)).since(32),
    row("format.datetime() -> Format", typed!(named_format::datetime)).since(32),
];
