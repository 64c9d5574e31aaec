//! Words the AdmissionReview that an API server would send.

use celadmit_manifest::admit::Admitted;
use serde_json::{Value, json};

const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

/// A request's `userInfo`, with the groups that the API server adds on impersonation. With no name it is `admin`, of
/// `system:masters` unless groups are given.
pub(crate) fn user_info(name: Option<&str>, groups: &[String]) -> Value {
    let mut all = groups.to_vec();
    let account = name.and_then(|name| name.strip_prefix("system:serviceaccount:")?.split_once(':'));
    match account {
        _ if !groups.is_empty() => {}
        Some((namespace, _)) => {
            all.extend(["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")]);
        }
        None if name.is_none() => all.push("system:masters".into()),
        None => {}
    }
    let implied = if name == Some("system:anonymous") { UNAUTHENTICATED } else { AUTHENTICATED };
    if !all.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
        all.push(implied.into());
    }
    json!({"username": name.unwrap_or("admin"), "groups": all})
}

/// A request about an object.
pub(crate) struct Submission<'a> {
    /// `CREATE`, `UPDATE`, `DELETE` or `CONNECT`.
    pub(crate) operation: &'static str,
    /// A group, a version and a name, as is `resource`.
    pub(crate) kind: [&'a str; 3],
    pub(crate) resource: [&'a str; 3],
    pub(crate) name: &'a str,
    pub(crate) namespace: &'a str,
    /// Null for a delete.
    pub(crate) object: &'a Value,
    /// `None` leaves it out, which Rego can tell from a null.
    pub(crate) old: Option<&'a Value>,
    /// See [`user_info`].
    pub(crate) user: &'a Value,
}

impl<'a> Submission<'a> {
    /// The creation of an object, or its update from `old`.
    pub(crate) fn write(admitted: &'a Admitted, old: Option<&'a Value>, user: &'a Value) -> Self {
        let Admitted { group, version, kind, resource, object, .. } = admitted;
        let metadata = &object["metadata"];
        Submission {
            operation: if old.is_some() { "UPDATE" } else { "CREATE" },
            kind: [group, version, kind],
            resource: [group, version, resource],
            name: metadata["name"].as_str().unwrap_or_default(),
            namespace: if admitted.namespaced { metadata["namespace"].as_str().unwrap_or("default") } else { "" },
            object,
            old: old.or(Some(&Value::Null)),
            user,
        }
    }

    pub(crate) fn delete(existing: &'a Admitted, user: &'a Value) -> Self {
        Submission { operation: "DELETE", object: &Value::Null, ..Self::write(existing, Some(&existing.object), user) }
    }

    /// The AdmissionReview's JSON. It is no dry run: a policy that lets those pass would deny the real request.
    pub(crate) fn review(&self) -> Vec<u8> {
        self.review_for("")
    }

    /// As [`review`](Self::review), for a subresource unless that is empty.
    pub(crate) fn review_for(&self, subresource: &str) -> Vec<u8> {
        let mut out = Vec::with_capacity(4096);
        out.extend_from_slice(br#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"""#);
        let mut member = |key: &str, value: &Value| {
            out.extend([",\"", key, "\":"].into_iter().flat_map(str::bytes));
            // A `Value` can always be written to a vector.
            let _ = serde_json::to_writer(&mut out, value);
        };
        // The resource goes before the objects, which saves the decoder a second pass.
        for (key, [group, version, name]) in [("kind", self.kind), ("resource", self.resource)] {
            member(key, &json!({"group": group, "version": version, key: name}));
        }
        if !subresource.is_empty() {
            member("subResource", &subresource.into());
        }
        let is_namespace = matches!(self.resource, ["", _, "namespaces"]);
        member("name", &self.name.into());
        member("namespace", &if is_namespace { self.name } else { self.namespace }.into());
        member("operation", &self.operation.into());
        member("userInfo", self.user);
        member("options", &self.options());
        member("object", self.object);
        self.old.inspect(|old| member("oldObject", old));
        out.extend_from_slice(b"}}");
        out
    }

    fn options(&self) -> Value {
        let kind = match self.operation {
            "CREATE" => "CreateOptions",
            "UPDATE" => "UpdateOptions",
            "DELETE" => "DeleteOptions",
            _ => return Value::Null,
        };
        json!({"kind": kind, "apiVersion": "meta.k8s.io/v1"})
    }
}

#[cfg(test)]
mod tests {
    use super::user_info;

    #[test]
    fn a_user_gets_the_groups_that_impersonation_gives() {
        for (name, given, groups) in [
            (None, "", "system:masters system:authenticated"),
            (Some("dev"), "", "system:authenticated"),
            (Some("dev"), "team", "team system:authenticated"),
            (Some("dev"), "system:unauthenticated", "system:unauthenticated"),
            (Some("system:anonymous"), "", "system:unauthenticated"),
            (
                Some("system:serviceaccount:ci:bot"),
                "",
                "system:serviceaccounts system:serviceaccounts:ci system:authenticated",
            ),
        ] {
            let given: Vec<_> = given.split_whitespace().map(String::from).collect();
            assert_eq!(user_info(name, &given)["groups"], serde_json::json!(groups.split(' ').collect::<Vec<_>>()));
        }
    }
}
