//! The `serve` command: a webhook that answers an API server's AdmissionReviews.

mod arguments;
mod connection;
mod decisions;
mod listener;
mod logs;
mod metrics;
#[cfg_attr(not(feature = "mutation"), path = "without_mutation.rs")]
mod mutation;
mod peers;
mod pod_security;
mod routes;
mod tls;
mod verdict;
mod violations;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::{io, thread};

use celadmit::PolicySet;
use celadmit_kube::host::{Budget, Decider, Stage};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Builder;

pub(crate) use self::arguments::Arguments;
use self::arguments::Limits;
use self::listener::Stop;
use self::logs::Queue;
use self::metrics::Metrics;
use self::peers::Peers;
use self::tls::Tls;
use self::verdict::HandlerRoute;
use crate::failure::Failure;
use crate::server::handler::Handler;
use crate::server::live;

/// The API server opens a connection for each concurrent request, so they come in bursts.
const BACKLOG: u32 = 1024;

/// What all connections share. It lasts as long as the process.
struct Server {
    live: Decider,
    handlers: Vec<HandlerRoute>,
    tls: Option<Tls>,
    limits: Limits,
    peers: Peers,
    requests: Budget,
    bytes: Budget,
    metrics: Metrics,
    decisions: Option<Queue>,
    phase: AtomicU8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Serving = 0,
    /// Unready, but still accepting.
    Leaving = 1,
    Draining = 2,
}

impl Server {
    fn phase(&self) -> Phase {
        match self.phase.load(Relaxed) {
            0 => Phase::Serving,
            1 => Phase::Leaving,
            _ => Phase::Draining,
        }
    }

    fn enter(&self, phase: Phase) {
        self.phase.store(phase as u8, Relaxed);
    }

    /// The error says why the Service should send nothing here.
    fn readiness(&self) -> Result<(), &'static str> {
        match self.phase() {
            Phase::Serving if self.live.is_synced() => Ok(()),
            Phase::Serving => Err("cluster state is not synced yet"),
            Phase::Leaving | Phase::Draining => Err("shutting down"),
        }
    }
}

pub(crate) fn run(policies: &PolicySet, handlers: &[Handler], arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.live.enforced(policies)?;
    let metrics = Metrics::new(policies);
    let log = logs::start(&arguments.logs, metrics.dropped_events.clone())?;
    let runtime =
        Builder::new_multi_thread().worker_threads(live::workers()).enable_all().build().map_err(Failure::thread)?;
    let served = runtime.block_on(serve(policies, handlers, arguments, metrics));
    // Dropping the runtime would wait for a handler that never returns.
    runtime.shutdown_background();
    log.finish();
    served.map(|()| ExitCode::SUCCESS)
}

async fn serve(
    policies: &PolicySet,
    handlers: &[Handler],
    arguments: &Arguments,
    metrics: Metrics,
) -> Result<(), Failure> {
    let address = arguments.address()?;
    let decisions = || Queue::to(io::stdout(), metrics.dropped_decisions.clone());
    let server = Box::leak(Box::new(Server {
        handlers: verdict::mount(handlers, &metrics),
        tls: Tls::load(arguments)?,
        live: match arguments.standalone {
            true => arguments.live.standalone(policies)?,
            false => arguments.live.connect(policies, &Stage::BOTH).await?,
        },
        limits: arguments.limits,
        peers: Peers::default(),
        requests: Budget::new(arguments.limits.max_requests),
        bytes: Budget::new(arguments.limits.max_buffered_bytes),
        decisions: arguments.logs.decision_log.then(decisions).transpose()?,
        metrics,
        phase: AtomicU8::new(Phase::Serving as u8),
    }));
    if let Some(tls) = &server.tls {
        thread::Builder::new().name("tls".into()).spawn(|| tls.follow(&server.metrics)).map_err(Failure::thread)?;
    }
    let stop = Stop::new().map_err(|cause| Failure::cannot("catch signals", cause))?;
    let (listener, address) = bind(address).map_err(|cause| Failure::cannot(format!("listen on {address}"), cause))?;
    let (tls, pod_security) = (server.tls.is_some(), policies.pod_security().is_some());
    let mutating = Stage::Mutating.policies(policies).iter().filter(|policy| !policy.is_generated()).count();
    let policies = policies.names().len();
    if policies + mutating == 0 && handlers.is_empty() && !pod_security {
        tracing::warn!("every request is allowed: there is no policy, no handler and no --pod-security");
    }
    tracing::info!(%address, tls, policies, mutating, pod_security, handlers = handlers.len(), "listening");
    listener::run(server, listener, stop, arguments.shutdown_grace).await;
    if let Some(log) = &server.decisions {
        log.finish();
    }
    Ok(())
}

/// Also gives the address that was bound, which differs for port 0.
fn bind(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    let bound = socket.local_addr()?;
    Ok((socket.listen(BACKLOG)?, bound))
}
