//! The open connections, and which of them makes way when there are too many.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::task::AbortHandle;

/// How long a new connection has to get a verdict before it can be evicted.
const PROBATION: Duration = Duration::from_millis(500);
/// How long a connection that has had one must be idle, and how long any has to send a body.
const REST: Duration = Duration::from_millis(600);

/// What is known of one connection.
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    opened: Instant,
    /// Milliseconds from `opened` to when a request last began or ended.
    last_used: AtomicU64,
    active: AtomicUsize,
    /// Those of the active requests that have arrived whole, and wait for this server.
    judging: AtomicUsize,
    has_asked: AtomicBool,
    trusted: AtomicBool,
    proven: AtomicBool,
    leaving: AtomicBool,
}

/// A request in progress.
pub(super) struct RequestGuard(pub(super) Arc<Peer>);

/// A review that has arrived whole. Its connection is not evicted.
pub(super) struct ReviewGuard<'a>(&'a Peer);

/// Why a connection may be evicted. The greatest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum EvictionCause {
    Idle,
    StalledInBody,
    NeverJudged,
}

impl Peer {
    pub(super) fn new(address: SocketAddr) -> Self {
        Peer {
            address,
            opened: Instant::now(),
            last_used: AtomicU64::new(0),
            active: AtomicUsize::new(0),
            judging: AtomicUsize::new(0),
            has_asked: AtomicBool::new(false),
            trusted: AtomicBool::new(false),
            proven: AtomicBool::new(false),
            leaving: AtomicBool::new(false),
        }
    }

    pub(super) fn begin(self: &Arc<Self>) -> RequestGuard {
        self.touch();
        self.active.fetch_add(1, Relaxed);
        self.has_asked.store(true, Relaxed);
        RequestGuard(self.clone())
    }

    pub(super) fn judge(&self) -> ReviewGuard<'_> {
        self.judging.fetch_add(1, Relaxed);
        ReviewGuard(self)
    }

    fn is_judging(&self) -> bool {
        self.judging.load(Relaxed) > 0
    }

    fn touch(&self) {
        self.last_used.store(u64::try_from(self.opened.elapsed().as_millis()).unwrap_or(u64::MAX), Relaxed);
    }

    /// The time since a request last began or ended.
    fn quiet(&self) -> Duration {
        self.opened.elapsed().saturating_sub(Duration::from_millis(self.last_used.load(Relaxed)))
    }

    pub(super) fn has_asked(&self) -> bool {
        self.has_asked.load(Relaxed)
    }

    /// Lets it send reviews.
    pub(super) fn trust(&self) {
        self.trusted.store(true, Relaxed);
    }

    pub(super) fn is_trusted(&self) -> bool {
        self.trusted.load(Relaxed)
    }

    /// Notes that it got a verdict, and so may well be the API server.
    pub(super) fn prove(&self) {
        self.proven.store(true, Relaxed);
    }

    /// Whether it should be told to send no more requests.
    pub(super) fn is_leaving(&self) -> bool {
        self.leaving.load(Relaxed)
    }

    /// For how long it has had no request in progress.
    pub(super) fn idle(&self) -> Duration {
        match self.active.load(Relaxed) {
            0 => self.quiet(),
            _ => Duration::ZERO,
        }
    }

    /// Why it may be evicted, if at all, and for how long that has been so.
    fn expendability(&self) -> Option<(EvictionCause, Duration)> {
        let (why, time, patience) = if self.is_judging() {
            return None;
        } else if self.is_trusted() && self.active.load(Relaxed) > 0 {
            (EvictionCause::StalledInBody, self.quiet(), REST)
        } else if self.proven.load(Relaxed) {
            (EvictionCause::Idle, self.quiet(), REST)
        } else {
            (EvictionCause::NeverJudged, self.opened.elapsed(), PROBATION)
        };
        (time >= patience).then_some((why, time))
    }
}

impl Drop for ReviewGuard<'_> {
    fn drop(&mut self) {
        self.0.touch();
        self.0.judging.fetch_sub(1, Relaxed);
    }
}

impl Drop for RequestGuard {
    fn drop(&mut self) {
        self.0.touch();
        self.0.active.fetch_sub(1, Relaxed);
    }
}

/// A connection and its task.
type Open = (Arc<Peer>, AbortHandle);

#[derive(Default)]
pub(super) struct Peers {
    /// In order of arrival.
    open: Mutex<BTreeMap<u64, Open>>,
    arrivals: AtomicU64,
}

/// Strikes a connection off when its task ends, however that comes about.
struct ConnectionGuard(&'static Peers, u64);

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        self.0.open().remove(&self.1);
    }
}

impl Peers {
    fn open(&self) -> MutexGuard<'_, BTreeMap<u64, Open>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn count(&self) -> usize {
        self.open().len()
    }

    /// How many wait for this server's verdict.
    pub(super) fn judging(&self) -> usize {
        self.open().values().filter(|(peer, _)| peer.is_judging()).count()
    }

    pub(super) fn spawn(&'static self, peer: Arc<Peer>, serve: impl Future<Output = ()> + Send + 'static) {
        let number = self.arrivals.fetch_add(1, Relaxed);
        // The lock is held across the spawn, so that the task cannot end before it is listed.
        let mut open = self.open();
        let task = async move {
            let _seat = ConnectionGuard(self, number);
            serve.await;
        };
        open.insert(number, (peer, tokio::spawn(task).abort_handle()));
    }

    /// Closes the most expendable connection, and gives its task. If all are in use, the oldest is asked to leave
    /// after its next answer.
    pub(super) fn evict(&self) -> Option<AbortHandle> {
        let mut open = self.open();
        let chosen = open.iter().filter_map(|(number, (peer, _))| Some((peer.expendability()?, *number))).max();
        if let Some((_, task)) = chosen.and_then(|(_, number)| open.remove(&number)) {
            drop(open);
            task.abort();
            return Some(task);
        }
        if let Some((peer, _)) = open.values().find(|(peer, _)| !peer.is_leaving()) {
            peer.leaving.store(true, Relaxed);
        }
        None
    }
}
