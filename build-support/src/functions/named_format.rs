//! Named formats.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("Format.validate(string) -> optional(list(string))", Entry::Typed("named_format::validate")).cost(Cost::Function("named_format::validate_cost")).since(32),
    row("format.named(string) -> optional(Format)", Entry::Typed("named_format::named")).since(32),
    row("format.dns1123Label() -> Format", Entry::Typed("named_format::dns1123_label")).since(32),
    row("format.dns1123Subdomain() -> Format", Entry::Typed("named_format::dns1123_subdomain")).since(32),
    row("format.dns1035Label() -> Format", Entry::Typed("named_format::dns1035_label")).since(32),
    row("format.qualifiedName() -> Format", Entry::Typed("named_format::qualified_name")).since(32),
    row("format.dns1123LabelPrefix() -> Format", Entry::Typed("named_format::dns1123_label_prefix")).since(32),
    row("format.dns1123SubdomainPrefix() -> Format", Entry::Typed("named_format::dns1123_subdomain_prefix")).since(32),
    row("format.dns1035LabelPrefix() -> Format", Entry::Typed("named_format::dns1035_label_prefix")).since(32),
    row("format.labelValue() -> Format", Entry::Typed("named_format::label_value")).since(32),
    row("format.uri() -> Format", Entry::Typed("named_format::uri")).since(32),
    row("format.uuid() -> Format", Entry::Typed("named_format::uuid")).since(32),
    row("format.byte() -> Format", Entry::Typed("named_format::byte")).since(32),
    row("format.date() -> Format", Entry::Typed("named_format::date")).since(32),
    row("format.datetime() -> Format", Entry::Typed("named_format::datetime")).since(32),
];
