//! Counts violations by policy, binding and action. A request can have dozens, so a known series is found with no
//! lock or allocation, and mostly with no search.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use arc_swap::ArcSwap;
use celadmit::{Action, Violation};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;

/// Bindings come and go with the cluster. Past this many series, new ones are counted under [`OTHER`].
const MOST_SERIES: usize = 2000;
const OTHER: &str = "(other)";
/// A prime, so that addresses spread over all of them.
const HINTS: usize = 1021;

type Labels = [(&'static str, String); 3];
type Key<'a> = (&'a str, &'a str, &'static str);

#[derive(Default)]
pub(super) struct ViolationCounts {
    pub(super) all: Family<Labels, Counter>,
    pub(super) errors: Family<Labels, Counter>,
    /// In the order of [`search`].
    known: ArcSwap<Vec<Arc<Series>>>,
    hints: Hints,
}

/// Where in `known` a series was last found, by the addresses of its names. These change only with the cluster's state.
struct Hints([AtomicU16; HINTS]);

impl Default for Hints {
    fn default() -> Self {
        Hints([const { AtomicU16::new(0) }; HINTS])
    }
}

impl Hints {
    fn find<'k>(&self, known: &'k [Arc<Series>], key: Key<'_>) -> Option<&'k Arc<Series>> {
        let hint = &self.0[(key.1.as_ptr().addr() ^ key.2.as_ptr().addr()) % HINTS];
        known.get(usize::from(hint.load(Relaxed))).filter(|series| series.key() == key).or_else(|| {
            let place = search(known, key).ok()?;
            hint.store(u16::try_from(place).unwrap_or_default(), Relaxed);
            known.get(place)
        })
    }
}

struct Series {
    policy: String,
    binding: String,
    action: &'static str,
    all: Counter,
    errors: Counter,
}

impl ViolationCounts {
    pub(super) fn count(&self, violations: &[Violation<'_>]) {
        self.count_each(violations.iter().map(|of| (of.policy, of.binding, of.action, of.is_error)));
    }

    /// Each is a policy, a binding, an action, and whether evaluation failed.
    pub(super) fn count_each<'a>(&self, violations: impl Iterator<Item = (&'a str, Option<&'a str>, Action, bool)>) {
        let mut known = self.known.load();
        for (policy, binding, action, is_error) in violations {
            let key = (policy, binding.unwrap_or_default(), action.as_str());
            if let Some(series) = self.hints.find(&known, key) {
                series.count(is_error);
                continue;
            }
            let key = if known.len() < MOST_SERIES { key } else { (key.0, OTHER, key.2) };
            match self.hints.find(&known, key) {
                Some(series) => series.count(is_error),
                None => {
                    self.add(key).count(is_error);
                    known = self.known.load();
                }
            }
        }
    }

    #[cold]
    fn add(&self, key @ (policy, binding, action): Key<'_>) -> Arc<Series> {
        let labels = [("policy", escape(policy)), ("binding", escape(binding)), ("action", action.into())];
        let series = Arc::new(Series {
            policy: policy.into(),
            binding: binding.into(),
            action,
            all: self.all.get_or_create_owned(&labels),
            errors: self.errors.get_or_create_owned(&labels),
        });
        self.known.rcu(|known| {
            let mut known = known.to_vec();
            if let Err(place) = search(&known, key) {
                known.insert(place, series.clone());
            }
            known
        });
        series
    }
}

impl Series {
    fn key(&self) -> Key<'_> {
        (&self.policy, &self.binding, self.action)
    }

    fn count(&self, is_error: bool) {
        self.all.inc();
        if is_error {
            self.errors.inc();
        }
    }
}

/// Lengths come first in the order, since names tend to share a long prefix.
fn search(known: &[Arc<Series>], key: Key<'_>) -> Result<usize, usize> {
    known.binary_search_by(|of| of.binding.len().cmp(&key.1.len()).then_with(|| of.key().cmp(&key)))
}

/// prometheus-client writes a label's value as it is.
fn escape(value: &str) -> String {
    value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
