//! A certificate authority, and clients that trust it.

use std::fs;
use std::io::{BufReader, Write};
use std::net::TcpStream;
use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::client::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::client::{Client, Reply};
use crate::process::{PATIENCE, Server};

pub type Secure = Client<StreamOwned<ClientConnection, TcpStream>>;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

pub struct Identity {
    pub certificate: Certificate,
    pub key: KeyPair,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "test CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = Authority { issuer, folder: TempDir::new().unwrap() };
        authority.write("ca.crt", &authority.issuer.pem());
        authority
    }

    pub fn issue(&self) -> Identity {
        self.issue_until(4000)
    }

    pub fn issue_until(&self, year: i32) -> Identity {
        let mut params = CertificateParams::new(["localhost".to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        let key = KeyPair::generate().unwrap();
        Identity { certificate: params.signed_by(&key, &self.issuer).unwrap(), key }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    /// Replaces a file in one step.
    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path("next"), text).unwrap();
        fs::rename(self.path("next"), self.path(name)).unwrap();
    }

    pub fn install(&self, identity: &Identity) {
        self.write("tls.crt", &identity.certificate.pem());
        self.write("tls.key", &identity.key.serialize_pem());
    }

    fn config(&self, protocol: &str, identity: Option<&Identity>) -> Arc<ClientConfig> {
        let mut roots = RootCertStore::empty();
        roots.add(self.issuer.der().clone()).unwrap();
        #[allow(deprecated, reason = "the server uses ring too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let builder = builder.with_root_certificates(roots);
        let mut config = match identity {
            None => builder.with_no_client_auth(),
            Some(Identity { certificate, key }) => builder
                .with_client_auth_cert(
                    vec![certificate.der().clone()],
                    PrivateKeyDer::Pkcs8(key.serialize_der().into()),
                )
                .unwrap(),
        };
        config.alpn_protocols = vec![protocol.into()];
        Arc::new(config)
    }

    pub fn http1(&self, server: &Server, identity: Option<&Identity>) -> Secure {
        let session = ClientConnection::new(self.config("http/1.1", identity), "localhost".try_into().unwrap());
        Client(BufReader::new(StreamOwned::new(session.unwrap(), server.socket())))
    }

    /// An HTTP/2 connection with one request whose body never comes.
    pub fn stalled_http2(&self, server: &Server, path: &str) -> StreamOwned<ClientConnection, TcpStream> {
        let session = ClientConnection::new(self.config("h2", None), "localhost".try_into().unwrap());
        let mut stream = StreamOwned::new(session.unwrap(), server.socket());
        let mut headers = Vec::new();
        for (name, value) in
            [(":method", "POST"), (":scheme", "https"), (":path", path), ("content-type", "application/json")]
        {
            headers.extend([&[0, name.len() as u8], name.as_bytes(), &[value.len() as u8], value.as_bytes()].concat());
        }
        let (settings, head) = ([0, 0, 0, 4, 0, 0, 0, 0, 0], [0, 0, headers.len() as u8, 1, 4, 0, 0, 0, 1]);
        stream.write_all(&[&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &settings, &head, &headers].concat()).unwrap();
        stream.flush().unwrap();
        stream
    }

    pub fn http2(&self, server: &Server) -> Http2 {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let sender = runtime.block_on(async {
            let socket = tokio::net::TcpStream::connect(server.address).await.unwrap();
            let connector = tokio_rustls::TlsConnector::from(self.config("h2", None));
            let stream = connector.connect("localhost".try_into().unwrap(), socket).await.unwrap();
            assert_eq!(stream.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
            let (sender, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await.unwrap();
            tokio::spawn(connection);
            sender
        });
        Http2 { sender, runtime }
    }
}

/// One connection, which threads can share.
pub struct Http2 {
    pub sender: http2::SendRequest<Full<Bytes>>,
    runtime: Runtime,
}

impl Http2 {
    pub fn post(&self, path: &str, body: &str) -> Reply {
        let request =
            hyper::Request::post(format!("https://localhost{path}")).header("content-type", "application/json");
        let exchange = async {
            let sent = self.sender.clone().send_request(request.body(body.to_owned().into()).unwrap());
            let (head, body) = sent.await.unwrap().into_parts();
            let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
            Reply { status: head.status.as_u16(), head: format!("{:?}", head.headers), body }
        };
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, exchange).await.unwrap() })
    }
}
