//! Checks and edits written in Rust, for what CEL cannot do.

mod footprint;
mod patch;
mod request;
mod review;
mod verdict;

use std::fmt;
use std::future::ready;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::request::{Operation, Request, User};
use self::review::{Reply, Review};
pub use self::verdict::{Mutation, Verdict};
use crate::failure::Failure;

/// The error says why the handler could not do its job.
type Call = dyn for<'r> Fn(&'r Review) -> BoxFuture<'r, Result<Reply, String>> + Send + Sync;

/// A check or an edit written in Rust, for [`main_with`](crate::main_with).
///
/// It is about one kind: a type of k8s-openapi, or any other `kube::Resource`, such as a custom resource's struct.
/// `serve` answers for it at `/handlers/NAME`, and `manifests` registers it. The name is a DNS label that no other
/// handler has. An object of another kind, or one that does not deserialize, is denied without a call.
///
/// A handler shares the server's threads, so it must not block. It is dropped when the API server's timeout passes.
///
/// ```
/// use celadmit_app::{Handler, Request, Verdict};
/// use k8s_openapi::api::core::v1::Pod;
///
/// let handler = Handler::validating("no-host-network", async |request: Request<Pod>| {
///     match request.object().and_then(|pod| pod.spec.as_ref()?.host_network) {
///         Some(true) => Verdict::deny("a Pod must not use the host's network"),
///         _ => Verdict::allow(),
///     }
/// });
/// ```
#[derive(Clone)]
pub struct Handler {
    pub(crate) registration: Registration,
    kind: String,
    call: Arc<Call>,
}

/// What a handler's webhook entry says.
#[derive(Clone, Debug)]
pub(crate) struct Registration {
    /// A DNS label.
    pub(crate) name: String,
    pub(crate) mutates: bool,
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) resource: String,
    /// Such as `CREATE`.
    pub(crate) operations: Vec<&'static str>,
}

impl Registration {
    /// Where `serve` answers for it.
    pub(crate) fn path(&self) -> String {
        format!("/handlers/{}", self.name)
    }
}

/// A handler's answer.
pub(crate) struct Answered {
    /// The answering AdmissionReview.
    pub(crate) review: Vec<u8>,
    pub(crate) allowed: bool,
}

impl Handler {
    /// A handler that allows or denies creates and updates of `K`.
    pub fn validating<K, F, A>(name: impl Into<String>, check: F) -> Self
    where
        K: Resource<DynamicType = ()> + DeserializeOwned + Send + 'static,
        F: Fn(Request<K>) -> A + Send + Sync + 'static,
        A: Future<Output = Verdict> + Send + 'static,
    {
        Handler::new::<K>(name.into(), false, move |review| match Request::read(review) {
            Ok(request) => check(request).map(|verdict| Ok(Reply { verdict, patch: Vec::new() })).boxed(),
            Err(why) => ready(Err(why)).boxed(),
        })
    }

    /// A handler that may also edit the object of a create or an update.
    ///
    /// The answer is a JSON Patch of what differs between the struct that it was given and the one that it returns.
    /// Fields that `K` does not know stay as they are, and move with their element in a list. An edited element is
    /// recognised by its `name`, or else by having kept at least half of its other fields; one with no `name` is also
    /// recognised by its place in a list of unchanged length. Any other element is new, and has no such fields.
    pub fn mutating<K, F, A>(name: impl Into<String>, edit: F) -> Self
    where
        K: Resource<DynamicType = ()> + DeserializeOwned + Serialize + Send + 'static,
        F: Fn(Request<K>) -> A + Send + Sync + 'static,
        A: Future<Output = Mutation<K>> + Send + 'static,
    {
        let start = move |review: &Review| -> Result<(Value, A), String> {
            let request = Request::read(review)?;
            Ok((patch::written(&request.object())?, edit(request)))
        };
        Handler::new::<K>(name.into(), true, move |review: &Review| {
            let started = start(review);
            Box::pin(async move {
                let (before, editing) = started?;
                let Mutation { verdict, object } = editing.await;
                let patch = match object.filter(|_| verdict.denial.is_none()) {
                    Some(after) => patch::of_edit(&review.request["object"], &before, &after)?,
                    None => Vec::new(),
                };
                Ok(Reply { verdict, patch })
            })
        })
    }

    /// Sets the operations that it is called for, in place of creates and updates. All others are allowed.
    #[must_use]
    pub fn operations(mut self, operations: impl IntoIterator<Item = Operation>) -> Self {
        self.registration.operations = operations.into_iter().map(Operation::as_str).collect();
        self
    }

    fn new<K: Resource<DynamicType = ()>>(
        name: String,
        mutates: bool,
        call: impl for<'r> Fn(&'r Review) -> BoxFuture<'r, Result<Reply, String>> + Send + Sync + 'static,
    ) -> Self {
        let registration = Registration {
            name,
            mutates,
            group: K::group(&()).into(),
            version: K::version(&()).into(),
            resource: K::plural(&()).into(),
            operations: vec![Operation::Create.as_str(), Operation::Update.as_str()],
        };
        Handler { registration, kind: K::kind(&()).into(), call: Arc::new(call) }
    }

    /// Looks at the objects too, since a derived struct takes any `apiVersion` and `kind`.
    fn expect_kind(&self, review: &Review) -> Result<(), String> {
        let describe = |[group, version, kind]: [&str; 3]| {
            format!("{group}{}{version} {kind}", if group.is_empty() { "" } else { "/" })
        };
        let own = |key| {
            let object = &review.request[key];
            Some(format!("{} {}", object["apiVersion"].as_str()?, object["kind"].as_str()?))
        };
        let taken = describe([&self.registration.group, &self.registration.version, &self.kind]);
        let named =
            describe(["group", "version", "kind"].map(|key| review.request["kind"][key].as_str().unwrap_or_default()));
        match [Some(named), own("object"), own("oldObject")].into_iter().flatten().find(|sent| *sent != taken) {
            Some(sent) => Err(format!("it takes {taken}, and was sent {sent}")),
            None => Ok(()),
        }
    }

    /// About the most memory that answering takes, apart from what the handler's own code allocates.
    pub(crate) fn footprint(&self, review: &[u8]) -> usize {
        // The JSON and the structs. A patch also needs the JSON before and after the edit, and a trial of itself.
        footprint::of_copy(review).saturating_mul(if self.registration.mutates { 5 } else { 2 })
    }

    /// The error says why the bytes are no AdmissionReview, and quotes nothing of them.
    pub(crate) async fn answer(&self, review: &[u8]) -> Result<Answered, String> {
        let review = Review::read(review)?;
        let reply = match self.expect_kind(&review).and_then(|()| Operation::of(&review)) {
            // A registration that is older than the binary may send more than the handler was written for.
            Ok(operation) if !self.registration.operations.contains(&operation.as_str()) => {
                Ok(Reply { verdict: Verdict::allow(), patch: Vec::new() })
            }
            Ok(_) => (self.call)(&review).await,
            Err(why) => Err(why),
        };
        Ok(review.answer(reply.map_err(|why| format!("the handler {} failed: {why}", self.registration.name))))
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Handler").field(&self.registration.name).finish()
    }
}

/// Refuses handlers that could not be registered, or would never be called.
pub(crate) fn validate(handlers: &[Handler]) -> Result<(), Failure> {
    for (at, handler) in handlers.iter().enumerate() {
        let Registration { name, operations, .. } = &handler.registration;
        let why = if !celadmit::host::is_dns_label(name) {
            "its name must be a DNS label, such as check-owner"
        } else if handlers.iter().take(at).any(|other| other.registration.name == *name) {
            "another has the same name; rename one"
        } else if operations.is_empty() {
            "it has no operation; give it at least one"
        } else {
            continue;
        };
        return Err(Failure::cannot(format!("use the handler {name:?}"), why));
    }
    Ok(())
}

#[cfg(test)]
mod tests;
