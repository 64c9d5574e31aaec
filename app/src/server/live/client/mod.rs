//! The connection to the API server.

mod retry;
mod trust;

use std::error::Error;
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_timeout::TimeoutConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder};

pub(super) use self::retry::delay;
pub(crate) use self::retry::retrying;
use self::trust::Verifier;
use super::feed::UNREADABLE;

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
    Ok(retrying(client))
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

/// An error of the client in words, with its causes. It quotes no object.
pub(crate) fn explain(error: &(dyn Error + 'static)) -> String {
    let mut text = String::new();
    for cause in successors(Some(error), |&error| error.source()) {
        if let Some(advice) = trust::advice(cause) {
            return advice;
        }
        match cause.downcast_ref::<kube::Error>() {
            Some(kube::Error::Api(status)) => return format!("{} ({})", status.message.trim_end(), status.code),
            Some(kube::Error::SerdeError(_)) => return UNREADABLE.into(),
            _ if text.contains(&cause.to_string()) => {}
            _ => text.extend([if text.is_empty() { "" } else { ": " }, &cause.to_string()]),
        }
    }
    text
}
