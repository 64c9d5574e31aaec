//! The flags of `manifests`, and the names that follow from them.

use std::path::PathBuf;

use celadmit::host::is_dns_label;
use celadmit::pod_security::Standard;
use celadmit_kube::host::DEFAULT_NAME;
use hyper::Uri;
use hyper::http::uri::Authority;
use serde_json::{Value, json};

/// Under a reserved domain, so that nobody can publish an image that a forgotten flag would run.
pub(super) const PLACEHOLDER_IMAGE: &str = "registry.invalid/celadmit:unset";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The name of the objects, and of the webhook for the bindings that it takes from the cluster
    #[arg(long, default_value = DEFAULT_NAME, value_parser = service_name)]
    pub(super) name: String,
    /// Where it runs. The webhook never sees this namespace, which is printed only if its name starts with `celadmit`
    #[arg(long, default_value = "celadmit-system", value_parser = label)]
    pub(super) namespace: String,
    /// An image whose entry point is this binary, as `celadmit build --image` writes
    #[arg(long, default_value = PLACEHOLDER_IMAGE, value_parser = image, conflicts_with = "url")]
    pub(super) image: String,
    /// How many Pods answer
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "url")]
    pub(super) replicas: u16,
    #[command(flatten)]
    pub(super) memory: crate::memory::Arguments,
    /// Where the serving certificate comes from
    #[arg(long, value_enum, default_value = "generated")]
    pub(super) certificates: Issuer,
    /// Trust this CA and print no Secret, since it exists already. Use it to update a live install
    #[arg(long, value_name = "FILE", conflicts_with = "certificates")]
    pub(super) ca_bundle: Option<PathBuf>,
    /// Register a webhook that runs outside the cluster, and print no Deployment
    #[arg(long, value_name = "https://HOST:PORT", value_parser = origin)]
    pub(super) url: Option<Authority>,
    /// How long the API server waits for an answer
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u8).range(1..=30))]
    pub(super) timeout: u8,
    /// Judge kube-system too. While the webhook is down, the cluster may then be unable to repair itself
    #[arg(long)]
    pub(super) include_kube_system: bool,
    /// Judge Leases too. While the webhook is down, nodes and leaders then lose theirs
    #[arg(long)]
    pub(super) include_leases: bool,
    /// Leave out a further namespace (repeatable)
    #[arg(long, value_name = "NAMESPACE", value_parser = label)]
    pub(super) exclude_namespace: Vec<String>,
    /// Apply Pod Security by namespaces' labels. With a level, also enforce that everywhere, on workloads as on Pods
    #[arg(long, value_name = "LEVEL[:VERSION]")]
    pub(super) pod_security: Option<Option<Standard>>,
    /// Apply Pod Security with the defaults and exemptions of an AdmissionConfiguration or PodSecurityConfiguration
    #[arg(long, value_name = "FILE")]
    pub(super) admission_config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) rego: super::rego::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Issuer {
    /// A new CA and certificate, printed in a Secret
    Generated,
    /// cert-manager, which must be installed
    CertManager,
}

impl Arguments {
    pub(super) fn labels(&self) -> Value {
        json!({ "app.kubernetes.io/name": "celadmit", "app.kubernetes.io/instance": self.name })
    }

    /// The metadata of an object in the webhook's namespace.
    pub(super) fn metadata(&self, name: &str) -> Value {
        json!({ "name": name, "namespace": self.namespace, "labels": self.labels() })
    }

    /// The Secret that holds the serving certificate.
    pub(super) fn secret(&self) -> String {
        format!("{}-tls", self.name)
    }

    /// The ConfigMap that holds Pod Security's configuration.
    pub(super) fn config_map(&self) -> String {
        format!("{}-pod-security", self.name)
    }

    /// The name or address that the API server expects in the certificate.
    pub(super) fn host(&self) -> String {
        match &self.url {
            Some(url) => url.host().trim_matches(['[', ']']).into(),
            None => format!("{}.{}.svc", self.name, self.namespace),
        }
    }
}

fn label(text: &str) -> Result<String, &'static str> {
    is_dns_label(text)
        .then(|| text.into())
        .ok_or("use at most 63 lower-case letters, digits and `-`, with no `-` at either end")
}

fn service_name(text: &str) -> Result<String, &'static str> {
    if text.starts_with(char::is_numeric) { Err("it names a Service, so start it with a letter") } else { label(text) }
}

fn image(text: &str) -> Result<String, &'static str> {
    let is_plausible = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
    is_plausible.then(|| text.into()).ok_or("give an image such as example.com/policies:1")
}

fn origin(text: &str) -> Result<Authority, &'static str> {
    const FORM: &str = "give https://HOST or https://HOST:PORT, with no user, path or query";
    let url: Uri = text.parse().map_err(|_| FORM)?;
    let is_bare = url.scheme_str() == Some("https") && url.path() == "/" && !text.contains(['?', '#', '@']);
    let is_whole = |authority: &&Authority| {
        !authority.host().is_empty() && (authority.port_u16().is_some() || authority.as_str() == authority.host())
    };
    url.authority().filter(is_whole).filter(|_| is_bare).cloned().ok_or(FORM)
}
