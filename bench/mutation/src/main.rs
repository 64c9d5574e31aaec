//! Times mutation and `IgnoredAny` on the same reviews. Standard input has them, as `driver/mutation.py` writes them.

use std::error::Error;
use std::hint::black_box;
use std::io::{read_to_string, stdin};
use std::time::Instant;

use celadmit::Scratch;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

const ROUNDS: usize = 500;

#[derive(Deserialize)]
struct Work {
    cluster: Vec<Value>,
    reviews: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let work: Work = serde_json::from_str(&read_to_string(stdin())?)?;
    let policies = celadmit::include_policies!();
    let (mut cluster, mut scratch, mut answer) = (policies.cluster(), Scratch::new(), Vec::new());
    for object in &work.cluster {
        cluster.apply(object)?;
    }
    let evaluator = policies.evaluator(&cluster);

    let mut objects = Vec::new();
    for review in &work.reviews {
        objects.push(evaluator.mutate_review(review.as_bytes(), &mut scratch)?.object::<Value>()?);
    }

    let (mut ours, mut skip) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        for review in &work.reviews {
            answer.clear();
            evaluator.mutate_review(black_box(review.as_bytes()), &mut scratch)?.write_review(&mut answer);
            black_box(&answer);
        }
        let middle = Instant::now();
        for review in &work.reviews {
            serde_json::from_slice::<IgnoredAny>(black_box(review.as_bytes()))?;
        }
        (ours, skip) = (ours.min((middle - start).as_secs_f64()), skip.min(middle.elapsed().as_secs_f64()));
    }
    let each = |seconds| seconds * 1e6 / work.reviews.len() as f64;
    println!("{}", json!({"celadmit_us": each(ours), "skip_us": each(skip), "objects": objects}));
    Ok(())
}
