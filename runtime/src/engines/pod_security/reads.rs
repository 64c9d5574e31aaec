//! The resources that carry a pod, and what is read of them. A field that a check reads must be kept here.

use crate::decoding::{Reads, parts};

/// A resource whose objects hold a pod or its template.
#[derive(Debug)]
pub struct PodResource {
    /// Its API group.
    pub group: &'static str,
    /// Its name.
    pub resource: &'static str,
    pub(super) path: &'static [&'static str],
    reads: &'static Reads,
}

macro_rules! each {
    ($reads:expr) => {
        Reads::Parts(&[], Some(const { &$reads }))
    };
}

const SURFACE: Reads = Reads::SURFACE;
const HANDLER: Reads = parts!("httpGet": parts!("host": SURFACE), "tcpSocket": parts!("host": SURFACE));
const PROFILE: Reads = parts!("type": SURFACE);
/// The `securityContext` of a pod or a container.
const SECURITY: Reads = parts!(
    "allowPrivilegeEscalation": SURFACE,
    "appArmorProfile": PROFILE,
    "capabilities": parts!("add": each!(SURFACE), "drop": each!(SURFACE)),
    "privileged": SURFACE,
    "procMount": SURFACE,
    "runAsNonRoot": SURFACE,
    "runAsUser": SURFACE,
    "seLinuxOptions": parts!("role": SURFACE, "type": SURFACE, "user": SURFACE),
    "seccompProfile": PROFILE,
    "sysctls": each!(parts!("name": SURFACE)),
    "windowsOptions": parts!("hostProcess": SURFACE),
);
const CONTAINERS: Reads = each!(parts!(
    "name": SURFACE,
    "image": SURFACE,
    "securityContext": SECURITY,
    "ports": each!(parts!("hostPort": SURFACE)),
    "livenessProbe": HANDLER,
    "readinessProbe": HANDLER,
    "startupProbe": HANDLER,
    "lifecycle": parts!("postStart": HANDLER, "preStop": HANDLER),
));
const SPEC: Reads = parts!(
    "hostNetwork": SURFACE,
    "hostPID": SURFACE,
    "hostIPC": SURFACE,
    "hostUsers": SURFACE,
    "runtimeClassName": SURFACE,
    "os": parts!("name": SURFACE),
    "securityContext": SECURITY,
    "volumes": each!(each!(SURFACE)),
    "initContainers": CONTAINERS,
    "containers": CONTAINERS,
    "ephemeralContainers": CONTAINERS,
);
const POD: Reads = parts!("metadata": parts!("annotations": Reads::Whole), "spec": SPEC);
const WORKLOAD: Reads = parts!("spec": parts!("template": POD));

const IMAGES: Reads = each!(parts!("name": SURFACE, "image": SURFACE));
/// Of the pod that an update replaces.
static OLD_POD: Reads =
    parts!("spec": parts!("initContainers": IMAGES, "containers": IMAGES, "ephemeralContainers": IMAGES));
/// Of a pod that exists, beyond what the checks read.
static OWNERS: Reads =
    parts!("metadata": parts!("ownerReferences": each!(parts!("controller": SURFACE, "uid": SURFACE))));

const IN_WORKLOAD: &[&str] = &["spec", "template"];
const IN_TEMPLATE: &[&str] = &["template"];
const IN_CRON_JOB: &[&str] = &["spec", "jobTemplate", "spec", "template"];
/// The carriers' paths, each once.
pub(super) const PLACES: [&[&str]; 4] = [&[], IN_WORKLOAD, IN_TEMPLATE, IN_CRON_JOB];

const fn workload(group: &'static str, resource: &'static str) -> PodResource {
    PodResource { group, resource, path: IN_WORKLOAD, reads: &WORKLOAD }
}

/// Pods, and then the eight kinds with a pod template.
pub static POD_RESOURCES: [PodResource; 9] = [
    PodResource { group: "", resource: "pods", path: &[], reads: &POD },
    workload("apps", "deployments"),
    workload("apps", "daemonsets"),
    workload("apps", "replicasets"),
    workload("apps", "statefulsets"),
    workload("batch", "jobs"),
    workload("", "replicationcontrollers"),
    PodResource { group: "", resource: "podtemplates", path: IN_TEMPLATE, reads: &parts!("template": POD) },
    PodResource {
        group: "batch",
        resource: "cronjobs",
        path: IN_CRON_JOB,
        reads: &parts!("spec": parts!("jobTemplate": WORKLOAD)),
    },
];

impl PodResource {
    pub(super) fn of(group: &str, resource: &str) -> Option<&'static PodResource> {
        POD_RESOURCES.iter().find(|carrier| carrier.resource == resource && carrier.group == group)
    }

    pub(super) fn is_pod(&self) -> bool {
        self.path.is_empty()
    }

    /// What is read of a request's object and old object.
    pub(super) fn reads(&self) -> [&'static Reads; 2] {
        [self.reads, if self.is_pod() { &OLD_POD } else { &SURFACE }]
    }
}

/// What is kept of a pod in cluster state.
pub(super) fn of_existing_pod() -> [&'static Reads; 2] {
    [&POD, &OWNERS]
}

/// What is read of a value that may be a spec or any carrier.
pub(super) fn of_anything() -> Vec<&'static Reads> {
    POD_RESOURCES.iter().map(|carrier| carrier.reads).chain([&SPEC]).collect()
}
