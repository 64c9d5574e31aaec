//! A copy of a request that borrows nothing.

use super::Request;
use crate::values::Operation;

/// A [`Request`] with its objects cloned, for a host that evaluates on another thread.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// let owned = celadmit::host::OwnedRequest::from(&celadmit::Request::create(&pod));
/// let thread = std::thread::spawn(move || owned.with(|request| policies.validate(request).is_ok()));
/// assert!(thread.join().unwrap());
/// ```
#[derive(Debug)]
pub struct OwnedRequest<T> {
    operation: Operation,
    object: Option<T>,
    old_object: Option<T>,
    resource: Option<String>,
    subresource: String,
    namespace: Option<String>,
    username: String,
    groups: Vec<String>,
    dry_run: bool,
}

impl<T: Clone> From<&Request<'_, T>> for OwnedRequest<T> {
    fn from(request: &Request<'_, T>) -> Self {
        OwnedRequest {
            operation: request.operation,
            object: request.object.cloned(),
            old_object: request.old_object.cloned(),
            resource: request.resource.map(String::from),
            subresource: request.subresource.into(),
            namespace: request.namespace.map(String::from),
            username: request.username.into(),
            groups: request.groups.iter().copied().map(String::from).collect(),
            dry_run: request.dry_run,
        }
    }
}

impl<T> OwnedRequest<T> {
    /// Lends the request to a function.
    pub fn with<R>(&self, borrower: impl FnOnce(&Request<'_, T>) -> R) -> R {
        borrower(&Request {
            operation: self.operation,
            object: self.object.as_ref(),
            old_object: self.old_object.as_ref(),
            resource: self.resource.as_deref(),
            subresource: &self.subresource,
            namespace: self.namespace.as_deref(),
            username: &self.username,
            groups: &Vec::from_iter(self.groups.iter().map(String::as_str)),
            dry_run: self.dry_run,
        })
    }
}
