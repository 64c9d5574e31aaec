//! Answers to kube's `AdmissionRequest`.

use celadmit::{Error, Evaluator, PolicySet, Scratch};
#[cfg(feature = "mutation")]
use kube_core::DynamicObject;
use kube_core::Resource;
use kube_core::admission::{AdmissionRequest, AdmissionResponse};
use serde::Serialize;

use crate::response;

/// Answers kube's [`AdmissionRequest`] with its [`AdmissionResponse`].
///
/// A [`PolicySet`] answers with its embedded bindings and params, and an [`Evaluator`] with its cluster's. The request is
/// read where it lies, and only as far as a policy reads it. If it cannot be decided, the answer is a denial that names
/// the cause.
///
/// ```
/// use celadmit_kube::AdmissionExt;
/// use kube_core::DynamicObject;
/// use kube_core::admission::{AdmissionRequest, AdmissionReview};
///
/// # let policies = celadmit::PolicySet::empty();
/// # let body = r#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
/// #     "uid": "7", "operation": "CREATE", "userInfo": {}, "name": "web", "namespace": "shop",
/// #     "kind": {"group": "", "version": "v1", "kind": "Pod"}, "resource": {"group": "", "version": "v1", "resource": "pods"},
/// #     "object": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}}}"#;
/// let review: AdmissionReview<DynamicObject> = serde_json::from_str(body)?;
/// let request: AdmissionRequest<DynamicObject> = review.try_into()?;
/// let response = policies.review_request(&request);
/// assert!(response.allowed);
/// let answer = serde_json::to_string(&response.into_review())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait AdmissionExt: sealed::Sealed {
    /// A validating webhook's answer: the verdict, the warnings and the audit annotations. No mutating policy runs.
    ///
    /// Policies see the objects as `T` writes them, without any field that it does not have. So take
    /// [`DynamicObject`](kube_core::DynamicObject) unless `T` has every field that they read. A request for another kind or
    /// version than `T`'s is denied.
    #[must_use]
    fn review_request<T: Resource + Serialize>(&self, request: &AdmissionRequest<T>) -> AdmissionResponse {
        try_review(self.to_evaluator(), request, &mut Scratch::new())
            .unwrap_or_else(|error| response::of_error(request, &error))
    }

    /// A mutating webhook's answer, with a patch if the policies change the object. No validating policy runs.
    ///
    /// It takes only a [`DynamicObject`], since the API server applies the patch to the object as it sent it. A struct drops
    /// some fields and fills in others, so a patch made from it could fail, or overwrite what the struct never saw.
    ///
    /// ```compile_fail,E0308
    /// # use celadmit_kube::AdmissionExt;
    /// # use k8s_openapi::api::core::v1::Pod;
    /// # use kube_core::admission::AdmissionRequest;
    /// fn answer(policies: &celadmit::PolicySet, request: &AdmissionRequest<Pod>) {
    ///     let _ = policies.mutate_request(request); // Read the review as `AdmissionReview<DynamicObject>`.
    /// }
    /// ```
    #[cfg(feature = "mutation")]
    #[must_use]
    fn mutate_request(&self, request: &AdmissionRequest<DynamicObject>) -> AdmissionResponse {
        try_mutate(self.to_evaluator(), request, &mut Scratch::new())
            .unwrap_or_else(|error| response::of_error(request, &error))
    }
}

impl AdmissionExt for PolicySet {}

impl AdmissionExt for Evaluator<'_> {}

mod sealed {
    use celadmit::{Evaluator, PolicySet};

    pub trait Sealed {
        fn to_evaluator(&self) -> Evaluator<'_>;
    }

    impl Sealed for PolicySet {
        fn to_evaluator(&self) -> Evaluator<'_> {
            self.embedded_evaluator()
        }
    }

    impl Sealed for Evaluator<'_> {
        fn to_evaluator(&self) -> Evaluator<'_> {
            *self
        }
    }
}

/// As [`AdmissionExt::review_request`], for a caller that fetches what a pending error needs and asks again.
pub(crate) fn try_review<T: Resource + Serialize>(
    evaluator: Evaluator<'_>,
    request: &AdmissionRequest<T>,
    scratch: &mut Scratch,
) -> Result<AdmissionResponse, Error> {
    let decision = evaluator.review_struct(request, objects(request), scratch)?;
    Ok(response::of_decision(request, &decision))
}

/// As [`AdmissionExt::mutate_request`], for a caller that fetches what a pending error needs and asks again.
#[cfg(feature = "mutation")]
pub(crate) fn try_mutate(
    evaluator: Evaluator<'_>,
    request: &AdmissionRequest<DynamicObject>,
    scratch: &mut Scratch,
) -> Result<AdmissionResponse, Error> {
    let mutated = evaluator.mutate_review_struct(request, objects(request), scratch)?;
    Ok(response::of_mutated(request, &mutated))
}

fn objects<T: Resource>(request: &AdmissionRequest<T>) -> [Option<&T>; 2] {
    [request.object.as_ref(), request.old_object.as_ref()]
}
