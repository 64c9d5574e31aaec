//! A server that reads each body whole and returns the answer prepared for it.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use rustls::ServerConfig;
use rustls::crypto::ring::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use crate::{Exchange, Failure};

/// A review's first bytes hold its uid. Hashing all of it would slow the floor.
const OPENING: usize = 128;

type Answers = HashMap<Bytes, Bytes>;

pub fn run(port: u16, exchanges: Vec<Exchange>, certificate: &str, key: &str) -> Result<(), Failure> {
    let answers = Box::leak(Box::new(
        exchanges.into_iter().map(|exchange| (opening(&exchange.review), exchange.answer)).collect(),
    ));
    let mut config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![CertificateDer::from_pem_file(certificate)?], PrivateKeyDer::from_pem_file(key)?)?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let acceptor: TlsAcceptor = Arc::new(config).into();
    Runtime::new()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        loop {
            tokio::spawn(converse(listener.accept().await?.0, acceptor.clone(), answers));
        }
    })
}

fn opening(review: &Bytes) -> Bytes {
    review.slice(..review.len().min(OPENING))
}

async fn converse(stream: TcpStream, acceptor: TlsAcceptor, answers: &'static Answers) -> Result<(), Failure> {
    stream.set_nodelay(true)?;
    let stream = acceptor.accept(stream).await?;
    Builder::new(TokioExecutor::new())
        .serve_connection(TokioIo::new(stream), service_fn(|request| answer(request, answers)))
        .await
}

async fn answer(request: Request<Incoming>, answers: &Answers) -> Result<Response<Full<Bytes>>, Failure> {
    let review = request.into_body().collect().await?.to_bytes();
    let answer = answers.get(&opening(&review)).ok_or("no answer is prepared for this review")?;
    Ok(Response::builder().header(CONTENT_TYPE, "application/json").body(Full::new(answer.clone()))?)
}
