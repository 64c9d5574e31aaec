//! The Prometheus metrics. No request can add label values without bound.

use std::time::Duration;

use celadmit::PolicySet;
use celadmit_kube::host::{HttpResponse, OUTCOMES, RequestOutcome, reply, text_reply};
use hyper::StatusCode;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

use super::Server;
use super::pod_security::PodSecurity;
use super::violations::ViolationCounts;

const SECONDS: [f64; 16] =
    [0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

pub(super) type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    registry: Registry,
    /// Of all that is not for a handler or the mutating policies.
    pub(super) requests: Requests,
    /// `None` with no mutating policy.
    pub(super) mutation: Option<Mutation>,
    pub(super) violations: ViolationCounts,
    /// `None` unless it is applied.
    pub(super) pod_security: Option<PodSecurity>,
    pub(super) reloads: Counter,
    pub(super) failed_reloads: Counter,
    pub(super) failed_accepts: Counter,
    pub(super) failed_handshakes: Counter,
    pub(super) evictions: Counter,
    pub(super) dropped_events: Counter,
    pub(super) dropped_decisions: Counter,
    handler_outcomes: Family<Labels, Counter>,
    handler_latency: Family<Labels, Histogram>,
    ready: Gauge,
    connections: Gauge,
    in_flight: Gauge,
    objects: Family<Labels, Gauge>,
    connected: Family<Labels, Gauge>,
}

/// The metrics of the mutating policies.
pub(super) struct Mutation {
    pub(super) requests: Requests,
    #[cfg_attr(not(feature = "mutation"), expect(dead_code, reason = "nothing patches"))]
    pub(super) patches: Counter,
    duplicates: Gauge,
}

impl Mutation {
    fn new(registry: &mut Registry) -> Self {
        let latency = histogram();
        registry.register("mutation_duration_seconds", "Time from headers to a patch or a denial", latency.clone());
        Mutation {
            requests: Requests::new(
                &add(registry, "mutation_requests", "Requests for mutating policies"),
                &[],
                latency,
            ),
            patches: add(registry, "mutation_patches", "Answers of mutating policies that changed the object"),
            duplicates: add(registry, "duplicate_policies", "Mutating policies that the cluster holds too"),
        }
    }
}

/// The requests of one stage's policies or of one handler.
pub(super) struct Requests {
    outcomes: [Counter; OUTCOMES.len()],
    latency: Histogram,
}

impl Requests {
    fn new(outcomes: &Family<Labels, Counter>, labels: &[(&'static str, String)], latency: Histogram) -> Self {
        let counter = |(_, label, ..): (RequestOutcome, &str, StatusCode, &str)| {
            outcomes.get_or_create_owned(&[labels, &[("outcome", label.into())]].concat())
        };
        Requests { outcomes: OUTCOMES.map(counter), latency }
    }

    pub(super) fn count(&self, outcome: RequestOutcome, took: Duration) {
        if let Some(counter) = self.outcomes.get(outcome as usize) {
            counter.inc();
        }
        // Quick refusals would make an overloaded server look fast.
        if outcome.is_verdict() || outcome == RequestOutcome::TimedOut {
            self.latency.observe(took.as_secs_f64());
        }
    }
}

impl Metrics {
    pub(super) fn new(policies: &PolicySet) -> Self {
        let mut registry = Registry::default();
        let pod_security = policies.pod_security().is_some().then(|| PodSecurity::new(&mut registry, policies));
        let all = registry.sub_registry_with_prefix("celadmit");
        let violations = ViolationCounts::default();
        all.register("violations", "Violations of policies", violations.all.clone());
        all.register("evaluation_errors", "Violations in which evaluation failed", violations.errors.clone());
        let outcomes = add(all, "requests", "Requests, but for mutating policies, handlers and probes");
        let latency = histogram();
        all.register("request_duration_seconds", "Time from headers to verdict", latency.clone());
        let handler_latency: Family<Labels, Histogram> = Family::new_with_constructor(histogram);
        all.register("handler_duration_seconds", "Time from headers to a handler's verdict", handler_latency.clone());
        let reloads: Family<Labels, Counter> = add(all, "certificate_reloads", "Changes of the TLS files");
        let dropped: Family<Labels, Counter> = add(all, "log_lines_dropped", "Log lines that were not read in time");
        Metrics {
            requests: Requests::new(&outcomes, &[], latency),
            mutation: policies.has_mutations().then(|| Mutation::new(all)),
            violations,
            pod_security,
            reloads: reloads.get_or_create_owned(&label("result", "success")),
            failed_reloads: reloads.get_or_create_owned(&label("result", "failure")),
            failed_accepts: add(all, "accept_errors", "Failures to accept a connection"),
            failed_handshakes: add(all, "tls_handshake_errors", "TLS handshakes that failed or timed out"),
            evictions: add(all, "connections_evicted", "Connections that were closed to make way for new ones"),
            dropped_events: dropped.get_or_create_owned(&label("log", "server")),
            dropped_decisions: dropped.get_or_create_owned(&label("log", "decision")),
            handler_outcomes: add(all, "handler_requests", "Requests for handlers"),
            handler_latency,
            ready: add(all, "ready", "Whether /readyz passes"),
            connections: add(all, "connections", "Open connections"),
            in_flight: add(all, "requests_in_flight", "Reviews that are being read or decided"),
            objects: add(all, "watched_objects", "Objects held of a watched kind"),
            connected: add(all, "watch_connected", "Whether the watch of a kind is working"),
            registry,
        }
    }

    pub(super) fn of_handler(&self, name: &str) -> Requests {
        let labels = label("handler", name);
        Requests::new(&self.handler_outcomes, &labels, self.handler_latency.get_or_create_owned(&labels))
    }
}

/// Answers `/metrics`.
pub(super) fn report(server: &Server) -> HttpResponse {
    let metrics = &server.metrics;
    let number = |count| i64::try_from(count).unwrap_or(i64::MAX);
    metrics.ready.set(server.readiness().is_ok().into());
    metrics.connections.set(number(server.peers.count()));
    metrics.in_flight.set(number(server.requests.used()));
    if let Some(mutation) = &metrics.mutation {
        mutation.duplicates.set(number(server.live.duplicates()));
    }
    for source in server.live.sources() {
        let labels = label("kind", &source.kind);
        metrics.objects.get_or_create(&labels).set(number(source.objects));
        metrics.connected.get_or_create(&labels).set(source.connected.into());
    }
    let mut text = String::new();
    match encode(&mut text, &metrics.registry) {
        Ok(()) => reply(StatusCode::OK, "application/openmetrics-text; version=1.0.0; charset=utf-8", text.into()),
        Err(_) => text_reply(StatusCode::INTERNAL_SERVER_ERROR, "the metrics could not be written"),
    }
}

pub(super) fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn label(name: &'static str, value: &str) -> Labels {
    vec![(name, value.into())]
}

fn histogram() -> Histogram {
    Histogram::new(SECONDS)
}
