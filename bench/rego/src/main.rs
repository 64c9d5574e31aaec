//! Times celadmit, regorus and `IgnoredAny` on the same AdmissionReviews. Standard input has the suites.

mod ours;
mod peer;
mod work;

use std::hint::black_box;
use std::io::{read_to_string, stdin};
use std::time::Instant;

use celadmit::MemoryCluster;
use mimalloc::MiMalloc;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use ours::Ours;
use peer::{APIS, Api, Peer};
use work::{Case, Failure, Suite};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// How often each side has its turn.
const TURNS: usize = 30;
/// The passes over all suites in one turn. The first finds the caches filled by the other side.
const PASSES: usize = 8;

/// A suite's cases that regorus gets right, and the least seconds that each side took for them.
struct Trial<'s> {
    suite: &'s Suite,
    cases: Vec<&'s Case>,
    cluster: MemoryCluster,
    /// Those of its APIs that get all these cases right.
    peers: Vec<(Api, Peer, f64)>,
    ours: f64,
    skip: f64,
}

fn main() -> Result<(), Failure> {
    let suites: Vec<_> = serde_json::from_str(&read_to_string(stdin())?)?;
    let (mut ours, mut excluded) = (Ours::new(), Vec::new());
    let mut trials: Vec<_> =
        suites.iter().map(|suite| prepare(suite, &mut ours, &mut excluded)).collect::<Result<_, _>>()?;
    trials.retain(|trial| !trial.cases.is_empty());

    for _ in 0..TURNS {
        turn(&mut trials, |Trial { cases, cluster, ours: least, .. }| {
            time(cases, least, |review| ours.answer(cluster, review).is_ok());
        });
        for position in 0..APIS.len() {
            turn(&mut trials, |trial| {
                if let Some((_, peer, least)) = trial.peers.get_mut(position) {
                    time(&trial.cases, least, |review| peer.violations(review).is_ok());
                }
            });
        }
        turn(&mut trials, |Trial { cases, skip, .. }| {
            time(cases, skip, |review| serde_json::from_slice::<IgnoredAny>(review).is_ok());
        });
    }
    println!("{}", json!({"suites": trials.iter().map(figures).collect::<Vec<Value>>(), "excluded": excluded}));
    Ok(())
}

/// Checks celadmit on every case, and keeps those that the best of regorus's APIs gets right.
fn prepare<'s>(suite: &'s Suite, ours: &mut Ours, excluded: &mut Vec<Value>) -> Result<Trial<'s>, Failure> {
    let cluster = ours.cluster(suite)?;
    suite.cases.iter().try_for_each(|case| ours.check(&cluster, case))?;

    let faults: Vec<_> = APIS.iter().map(|&api| faults(suite, api)).collect();
    let fewest = faults.iter().min_by_key(|of_api| of_api.iter().flatten().count()).ok_or("no API")?;
    let mut cases = Vec::new();
    for (case, fault) in suite.cases.iter().zip(fewest) {
        match fault {
            Some(why) => excluded.push(json!({"suite": suite.name, "case": case.name, "why": why})),
            None => cases.push(case),
        }
    }
    let mut peers = Vec::new();
    for api in APIS {
        if let Ok(mut peer) = Peer::new(suite, api)
            && cases.iter().all(|case| peer.check(&suite.constraint, case).is_ok())
        {
            peers.push((api, peer, f64::INFINITY));
        }
    }
    Ok(Trial { suite, cases, cluster, peers, ours: f64::INFINITY, skip: f64::INFINITY })
}

/// For each case, why regorus does not give the recorded answer.
fn faults(suite: &Suite, api: Api) -> Vec<Option<String>> {
    let mut peer = Peer::new(suite, api);
    let fault = |case| match &mut peer {
        Ok(peer) => peer.check(&suite.constraint, case).err().map(|error| error.to_string()),
        Err(error) => Some(error.to_string()),
    };
    suite.cases.iter().map(fault).collect()
}

fn turn(trials: &mut [Trial<'_>], mut job: impl FnMut(&mut Trial<'_>)) {
    for _ in 0..PASSES {
        trials.iter_mut().for_each(&mut job);
    }
}

fn time(cases: &[&Case], least: &mut f64, mut answer: impl FnMut(&[u8]) -> bool) {
    let start = Instant::now();
    for case in cases {
        black_box(answer(black_box(case.review.as_bytes())));
    }
    *least = least.min(start.elapsed().as_secs_f64());
}

/// Times are for all of the suite's cases together.
fn figures(trial: &Trial<'_>) -> Value {
    let of_api = |(api, _, least): &(Api, Peer, f64)| (format!("{api:?}"), json!(least * 1e6));
    json!({
        "name": trial.suite.name,
        "cases": trial.cases.len(),
        "bytes": trial.cases.iter().map(|case: &&Case| case.review.len()).sum::<usize>(),
        "celadmit_us": trial.ours * 1e6,
        "skip_us": trial.skip * 1e6,
        "regorus_us": Value::Object(trial.peers.iter().map(of_api).collect()),
    })
}
