//! What an evaluation asks the API server for: a Namespace that no watch has shown yet, its Pods, and
//! SubjectAccessReviews.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use celadmit::{AccessCheck, Authorization, Cluster, Lookup, Object, PolicySet};
use kube::Client;
use kube::api::ListParams;
use kube::core::Request;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::explain;
use super::feed::UNREADABLE;
use super::json::Json;
use super::kinds::PODS;

/// A change to RBAC takes at most this long to be seen.
const REMEMBERED_FOR: Duration = Duration::from_secs(2);
const MOST_REMEMBERED: usize = 1024;
/// Larger than a watch's page, since all of them must come within a second.
const PODS_PER_PAGE: u32 = 500;
/// Each listing of Pods holds a whole page in memory.
const MOST_LISTINGS: usize = 4;

pub(super) struct Fetcher {
    pub(super) client: Client,
    answers: Mutex<HashMap<AccessCheck, (Instant, Authorization)>>,
    listings: Semaphore,
}

impl Fetcher {
    pub(super) fn new(client: Client) -> Self {
        Fetcher { client, answers: Mutex::default(), listings: Semaphore::new(MOST_LISTINGS) }
    }

    /// It is not stored: only a watch can tell when it changes.
    pub(super) async fn namespace(&self, policies: &PolicySet, name: &str) -> Lookup<Object> {
        // The name comes from a request, and goes into a path.
        if !celadmit::host::is_dns_subdomain(name) {
            return Lookup::Absent;
        }
        let Ok(request) = http::Request::get(format!("/api/v1/namespaces/{name}")).body(Vec::new()) else {
            return Lookup::Absent;
        };
        let mut alone = policies.cluster();
        match self.client.request_text(request).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => Lookup::Absent,
            Ok(namespace) => match (alone.apply_json(namespace.as_bytes()), alone.listed_namespace(name)) {
                (Ok(_), Some(object)) => Lookup::Found(object.clone()),
                _ => Lookup::Failed(format!("the namespace {name:?} cannot be read")),
            },
            Err(error) => Lookup::Failed(explain(&error)),
        }
    }

    /// Only what Pod Security reads of each is kept.
    pub(super) async fn pods(&self, policies: &PolicySet, namespace: &str) -> Result<Vec<Object>, String> {
        // The name comes from a request, and goes into a path.
        if !celadmit::host::is_dns_subdomain(namespace) {
            return Ok(Vec::new());
        }
        let _turn = self.listings.acquire().await;
        let pods = Request::new(format!("/api/v1/namespaces/{namespace}/pods"));
        let mut params = ListParams::default().limit(PODS_PER_PAGE);
        let mut alone = policies.cluster();
        loop {
            let request = pods.list(&params).map_err(|error| explain(&error))?;
            let page = self.client.request_text(request).await.map_err(|error| explain(&error))?;
            for pod in Json(&page).at("items").and_then(Json::items).ok_or(UNREADABLE)? {
                alone.apply_json(pod.typed(PODS).as_bytes()).or(Err("a pod cannot be read"))?;
            }
            let metadata = Json(&page).at("metadata").ok_or(UNREADABLE)?;
            params.continue_token = metadata.string_at("continue").filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                let Lookup::Found(all) = alone.pods(namespace) else { return Err("no pods are kept".into()) };
                return Ok(all.to_vec());
            }
        }
    }

    pub(super) async fn authorize(&self, check: &AccessCheck) -> Result<Authorization, String> {
        let is_fresh = |(asked, _): &&(Instant, Authorization)| asked.elapsed() < REMEMBERED_FOR;
        if let Some((_, answer)) = self.answers().get(check).filter(is_fresh) {
            return Ok(answer.clone());
        }
        let asked = Instant::now();
        let request = http::Request::post("/apis/authorization.k8s.io/v1/subjectaccessreviews")
            .header("content-type", "application/json")
            .body(review(check).to_string().into_bytes())
            .map_err(|error| error.to_string())?;
        let reply: Value = self.client.request(request).await.map_err(|error| explain(&error))?;
        let answer = answer(&reply["status"]);
        let mut answers = self.answers();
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
    let selector = |raw: &str| {
        if raw.is_empty() { Value::Null } else { json!({"rawSelector": raw}) }
    };
    let mut spec = json!({"user": check.user, "uid": check.uid, "groups": check.groups, "extra": check.extra});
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
    let mut answer = Authorization::new(status["allowed"] == true, status["reason"].as_str().unwrap_or_default());
    // A review also reports a selector that does not parse, of which a policy's own check says nothing.
    let errors: Vec<_> = (status["evaluationError"].as_str().unwrap_or_default().split("; "))
        .filter(|error| !error.is_empty() && !error.ends_with("Selector ignored due to parse error"))
        .collect();
    answer.error = (!errors.is_empty()).then(|| errors.join("; "));
    answer
}
