//! Asks the API server which of the permissions that the policies need the client lacks.
//!
//! A first list proves only `list`. Without `watch` the state would go stale, and without `get` or `create` only some
//! later request would fail.

use futures_util::future::join_all;
use k8s_openapi::api::rbac::v1::PolicyRule;
use kube::Client;
use serde_json::{Value, json};

use super::access::Access;
use super::kinds::Watched;
use super::watch::served;

/// What the API server refuses. What it will not answer about counts as granted, and shows when it is used.
pub(super) async fn missing(client: &Client, mut access: Access) -> Vec<PolicyRule> {
    for &(api_version, kind) in &access.guessed {
        let kind = Watched { api_version, kind };
        let guess = (kind.group().to_owned(), kind.resource().plural);
        access.watched.retain(|other| *other != guess);
        if let Ok(Some(found)) = served(client, kind).await {
            access.watched.push((guess.0, found.name));
        }
    }
    let mut rules = join_all(access.rules().into_iter().map(|rule| refused(client, rule))).await;
    rules.retain(|rule| !rule.verbs.is_empty());
    rules
}

/// The rule, with only the verbs that are refused.
async fn refused(client: &Client, mut rule: PolicyRule) -> PolicyRule {
    for verb in std::mem::take(&mut rule.verbs) {
        if is_allowed(client, &rule, &verb).await == Some(false) {
            rule.verbs.push(verb);
        }
    }
    rule
}

async fn is_allowed(client: &Client, rule: &PolicyRule, verb: &str) -> Option<bool> {
    let (group, resource) = (rule.api_groups.as_ref()?.first()?, rule.resources.as_ref()?.first()?);
    let spec = json!({"resourceAttributes": {"verb": verb, "group": group, "resource": resource}});
    let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec});
    let request = http::Request::post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
        .header("content-type", "application/json")
        .body(review.to_string().into_bytes());
    let reply: Value = client.request(request.ok()?).await.ok()?;
    reply["status"]["allowed"].as_bool()
}
