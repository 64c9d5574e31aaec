//! Pod Security admission, with Kubernetes' own messages.
//!
//! [`check`] holds one pod against one standard. [`PolicySet::with_pod_security`](crate::PolicySet::with_pod_security)
//! does all that the API server's plugin does, from namespace labels and a [`Configuration`].
//!
//! ```
//! use celadmit::pod_security::{self, Level};
//!
//! let spec = serde_json::json!({"hostPID": true, "containers": [{"name": "app"}]});
//! let report = pod_security::check(&spec, Level::Baseline.at(34))?;
//! assert_eq!(report.to_string(), r#"violates PodSecurity "baseline:v1.34": host namespaces (hostPID=true)"#);
//! assert_eq!(report.violations()[0].fields, ["hostPID"]);
//! # Ok::<(), celadmit::Error>(())
//! ```

mod admit;
mod checks;
mod configuration;
pub(crate) mod details;
mod existing;
mod modes;
mod namespace;
mod offenders;
mod pod;
pub(crate) mod reads;
mod report;
mod standard;

use std::cell::RefCell;
use std::sync::LazyLock;

use bumpalo::Bump;
use serde::Serialize;

use self::details::{Details, Event, Finding, Mode};
use self::pod::Pod;
use crate::decoding::{Plan, decode_planned, serialize};
use crate::values::{Error, Value};

pub(crate) use self::admit::Plugin;
pub use self::configuration::Configuration;
pub use self::report::{Report, Violation};
pub use self::standard::{Level, Standard};

/// What a decision's violations give as their `policy`. No policy can have this name.
pub const NAME: &str = "PodSecurity";

/// What one large pod may leave behind for later ones.
const RETAINED: usize = 1 << 20;

static PLAN: LazyLock<Plan> = LazyLock::new(|| Plan::union(&reads::of_anything()));

thread_local! {
    static ARENA: RefCell<Bump> = RefCell::new(Bump::new());
}

/// Checks a `Pod`, `PodSpec` or `PodTemplateSpec`, or the template of a workload such as a `Deployment`.
///
/// It takes k8s-openapi's structs, or anything that serializes as they do. The value is judged as it is, without the API
/// server's defaults. `latest` is the newest version that this release knows.
///
/// # Errors
///
/// If the value cannot be serialized, or has `containers` in none or several of the places where these kinds have them.
pub fn check(pod: &impl Serialize, standard: impl Into<Standard>) -> Result<Report, Error> {
    in_arena(|arena| judge(&serialize(pod, arena, &PLAN)?, standard.into(), arena))
}

/// Like [`check`], for JSON.
///
/// # Errors
///
/// As for [`check`], and if the JSON is malformed.
pub fn check_json(pod: &[u8], standard: impl Into<Standard>) -> Result<Report, Error> {
    in_arena(|arena| judge(&decode_planned(pod, arena, &PLAN)?, standard.into(), arena))
}

fn judge<'a>(value: &Value<'a>, standard: Standard, arena: &'a Bump) -> Result<Report, Error> {
    let pod = Pod::anywhere_in(arena.alloc(*value), arena)
        .map_err(|why| Error::invalid(format!("the value is no pod, pod spec or workload: {why}")))?;
    Ok(checks::run(&pod, standard, u32::MAX))
}

/// Lends the thread's arena, so that a pod that passes costs no allocation.
fn in_arena<T>(work: impl FnOnce(&Bump) -> T) -> T {
    // It is taken out, since a `Serialize` may itself check a pod.
    let mut arena = ARENA.try_with(RefCell::take).unwrap_or_default();
    let result = work(&arena);
    if arena.allocated_bytes() <= RETAINED {
        arena.reset();
        let _ = ARENA.try_with(|kept| kept.replace(arena));
    }
    result
}
