//! The lines of the decision log. They name requests and policies, and hold no message, which can quote an object.

use std::time::Instant;

use celadmit::host::RequestInfo;
use celadmit::{Action, Decision, Violation};
use celadmit_kube::host::{Json, RequestOutcome};
use serde_json::{Value, json};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};

/// A line with many more would not fit in the log's queue.
const MOST_VIOLATIONS: usize = 5000;

pub(super) fn of_policies(decision: &Decision<'_>, outcome: RequestOutcome, began: Instant) -> Vec<u8> {
    let entry = |of: &Violation<'_>| violation(of.policy, of.binding, of.action, of.is_error);
    let mut fields = request(decision.request_info());
    fields["violations"] = decision.violations().iter().take(MOST_VIOLATIONS).map(entry).collect();
    line(fields, outcome, began)
}

pub(super) fn violation(policy: &str, binding: Option<&str>, action: Action, is_error: bool) -> Value {
    json!({"policy": policy, "binding": binding, "action": action.as_str(), "error": is_error})
}

/// The fields that name a request.
pub(super) fn request(info: Option<RequestInfo<'_>>) -> Value {
    match info {
        Some(of) => json!({
            "uid": of.uid, "operation": of.operation, "group": of.group, "resource": of.resource,
            "subresource": of.subresource, "namespace": of.namespace, "name": of.name, "dry_run": of.dry_run,
        }),
        None => json!({}),
    }
}

pub(super) fn of_handler(name: &str, answer: &[u8], outcome: RequestOutcome, began: Instant) -> Vec<u8> {
    line(json!({"handler": name, "uid": uid(answer)}), outcome, began)
}

/// For a request that was denied because it could not be evaluated.
pub(super) fn of_failure(cause: &str, answer: &[u8], began: Instant) -> Vec<u8> {
    line(json!({"cause": cause, "uid": uid(answer)}), RequestOutcome::Failed, began)
}

/// The request that an AdmissionReview answers.
fn uid(answer: &[u8]) -> Option<String> {
    Json(str::from_utf8(answer).ok()?).at("response")?.string_at("uid")
}

pub(super) fn line(mut fields: Value, outcome: RequestOutcome, began: Instant) -> Vec<u8> {
    let took = began.elapsed();
    let mut timestamp = String::new();
    // A string takes any text.
    let _ = SystemTime.format_time(&mut Writer::new(&mut timestamp));
    fields["timestamp"] = timestamp.into();
    fields["outcome"] = outcome.label().into();
    fields["seconds"] = took.as_secs_f64().into();
    let mut line = serde_json::to_vec(&fields).unwrap_or_default();
    line.push(b'\n');
    line
}
