//! kube's `AdmissionResponse`, from a decision, a mutation or an error.

use celadmit::{Decision, Error};
use kube_core::admission::{AdmissionRequest, AdmissionResponse, META_API_VERSION_V1, META_KIND};
use kube_core::{Resource, Status, TypeMeta};
use serde::Deserialize;
use serde_json::Value;

/// A webhook's answer: the denial if there is one, the warnings and the audit annotations.
pub(crate) fn of_decision<T: Resource>(request: &AdmissionRequest<T>, decision: &Decision<'_>) -> AdmissionResponse {
    if decision.violations().is_empty() && decision.audit_annotations().next().is_none() {
        return allowing(request);
    }
    as_written(request, |review| decision.write_webhook_review(review))
}

/// A denial that names the cause.
pub(crate) fn of_error<T: Resource>(request: &AdmissionRequest<T>, error: &Error) -> AdmissionResponse {
    as_written(request, |review| error.write_review(review))
}

/// A mutating webhook's answer. It has a patch only if the object has changed.
#[cfg(feature = "mutation")]
pub(crate) fn of_mutated<T: Resource>(
    request: &AdmissionRequest<T>,
    mutated: &celadmit::Mutated<'_>,
) -> AdmissionResponse {
    if let Some(denial) = mutated.denial() {
        return denying(request, Status::failure(denial.message, denial.reason).with_code(denial.code));
    }
    if !mutated.is_changed() {
        return allowing(request);
    }
    // Only `with_patch` can set `patchType`. Our patch is JSON already, so it takes the place of an empty one.
    match allowing(request).with_patch(Default::default()) {
        Ok(mut response) => {
            mutated.write_patch(response.patch.insert(Vec::new()));
            response
        }
        Err(error) => unwritable(request, &error),
    }
}

fn allowing<T: Resource>(request: &AdmissionRequest<T>) -> AdmissionResponse {
    let mut response = AdmissionResponse::from(request);
    // A request that was taken from its review without `try_into` has none, and the API server refuses such an answer.
    if response.types.api_version.is_empty() {
        response.types = TypeMeta { api_version: META_API_VERSION_V1.into(), kind: META_KIND.into() };
    }
    response
}

fn denying<T: Resource>(request: &AdmissionRequest<T>, status: Status) -> AdmissionResponse {
    let mut response = allowing(request);
    (response.allowed, response.result) = (false, status);
    response
}

fn unwritable<T: Resource>(request: &AdmissionRequest<T>, error: &dyn std::error::Error) -> AdmissionResponse {
    let message = format!("the answer cannot be made an AdmissionResponse: {error}");
    denying(request, Status::failure(&message, "InternalError").with_code(500))
}

/// Reads back the runtime's own answer, so that its wording and its keys have one source.
fn as_written<T: Resource>(request: &AdmissionRequest<T>, write: impl FnOnce(&mut Vec<u8>)) -> AdmissionResponse {
    let mut review = Vec::new();
    write(&mut review);
    let read = || -> Result<AdmissionResponse, serde_json::Error> {
        let review: Value = serde_json::from_slice(&review)?;
        let (written, mut response) = (&review["response"], allowing(request));
        response.allowed = bool::deserialize(&written["allowed"])?;
        response.result = Option::<Status>::deserialize(&written["status"])?.unwrap_or_default();
        response.warnings = Deserialize::deserialize(&written["warnings"])?;
        response.audit_annotations = Option::deserialize(&written["auditAnnotations"])?.unwrap_or_default();
        Ok(response)
    };
    read().unwrap_or_else(|error| unwritable(request, &error))
}
