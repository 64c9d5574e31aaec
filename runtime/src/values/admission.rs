//! An admission request as the runtime holds it, whether it came as bytes or as structs.

use std::fmt;

use bumpalo::Bump;

use super::{Operation, Value, exactly, same};

/// A group, a version, and a kind or a resource.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Qualified<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub name: &'a str,
}

impl PartialEq for Qualified<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        same(self.name, other.name) && same(self.group, other.group) && same(self.version, other.version)
    }
}

impl<'a> Qualified<'a> {
    /// As a request holds it. `key` is `kind` or `resource`.
    #[inline]
    pub fn to_value(self, arena: &'a Bump, key: &'a str) -> Value<'a> {
        exactly(arena, [("group", self.group.into()), ("version", self.version.into()), (key, self.name.into())])
    }

    pub fn api_version(&self) -> impl fmt::Display {
        fmt::from_fn(|out| match self.group {
            "" => out.write_str(self.version),
            group => write!(out, "{group}/{}", self.version),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Admission<'a> {
    /// The AdmissionReview's own version, which the answer repeats.
    pub api_version: &'a str,
    pub uid: &'a str,
    /// The kind that `object` has here.
    pub kind: Qualified<'a>,
    pub resource: Qualified<'a>,
    /// What the client sent. It differs from the above if the API server converted the object for a webhook.
    pub request_kind: Qualified<'a>,
    pub request_resource: Qualified<'a>,
    pub subresource: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub operation: Operation,
    pub dry_run: bool,
    /// `userInfo` and `options` are null unless a policy can read them.
    pub user: &'a Value<'a>,
    pub options: &'a Value<'a>,
    pub object: &'a Value<'a>,
    pub old_object: &'a Value<'a>,
    /// Whether `oldObject` is there, be it null. The API server always writes it, and Rego can tell.
    pub mentions_old_object: bool,
}

pub(crate) const REVIEW_V1: &str = "admission.k8s.io/v1";
pub(crate) const REVIEW_V1BETA1: &str = "admission.k8s.io/v1beta1";

impl Admission<'_> {
    pub const BLANK: Admission<'static> = {
        let blank = Qualified { group: "", version: "", name: "" };
        Admission {
            api_version: REVIEW_V1,
            uid: "",
            kind: blank,
            resource: blank,
            request_kind: blank,
            request_resource: blank,
            subresource: "",
            name: "",
            namespace: "",
            operation: Operation::Create,
            dry_run: false,
            user: &Value::Null,
            options: &Value::Null,
            object: &Value::Null,
            old_object: &Value::Null,
            mentions_old_object: false,
        }
    };

    /// Whether the request is about a Namespace. Its `namespace` is then its own name, though it is cluster-scoped.
    pub fn is_for_namespace(&self) -> bool {
        self.resource.name == "namespaces" && self.resource.group.is_empty()
    }
}
