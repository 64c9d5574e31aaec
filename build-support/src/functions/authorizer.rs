//! The authorizer.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("Authorizer.path(string) -> PathCheck", Entry::Typed("authorizer::path")),
    row("Authorizer.group(string) -> GroupCheck", Entry::Typed("authorizer::group")),
    row("Authorizer.serviceAccount(string, string) -> Authorizer", Entry::Typed("authorizer::service_account")).variadic(),
    row("GroupCheck.resource(string) -> ResourceCheck", Entry::Typed("authorizer::resource")),
    row("ResourceCheck.subresource(string) -> ResourceCheck", Entry::Typed("authorizer::subresource")),
    row("ResourceCheck.namespace(string) -> ResourceCheck", Entry::Typed("authorizer::namespace")),
    row("ResourceCheck.name(string) -> ResourceCheck", Entry::Typed("authorizer::name")),
    row("ResourceCheck.fieldSelector(string) -> ResourceCheck", Entry::Typed("authorizer::field_selector")).cost(Cost::Function("authorizer::selector_cost")).since(32),
    row("ResourceCheck.labelSelector(string) -> ResourceCheck", Entry::Typed("authorizer::label_selector")).cost(Cost::Function("authorizer::selector_cost")).since(32),
    row("PathCheck.check(string) -> Decision", Entry::Typed("authorizer::check")).cost(Cost::Function("authorizer::check_cost")),
    row("ResourceCheck.check(string) -> Decision", Entry::Typed("authorizer::check")).cost(Cost::Function("authorizer::check_cost")),
    row("Decision.allowed() -> bool", Entry::Typed("authorizer::allowed")),
    row("Decision.reason() -> string", Entry::Typed("authorizer::reason")),
    row("Decision.errored() -> bool", Entry::Typed("authorizer::errored")),
    row("Decision.error() -> string", Entry::Typed("authorizer::error")),
];
