//! An operator for the kind `WebApp`, which also serves its admission webhooks.
//!
//! ```text
//! operator crd                     prints the CustomResourceDefinition
//! operator ADDRESS CERT KEY        runs in the cluster of the kubeconfig, or of the pod
//! ```

mod crd;
mod reconcile;
mod tls;

use kube::{Client, CustomResourceExt};

type Error = Box<dyn std::error::Error + Send + Sync>;

#[tokio::main]
async fn main() -> Result<(), Error> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [command] if command == "crd" => println!("{:#}", serde_json::to_value(crd::WebApp::crd())?),
        [address, certificate, key] => run(tls::Listener::bind(address, certificate, key).await?).await?,
        _ => return Err("usage: operator crd | operator ADDRESS CERT KEY".into()),
    }
    Ok(())
}

async fn run(listener: tls::Listener) -> Result<(), Error> {
    let client = Client::try_default().await?;
    let live = celadmit_kube::Live::start(&celadmit::include_policies!(), client.clone()).await?;
    let routes = axum::Router::new()
        .route("/readyz", axum::routing::get(async || "ok"))
        .route_service("/mutate", live.mutating_service())
        .route_service("/validate", live.validating_service());
    tokio::select! {
        served = axum::serve(listener, routes) => served?,
        () = reconcile::run(reconcile::Context { client, live }) => {}
    }
    Ok(())
}
