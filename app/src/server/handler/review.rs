//! The AdmissionReview around a handler's request and answer.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Answered, Verdict};

const VERSIONS: [&str; 2] = ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"];

pub(super) struct Review {
    api_version: &'static str,
    pub(super) request: Value,
}

pub(super) struct Reply {
    pub(super) verdict: Verdict,
    /// The operations of a JSON Patch.
    pub(super) patch: Vec<Value>,
}

impl Review {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, String> {
        let mut review: Value =
            serde_json::from_slice(bytes).map_err(|error| format!("the body is not JSON: {error}"))?;
        let api_version = (VERSIONS.into_iter())
            .find(|version| review["apiVersion"] == *version && review["kind"] == "AdmissionReview")
            .ok_or("the body is not an AdmissionReview of admission.k8s.io/v1 or v1beta1")?;
        match review.get_mut("request").map(Value::take) {
            Some(request) if request["uid"].is_string() => Ok(Review { api_version, request }),
            _ => Err("the AdmissionReview has no request.uid".into()),
        }
    }

    /// A failure is a denial, which no `failurePolicy` turns into an allow.
    pub(super) fn answer(&self, reply: Result<Reply, String>) -> Answered {
        let allowed = reply.as_ref().is_ok_and(|reply| reply.verdict.is_allowed());
        let mut response = json!({"uid": self.request["uid"], "allowed": allowed, "status": {}});
        let status =
            |code, reason, message| json!({"status": "Failure", "code": code, "reason": reason, "message": message});
        match reply {
            Err(why) => response["status"] = status(400, "BadRequest", why),
            Ok(Reply { verdict: Verdict { denial, warnings }, patch }) => {
                if let Some(message) = denial {
                    response["status"] = status(403, "Forbidden", message);
                } else if !patch.is_empty() {
                    response["patchType"] = "JSONPatch".into();
                    response["patch"] = STANDARD.encode(Value::Array(patch).to_string()).into();
                }
                if !warnings.is_empty() {
                    // The API server drops a warning that holds a control character.
                    let on_one_line = |warning: &String| warning.replace(char::is_control, " ");
                    response["warnings"] = warnings.iter().map(on_one_line).collect();
                }
            }
        }
        let review = json!({"apiVersion": self.api_version, "kind": "AdmissionReview", "response": response});
        Answered { review: review.to_string().into_bytes(), allowed }
    }
}
