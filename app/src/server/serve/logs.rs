//! The server's log on standard error, and the queue that keeps a stalled reader from stalling requests.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::failure::Failure;

const QUEUED_BYTES: usize = 1 << 20;
const FLUSH_TIME: Duration = Duration::from_secs(1);
/// Libraries whose events can quote what they were sent.
const SILENCED: [&str; 5] = ["h2", "hyper", "kube", "rustls", "tower"];

#[derive(clap::Args)]
#[group(id = "logs")]
pub(super) struct Arguments {
    /// Write a line of JSON to standard output for each verdict
    #[arg(long)]
    pub(super) decision_log: bool,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "json")]
    log_format: Format,
    /// The least level to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Text,
}

/// Sends events and panics to standard error.
pub(super) fn start(arguments: &Arguments, dropped: Counter) -> Result<Arc<Queue>, Failure> {
    let queue = Arc::new(Queue::to(io::stderr(), dropped)?);
    let layer = match arguments.log_format {
        Format::Json => fmt::layer().json().flatten_event(true).with_target(false).with_writer(queue.clone()).boxed(),
        Format::Text => fmt::layer().with_target(false).with_writer(queue.clone()).boxed(),
    };
    let targets = Targets::new()
        .with_default(arguments.log_level)
        .with_targets(SILENCED.map(|target| (target, LevelFilter::OFF)));
    // A program that has set a subscriber of its own keeps it.
    let _ = tracing_subscriber::registry().with(layer).with(targets).try_init();
    // A panic's message can quote an object, so only its place is told.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(tracing::field::display), "panicked");
    }));
    Ok(queue)
}

/// Lines on their way to a writer. Those that find it full are dropped and counted.
pub(super) struct Queue {
    lines: Sender<Vec<u8>>,
    bytes: Arc<AtomicUsize>,
    dropped: Counter,
}

impl Queue {
    pub(super) fn to(mut out: impl Write + Send + 'static, dropped: Counter) -> Result<Self, Failure> {
        let (lines, received) = mpsc::channel();
        let queue = Queue { lines, bytes: Arc::default(), dropped: dropped.clone() };
        let bytes = queue.bytes.clone();
        let write = move || {
            for line in received {
                if out.write_all(&line).and_then(|()| out.flush()).is_err() {
                    dropped.inc();
                }
                bytes.fetch_sub(line.capacity(), Relaxed);
            }
        };
        thread::Builder::new().name("log".into()).spawn(write).map_err(Failure::thread)?;
        Ok(queue)
    }

    pub(super) fn push(&self, line: Vec<u8>) {
        let size = line.capacity();
        if self.bytes.fetch_add(size, Relaxed) >= QUEUED_BYTES || self.lines.send(line).is_err() {
            self.bytes.fetch_sub(size, Relaxed);
            self.dropped.inc();
        }
    }

    /// Waits a short while for what is queued to be written.
    pub(super) fn finish(&self) {
        let began = Instant::now();
        while self.bytes.load(Relaxed) > 0 && began.elapsed() < FLUSH_TIME {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// The subscriber writes each event in one call.
impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.push(line.to_vec());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
