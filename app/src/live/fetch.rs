//! What an evaluation asks the API server for: a Namespace that no watch has shown yet, and SubjectAccessReviews.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use celadmit::{AccessCheck, Authorization, Lookup, MemoryCluster, Object, PolicySet};
use kube::Client;
use serde_json::{Value, json};

use super::explain;

/// A change to RBAC takes at most this long to be seen.
const REMEMBERED_FOR: Duration = Duration::from_secs(2);
const MOST_REMEMBERED: usize = 1024;

pub(super) struct Fetcher {
    pub(super) client: Client,
    answers: Mutex<HashMap<AccessCheck, (Instant, Authorization)>>,
}

impl Fetcher {
    pub(super) fn new(client: Client) -> Self {
        Fetcher { client, answers: Mutex::default() }
    }

    /// It is not stored: only a watch can tell when it changes.
    pub(super) async fn namespace(&self, policies: &PolicySet, name: &str) -> Lookup<Object> {
        // The name comes from a request, and goes into a path.
        if !celadmit::__private::is_dns_subdomain(name) {
            return Lookup::Absent;
        }
        let Ok(request) = hyper::Request::get(format!("/api/v1/namespaces/{name}")).body(Vec::new()) else {
            return Lookup::Absent;
        };
        let mut alone: MemoryCluster = policies.cluster();
        match self.client.request_text(request).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => Lookup::Absent,
            Ok(namespace) => match (alone.apply_json(namespace.as_bytes()), alone.listed_namespace(name)) {
                (Ok(_), Some(object)) => Lookup::Found(object.clone()),
                _ => Lookup::Failed(format!("the namespace {name:?} cannot be read")),
            },
            Err(error) => Lookup::Failed(explain(&error)),
        }
    }

    pub(super) async fn authorize(&self, check: &AccessCheck) -> Result<Authorization, String> {
        let is_fresh = |(asked, _): &&(Instant, Authorization)| asked.elapsed() < REMEMBERED_FOR;
        if let Some((_, answer)) = self.answers().get(check).filter(is_fresh) {
            return Ok(answer.clone());
        }
        let asked: Instant = Instant::now();
        let request: hyper::Request<Vec<u8>> =
            hyper::Request::post("/apis/authorization.k8s.io/v1/subjectaccessreviews")
                .header("content-type", "application/json")
                .body(review(check).to_string().into_bytes())
                .map_err(|error: hyper::http::Error| error.to_string())?;
        let reply: Value = self.client.request(request).await.map_err(|error: kube::Error| explain(&error))?;
        let answer: Authorization = answer(&reply["status"]);
        let mut answers: MutexGuard<'_, _> = self.answers();
        if answers.len() >= MOST_REMEMBERED {
            answers.clear();
        }
        answers.insert(check.clone(), (asked, answer.clone()));
        Ok(answer)
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<AccessCheck, (Instant, Authorization)>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn review(check: &AccessCheck) -> Value {
    let selector = |raw: &str| -> Value { if raw.is_empty() { Value::Null } else { json!({"rawSelector": raw}) } };
    let mut spec: Value = json!({"user": check.user, "uid": check.uid, "groups": check.groups, "extra": check.extra});
    match &check.path {
        Some(path) => spec["nonResourceAttributes"] = json!({"path": path, "verb": check.verb}),
        None => {
            spec["resourceAttributes"] = json!({
                "verb": check.verb, "group": check.group, "version": "*", "resource": check.resource,
                "subresource": check.subresource, "namespace": check.namespace, "name": check.name,
                "fieldSelector": selector(&check.field_selector), "labelSelector": selector(&check.label_selector),
            });
        }
    }
    json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec})
}

fn answer(status: &Value) -> Authorization {
    let mut answer: Authorization =
        Authorization::new(status["allowed"] == true, status["reason"].as_str().unwrap_or_default());
    // A review also reports a selector that does not parse, of which a policy's own check says nothing.
    let errors: Vec<&str> = (status["evaluationError"].as_str().unwrap_or_default().split("; "))
        .filter(|error: &&str| !error.is_empty() && !error.ends_with("Selector ignored due to parse error"))
        .collect();
    answer.error = (!errors.is_empty()).then(|| errors.join("; "));
    answer
}
