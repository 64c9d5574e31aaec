//! The admission plugin for pods and their templates: exemptions, the three modes, and audit annotations.

use std::time::Instant;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::modes::Modes;
use super::pod::{LISTS, Pod};
use super::reads::{POD_RESOURCES, PodResource, of_existing_pod};
use super::{Configuration, Details, Event, Finding, Level, Mode, NAME, Report, Standard, Violation, checks};
use crate::decoding::RequestReads;
use crate::engines::{Engine, Evaluation, Recorder, RouteKey, Wording};
use crate::languages::cel::go_quote::Quoted;
use crate::state::{Cluster, Retention};
use crate::values::{Action, Admission, Error, Lookup, Need, Operation, Reason, Value};

/// These cannot change a pod's spec. Any other may, also one that Kubernetes adds later.
const IGNORED: [&str; 8] = ["attach", "binding", "eviction", "exec", "log", "portforward", "proxy", "status"];

/// Reports are built outside the arena. They take at most so many times the request and its decoded form.
const MEMORY_FACTOR: usize = 8;
const ENFORCED_KEY: &str = "pod-security.kubernetes.io/enforce-policy";
const AUDITED_KEY: &str = "pod-security.kubernetes.io/audit-violations";
const EXEMPT_KEY: &str = "pod-security.kubernetes.io/exempt";
const ERROR_KEY: &str = "pod-security.kubernetes.io/error";

/// A configuration in a cluster of some version.
#[derive(Clone, Debug)]
pub(crate) struct Plugin {
    pub configuration: Configuration,
    /// The cluster's minor version, which `latest` and all later versions mean.
    pub newest: u32,
}

/// One request in the plugin.
pub(super) struct Visit<'v, 'a> {
    pub plugin: &'v Plugin,
    pub admission: &'a Admission<'a>,
    pub cluster: &'a dyn Cluster,
    pub deadline: Option<Instant>,
    pub arena: &'a Bump,
    recorder: &'v mut Recorder<'a>,
    events: Vec<'a, Event>,
    findings: Vec<'a, Finding<'a>>,
    denied: bool,
}

impl Engine for Plugin {
    type Route = ();
    type Details<'a> = Details<'a>;

    fn resources(&self) -> std::vec::Vec<RouteKey> {
        POD_RESOURCES.iter().map(|carrier| (carrier.resource, carrier.group)).collect()
    }

    fn route(&self, (resource, group): RouteKey, wants: &mut RequestReads) {
        if let Some(carrier) = PodResource::of(group, resource) {
            wants.add(carrier.reads(), self.configuration.reads_user());
        }
    }

    fn retain(&self, retention: &mut Retention) {
        retention.pods = Some(of_existing_pod());
    }

    fn admit<'a>(&self, (): &(), evaluation: &mut Evaluation<'a>) -> Result<Option<&'a Details<'a>>, Error> {
        let (admission, cluster, scratch) = (evaluation.admission, evaluation.cluster, evaluation.cx.scratch);
        let carrier = PodResource::of(admission.resource.group, admission.resource.name);
        if carrier.is_some() && !scratch.fits(evaluation.footprint.saturating_mul(MEMORY_FACTOR)) {
            return Err(scratch.error());
        } else if !evaluation.answers_for(admission.resource) || evaluation.require_chosen(NAME, None, false).is_err() {
            return Ok(None);
        }
        let is_seen = match carrier {
            Some(carrier) if carrier.is_pod() => !IGNORED.contains(&admission.subresource),
            _ => admission.subresource.is_empty() && (carrier.is_some() || admission.is_for_namespace()),
        };
        if !is_seen || !matches!(admission.operation, Operation::Create | Operation::Update) {
            return Ok(None);
        }
        let (arena, deadline, recorder) = (&scratch.arena, evaluation.options.deadline, &mut evaluation.recorder);
        let (events, findings) = (Vec::new_in(arena), Vec::new_in(arena));
        let mut visit =
            Visit { plugin: self, admission, cluster, deadline, arena, recorder, events, findings, denied: false };
        match carrier {
            Some(carrier) => visit.carrier(carrier)?,
            None => visit.namespace()?,
        }
        evaluation.skip_reason = visit.denied.then_some("Pod Security denies the request first");
        Ok(Some(
            arena.alloc(Details { events: visit.events.into_bump_slice(), findings: visit.findings.into_bump_slice() }),
        ))
    }
}

impl<'a> Visit<'_, 'a> {
    fn carrier(&mut self, carrier: &PodResource) -> Result<(), Error> {
        let (admission, configuration) = (self.admission, &self.plugin.configuration);
        if self.is_exempt("namespace", &configuration.namespaces, admission.namespace)
            || self.is_exempt("user", &configuration.usernames, admission.user.str_at("username"))
        {
            return Ok(());
        }
        let Some(namespace) = self.own_namespace(carrier)? else { return Ok(()) };
        let modes = Modes::of(namespace, configuration.defaults);
        let labelled = carrier.is_pod().then(|| modes.standard(Mode::Enforce));
        let mut asked =
            [labelled, configuration.floor, Some(modes.standard(Mode::Audit)), Some(modes.standard(Mode::Warn))]
                .into_iter()
                .flatten();
        if modes.mistakes.is_empty() && asked.all(Standard::allows_all) {
            if let Some(standard) = labelled {
                self.recorder.annotate_whole(ENFORCED_KEY, "privileged:latest");
                self.events.push(Event::Evaluation { mode: Mode::Enforce, standard, allowed: true });
            }
            return Ok(());
        }
        let Some(pod) = Pod::at(admission.object, carrier.path, self.arena) else { return Ok(()) };
        if carrier.is_pod() && pod.spec.is_null() {
            return Err(Error::invalid("failed to decode pod: it has no spec"));
        }
        if (carrier.is_pod() && !changes_what_runs(admission))
            || self.is_exempt("runtimeClass", &configuration.runtime_classes, pod.spec.str_at("runtimeClassName"))
        {
            return Ok(());
        }
        if !modes.mistakes.is_empty() {
            self.recorder
                .annotate_whole(ERROR_KEY, self.print(format_args!("Failed to parse policy: {}", modes.complaint())));
            self.events.push(Event::Error { fatal: false });
        }
        self.judge(&pod, &modes, [labelled, configuration.floor]);
        Ok(())
    }

    fn is_exempt(&mut self, what: &'static str, exempt: &[String], name: &str) -> bool {
        let is_exempt = exempt.iter().any(|listed| listed == name);
        if is_exempt {
            self.recorder.annotate_whole(EXEMPT_KEY, what);
            self.events.push(Event::Exemption);
        }
        is_exempt
    }

    /// `None` if it cannot be read, which denies a pod and lets a template pass.
    fn own_namespace(&mut self, carrier: &PodResource) -> Result<Option<&'a Value<'a>>, Error> {
        let name = Quoted(self.admission.namespace);
        let why = match self.cluster.namespace(name.0) {
            Lookup::Found(namespace) => return Ok(Some(namespace.value())),
            Lookup::Pending => return Err(Error::pending(Need::Namespace(name.0.into()))),
            Lookup::Absent => format!("namespaces {name} not found"),
            Lookup::Failed(why) => why,
        };
        let mut message = self.print(format_args!("failed to lookup namespace {name}"));
        if carrier.is_pod() || self.plugin.configuration.floor.is_some() {
            message = self.print(format_args!("Internal error occurred: {message}"));
            self.tell(Action::Deny, Reason::InternalError, message);
        }
        self.recorder.annotate_whole(ERROR_KEY, self.print(format_args!("{message}: {why}")));
        self.events.push(Event::Error { fatal: true });
        Ok(None)
    }

    fn judge(&mut self, pod: &Pod<'a>, modes: &Modes<'a>, enforced: [Option<Standard>; 2]) {
        let mut last = Report { standard: Standard::default(), violations: std::vec::Vec::new() };
        let mut apply = |visit: &mut Self, mode, standard| {
            // The modes often agree.
            if last.standard != standard {
                last = checks::run(pod, standard, visit.plugin.newest);
            }
            if mode == Mode::Enforce || !last.allowed() {
                visit.events.push(Event::Evaluation { mode, standard, allowed: last.allowed() });
            }
            if !last.allowed() {
                visit.fail(mode, &last);
            }
        };
        let mut told = None;
        for standard in enforced.into_iter().flatten() {
            if !self.denied {
                apply(self, Mode::Enforce, standard);
                told = told.filter(|first: &Standard| !self.denied && first.level >= standard.level).or(Some(standard));
            }
        }
        if let Some(standard) = told {
            let name = match (standard.level, standard.minor) {
                (Level::Baseline, None) => "baseline:latest",
                (Level::Restricted, None) => "restricted:latest",
                _ => self.print(format_args!("{standard}")),
            };
            self.recorder.annotate_whole(ENFORCED_KEY, name);
        }
        apply(self, Mode::Audit, modes.standard(Mode::Audit));
        if !self.denied {
            apply(self, Mode::Warn, modes.standard(Mode::Warn));
        }
    }

    #[cold]
    fn fail(&mut self, mode: Mode, report: &Report) {
        let (action, verb) = match mode {
            Mode::Enforce => (Action::Deny, "violates"),
            Mode::Audit => (Action::Audit, "would violate"),
            Mode::Warn => (Action::Warn, "would violate"),
        };
        let message = self.print(format_args!("{verb} {}", report.listing(report.violations())));
        self.tell(action, Reason::Forbidden, message);
        self.recorder.locate_last((None, self.print(format_args!("{}", report.fields()))));
        if mode == Mode::Audit {
            self.recorder.annotate_whole(AUDITED_KEY, message);
        }
        for violation @ Violation { fields, .. } in report.violations() {
            self.point(action, format_args!("{verb} {}", report.listing(std::slice::from_ref(violation))), fields);
        }
    }

    pub(super) fn tell(&mut self, action: Action, reason: Reason, message: &'a str) {
        self.denied |= action == Action::Deny;
        self.recorder.add(Wording::Bare, NAME, None, (action, reason), message, reason == Reason::InternalError);
    }

    /// Notes the fields that a part of the last violation is about.
    pub(super) fn point(&mut self, action: Action, message: std::fmt::Arguments<'_>, fields: &[String]) {
        if self.recorder.tracing {
            let arena = self.arena;
            let fields = arena.alloc_slice_fill_iter(fields.iter().map(|field| &*arena.alloc_str(field)));
            self.findings.push(Finding { action, message: self.print(message), fields });
        }
    }

    pub(super) fn print(&self, text: std::fmt::Arguments<'_>) -> &'a str {
        text.as_str().unwrap_or_else(|| bumpalo::format!(in self.arena, "{}", text).into_bump_str())
    }
}

/// Whether a pod is new, gains a container or changes an image. Other updates pass, so that a pod which a tightened label
/// would refuse can still lose its finalizers.
fn changes_what_runs(admission: &Admission<'_>) -> bool {
    let (new, old) = (admission.object.at("spec"), admission.old_object.at("spec"));
    let is_unchanged = |list| {
        let (new, old) = (new.at(list).items(), old.at(list).items());
        let by_name = list == "ephemeralContainers";
        (by_name || new.len() == old.len())
            && new.iter().enumerate().all(|(position, container)| {
                let namesake = |other: &&Value<'_>| other.str_at("name") == container.str_at("name");
                let before = if by_name { old.iter().find(namesake) } else { old.get(position) };
                before.is_some_and(|before| before.str_at("image") == container.str_at("image"))
            })
    };
    admission.operation == Operation::Create || old.is_null() || !LISTS.into_iter().all(is_unchanged)
}
