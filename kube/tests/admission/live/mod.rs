//! `Live` and its services, on a runtime with one thread unless a test says otherwise.

mod cluster;
mod log;

use std::path::Path;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use celadmit::{ErrorKind, PolicySet, Refusal, Request};
use celadmit_kube::{Error, Live};
use k8s_openapi::api::core::v1::Pod;
use kube::core::DynamicObject;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower::ServiceExt;

use self::cluster::client;
use super::{load, parsed, read};

fn policies() -> PolicySet {
    load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/admission/live/policies.yaml"))
}

fn pod(namespace: &str, containers: usize) -> Pod {
    let containers = Vec::from_iter((0..containers).map(|at| json!({"name": format!("c{at}"), "image": "app:1"})));
    let pod = json!({"metadata": {"name": "web", "namespace": namespace}, "spec": {"containers": containers}});
    serde_json::from_value(pod).unwrap()
}

fn review(pod: &Pod) -> Value {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "7", "operation": "CREATE", "userInfo": {}, "name": "web", "namespace": pod.metadata.namespace,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "object": pod,
    }})
}

async fn send(live: &Live, request: http::request::Builder, body: impl Into<Body>) -> (u16, Vec<u8>) {
    let routes =
        Router::new().route_service("/v", live.validating_service()).route_service("/m", live.mutating_service());
    let response = routes.oneshot(request.body(body.into()).unwrap()).await.unwrap();
    (response.status().as_u16(), to_bytes(response.into_body(), usize::MAX).await.unwrap().into())
}

fn post(path: &str) -> http::request::Builder {
    http::Request::post(path).header("content-type", "application/json")
}

#[tokio::test]
async fn every_way_of_asking_reads_params_and_fetches_the_namespace() {
    let live = Live::start(&policies(), client(&[])).await.unwrap();
    assert!(live.is_connected());
    for (containers, allowed) in [(1, true), (2, false)] {
        let pod = pod("shop", containers);
        assert_eq!(live.validate(&Request::create(&pod)).await.unwrap().allowed(), allowed);
        assert_eq!(live.review_request(&read::<Pod>(&review(&pod))).await.allowed, allowed);
        assert_eq!(parsed(&send(&live, post("/v"), review(&pod).to_string()).await.1).allowed, allowed);
        match live.admit(&Request::create(&pod)).await {
            Ok(admitted) => assert!(allowed && admitted.object.metadata.labels.unwrap()["team"] == "shop"),
            Err(refusal) => assert!(!allowed && refusal.to_string().ends_with("too many containers"), "{refusal}"),
        }
    }
    let review = review(&pod("shop", 1));
    let patch = live.mutate_request(&read::<DynamicObject>(&review)).await.patch.unwrap();
    assert!(String::from_utf8_lossy(&patch).contains(r#""team":"shop""#));
    assert_eq!(parsed(&send(&live, post("/m"), review.to_string()).await.1).patch, Some(patch));
}

#[tokio::test]
async fn a_failed_fetch_is_never_an_allow() {
    let (live, pod) = (Live::start(&policies(), client(&[])).await.unwrap(), pod("broken", 1));
    assert_eq!(live.validate(&Request::create(&pod)).await.unwrap_err().kind(), ErrorKind::Cluster);
    assert!(matches!(live.admit(&Request::create(&pod)).await, Err(Refusal::Failed(_))));
    assert!(!live.review_request(&read::<Pod>(&review(&pod))).await.allowed);
    for path in ["/v", "/m"] {
        let response = parsed(&send(&live, post(path), review(&pod).to_string()).await.1);
        assert!(!response.allowed && response.result.message.contains("InternalError (500)"), "{response:?}");
    }
}

/// The spawn also shows that the future is `Send`.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_request_that_outgrows_a_worker_goes_on_apart_until_the_budget_ends() {
    let live = Live::builder(&policies()).memory_budget(16 << 20).start(client(&[])).await.unwrap();
    for (bytes, fits) in [(3 << 20, true), (12 << 20, false)] {
        let (live, mut pod) = (live.clone(), pod("shop", 1));
        pod.spec.as_mut().unwrap().containers[0].args = Some(vec!["a".repeat(bytes), "stop".into()]);
        let asked = async move {
            assert!(live.admit(&Request::create(&pod)).await.is_err());
            assert!(!live.review_request(&read::<Pod>(&review(&pod))).await.allowed);
            live.validate(&Request::create(&pod)).await
        };
        match tokio::spawn(asked).await.unwrap() {
            Ok(decision) => assert!(fits && decision.denial().unwrap().message == "no stop"),
            Err(error) => assert!(!fits && error.to_string().ends_with("the memory budget of 16 MiB"), "{error}"),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_service_refuses_what_is_no_review_or_is_past_a_limit() {
    let live = Live::builder(&policies()).max_body_bytes(100).start(client(&[])).await.unwrap();
    let stalled = Body::from_stream(futures_util::stream::pending::<Result<Vec<u8>, Error>>());
    for (request, body, status) in [
        (http::Request::get("/v"), Body::empty(), 405),
        (http::Request::post("/v"), "{}".into(), 415),
        (post("/v"), "{".into(), 400),
        (post("/m"), "{}".into(), 400),
        (post("/v"), " ".repeat(101).into(), 413),
        (post("/v?timeout=1s"), stalled, 408),
    ] {
        assert_eq!(send(&live, request, body).await.0, status);
    }
}

#[tokio::test]
async fn the_start_names_every_missing_permission() {
    let refused = &[["watch", "configmaps"], ["get", "namespaces"], ["list", "validatingadmissionpolicybindings"]];
    let error = Live::start(&policies(), client(refused)).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the policies need a ClusterRole that also grants: list on \
         validatingadmissionpolicybindings.admissionregistration.k8s.io; watch on configmaps; get on namespaces"
    );
    let rules = Live::builder(&policies()).permissions().unwrap();
    assert!(
        rules.iter().any(|rule| rule.resources == Some(vec!["configmaps".into()]) && rule.verbs == ["list", "watch"])
    );
}

#[tokio::test]
async fn an_option_out_of_range_is_refused() {
    let builder = || Live::builder(&PolicySet::empty());
    for builder in [builder().name("a,b"), builder().memory_budget(256), builder().max_body_bytes(usize::MAX)] {
        assert!(matches!(builder.start(client(&[])).await, Err(Error::Setup(_))));
    }
}

#[tokio::test(start_paused = true)]
async fn no_task_outlives_the_last_clone() {
    let tasks = async || {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Handle::current().metrics().num_alive_tasks()
    };
    let service = Live::start(&policies(), client(&[])).await.unwrap().validating_service();
    assert!(tasks().await > 0);
    drop(service);
    assert_eq!(tasks().await, 0);
}

#[cfg(feature = "rego")]
#[tokio::test]
async fn rego_judges_any_operation_that_a_call_gives_it_as_in_the_set() {
    let policies = load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/admission/live/rego.yaml"));
    let (live, pod) = (Live::start(&policies, client(&[])).await.unwrap(), pod("shop", 1));
    for request in [Request::create(&pod), Request::delete(&pod), Request::update(&pod, &pod).subresource("status")] {
        let expected = policies.validate(&request).unwrap().to_string();
        assert!(expected.ends_with("web is frozen"), "{expected}");
        assert_eq!(live.validate(&request).await.unwrap().to_string(), expected);
        assert!(matches!(live.admit(&request).await, Err(Refusal::Denied(_))));
    }
    let mut review = review(&pod);
    review["request"]["operation"] = "DELETE".into();
    review["request"]["oldObject"] = review["request"]["object"].take();
    assert!(live.review_request(&read::<Pod>(&review)).await.result.message.ends_with("web is frozen"));
    // The service answers as `serve` does.
    assert!(parsed(&send(&live, post("/v"), review.to_string()).await.1).allowed);
}

#[tokio::test]
async fn mutating_policies_that_nothing_runs_get_one_warning() {
    let (_guard, warnings) = log::warnings();
    for (is_mounted, expected) in [(true, 0), (false, 1)] {
        let live = Live::start(&policies(), client(&[])).await.unwrap();
        let _mutating = is_mounted.then(|| live.mutating_service());
        for _ in 0..2 {
            let request = post("/").body(Body::from(review(&pod("shop", 1)).to_string())).unwrap();
            assert_eq!(live.validating_service().oneshot(request).await.unwrap().status(), 200);
        }
        assert_eq!(warnings.try_iter().filter(|warning| warning.contains("`mutating_service`")).count(), expected);
    }
}

#[test]
fn watches_that_ended_with_their_runtime_are_not_connected() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let live = runtime.block_on(async { Live::start(&policies(), client(&[])).await.unwrap() });
    assert!(live.is_connected());
    drop(runtime);
    assert!(!live.is_connected());
}
