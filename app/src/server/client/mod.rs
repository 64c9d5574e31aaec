//! The connection to the API server.

mod trust;

use std::error::Error;
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use celadmit_kube::host::{Explained, retrying};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_timeout::TimeoutConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder};

use self::trust::Verifier;

pub(super) async fn connect(kubeconfig: Option<&Path>) -> Result<Client, BoxError> {
    let mut config = match kubeconfig {
        None => Config::infer().await?,
        Some(path) => {
            Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &KubeConfigOptions::default()).await?
        }
    };
    config.connect_timeout = Some(Duration::from_secs(5));
    // Longer than a watch lasts.
    config.read_timeout = Some(Duration::from_secs(75));
    // kube's own retries would hide an outage for hours.
    config.default_retry = false;
    let client = match server_name(&config) {
        Some(name) if trust::may_pin(&config, &name) => pinning(config, name)?,
        _ => Client::try_from(config)?,
    };
    Ok(retrying(advising(client)))
}

/// The name that the API server's certificate must have.
fn server_name(config: &Config) -> Option<ServerName<'static>> {
    let name = config.tls_server_name.as_deref().or(config.cluster_url.host())?;
    name.trim_matches(['[', ']']).to_owned().try_into().ok()
}

/// A client that verifies with a [`Verifier`], which kube's own builder has no place for.
fn pinning(config: Config, name: ServerName<'static>) -> Result<Client, BoxError> {
    let mut tls = config.rustls_client_config()?;
    let verifier = Verifier::new(&config, tls.crypto_provider().signature_verification_algorithms);
    tls.dangerous().set_certificate_verifier(Arc::new(verifier));
    let https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    let https = https.with_server_name_resolver(FixedServerNameResolver::new(name)).enable_http1().build();
    let mut connector = TimeoutConnector::new(https);
    connector.set_connect_timeout(config.connect_timeout);
    connector.set_read_timeout(config.read_timeout);
    connector.set_write_timeout(config.write_timeout);
    let mut pool = hyper_util::client::legacy::Builder::new(TokioExecutor::new());
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(pool.pool_timer(TokioTimer::new()).build::<_, Body>(connector));
    Ok(Client::new(service, config.default_namespace))
}

/// The client, with errors that say what to change about a certificate that it refuses.
fn advising(client: Client) -> Client {
    let advised = |error: kube::Error| -> BoxError {
        let advice =
            successors(Some(&error as &(dyn Error + 'static)), |&error| error.source()).find_map(trust::advice);
        advice.map_or_else(|| error.into(), |advice| Explained(advice).into())
    };
    let namespace = client.default_namespace().to_owned();
    let send = move |request| {
        let client = client.clone();
        async move { client.send(request).await.map_err(advised) }
    };
    Client::new(tower::service_fn(send), namespace)
}
