//! Pod Security's three metrics, with the names and labels that the API server gives them.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use celadmit::host::RequestInfo;
use celadmit::host::pod_security::Event;
use celadmit::pod_security::{Level, Standard};
use celadmit::{Decision, PolicySet};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

use super::metrics::{Labels, add};

/// A request can name any other.
const SUBRESOURCES: [&str; 3] = ["", "ephemeralcontainers", "resize"];

pub(super) struct PodSecurity {
    evaluations: Family<Labels, Counter>,
    exemptions: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    /// The minor version of Kubernetes that the binary is for.
    newest: u32,
    /// Spares a request the making of labels.
    known: RwLock<HashMap<Series, Counter>>,
}

/// Each part has few values, whatever requests say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Series {
    event: Event,
    operation: &'static str,
    resource: &'static str,
    subresource: &'static str,
}

impl PodSecurity {
    pub(super) fn new(registry: &mut Registry, policies: &PolicySet) -> Self {
        let minor = policies.program().minor;
        PodSecurity {
            evaluations: add(registry, "pod_security_evaluations", "Checks of a pod against a Pod Security level"),
            exemptions: add(registry, "pod_security_exemptions", "Requests that are exempt from Pod Security"),
            errors: add(registry, "pod_security_errors", "Namespaces that had bad labels or could not be read"),
            newest: minor.into(),
            known: RwLock::default(),
        }
    }

    pub(super) fn count(&self, decision: &Decision<'_>) {
        for &event in decision.pod_security().events {
            let Some(subject) = decision.request_info() else { return };
            let series = self.series(event, &subject);
            if let Some(counter) = self.known.read().unwrap_or_else(PoisonError::into_inner).get(&series) {
                counter.inc();
                continue;
            }
            let counter = self.counter(series);
            counter.inc();
            self.known.write().unwrap_or_else(PoisonError::into_inner).insert(series, counter);
        }
    }

    fn series(&self, mut event: Event, subject: &RequestInfo<'_>) -> Series {
        if let Event::Evaluation { standard, .. } = &mut event {
            if standard.level() == Level::Privileged {
                *standard = Level::Privileged.into();
            } else if self.is_future(*standard) {
                *standard = standard.level().at(u32::MAX);
            }
        }
        Series {
            event,
            // Pod Security sees no other operation.
            operation: if subject.operation == "CREATE" { "create" } else { "update" },
            resource: match subject.resource {
                "pods" => "pod",
                "namespaces" => "namespace",
                _ => "controller",
            },
            subresource: SUBRESOURCES.into_iter().find(|name| *name == subject.subresource).unwrap_or("(other)"),
        }
    }

    fn is_future(&self, standard: Standard) -> bool {
        standard.minor() > Some(self.newest.into())
    }

    #[cold]
    fn counter(&self, Series { event, operation, resource, subresource }: Series) -> Counter {
        let (family, mut labels) = match event {
            Event::Evaluation { mode, standard, allowed } => {
                let version = match standard.minor() {
                    None => "latest".into(),
                    Some(_) if self.is_future(standard) => "future".into(),
                    Some(minor) => format!("v1.{minor}"),
                };
                let labels = vec![
                    ("decision", if allowed { "allow" } else { "deny" }.into()),
                    ("mode", mode.as_str().into()),
                    ("policy_level", standard.level().as_str().into()),
                    ("policy_version", version),
                ];
                (&self.evaluations, labels)
            }
            Event::Exemption => (&self.exemptions, Vec::new()),
            Event::Error { fatal } => (&self.errors, vec![("fatal", fatal.to_string())]),
        };
        labels.push(("request_operation", operation.into()));
        labels.push(("resource", resource.into()));
        labels.push(("subresource", subresource.into()));
        family.get_or_create_owned(&labels)
    }
}
