//! The open connections, and which of them makes way when there are too many.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::task::AbortHandle;

/// How long a new connection has to get a verdict before it can be evicted.
const PROBATION: Duration = Duration::from_millis(500);
/// How long a connection that has had one must be idle.
const REST: Duration = Duration::from_secs(1);

/// What is known of one connection.
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    opened: Instant,
    /// Milliseconds from `opened` to the end of the last request.
    last_used: AtomicU64,
    active: AtomicUsize,
    has_asked: AtomicBool,
    trusted: AtomicBool,
    proven: AtomicBool,
    leaving: AtomicBool,
}

/// A request in progress.
pub(super) struct Busy(pub(super) Arc<Peer>);

impl Peer {
    pub(super) fn new(address: SocketAddr) -> Self {
        Peer {
            address,
            opened: Instant::now(),
            last_used: AtomicU64::new(0),
            active: AtomicUsize::new(0),
            has_asked: AtomicBool::new(false),
            trusted: AtomicBool::new(false),
            proven: AtomicBool::new(false),
            leaving: AtomicBool::new(false),
        }
    }

    pub(super) fn begin(self: &Arc<Self>) -> Busy {
        self.active.fetch_add(1, Relaxed);
        self.has_asked.store(true, Relaxed);
        Busy(self.clone())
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
            0 => self.opened.elapsed().saturating_sub(Duration::from_millis(self.last_used.load(Relaxed))),
            _ => Duration::ZERO,
        }
    }

    /// How fit it is to be evicted, if at all: those that never got a verdict go first, then the longest idle.
    fn expendability(&self) -> Option<(bool, Duration)> {
        let (idle, age): (Duration, Duration) = (self.idle(), self.opened.elapsed());
        if self.proven.load(Relaxed) {
            (idle >= REST).then_some((false, idle))
        } else {
            // A review in progress ends by its deadline, and may be the API server's first on this connection.
            let may_be_reviewing: bool = self.is_trusted() && self.active.load(Relaxed) > 0;
            (age >= PROBATION && !may_be_reviewing).then_some((true, age))
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.last_used.store(u64::try_from(self.0.opened.elapsed().as_millis()).unwrap_or(u64::MAX), Relaxed);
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
struct Seat(&'static Peers, u64);

impl Drop for Seat {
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

    pub(super) fn spawn(&'static self, peer: Arc<Peer>, serve: impl Future<Output = ()> + Send + 'static) {
        let number: u64 = self.arrivals.fetch_add(1, Relaxed);
        // The lock is held across the spawn, so that the task cannot end before it is listed.
        let mut open: MutexGuard<'_, BTreeMap<u64, Open>> = self.open();
        let task = async move {
            let _seat: Seat = Seat(self, number);
            serve.await;
        };
        open.insert(number, (peer, tokio::spawn(task).abort_handle()));
    }

    /// Closes the most expendable connection, and says whether there was one. If all are in use, the oldest is asked
    /// to leave after its next answer.
    pub(super) fn evict(&self) -> bool {
        let mut open: MutexGuard<'_, BTreeMap<u64, Open>> = self.open();
        let chosen: Option<((bool, Duration), u64)> =
            open.iter().filter_map(|(number, (peer, _)): (&u64, &Open)| Some((peer.expendability()?, *number))).max();
        if let Some((_, task)) = chosen.and_then(|(_, number): ((bool, Duration), u64)| open.remove(&number)) {
            drop(open);
            task.abort();
            return true;
        }
        if let Some((peer, _)) = open.values().find(|(peer, _): &&Open| !peer.is_leaving()) {
            peer.leaving.store(true, Relaxed);
        }
        false
    }
}
