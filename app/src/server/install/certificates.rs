//! The serving certificate, and how the API server comes to trust it.

use std::fs;
use std::net::IpAddr;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use super::arguments::{Arguments, Issuer};
use crate::failure::Failure;

/// All text is PEM.
pub(super) enum Certificates {
    Generated { authority: String, certificate: String, key: String },
    Existing { authority: String },
    CertManager,
}

impl Certificates {
    pub(super) fn of(arguments: &Arguments) -> Result<Self, Failure> {
        match (&arguments.ca_bundle, arguments.certificates) {
            (Some(path), _) => existing(path)
                .map_err(|cause| Failure::cannot(format!("use {} as the CA bundle", path.display()), cause)),
            (None, Issuer::CertManager) => Ok(Self::CertManager),
            (None, Issuer::Generated) => {
                generate(arguments).map_err(|cause| Failure::cannot("generate a certificate", cause))
            }
        }
    }

    /// `clientConfig.caBundle`, unless cert-manager fills it in.
    pub(super) fn bundle(&self) -> Option<String> {
        match self {
            Self::Generated { authority, .. } | Self::Existing { authority } => Some(STANDARD.encode(authority)),
            Self::CertManager => None,
        }
    }

    pub(super) fn objects(&self, arguments: &Arguments) -> Vec<Value> {
        match self {
            Self::Generated { authority, certificate, key } => vec![json!({
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": arguments.metadata(&arguments.secret()),
                "type": "kubernetes.io/tls",
                "data": {
                    "ca.crt": STANDARD.encode(authority),
                    "tls.crt": STANDARD.encode(certificate),
                    "tls.key": STANDARD.encode(key),
                },
            })],
            Self::Existing { .. } => Vec::new(),
            Self::CertManager => requests(arguments),
        }
    }

    pub(super) fn note(&self, arguments: &Arguments) -> Option<String> {
        let (namespace, secret) = (&arguments.namespace, arguments.secret());
        match self {
            Self::Generated { .. } => Some(format!(
                "this output holds a private key, so keep it out of version control. Its CA is new: applied over a \
                 live install, it fails every call until the webhook has the new Secret. To update one, pass \
                 --ca-bundle ca.crt, from: kubectl -n {namespace} get secret {secret} \
                 -o 'jsonpath={{.data.ca\\.crt}}' | base64 -d > ca.crt"
            )),
            Self::Existing { .. } => arguments.url.is_none().then(|| {
                format!("the Secret {namespace}/{secret} must exist, with a certificate for {}", arguments.host())
            }),
            Self::CertManager => (!arguments.exclude_namespace.iter().any(|name| name == "cert-manager"))
                .then(|| "the webhook needs cert-manager, so pass its namespace to --exclude-namespace".into()),
        }
    }
}

fn existing(path: &Path) -> Result<Certificates, Box<dyn std::error::Error>> {
    let authority = fs::read_to_string(path)?;
    if authority.contains("PRIVATE KEY") {
        return Err("it holds a private key, which the webhook configuration would publish".into());
    }
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(authority.as_bytes()) {
        roots.add(certificate?)?;
    }
    if roots.is_empty() { Err("it holds no PEM certificate".into()) } else { Ok(Certificates::Existing { authority }) }
}

/// Nothing would renew these, and an expired one locks the cluster, so they keep rcgen's validity of centuries. The
/// CA's key is dropped, and so signs nothing else.
fn generate(arguments: &Arguments) -> Result<Certificates, rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "celadmit CA");
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let mut leaf = CertificateParams::new([arguments.host()])?;
    leaf.distinguished_name.push(DnType::CommonName, "celadmit webhook");
    leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    leaf.use_authority_key_identifier_extension = true;
    let key = KeyPair::generate()?;
    let certificate = leaf.signed_by(&key, &authority)?.pem();
    Ok(Certificates::Generated { authority: authority.pem(), certificate, key: key.serialize_pem() })
}

/// A CA of its own stands behind the certificate, so that a renewal leaves what the API server trusts as it is.
fn requests(arguments: &Arguments) -> Vec<Value> {
    let object = |kind, name, spec| json!({ "apiVersion": "cert-manager.io/v1", "kind": kind, "metadata": arguments.metadata(name), "spec": spec });
    let (root, authority) = (format!("{}-root", arguments.name), format!("{}-ca", arguments.name));
    let host = arguments.host();
    let names = if host.parse::<IpAddr>().is_ok() { "ipAddresses" } else { "dnsNames" };
    let authority_spec = json!({
        "isCA": true,
        "commonName": "celadmit CA",
        "duration": "87600h",
        "secretName": authority,
        "privateKey": { "algorithm": "ECDSA", "rotationPolicy": "Never" },
        "issuerRef": { "name": root },
    });
    let leaf_spec = json!({
        names: [host],
        "secretName": arguments.secret(),
        "usages": ["digital signature", "server auth"],
        "privateKey": { "algorithm": "ECDSA", "encoding": "PKCS8", "rotationPolicy": "Always" },
        "issuerRef": { "name": authority },
    });
    vec![
        object("Issuer", &root, json!({ "selfSigned": {} })),
        object("Certificate", &authority, authority_spec),
        object("Issuer", &authority, json!({ "ca": { "secretName": authority } })),
        object("Certificate", &arguments.secret(), leaf_spec),
    ]
}
