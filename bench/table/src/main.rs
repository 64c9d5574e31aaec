//! Checks celadmit's answers, takes one kind of measurement, and prints it as JSON for `bench/run`.

mod answerer;
mod heap;
mod structs;
mod variants;

use std::hint::black_box;
use std::{env, str};

use celadmit::{Decision, MemoryCluster, Scratch};
use celadmit_bench::timing::fastest;
use celadmit_bench::workload::{Failure, Workload};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::answerer::{Answerer, messages};

const ROUNDS: usize = 300;

fn main() -> Result<(), Failure> {
    let workload = Workload::load()?;
    let arguments: Vec<_> = env::args().skip(1).collect();
    let figures = match arguments.split_first().map(|(verb, rest)| (verb.as_str(), rest)) {
        Some(("speed", [])) => speed(&workload)?,
        Some(("scaling", [])) => scaling(&workload)?,
        Some(("work", [])) => work(&workload)?,
        Some(("subset", policies)) => subset(&workload, policies)?,
        _ => return Err("usage: speed | scaling | work | subset POLICY...".into()),
    };
    println!("{figures}");
    Ok(())
}

/// Microseconds for one review, in each job.
fn micros(reviews: &[Vec<u8>], jobs: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    fastest(ROUNDS, jobs).iter().map(|seconds| seconds * 1e6 / reviews.len() as f64).collect()
}

fn mean_bytes(reviews: &[Vec<u8>]) -> usize {
    reviews.iter().map(Vec::len).sum::<usize>() / reviews.len()
}

fn speed(Workload { policies, cluster, reviews }: &Workload) -> Result<Value, Failure> {
    let evaluator = policies.evaluator(cluster);
    let mut from_bytes = Answerer::new(evaluator, reviews);
    let typed: Vec<_> = reviews.iter().map(|review| structs::read(review)).collect::<Result<_, _>>()?;
    let mut scratch = Scratch::new();
    let expected = from_bytes.messages()?;
    for (n, (object, expected)) in typed.iter().zip(&expected).enumerate() {
        if messages(&object.validate(evaluator, &mut scratch)?) != *expected {
            return Err(format!("review {n} is answered differently as a struct").into());
        }
    }
    let mut from_structs = || {
        for object in &typed {
            black_box(object.validate(evaluator, &mut scratch).as_ref().is_ok_and(Decision::allowed));
        }
    };
    let mut skip = || {
        for review in reviews {
            black_box(serde_json::from_slice::<IgnoredAny>(black_box(review)).is_ok());
        }
    };
    let mut deserialize = || {
        for (object, review) in typed.iter().zip(reviews) {
            object.deserialize_again(review);
        }
    };
    let times = micros(reviews, &mut [&mut || from_bytes.answer_all(), &mut from_structs, &mut skip, &mut deserialize]);
    Ok(json!({
        "policies": policies.names().len(), "reviews": reviews.len(), "review_bytes": mean_bytes(reviews),
        "violations": expected.iter().map(Vec::len).sum::<usize>(),
        "bytes_us": times[0], "struct_us": times[1], "skip_us": times[2], "deserialize_us": times[3],
        "bytes_allocations": heap::usage(|| from_bytes.answer_all()).allocations,
        "struct_allocations": heap::usage(from_structs).allocations,
    }))
}

fn scaling(Workload { policies, cluster, reviews }: &Workload) -> Result<Value, Failure> {
    let documents = variants::documents();
    let crowd = celadmit::include_policies!();
    let crowd_cluster = variants::cluster(&crowd, &documents, |_| 1)?;
    let tenfold = variants::cluster(policies, &documents, |_| 10)?;
    let enlarged: Vec<_> = reviews.iter().map(|review| variants::enlarged(review)).collect::<Result<_, _>>()?;

    let mut base = Answerer::new(policies.evaluator(cluster), reviews);
    let mut crowded = Answerer::new(crowd.evaluator(&crowd_cluster), reviews);
    let mut large = Answerer::new(policies.evaluator(cluster), &enlarged);
    let mut bound = Answerer::new(policies.evaluator(&tenfold), reviews);
    let expected = base.messages()?;
    if crowded.messages()? != expected {
        return Err("policies on other resources changed an answer".into());
    }
    if bound.messages()?.concat().len() != 10 * expected.concat().len() {
        return Err("ten times the bindings did not give ten times the violations".into());
    }
    if large.messages()?.concat().len() < expected.concat().len() {
        return Err("larger objects have fewer violations".into());
    }
    let times = micros(
        reviews,
        &mut [&mut || base.answer_all(), &mut || crowded.answer_all(), &mut || large.answer_all(), &mut || {
            bound.answer_all()
        }],
    );
    Ok(json!({
        "base_us": times[0], "crowded_us": times[1], "large_us": times[2], "bound_us": times[3],
        "base_heap": base.mean_peak_bytes(), "large_heap": large.mean_peak_bytes(),
        "bound_heap": bound.mean_peak_bytes(), "large_review_bytes": mean_bytes(&enlarged),
    }))
}

/// What the peers are given: the reviews, and each policy with its params and its messages for each review.
fn work(Workload { policies, reviews, .. }: &Workload) -> Result<Value, Failure> {
    let documents = variants::documents();
    let mut all = Vec::new();
    for policy in documents.iter().filter(|document| document["kind"] == "ValidatingAdmissionPolicy") {
        let (name, spec) = (&policy["metadata"]["name"], &policy["spec"]);
        let alone = variants::cluster(policies, &documents, |bound| usize::from(name == bound))?;
        all.push(json!({
            "name": name, "spec": spec,
            "params": documents.iter().find(|document: &&Value| document["kind"] == spec["paramKind"]["kind"]),
            "expected": Answerer::new(policies.evaluator(&alone), reviews).messages()?,
        }));
    }
    let reviews: Vec<_> = reviews.iter().map(|review| str::from_utf8(review)).collect::<Result<_, _>>()?;
    Ok(json!({"policies": all, "reviews": reviews}))
}

/// The time for a review with only some policies bound.
fn subset(Workload { policies, reviews, .. }: &Workload, names: &[String]) -> Result<Value, Failure> {
    let copies = |policy: &str| -> usize { names.iter().filter(|name| *name == policy).count() };
    let cluster: MemoryCluster = variants::cluster(policies, &variants::documents(), copies)?;
    let mut answerer = Answerer::new(policies.evaluator(&cluster), reviews);
    Ok(micros(reviews, &mut [&mut || answerer.answer_all()])[0].into())
}
