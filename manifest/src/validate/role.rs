//! The rules of a Role and a ClusterRole.

use serde_json::Value;

use super::Field;

pub(super) fn check(role: &Field<'_>, _: Option<&Value>) {
    role.each("rules", |rule| {
        rule.get("verbs").require("list at least one verb, such as get");
        let urls = rule.get("nonResourceURLs");
        if urls.is_empty() {
            rule.get("apiGroups").require("list at least one API group; the core group is \"\"");
            rule.get("resources").require("list at least one resource, such as pods");
        } else if role.value["kind"] == "Role" {
            urls.invalid("a Role cannot grant URLs: use a ClusterRole");
        } else if ["apiGroups", "resources", "resourceNames"].iter().any(|name| !rule.get(name).is_empty()) {
            urls.invalid("a rule is for either resources or URLs: split it in two");
        }
    });
}
