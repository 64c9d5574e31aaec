//! Keeps a fixed number of reviews in flight from one thread, checks every answer, and prints the seconds that it took.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Instant;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::{http1, http2};
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue};
use hyper::{Request, Response, Uri};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::crypto::ring::default_provider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio::runtime::Builder;
use tokio::task::JoinSet;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::{Exchange, Failure};

const IN_FLIGHT: usize = 16;

type Body = Full<Bytes>;
type Stream = TokioIo<TlsStream<TcpStream>>;

#[derive(Clone, Copy)]
pub enum Protocol {
    /// A connection for each request in flight.
    Http1,
    /// One connection for all of them.
    Http2,
}

impl Protocol {
    pub fn named(name: &str) -> Option<Protocol> {
        [Protocol::Http1, Protocol::Http2].into_iter().find(|protocol| protocol.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Protocol::Http1 => "http/1.1",
            Protocol::Http2 => "h2",
        }
    }
}

enum Sender {
    Http1(http1::SendRequest<Body>),
    Http2(http2::SendRequest<Body>),
}

impl Sender {
    async fn send(&mut self, mut request: Request<Body>) -> hyper::Result<Response<Incoming>> {
        match self {
            Sender::Http1(sender) => {
                request.headers_mut().insert(HOST, HeaderValue::from_static("127.0.0.1"));
                sender.ready().await?;
                sender.send_request(request).await
            }
            Sender::Http2(sender) => sender.send_request(request).await,
        }
    }

    fn uri(&self) -> Uri {
        Uri::from_static(match self {
            Sender::Http1(_) => "/validate?timeout=10s",
            Sender::Http2(_) => "https://127.0.0.1/validate?timeout=10s",
        })
    }
}

pub fn run(
    port: u16,
    exchanges: Vec<Exchange>,
    certificate: &str,
    protocol: Protocol,
    requests: usize,
) -> Result<(), Failure> {
    let exchanges = exchanges.leak();
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(certificate)?)?;
    let mut config = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.alpn_protocols = vec![protocol.name().into()];
    Builder::new_current_thread().enable_io().build()?.block_on(async {
        let senders = senders(port, &Arc::new(config).into(), protocol).await?;
        let start = Instant::now();
        let mut clients = JoinSet::new();
        for (first, sender) in senders.into_iter().enumerate() {
            clients.spawn(ask(sender, exchanges.iter().cycle().take(requests).skip(first).step_by(IN_FLIGHT)));
        }
        while let Some(outcome) = clients.join_next().await {
            outcome??;
        }
        println!("{}", start.elapsed().as_secs_f64());
        Ok(())
    })
}

async fn senders(port: u16, connector: &TlsConnector, protocol: Protocol) -> Result<Vec<Sender>, Failure> {
    let mut senders = Vec::new();
    match protocol {
        Protocol::Http1 => {
            for _ in 0..IN_FLIGHT {
                let (sender, connection) = http1::handshake(connect(port, connector).await?).await?;
                tokio::spawn(connection);
                senders.push(Sender::Http1(sender));
            }
        }
        Protocol::Http2 => {
            let (sender, connection) = http2::handshake(TokioExecutor::new(), connect(port, connector).await?).await?;
            tokio::spawn(connection);
            senders.resize_with(IN_FLIGHT, || Sender::Http2(sender.clone()));
        }
    }
    Ok(senders)
}

async fn connect(port: u16, connector: &TlsConnector) -> Result<Stream, Failure> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    stream.set_nodelay(true)?;
    Ok(TokioIo::new(connector.connect(Ipv4Addr::LOCALHOST.into(), stream).await?))
}

async fn ask(mut sender: Sender, exchanges: impl Iterator<Item = &Exchange>) -> Result<(), Failure> {
    let uri = sender.uri();
    for exchange in exchanges {
        let request = Request::post(uri.clone())
            .header(CONTENT_TYPE, HeaderValue::from_static("application/json"))
            .body(Full::new(exchange.review.clone()))?;
        let answer = sender.send(request).await?.into_body().collect().await?.to_bytes();
        if answer != exchange.answer {
            return Err(format!("an answer is not the expected one: {}", String::from_utf8_lossy(&answer)).into());
        }
    }
    Ok(())
}
