//! A validating handler: each `.json` key of a ConfigMap must hold JSON.

use celadmit_app::{Request, Verdict};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

pub async fn check(request: Request<ConfigMap>) -> Verdict {
    let mut verdict = Verdict::allow();
    for (key, text) in
        request.object().into_iter().flat_map(|map| map.data.iter().flatten()).filter(|(key, _)| key.ends_with(".json"))
    {
        let Err(error) = serde_json::from_str::<Value>(text) else { continue };
        let message = format!("{key} is not JSON: {error}");
        // A file that was broken already does not block a change to the others.
        if request.old_object().and_then(|old| old.data.as_ref()?.get(key)) != Some(text) {
            return Verdict::deny(message);
        }
        verdict = verdict.warn(message);
    }
    verdict
}
