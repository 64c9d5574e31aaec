//! Which certificates of an API server are trusted. The server here refuses every request, in words that show it was
//! reached.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use rcgen::ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};
use rcgen::{BasicConstraints, CertificateParams, IsCa, Issuer, KeyPair, date_time_ymd};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use crate::BINARY;
use crate::authority::Identity;

const REACHED: &str = "reached with the token";

fn params(edit: fn(&mut CertificateParams)) -> CertificateParams {
    let mut params = CertificateParams::new(["127.0.0.1".to_owned(), "api.example.com".to_owned()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    edit(&mut params);
    params
}

fn self_signed(edit: fn(&mut CertificateParams)) -> Identity {
    let key = KeyPair::generate().unwrap();
    Identity { certificate: params(edit).self_signed(&key).unwrap(), key }
}

/// What `audit` says of a server with this identity.
fn audit(served: &Identity, trusted: &Identity, name: Option<&str>) -> String {
    #[allow(deprecated, reason = "the client uses ring too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let key = provider.key_provider.load_private_key(PrivateKeyDer::Pkcs8(served.key.serialize_der().into())).unwrap();
    let pair = SingleCertAndKey::from(CertifiedKey::new(vec![served.certificate.der().clone()], key));
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = Arc::new(builder.with_no_client_auth().with_cert_resolver(Arc::new(pair)));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            let head = BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            if head.filter(|line| line == "authorization: Bearer the-token").count() == 1 {
                let status = json!({"code": 403, "message": REACHED}).to_string();
                let head = format!("HTTP/1.1 403 \r\nconnection: close\r\ncontent-length: {}", status.len());
                let _ = write!(stream, "{head}\r\n\r\n{status}");
            }
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let (ca, kubeconfig) = (folder.path().join("ca.crt"), folder.path().join("kubeconfig"));
    std::fs::write(&ca, trusted.certificate.pem()).unwrap();
    let settings = json!({
        "current-context": "a",
        "clusters": [{"name": "a", "cluster": {"server": server, "certificate-authority": ca, "tls-server-name": name}}],
        "users": [{"name": "a", "user": {"token": "the-token"}}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
    });
    std::fs::write(&kubeconfig, settings.to_string()).unwrap();
    let mut command = Command::new(BINARY);
    command.args(["audit", "--kubeconfig"]).arg(kubeconfig).env_remove("HTTPS_PROXY").env_remove("https_proxy");
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[test]
fn a_certificate_that_is_itself_trusted_still_needs_its_name_dates_and_purpose() {
    type Edit = fn(&mut CertificateParams);
    let cases: [(Edit, Option<&str>, &str); 9] = [
        (|_| {}, None, REACHED),
        (|_| {}, Some("api.example.com"), REACHED),
        (|params| params.is_ca = IsCa::NoCa, None, REACHED),
        (|params| params.extended_key_usages = vec![ClientAuth, ServerAuth], None, REACHED),
        (|params| params.extended_key_usages = vec![ClientAuth], None, "extended key usage serverAuth"),
        (|params| params.not_after = date_time_ymd(2001, 1, 1), None, "has expired: renew it"),
        (|params| params.not_before = date_time_ymd(3001, 1, 1), None, "is not valid yet"),
        (|_| {}, Some("other.example.com"), "tls-server-name"),
        (|params| params.subject_alt_names.clear(), None, "subjectAltNames"),
    ];
    for (edit, name, expected) in cases {
        let identity = self_signed(edit);
        let said = audit(&identity, &identity, name);
        assert!(said.contains(expected), "{expected}: {said}");
    }
}

#[test]
fn any_other_certificate_needs_a_trusted_issuer_and_its_own_key() {
    let trusted = self_signed(|_| {});
    let issued = |edit| {
        let key = KeyPair::generate().unwrap();
        let issuer = Issuer::new(params(|_| {}), &trusted.key);
        Identity { certificate: params(edit).signed_by(&key, &issuer).unwrap(), key }
    };
    let copied = Identity { certificate: trusted.certificate.clone(), key: KeyPair::generate().unwrap() };
    for (served, expected) in [
        (issued(|params| params.is_ca = IsCa::NoCa), REACHED),
        (issued(|_| {}), "is a CA's"),
        (self_signed(|_| {}), "is a CA's"),
        (self_signed(|params| params.is_ca = IsCa::NoCa), "set the kubeconfig's certificate-authority"),
        (copied, "is not signed by a trusted CA"),
    ] {
        let said = audit(&served, &trusted, None);
        assert!(said.contains(expected), "{expected}: {said}");
    }
}
