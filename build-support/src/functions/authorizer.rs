//! The authorizer.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("Authorizer.path(string) -> PathCheck", typed!(authorizer::path)),
    row("Authorizer.group(string) -> GroupCheck", typed!(authorizer::group)),
    row("Authorizer.serviceAccount(string, string) -> Authorizer", typed!(authorizer::service_account)).variadic(),
    row("GroupCheck.resource(string) -> ResourceCheck", typed!(authorizer::resource)),
    row("ResourceCheck.subresource(string) -> ResourceCheck", typed!(authorizer::subresource)),
    row("ResourceCheck.namespace(string) -> ResourceCheck", typed!(authorizer::namespace)),
    row("ResourceCheck.name(string) -> ResourceCheck", typed!(authorizer::name)),
    row("ResourceCheck.fieldSelector(string) -> ResourceCheck", typed!(authorizer::field_selector)).cost(cost!(Function, authorizer::selector_cost)).since(32),
    row("ResourceCheck.labelSelector(string) -> ResourceCheck", typed!(authorizer::label_selector)).cost(cost!(Function, authorizer::selector_cost)).since(32),
    row("PathCheck.check(string) -> Decision", typed!(authorizer::check)).cost(cost!(Function, authorizer::check_cost)),
    row("ResourceCheck.check(string) -> Decision", typed!(authorizer::check)).cost(cost!(Function, authorizer::check_cost)),
    row("Decision.allowed() -> bool", typed!(authorizer::allowed)),
    row("Decision.reason() -> string", typed!(authorizer::reason)),
    row("Decision.errored() -> bool", typed!(authorizer::errored)),
    row("Decision.error() -> string", typed!(authorizer::error)),
];
