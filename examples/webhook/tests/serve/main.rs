//! `serve`, with no cluster behind it. Each test starts a server of its own on a free loopback port.

#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test may panic")]

mod api_server;
mod authority;
mod certificates;
mod client;
mod limits;
mod memory;
mod pod_security;
mod process;
mod records;
mod reviews;
mod shutdown;

use serde_json::{Value, json};

use crate::authority::Authority;
use crate::process::Server;

const BINARY: &str = env!("CARGO_BIN_EXE_webhook");
const TRUSTED: &str = "registry.example.com/web:1.0";
const UNTRUSTED: &str = "elsewhere.example.com/web:1.0";

/// The review of a new Pod.
fn review(image: &str) -> Value {
    json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": "the-uid",
            "kind": { "group": "", "version": "v1", "kind": "Pod" },
            "resource": { "group": "", "version": "v1", "resource": "pods" },
            "name": "web",
            "namespace": "shop",
            "operation": "CREATE",
            "userInfo": { "username": "deployer" },
            "object": {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": { "name": "web", "namespace": "shop" },
                "spec": { "containers": [{ "name": "web", "image": image }] },
            },
        },
    })
}

fn body(image: &str) -> String {
    review(image).to_string()
}

fn plain(flags: &[&str]) -> Server {
    Server::start(BINARY, flags)
}

/// A server with a certificate of this authority, in whose folder the files are.
fn secure(authority: &Authority, flags: &[&str]) -> Server {
    authority.install(&authority.issue());
    let (cert, key) = (authority.path("tls.crt"), authority.path("tls.key"));
    Server::start(BINARY, &[&["--tls-cert", &cert, "--tls-key", &key], flags].concat())
}
