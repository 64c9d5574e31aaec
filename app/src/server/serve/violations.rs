//! Counts violations by policy, binding and action. A request can have dozens, so a known series is found with no
//! lock, hash or allocation.

use std::sync::Arc;

use arc_swap::ArcSwap;
use celadmit::Violation;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;

/// Bindings come and go with the cluster. Past this many series, new ones are counted under [`OTHER`].
const MOST_SERIES: usize = 2000;
const OTHER: &str = "(other)";

type Labels = [(&'static str, String); 3];
type Key<'a> = (&'a str, &'a str, &'static str);

#[derive(Default)]
pub(super) struct ViolationCounts {
    pub(super) all: Family<Labels, Counter>,
    pub(super) errors: Family<Labels, Counter>,
    /// In the order of [`search`].
    known: ArcSwap<Vec<Arc<Series>>>,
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
        let mut known = self.known.load();
        for of in violations {
            let key = (of.policy, of.binding.unwrap_or_default(), of.action.as_str());
            if let Some(series) = find(&known, key) {
                series.count(of);
                continue;
            }
            let key = if known.len() < MOST_SERIES { key } else { (key.0, OTHER, key.2) };
            match find(&known, key) {
                Some(series) => series.count(of),
                None => {
                    self.add(key).count(of);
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
    fn count(&self, violation: &Violation<'_>) {
        self.all.inc();
        if violation.is_error {
            self.errors.inc();
        }
    }
}

/// Lengths come first in the order, since names tend to share a long prefix.
fn search(known: &[Arc<Series>], key: Key<'_>) -> Result<usize, usize> {
    known.binary_search_by(|of| {
        (of.binding.len().cmp(&key.1.len()))
            .then_with(|| (of.policy.as_str(), of.binding.as_str(), of.action).cmp(&key))
    })
}

fn find<'k>(known: &'k [Arc<Series>], key: Key<'_>) -> Option<&'k Arc<Series>> {
    known.get(search(known, key).ok()?)
}

/// prometheus-client writes a label's value as it is.
fn escape(value: &str) -> String {
    value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
