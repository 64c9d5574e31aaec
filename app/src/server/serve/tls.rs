//! The TLS configuration, kept in step with its files.
//!
//! The files' contents are polled: Kubernetes swaps a symlink, which no watch on a file would see, and times of
//! modification can repeat. Open connections keep the configuration that they began with.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use arc_swap::ArcSwap;
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::ring;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::{CertificateError, RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

use super::Arguments;
use super::metrics::Metrics;
use crate::failure::Failure;

const POLL: Duration = Duration::from_secs(1);
pub(super) const HTTP2: &[u8] = b"h2";

pub(super) struct Tls {
    files: Files<PathBuf>,
    first: Files<Vec<u8>>,
    config: ArcSwap<ServerConfig>,
}

#[derive(Clone, PartialEq)]
struct Files<T> {
    cert: T,
    key: T,
    client_ca: Option<T>,
}

impl Tls {
    pub(super) fn load(arguments: &Arguments) -> Result<Option<Self>, Failure> {
        let Some((cert, key)) = arguments.tls_cert.clone().zip(arguments.tls_key.clone()) else { return Ok(None) };
        let files = Files { cert, key, client_ca: arguments.client_ca.clone() };
        let failure = |cause| Failure::cannot("set up TLS", cause);
        let first = files.read().map_err(failure)?;
        let config = first.config().map_err(|cause| failure(cause.to_string()))?;
        Ok(Some(Tls { files, first, config: ArcSwap::from_pointee(config) }))
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.config.load_full().into()
    }

    pub(super) fn checks_clients(&self) -> bool {
        self.files.client_ca.is_some()
    }

    /// Polls for ever. It has a thread to itself, as a file system can hang.
    pub(super) fn follow(&self, metrics: &Metrics) {
        let mut seen = Ok(self.first.clone());
        loop {
            thread::sleep(POLL);
            let found = self.files.read();
            if found == seen {
                continue;
            }
            seen = found;
            match seen.as_ref().map_err(|cause| cause.as_str().into()).and_then(Files::config) {
                Ok(config) => {
                    self.config.store(Arc::new(config));
                    metrics.reloads.inc();
                    tracing::info!("reloaded the certificate");
                }
                Err(cause) => {
                    metrics.failed_reloads.inc();
                    tracing::warn!(%cause, "cannot reload the certificate; the old one stays in use");
                }
            }
        }
    }
}

impl Files<PathBuf> {
    fn read(&self) -> Result<Files<Vec<u8>>, String> {
        let read = |path: &Path| fs::read(path).map_err(|cause| format!("{}: {cause}", path.display()));
        let client_ca = self.client_ca.as_deref().map(read).transpose()?;
        Ok(Files { cert: read(&self.cert)?, key: read(&self.key)?, client_ca })
    }
}

impl Files<Vec<u8>> {
    fn config(&self) -> Result<ServerConfig, Box<dyn Error>> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only a C compiler")]
        let provider = Arc::new(ring::default_provider());
        let chain = certificates(&self.cert, "--tls-cert")?;
        // The kubelet's probes check no certificate, so the replica would be ready and fail every review.
        if chain.first().is_some_and(has_expired) {
            return Err("the certificate in --tls-cert has expired".into());
        }
        // The parser's own error can quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&self.key).or(Err("--tls-key holds no private key in PEM"))?;
        let clients = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                for root in certificates(pem, "--client-ca")? {
                    roots.add(root).map_err(|cause| format!("--client-ca is unusable: {cause}"))?;
                }
                // The kubelet's probes have no certificate. Admission paths ask for one.
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .allow_unauthenticated()
                    .build()?
            }
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, key)
            .map_err(|cause| format!("--tls-cert and --tls-key are no usable pair: {cause}"))?;
        config.alpn_protocols = vec![HTTP2.into(), b"http/1.1".into()];
        Ok(config)
    }
}

/// Verification looks at the dates before it looks for an issuer, so it needs no root to tell.
fn has_expired(certificate: &CertificateDer<'_>) -> bool {
    let verify =
        |parsed| verify_server_cert_signed_by_trust_anchor(&parsed, &RootCertStore::empty(), &[], UnixTime::now(), &[]);
    matches!(
        ParsedCertificate::try_from(certificate).and_then(verify),
        Err(rustls::Error::InvalidCertificate(CertificateError::Expired | CertificateError::ExpiredContext { .. }))
    )
}

fn certificates(pem: &[u8], flag: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<CertificateDer<'static>>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(format!("{flag} holds no whole certificates in PEM")),
    }
}
