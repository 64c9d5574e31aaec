//! URLs.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("url(string) -> Url", typed!(url::url)).cost(cost!(Function, cost::library_scan)),
    row("isURL(string) -> bool", typed!(url::is_url)),
    row("Url.getScheme() -> string", typed!(url::scheme)),
    row("Url.getHost() -> string", typed!(url::host)),
    row("Url.getHostname() -> string", typed!(url::hostname)),
    row("Url.getPort() -> string", typed!(url::port)),
    row("Url.getEscapedPath() -> string", typed!(url::escaped_path)),
    row("Url.getQuery() -> map(string, list(string))", typed!(url::query)),
];
