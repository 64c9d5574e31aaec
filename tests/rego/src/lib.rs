//! Recorded and random Rego, in both back ends, for the tests beside it.

// Generated code raises no lint and allows none.
#![forbid(dead_code, unused_must_use, unused_variables, clippy::unwrap_used)]
#![deny(unused, nonstandard_style, rust_2018_idioms, unreachable_pub, unused_qualifications)]

mod case;

pub use case::{Case, recorded};
use celadmit::host::Detail;
use celadmit::{Error, MemoryCluster, PolicySet, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

/// The forms of each set that [`sets`] gives.
pub const FORMS: [&str; 3] = ["whole", "planned", "direct"];

/// The sets that hold the templates `caseN` and `randomN`: compiled without read plans, compiled, and loaded.
pub fn sets() -> Vec<[PolicySet; 3]> {
    let compiled: Vec<PolicySet> = include!(concat!(env!("OUT_DIR"), "/sets.rs"));
    let forms = |(number, set): (usize, PolicySet)| {
        [set.keeping_everything(), set, load(Input::Path(format!("{}/set{number}.yaml", env!("OUT_DIR")).into()))]
    };
    compiled.into_iter().enumerate().map(forms).collect()
}

/// A set from the direct back end.
///
/// # Panics
///
/// If the input has errors.
pub fn load(input: Input) -> PolicySet {
    let (report, set) = driver::load(&[input], &Options { allow: vec!["all".into()], ..Options::default() });
    assert!(set.is_some(), "{:?}", report.diagnostics);
    set.unwrap_or_else(PolicySet::empty)
}

/// A cluster with these objects and one constraint, so that no other's reads can hide a gap in its read plan.
///
/// # Errors
///
/// If the cluster refuses an object.
pub fn cluster(set: &PolicySet, kind: &str, parameters: &Value, objects: &[Value]) -> Result<MemoryCluster, Error> {
    let constraint = json!({
        "apiVersion": "constraints.gatekeeper.sh/v1beta1",
        "kind": kind,
        "metadata": {"name": "only"},
        "spec": {"parameters": parameters},
    });
    let mut cluster = set.cluster();
    for object in objects.iter().chain([&constraint]) {
        cluster.apply(object)?;
    }
    Ok(cluster)
}

/// The sorted messages for an AdmissionRequest, or else the text of its evaluation error. It asks for evidence,
/// which must change no answer.
///
/// # Errors
///
/// If the request is malformed.
pub fn answer(set: &PolicySet, cluster: &MemoryCluster, request: &Value) -> Result<Value, Error> {
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
    let mut scratch = Scratch::new();
    let decision = set.evaluator(cluster).explained(Detail::Fields).review(review.as_bytes(), &mut scratch)?;
    let mut messages = Vec::new();
    for violation in decision.violations() {
        if violation.is_error && !decision.allowed() {
            return Ok(violation.message.into());
        }
        messages.push(violation.message);
    }
    messages.sort_unstable();
    Ok(messages.into())
}
