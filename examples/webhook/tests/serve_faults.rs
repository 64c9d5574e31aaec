//! `serve` with a handler that panics or hangs. This program is its own server, so it has no test harness.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test may panic")]

#[allow(dead_code, reason = "the other tests of `serve` use the rest")]
#[path = "serve/client.rs"]
mod client;
#[path = "serve/process.rs"]
mod process;

use std::process::ExitCode;

use celadmit::PolicySet;
use celadmit_app::{Handler, Request, Verdict};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

use crate::process::Server;

const SECRET: &str = "confidential";
const PATH: &str = "/handlers/faulty";

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--standalone") {
        return celadmit_app::main_with(PolicySet::empty(), [Handler::validating("faulty", faulty)]);
    }
    if cfg!(unix) {
        a_fault_fails_one_request_and_its_message_is_not_logged();
        println!("test a_fault_fails_one_request_and_its_message_is_not_logged ... ok");
    }
    ExitCode::SUCCESS
}

async fn faulty(request: Request<ConfigMap>) -> Verdict {
    let data = request.object().unwrap().data.clone().unwrap();
    match data["do"].as_str() {
        "panic" => panic!("{data:?}"),
        "hang" => std::future::pending().await,
        _ => Verdict::allow(),
    }
}

fn body(action: &str) -> String {
    let request = json!({
        "uid": action,
        "kind": { "group": "", "version": "v1", "kind": "ConfigMap" },
        "resource": { "group": "", "version": "v1", "resource": "configmaps" },
        "operation": "CREATE",
        "userInfo": { "username": "deployer" },
        "object": { "apiVersion": "v1", "kind": "ConfigMap", "metadata": {}, "data": { "do": action, "key": SECRET } },
    });
    json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request }).to_string()
}

fn a_fault_fails_one_request_and_its_message_is_not_logged() {
    let flags = ["--max-requests", "2", "--read-timeout", "3600", "--shutdown-grace", "0", "--decision-log"];
    let server = Server::start(std::env::current_exe().unwrap().to_str().unwrap(), &flags);
    let mut bystander = server.client().begin(&format!("{PATH}?timeout=30s"), &body("allow"));
    let mut client = server.client();
    // More panics than there are threads or places for requests.
    for _ in 0..10 {
        let reply = client.post(PATH, &body("panic"));
        assert!(reply.status == 500 && !reply.body.contains(SECRET), "{reply:?}");
    }
    assert_eq!(client.post(&format!("{PATH}?timeout=1s"), &body("hang")).status, 504);
    assert!(client.post(PATH, &body("allow")).allowed());
    assert!(bystander.send(&body("allow")).unwrap().allowed());
    for (outcome, count) in [("panicked", 10.0), ("timed_out", 1.0), ("allowed", 2.0)] {
        let series = format!(r#"handler_requests_total{{handler="faulty",outcome="{outcome}"}}"#);
        assert_eq!(client.metric(&series), Some(count), "{series}");
    }
    assert!(server.event("panicked")["location"].as_str().unwrap().contains("serve_faults.rs"));

    server.terminate();
    let (log, decisions) = server.finish();
    assert!(!log.contains(SECRET) && !decisions.contains(SECRET), "{log}{decisions}");
    let line: Value = serde_json::from_str(decisions.lines().next().unwrap()).unwrap();
    assert_eq!([&line["handler"], &line["uid"], &line["outcome"]], ["faulty", "allow", "allowed"]);
}
