//! Request bytes to response bytes, against `serde_json` merely skipping the same bytes.

use std::hint::black_box;

use celadmit::Scratch;
use celadmit_bench::timing::fastest;
use celadmit_bench::workload::{Failure, Workload};
use criterion::Criterion;
use serde::de::IgnoredAny;

fn main() -> Result<(), Failure> {
    let Workload { policies, cluster, reviews } = Workload::load()?;
    let (mut scratch, mut response) = (Scratch::new(), Vec::new());
    let mut answer_all = || {
        for review in &reviews {
            response.clear();
            let decision = policies.evaluator(&cluster).review(black_box(review), &mut scratch);
            black_box(decision.map(|decision| decision.write_review(&mut response)).is_ok());
        }
    };
    let mut skip_all = || {
        for review in &reviews {
            black_box(serde_json::from_slice::<IgnoredAny>(black_box(review)).is_ok());
        }
    };

    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("all reviews/celadmit", |bencher| bencher.iter(&mut answer_all));
    criterion.bench_function("all reviews/IgnoredAny", |bencher| bencher.iter(&mut skip_all));

    let seconds = fastest(500, &mut [&mut answer_all, &mut skip_all]);
    let micros = |job| seconds[job] * 1e6 / reviews.len() as f64;
    println!(
        "{} policies, {} reviews: celadmit {:.2} µs a review, IgnoredAny {:.2} µs, ratio {:.2}",
        policies.names().len(),
        reviews.len(),
        micros(0),
        micros(1),
        seconds[0] / seconds[1]
    );
    Ok(())
}
