//! kube's admission types get the answers that the review's own bytes get.
#![cfg(test)]
#![cfg(all(feature = "types", feature = "mutation"))]

mod answers;
#[cfg(feature = "live")]
mod live;
mod recorded;

use std::path::PathBuf;

use celadmit::{Evaluator, PolicySet, Scratch};
use celadmit_build::driver::{self, Input, Options};
use celadmit_kube::AdmissionExt;
use kube_core::admission::{AdmissionRequest, AdmissionResponse, AdmissionReview};
use kube_core::{DynamicObject, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn load(policies: PathBuf) -> PolicySet {
    let options = Options { allow: vec!["all".into()], ..Options::default() };
    let (report, set) = driver::load(&[Input::Path(policies)], &options);
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

fn read<T: Resource + DeserializeOwned>(review: &Value) -> AdmissionRequest<T> {
    serde_json::from_value::<AdmissionReview<T>>(review.clone()).unwrap().try_into().unwrap()
}

/// Every answer of the runtime goes through here, so each must parse as kube's.
fn parsed(answer: &[u8]) -> AdmissionResponse {
    let review: AdmissionReview<DynamicObject> =
        serde_json::from_slice(answer).unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(answer)));
    let mut response = review.response.unwrap();
    response.types = review.types;
    response
}

/// The validating answer, after comparing it with that of `review`.
fn reviewed<T: Resource + Serialize + DeserializeOwned>(evaluator: Evaluator<'_>, review: &Value) -> AdmissionResponse {
    let (text, mut scratch, mut answer) = (review.to_string(), Scratch::new(), Vec::new());
    match evaluator.review(text.as_bytes(), &mut scratch) {
        Ok(decision) => decision.write_webhook_review(&mut answer),
        Err(error) => error.write_review(&mut answer),
    }
    let response = evaluator.review_request(&read::<T>(review));
    assert_eq!(response, parsed(&answer), "{review}");
    response
}

/// The mutating answer with no patch, and what its patch makes of the object as it was sent. Both are compared with those
/// of `mutate_review`.
fn mutated(evaluator: Evaluator<'_>, review: &Value) -> (AdmissionResponse, Option<Value>) {
    let (text, mut scratch, mut answer) = (review.to_string(), Scratch::new(), Vec::new());
    match evaluator.mutate_review(text.as_bytes(), &mut scratch) {
        Ok(mutated) => mutated.write_kube_review(&mut answer),
        Err(error) => error.write_review(&mut answer),
    }
    let [got, expected] = [evaluator.mutate_request(&read(review)), parsed(&answer)].map(|mut response| {
        let patched = response.patch.take().map(|patch| {
            let (mut object, patch) = (review["request"]["object"].clone(), serde_json::from_slice(&patch).unwrap());
            let json_patch::Patch(operations) = patch;
            json_patch::patch(&mut object, &operations).unwrap_or_else(|error| panic!("{error}: {review}"));
            object
        });
        (response, patched)
    });
    assert_eq!(got, expected, "{review}");
    got
}
