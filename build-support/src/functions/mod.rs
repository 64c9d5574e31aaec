//! The table of CEL functions, one file for each library.

mod arithmetic;
mod authorizer;
mod cidr;
mod comparison;
mod containers;
mod conversions;
mod dialect;
mod ip;
#[cfg_attr(not(feature = "kyverno"), path = "without_kyverno.rs")]
pub(crate) mod kyverno;
mod list_extensions;
mod lists;
mod named_format;
#[cfg(feature = "mutation")]
mod objects;
mod optional;
mod overload;
mod quantity;
mod regex;
mod semver;
mod sets;
mod signature;
mod string_format;
mod strings;
mod symbol;
#[cfg(test)]
mod tests;
mod time;
mod types;
mod url;

use std::sync::LazyLock;

pub(crate) use dialect::Dialect;
pub(crate) use list_extensions::SORT_BY_KEYS;
pub(crate) use overload::{Cost, Entry, Overload};
use signature::Row;
pub(crate) use symbol::{EntryFn, PatternFn, Symbol};
pub(crate) use types::Type;

/// The one function that only a mutation can call.
pub(crate) const ESCAPE_KEY: &str = "jsonpatch.escapeKey";
/// The one function whose result its arguments do not decide. Only Kyverno has it.
pub(crate) const NOW: &str = "time.now";
/// What `lower` calls to select a field of an `Object` type.
pub(crate) const WITH_FIELD: &str = "@withField";

/// Each library's `pub(super) const ROWS: &[Row]`. A function's overloads are tried in this order.
///
/// `&&`, `||`, `?:`, indexing and selection are syntax, and have no rows.
const LIBRARIES: &[&[Row]] = &[
    arithmetic::ROWS,
    authorizer::ROWS,
    comparison::ROWS,
    containers::ROWS,
    conversions::ROWS,
    regex::ROWS,
    lists::ROWS,
    list_extensions::ROWS,
    #[cfg(feature = "mutation")]
    objects::ROWS,
    optional::ROWS,
    url::ROWS,
    ip::ROWS,
    cidr::ROWS,
    named_format::ROWS,
    quantity::ROWS,
    sets::ROWS,
    semver::ROWS,
    string_format::ROWS,
    strings::ROWS,
    time::ROWS,
];

static TABLE: LazyLock<Vec<Overload>> = LazyLock::new(|| {
    let rows = |libraries: &'static [&[Row]]| libraries.iter().copied().flatten().filter_map(Row::overload);
    rows(LIBRARIES).chain(rows(kyverno::LIBRARIES).map(|overload| Overload { kyverno: true, ..overload })).collect()
});

/// Every overload of every dialect.
pub(crate) fn table() -> &'static [Overload] {
    &TABLE
}

/// The overloads of the function `name` in a dialect.
pub(crate) fn overloads(name: &str, dialect: Dialect) -> impl Iterator<Item = &'static Overload> {
    table().iter().filter(move |overload| overload.function == name && dialect.accepts(overload))
}

/// The global names that only Kyverno has, and their types.
pub(crate) fn kyverno_variables() -> impl Iterator<Item = (&'static str, Type)> {
    signature::declared(kyverno::VARIABLES)
}

/// The fields of an object type that only Kyverno has.
pub(crate) fn kyverno_fields(object: &Type) -> impl Iterator<Item = (&'static str, Type)> {
    signature::declared(kyverno::OBJECTS.iter().find(|row| Type::Object(row.1) == *object).map_or(&[], |row| row.2))
}

/// Whether a search for the function's argument would not find it in its result. Only Kyverno has such functions.
pub(crate) fn recodes(function: &str) -> bool {
    function == "base64.encode"
        || matches!(function.split('.').next(), Some("gzip" | "hash" | "md5" | "sha1" | "sha256" | "x509"))
}
