//! Times a restricted check from bytes against skipping the same bytes.
//!
//! Standard input has an AdmissionReview on each line, which creates a passing Pod in the namespace `restricted`.

#[allow(dead_code, reason = "only allocations are counted here")]
#[path = "../../table/src/heap.rs"]
mod heap;
#[path = "../../src/timing.rs"]
mod timing;

use std::error::Error;
use std::hint::black_box;

use celadmit::pod_security::{self, Configuration, Level};
use celadmit::{Decision, MemoryCluster, PolicySet, Scratch};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

const ROUNDS: usize = 2000;
/// An arena keeps only its largest block, so it takes a few requests to settle.
const WARM_UP: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let reviews: Vec<_> = std::io::stdin().lines().collect::<Result<_, _>>()?;
    let pods: Vec<_> = (reviews.iter())
        .map(|review: &String| serde_json::from_str(review).map(|all: Value| all["request"]["object"].to_string()))
        .collect::<Result<_, _>>()?;
    let policies: PolicySet = PolicySet::empty().with_pod_security(Configuration::default());
    let mut cluster: MemoryCluster = policies.cluster();
    let metadata: Value = json!({"name": "restricted", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}});
    cluster.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))?;
    let (mut scratch, mut response): (Scratch, Vec<u8>) = (Scratch::new(), Vec::new());

    for (review, pod) in reviews.iter().zip(&pods) {
        let decision: Decision<'_> = policies.evaluator(&cluster).review(review.as_bytes(), &mut scratch)?;
        let was_judged: bool = decision.audit_annotations().any(|(_, told): (&str, &str)| told == "restricted:latest");
        if !(was_judged && decision.allowed() && pod_security::check_json(pod.as_bytes(), Level::Restricted)?.allowed())
        {
            return Err(format!("this pod did not pass a restricted check: {pod}").into());
        }
    }

    let mut answer = || {
        for review in &reviews {
            response.clear();
            let decision = policies.evaluator(&cluster).review(black_box(review.as_bytes()), &mut scratch);
            black_box(decision.map(|decision| decision.write_review(&mut response)).is_ok());
        }
    };
    let mut check = || {
        for pod in &pods {
            let report = pod_security::check_json(black_box(pod.as_bytes()), Level::Restricted);
            black_box(report.is_ok());
        }
    };
    for _ in 0..WARM_UP {
        answer();
        check();
    }
    let allocations = heap::usage(&mut answer).allocations + heap::usage(&mut check).allocations;
    let seconds = timing::fastest(ROUNDS, &mut [&mut answer, &mut || skip(&reviews), &mut check, &mut || skip(&pods)]);
    let bytes = pods.iter().map(String::len).sum::<usize>().checked_div(pods.len()).ok_or("no pod was given")?;
    let mut figures = json!({"pods": pods.len(), "pod_bytes": bytes, "allocations": allocations});
    for (name, seconds) in ["review_us", "review_skip_us", "check_us", "check_skip_us"].into_iter().zip(seconds) {
        figures[name] = json!(seconds * 1e6 / pods.len() as f64);
    }
    println!("{figures}");
    Ok(())
}

fn skip(documents: &[String]) {
    for document in documents {
        black_box(serde_json::from_slice::<IgnoredAny>(black_box(document.as_bytes())).is_ok());
    }
}
