//! The resources that carry a pod, and what is read of them. A field that a check reads must be kept here.

use crate::program::Reads;
use crate::value::Field;

/// A resource whose objects hold a pod or its template.
#[derive(Debug)]
pub struct Carrier {
    /// Its API group.
    pub group: &'static str,
    /// Its name.
    pub resource: &'static str,
    pub(super) path: &'static [&'static str],
    reads: &'static Reads,
}

macro_rules! parts {
    ($($name:literal: $reads:expr),* $(,)?) => {
        Reads::Parts(&[$((const { &Field::new($name) }, $reads)),*], None)
    };
}

macro_rules! each {
    ($reads:expr) => {
        Reads::Parts(&[], Some(const { &$reads }))
    };
}

const SURFACE: Reads = Reads::SURFACE;
const HANDLER: Reads = parts!("httpGet": parts!("host": SURFACE), "tcpSocket": parts!("host": SURFACE));
const CONTAINERS: Reads = each!(parts!(
    "name": SURFACE,
    "image": SURFACE,
    "securityContext": Reads::Whole,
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
    "securityContext": Reads::Whole,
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

const fn workload(group: &'static str, resource: &'static str) -> Carrier {
    Carrier { group, resource, path: &["spec", "template"], reads: &WORKLOAD }
}

/// Pods, and then the eight kinds with a pod template.
pub static CARRIERS: [Carrier; 9] = [
    Carrier { group: "", resource: "pods", path: &[], reads: &POD },
    workload("apps", "deployments"),
    workload("apps", "daemonsets"),
    workload("apps", "replicasets"),
    workload("apps", "statefulsets"),
    workload("batch", "jobs"),
    workload("", "replicationcontrollers"),
    Carrier { group: "", resource: "podtemplates", path: &["template"], reads: &parts!("template": POD) },
    Carrier {
        group: "batch",
        resource: "cronjobs",
        path: &["spec", "jobTemplate", "spec", "template"],
        reads: &parts!("spec": parts!("jobTemplate": WORKLOAD)),
    },
];

impl Carrier {
    pub(crate) fn of(group: &str, resource: &str) -> Option<&'static Carrier> {
        CARRIERS.iter().find(|carrier: &&Carrier| carrier.resource == resource && carrier.group == group)
    }

    pub(super) fn is_pod(&self) -> bool {
        self.path.is_empty()
    }

    /// What is read of a request's object and old object.
    pub(crate) fn reads(&self) -> [&'static Reads; 2] {
        [self.reads, if self.is_pod() { &OLD_POD } else { &SURFACE }]
    }
}

/// What is kept of a pod in cluster state.
pub(crate) fn of_existing_pod() -> [&'static Reads; 2] {
    [&POD, &OWNERS]
}

/// What is read of a value that may be a spec or any carrier.
pub(super) fn of_anything() -> Vec<&'static Reads> {
    CARRIERS.iter().map(|carrier: &Carrier| carrier.reads).chain([&SPEC]).collect()
}
