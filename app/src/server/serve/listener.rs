//! Accepts connections until a signal and its grace period have passed, then waits for them to end.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::net::{TcpListener, TcpStream};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};

use super::peers::Peer;
use super::{Phase, Server, connection};

/// The longest that an API server waits for an answer.
const DRAIN: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(20);
/// For probes, while every other connection waits for a verdict.
const SPARE_CONNECTIONS: usize = 16;

/// The signals that ask the server to stop.
pub(super) struct Stop {
    #[cfg(unix)]
    signals: [Signal; 2],
}

impl Stop {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Stop {
            #[cfg(unix)]
            signals: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?],
        })
    }

    #[cfg(unix)]
    pub(super) async fn asked(&mut self) {
        let [terminate, interrupt] = &mut self.signals;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }

    #[cfg(not(unix))]
    pub(super) async fn asked(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

pub(super) async fn run(server: &'static Server, listener: TcpListener, mut stop: Stop, grace: Duration) {
    let mut leave = pin!(async {
        stop.asked().await;
        server.enter(Phase::Leaving);
        tracing::info!(grace_seconds = grace.as_secs_f64(), "shutting down");
        // A second signal cuts the grace period short.
        let _ = timeout(grace, stop.asked()).await;
    });
    let mut failing = false;
    loop {
        let accepted = tokio::select! {
            biased;
            () = &mut leave => break,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok((socket, address)) => {
                failing = false;
                let ended = tokio::select! {
                    biased;
                    () = make_room(server) => false,
                    () = &mut leave => true,
                };
                open(server, socket, address);
                if ended {
                    break;
                }
            }
            Err(cause) => {
                server.metrics.failed_accepts.inc();
                if cause.kind() == io::ErrorKind::ConnectionAborted {
                    continue;
                }
                if !std::mem::replace(&mut failing, true) {
                    tracing::warn!(%cause, "cannot accept a connection");
                }
                // Most likely the process is out of file descriptors.
                sleep(if evict(server).await { Duration::from_millis(1) } else { PAUSE }).await;
            }
        }
    }
    // Closing the listener would reset the connections that the kernel has already accepted.
    for _ in 0..server.limits.max_connections {
        let Some(Ok((socket, address))) = tokio::task::unconstrained(listener.accept()).now_or_never() else { break };
        open(server, socket, address);
    }
    drop(listener);
    drain(server).await;
}

fn open(server: &'static Server, socket: TcpStream, address: SocketAddr) {
    let peer = Arc::new(Peer::new(address));
    server.peers.spawn(peer.clone(), connection::serve(server, peer, socket));
}

async fn make_room(server: &Server) {
    let limit = server.limits.max_connections;
    while server.peers.count() >= limit {
        if evict(server).await {
            continue;
        } else if server.peers.judging() >= limit && server.peers.count() < limit + SPARE_CONNECTIONS {
            return;
        }
        sleep(PAUSE).await;
    }
}

async fn evict(server: &Server) -> bool {
    let Some(task) = server.peers.evict() else { return false };
    server.metrics.evictions.inc();
    // Until then its request holds a place that the newcomer may need. A handler that blocks can keep it for long.
    let began = Instant::now();
    while !task.is_finished() && began.elapsed() < PAUSE {
        tokio::task::yield_now().await;
    }
    true
}

async fn drain(server: &Server) {
    server.enter(Phase::Draining);
    tracing::info!(connections = server.peers.count(), "draining");
    let began = Instant::now();
    while server.peers.count() > 0 && began.elapsed() < DRAIN {
        sleep(PAUSE).await;
    }
    tracing::info!(abandoned_connections = server.peers.count(), "stopped");
}
