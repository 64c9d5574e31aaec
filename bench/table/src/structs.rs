//! Reviews as k8s-openapi structs: deserializing them, and evaluating the result.

use std::hint::black_box;

use celadmit::{Decision, Error, Evaluator, Request, Scratch};
use celadmit_bench::workload::Failure;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::Pod;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
struct Review<T> {
    request: Body<T>,
}

/// The rest of the request is skipped, which favours the floor.
#[derive(Deserialize)]
struct Body<T> {
    object: T,
}

/// A review whose kind is known beforehand.
pub trait Typed {
    fn deserialize_again(&self, review: &[u8]);
    fn validate<'a>(&self, evaluator: Evaluator<'a>, scratch: &'a mut Scratch) -> Result<Decision<'a>, Error>;
}

impl<T: Serialize + DeserializeOwned> Typed for Review<T> {
    fn deserialize_again(&self, review: &[u8]) {
        black_box(&serde_json::from_slice::<Self>(black_box(review)));
    }

    fn validate<'a>(&self, evaluator: Evaluator<'a>, scratch: &'a mut Scratch) -> Result<Decision<'a>, Error> {
        evaluator.validate(&Request::create(&self.request.object), scratch)
    }
}

pub fn read(review: &[u8]) -> Result<Box<dyn Typed>, Failure> {
    match serde_json::from_slice::<Value>(review)?["request"]["kind"]["kind"].as_str().unwrap_or_default() {
        "Pod" => read_as::<Pod>(review),
        "Deployment" => read_as::<Deployment>(review),
        "DaemonSet" => read_as::<DaemonSet>(review),
        "ReplicaSet" => read_as::<ReplicaSet>(review),
        "StatefulSet" => read_as::<StatefulSet>(review),
        "Job" => read_as::<Job>(review),
        "CronJob" => read_as::<CronJob>(review),
        other => Err(format!("the benchmark has no struct for the kind {other:?}").into()),
    }
}

fn read_as<T: Serialize + DeserializeOwned + 'static>(review: &[u8]) -> Result<Box<dyn Typed>, Failure> {
    Ok(Box::new(serde_json::from_slice::<Review<T>>(review)?))
}
