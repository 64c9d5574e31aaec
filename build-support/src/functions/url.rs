//! URLs.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("url(string) -> Url", Entry::Typed("url::url")).cost(Cost::Function("cost::library_scan")),
    row("isURL(string) -> bool", Entry::Typed("url::is_url")),
    row("Url.getScheme() -> string", Entry::Typed("url::scheme")),
    row("Url.getHost() -> string", Entry::Typed("url::host")),
    row("Url.getHostname() -> string", Entry::Typed("url::hostname")),
    row("Url.getPort() -> string", Entry::Typed("url::port")),
    row("Url.getEscapedPath() -> string", Entry::Typed("url::escaped_path")),
    row("Url.getQuery() -> map(string, list(string))", Entry::Typed("url::query")),
];
