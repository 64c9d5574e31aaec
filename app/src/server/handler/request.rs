//! What a handler is asked.

use std::collections::BTreeMap;

use kube::Resource;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::review::Review;

/// What a request does to its object.
///
/// ```
/// use celadmit_app::{Handler, Operation, Request, Verdict};
/// use k8s_openapi::api::core::v1::Namespace;
///
/// let handler = Handler::validating("keep-namespaces", async |_: Request<Namespace>| Verdict::deny("they are kept"))
///     .operations([Operation::Delete]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// There is an object, and no old one.
    Create,
    /// There is an object and an old one. A patch is an update too.
    Update,
    /// There is only an old object.
    Delete,
}

impl Operation {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
        }
    }

    pub(super) fn of(review: &Review) -> Result<Self, String> {
        ([Operation::Create, Operation::Update, Operation::Delete].into_iter())
            .find(|operation| review.request["operation"] == operation.as_str())
            .ok_or_else(|| "request.operation is not CREATE, UPDATE or DELETE".into())
    }
}

/// Who sent a request, as the API server authenticated them.
///
/// ```
/// use celadmit_app::{Handler, Request, Verdict};
/// use k8s_openapi::api::core::v1::Secret;
///
/// let handler = Handler::validating("only-operators", async |request: Request<Secret>| {
///     let is_operator = request.user().groups().iter().any(|group| group == "operators");
///     if is_operator { Verdict::allow() } else { Verdict::deny("only operators write Secrets") }
/// });
/// ```
#[derive(Clone, Debug)]
pub struct User {
    name: String,
    uid: String,
    groups: Vec<String>,
    extra: BTreeMap<String, Vec<String>>,
}

impl User {
    /// Such as `system:serviceaccount:default:builder`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Empty if the authenticator gives none.
    pub fn uid(&self) -> &str {
        &self.uid
    }

    /// The groups that they belong to.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// What else the authenticator says of them under a key.
    pub fn extra(&self, key: &str) -> &[String] {
        self.extra.get(key).map_or(&[], Vec::as_slice)
    }
}

/// A request about an object of type `K`.
///
/// ```
/// use celadmit_app::{Handler, Request, Verdict};
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// let handler = Handler::validating("fixed-data", async |request: Request<ConfigMap>| {
///     match request.object().zip(request.old_object()) {
///         Some((new, old)) if new.data != old.data => Verdict::deny(format!("{} cannot change", request.name())),
///         _ => Verdict::allow(),
///     }
/// });
/// ```
pub struct Request<K> {
    operation: Operation,
    object: Option<K>,
    old_object: Option<K>,
    user: User,
    namespace: String,
    name: String,
    dry_run: bool,
}

impl<K> Request<K> {
    /// What it does.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// The object as it would be stored. Only a delete has none.
    pub fn object(&self) -> Option<&K> {
        self.object.as_ref()
    }

    /// The object as it is stored now. Only a create has none.
    pub fn old_object(&self) -> Option<&K> {
        self.old_object.as_ref()
    }

    /// Who sent it.
    pub fn user(&self) -> &User {
        &self.user
    }

    /// Empty for a cluster-scoped object, except that a Namespace gives its own name.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Empty where the name is yet to be generated, and when a whole collection is deleted.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether nothing will be stored. A handler must then have no side effects.
    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }
}

impl<K: Resource<DynamicType = ()> + DeserializeOwned> Request<K> {
    pub(super) fn read(review: &Review) -> Result<Self, String> {
        let request = &review.request;
        let operation = Operation::of(review)?;
        Ok(Request {
            operation,
            object: (operation != Operation::Delete).then(|| object(request, "object")).transpose()?,
            old_object: (operation != Operation::Create).then(|| object(request, "oldObject")).transpose()?,
            user: User {
                name: field(request, "/userInfo/username")?,
                uid: field(request, "/userInfo/uid")?,
                groups: field(request, "/userInfo/groups")?,
                extra: field(request, "/userInfo/extra")?,
            },
            namespace: field(request, "/namespace")?,
            name: field(request, "/name")?,
            dry_run: field(request, "/dryRun")?,
        })
    }
}

fn object<K: Resource<DynamicType = ()> + DeserializeOwned>(request: &Value, key: &str) -> Result<K, String> {
    let object = &request[key];
    if !object.is_object() {
        return Err(format!("request.{key} is missing, or is no object"));
    }
    K::deserialize(object).map_err(|error| format!("request.{key} is not a valid {}: {error}", K::kind(&())))
}

fn field<T: DeserializeOwned + Default>(request: &Value, pointer: &str) -> Result<T, String> {
    match request.pointer(pointer) {
        None | Some(Value::Null) => Ok(T::default()),
        Some(value) => {
            T::deserialize(value).or(Err(format!("request{} has the wrong type", pointer.replace('/', "."))))
        }
    }
}
