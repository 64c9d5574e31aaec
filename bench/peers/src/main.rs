//! Reads the work from standard input, finds the policies that each peer answers rightly, and times it on those.

mod interpreter;
mod wasm;
mod work;

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::io;
use std::time::Instant;

use serde_json::{Value, json};

use crate::work::{Policy, Work};

type Failure = Box<dyn Error>;

const ROUNDS: usize = 3;

trait Peer {
    /// The messages of the validations that fail, among some policies.
    fn answer(&mut self, review: &str, policies: &[usize]) -> Result<Vec<String>, Failure>;

    /// Housekeeping between reviews, which is not timed.
    fn tidy(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}

fn main() -> Result<(), Failure> {
    let work: Work = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let reviews: Vec<Value> =
        work.reviews.iter().map(|review: &String| serde_json::from_str(review)).collect::<Result<_, _>>()?;
    let trial: Trial<'_> = Trial { work: &work, reviews };
    let interpreter: Value = trial.run(&mut interpreter::Interpreter::new(&work))?;
    let wasm: Value = trial.run(&mut wasm::Wasm::new(&work)?)?;
    println!("{}", json!({"cel with kube-cel": interpreter, "ferricel-core": wasm}));
    Ok(())
}

struct Trial<'w> {
    work: &'w Work,
    reviews: Vec<Value>,
}

impl Trial<'_> {
    fn run(&self, peer: &mut dyn Peer) -> Result<Value, Failure> {
        let (mut right, mut excluded): (Vec<usize>, BTreeMap<&str, String>) = (Vec::new(), BTreeMap::new());
        for (index, policy) in self.work.policies.iter().enumerate() {
            match self.fault(peer, index)? {
                Some(fault) => drop(excluded.insert(&policy.name, fault)),
                None => right.push(index),
            }
        }
        let all: Value = self.time(peer, &right)?;
        right.retain(|&index: &usize| !self.work.policies[index].name.contains("c-0075"));
        Ok(json!({"excluded": excluded, "all": all, "without_regex": self.time(peer, &right)?}))
    }

    /// The first thing that the peer gets wrong about a policy.
    fn fault(&self, peer: &mut dyn Peer, index: usize) -> Result<Option<String>, Failure> {
        let policy: &Policy = &self.work.policies[index];
        for (n, review) in self.work.reviews.iter().enumerate() {
            peer.tidy()?;
            match peer.answer(review, &self.matching(&[index], n)) {
                Ok(messages) if messages == policy.expected[n] => {}
                Ok(messages) => {
                    let (found, wanted): (usize, usize) = (messages.len(), policy.expected[n].len());
                    return Ok(Some(format!("wrong answer to review {n}: {found} messages, {wanted} recorded")));
                }
                Err(error) => return Ok(Some(format!("cannot run: {error}"))),
            }
        }
        Ok(None)
    }

    fn matching(&self, policies: &[usize], review: usize) -> Vec<usize> {
        let matches = |&index: &usize| -> bool { self.work.policies[index].matches(&self.reviews[review]["request"]) };
        policies.iter().copied().filter(matches).collect()
    }

    /// Each review counts with its fastest round, and matching is free: both favour the peer.
    fn time(&self, peer: &mut dyn Peer, policies: &[usize]) -> Result<Value, Failure> {
        let mut seconds: f64 = 0.0;
        for (n, review) in self.work.reviews.iter().enumerate() {
            let matching: Vec<usize> = self.matching(policies, n);
            let mut best: f64 = f64::INFINITY;
            for _ in 0..ROUNDS {
                peer.tidy()?;
                let start: Instant = Instant::now();
                black_box(peer.answer(review, &matching)?);
                best = best.min(start.elapsed().as_secs_f64());
            }
            seconds += best;
        }
        let names: Vec<&String> = policies.iter().map(|&index: &usize| &self.work.policies[index].name).collect();
        Ok(json!({"policies": names, "peer_us": seconds * 1e6 / self.reviews.len() as f64}))
    }
}
