//! Whether one subject names a user, and whether one rule allows a check.

use crate::values::{AccessCheck, Value};

/// If a subject of a binding in `namespace` names the user: how a reason describes it.
pub(super) fn names_user(subject: &Value<'_>, namespace: &str, check: &AccessCheck) -> Option<String> {
    let (kind, name) = (subject.str_at("kind"), subject.str_at("name"));
    let namespace = subject.at("namespace").as_str().filter(|own| !own.is_empty()).unwrap_or(namespace);
    let described = match kind {
        "User" if check.user == name => name.into(),
        "Group" if check.groups.iter().any(|group| group == name) => name.into(),
        "ServiceAccount"
            if !namespace.is_empty() && check.user == format!("system:serviceaccount:{namespace}:{name}") =>
        {
            format!("{name}/{namespace}")
        }
        _ => return None,
    };
    Some(format!("{kind} {described:?}"))
}

pub(super) fn allows(rule: &Value<'_>, check: &AccessCheck) -> bool {
    let any = |field, fits: &dyn Fn(&str) -> bool| rule.at(field).items().iter().filter_map(Value::as_str).any(fits);
    let lists = |field, wanted: &str| -> bool { any(field, &|listed| listed == "*" || listed == wanted) };
    if !lists("verbs", &check.verb) {
        return false;
    }
    if let Some(path) = &check.path {
        return any("nonResourceURLs", &|url: &str| {
            url == path || (url.ends_with('*') && path.starts_with(url.trim_end_matches('*')))
        });
    }
    let names_resource = match check.subresource.as_str() {
        "" => lists("resources", &check.resource),
        sub => lists("resources", &format!("{}/{sub}", check.resource)) || lists("resources", &format!("*/{sub}")),
    };
    names_resource
        && lists("apiGroups", &check.group)
        && (rule.at("resourceNames").items().is_empty() || any("resourceNames", &|name| name == check.name))
}
