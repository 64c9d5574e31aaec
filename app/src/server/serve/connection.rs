//! Serves one connection, and closes it when it is slow, idle or no longer wanted.

use std::convert::Infallible;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::{Duration, Instant};

use celadmit_kube::host::HttpResponse;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper::{Request, Version};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::peers::{Peer, RequestGuard};
use super::{Phase, Server, routes, tls};

/// How often a connection's state is looked at, which spares each request a timer.
const TICK: Duration = Duration::from_millis(250);
/// How long a client has to take its last answer and go.
const FAREWELL: Duration = Duration::from_secs(5);
const LINGER: Duration = Duration::from_secs(1);
/// Bounds the headers, and what HTTP/1 buffers for a connection.
const BUFFER_BYTES: u16 = u16::MAX;
const STREAMS: u32 = 250;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Http1,
    Http2,
}

pub(super) async fn serve(server: &'static Server, peer: Arc<Peer>, mut socket: TcpStream) {
    // It fails only on a socket that is already dead, as the first read will tell.
    let _ = socket.set_nodelay(true);
    if let Some(tls) = &server.tls {
        let handshake = (timeout(server.limits.read_timeout, tls.acceptor().accept(&mut socket)).await)
            .unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
        let stream = match handshake {
            Ok(stream) => stream,
            Err(cause) => {
                server.metrics.failed_handshakes.inc();
                return tracing::debug!(peer = %peer.address, %cause, "a TLS handshake failed");
            }
        };
        let session = stream.get_ref().1;
        if !tls.checks_clients() || session.peer_certificates().is_some() {
            peer.trust();
        }
        let is_http2 = session.alpn_protocol() == Some(tls::HTTP2);
        speak(server, &peer, stream, if is_http2 { Protocol::Http2 } else { Protocol::Http1 }).await;
    } else {
        peer.trust();
        speak(server, &peer, &mut socket, Protocol::Http1).await;
    }
    let _ = timeout(LINGER, discard(&socket)).await;
}

async fn speak(server: &'static Server, peer: &Arc<Peer>, io: impl AsyncRead + AsyncWrite + Unpin, protocol: Protocol) {
    let service = service_fn(|request| answer(server, peer.begin(), request));
    let io = TokioIo::new(io);
    match protocol {
        Protocol::Http1 => {
            // hyper's own timeout on headers also runs between requests, where it would race the API server's reuse.
            let connection = http1::Builder::new()
                .header_read_timeout(None)
                .max_buf_size(BUFFER_BYTES.into())
                .serve_connection(io, service);
            supervise(server, peer, protocol, pin!(connection), http1::Connection::graceful_shutdown).await;
        }
        Protocol::Http2 => {
            let connection = http2::Builder::new(TokioExecutor::new())
                .max_concurrent_streams(STREAMS)
                .max_header_list_size(BUFFER_BYTES.into())
                .serve_connection(io, service);
            supervise(server, peer, protocol, pin!(connection), http2::Connection::graceful_shutdown).await;
        }
    }
}

async fn answer(
    server: &'static Server,
    busy: RequestGuard,
    request: Request<Incoming>,
) -> Result<HttpResponse, Infallible> {
    let is_http1 = request.version() < Version::HTTP_2;
    let mut reply = routes::respond(server, &busy.0, request).await;
    if is_http1 && (server.phase() != Phase::Serving || busy.0.is_leaving()) {
        reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    Ok(reply)
}

/// Drives a connection to its end, which `close` brings about gracefully.
async fn supervise<C: Future>(
    server: &Server,
    peer: &Peer,
    protocol: Protocol,
    mut connection: Pin<&mut C>,
    close: fn(Pin<&mut C>),
) {
    let began = Instant::now();
    let mut closed: Option<Instant> = None;
    loop {
        tokio::select! {
            biased;
            _ = connection.as_mut() => return,
            () = sleep(TICK) => {}
        }
        match closed {
            Some(at) if at.elapsed().min(peer.idle()) >= FAREWELL => return,
            None if !peer.has_asked() && began.elapsed() >= server.limits.read_timeout => return,
            None if should_close(server, peer, protocol) => {
                close(connection.as_mut());
                closed = Some(Instant::now());
            }
            _ => {}
        }
    }
}

/// GOAWAY loses no request. Closing an idle HTTP/1 connection loses one that is on its way, so that waits as long as it
/// can for an answer to carry `Connection: close`.
fn should_close(server: &Server, peer: &Peer, protocol: Protocol) -> bool {
    let phase = server.phase();
    let unwanted = phase != Phase::Serving || peer.is_leaving();
    (protocol == Protocol::Http2 && unwanted && peer.has_asked())
        || peer.idle() >= if phase == Phase::Draining { 2 * TICK } else { server.limits.idle_timeout }
}

/// Reads to the end. Closing a socket with unread bytes resets it, and the client may then never see why it was refused.
async fn discard(socket: &TcpStream) {
    while socket.readable().await.is_ok() {
        match socket.try_read(&mut [0; 8192]) {
            Ok(1..) => tokio::task::yield_now().await,
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => return,
        }
    }
}
