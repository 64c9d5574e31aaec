//! A CustomResourceDefinition's defaults.

use bumpalo::Bump;

use super::admission_registration::service_port;
use crate::scheme::edit::{append, each, equal, exactly, fill, fill_zero, formatted, is_zero};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec", |spec| {
        fill(arena, spec, "conversion", exactly(arena, [("strategy", "None".into())]));
        service_port(arena, spec, "conversion.webhook.clientConfig.service");
    });
    each(arena, object, "spec.names", |names| {
        let kind = names.str_at("kind");
        if !kind.is_empty() {
            fill_zero(arena, names, "singular", formatted(arena, kind.to_lowercase()));
            fill_zero(arena, names, "listKind", formatted(arena, format_args!("{kind}List")));
        }
    });
    if is_zero(object.at("status").at("storedVersions")) {
        record_storage_version(arena, object);
    }
}

/// The status lists each version in which objects have ever been stored.
pub(in crate::scheme) fn record_storage_version<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    let stored = object.at("status").at("storedVersions").items();
    if let Some(version) = object.at("spec").at("versions").items().iter().find(|it| it.is_true_at("storage"))
        && !stored.iter().any(|name| equal(name, version.at("name")))
    {
        each(arena, object, "status", |status| append(arena, status, "storedVersions", [*version.at("name")]));
    }
}
