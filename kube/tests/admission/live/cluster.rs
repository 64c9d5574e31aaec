//! A stand-in for an API server, in this process. Its watches stay open and silent.

use std::convert::Infallible;

use axum::body::Body;
use bytes::Bytes;
use http::{Request, Response};
use kube::Client;
use serde_json::{Value, json};

/// It has a ConfigMap that allows one container. Its list of namespaces is empty, so `shop` has to be fetched, and
/// fetching `broken` fails. It refuses each verb and resource in `refused`.
pub(super) fn client(refused: &'static [[&str; 2]]) -> Client {
    let answer = move |request: Request<kube::client::Body>| async move {
        let (head, body) = request.into_parts();
        if head.uri.query().is_some_and(|query| query.contains("watch=true")) {
            let silence = futures_util::stream::pending::<Result<Bytes, Infallible>>();
            return Ok::<_, Infallible>(Response::new(Body::from_stream(silence)));
        }
        let sent = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap_or_default();
        let reply = reply(head.uri.path(), &sent, refused);
        let code = reply["code"].as_u64().unwrap_or(200) as u16;
        Ok(Response::builder().status(code).body(reply.to_string().into()).unwrap())
    };
    Client::new(tower::service_fn(answer), "default")
}

fn reply(path: &str, sent: &Value, refused: &[[&str; 2]]) -> Value {
    let list = |items| json!({"metadata": {"resourceVersion": "1"}, "items": items});
    let failure = |code, reason| json!({"status": "Failure", "code": code, "reason": reason, "message": reason});
    let resource = |name, kind, namespaced| json!({"name": name, "singularName": "", "kind": kind, "namespaced": namespaced, "verbs": []});
    match path {
        "/readyz" => json!("ok"),
        "/api/v1" => {
            let resources = [resource("configmaps", "ConfigMap", true), resource("namespaces", "Namespace", false)];
            json!({"groupVersion": "v1", "resources": resources})
        }
        "/api/v1/configmaps" => {
            list(json!([{"metadata": {"name": "limit", "namespace": "shop"}, "data": {"max": "1"}}]))
        }
        "/api/v1/namespaces" => list(json!([])),
        "/api/v1/namespaces/shop" => json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}),
        "/api/v1/namespaces/broken" => failure(500, "InternalError"),
        "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews" => {
            let asked = ["verb", "resource"].map(|key| sent["spec"]["resourceAttributes"][key].as_str().unwrap());
            json!({"status": {"allowed": !refused.contains(&asked)}})
        }
        _ => failure(404, "NotFound"),
    }
}
