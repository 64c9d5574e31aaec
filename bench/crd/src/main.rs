//! Times celadmit, kube-cel and `IgnoredAny` on the same custom resources. Standard input has them, kind by kind.

mod sides;
mod work;

use std::hint::black_box;
use std::io::{read_to_string, stdin};
use std::time::Instant;

use celadmit::Scratch;
use kube_cel::Validator;
use mimalloc::MiMalloc;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use sides::{Ours, Peer};
use work::{Case, Failure, Kind};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// How often each side has its turn.
const TURNS: usize = 30;
/// The passes over all objects in one turn. The first finds the caches filled by the other side.
const PASSES: usize = 8;

/// An object that both sides accept.
struct Trial<'k> {
    kind: &'k Kind,
    case: &'k Case,
    ours: &'k Ours,
    peer: &'k Peer,
}

fn main() -> Result<(), Failure> {
    let kinds: Vec<Kind> = serde_json::from_str(&read_to_string(stdin())?)?;
    let (policies, mut scratch, validator) = (celadmit::include_policies!(), Scratch::new(), Validator::new());
    let prepare = |kind| Ours::new(&policies, kind).map(|ours| (kind, ours, Peer::new(kind)));
    let prepared: Vec<_> = kinds.iter().map(prepare).collect::<Result<_, _>>()?;

    let (mut trials, mut excluded, mut refused_by_peer) = (Vec::new(), Vec::new(), 0);
    for (kind, ours, peer) in &prepared {
        for case in &kind.invalid {
            let refusal = ours.refusal(case.object.as_bytes(), &mut scratch)?;
            refusal.ok_or_else(|| format!("celadmit accepts {}", case.name))?;
            refused_by_peer += usize::from(peer.refusal(case.object.as_bytes(), &validator)?.is_some());
        }
        for case in &kind.valid {
            if let Some(why) = ours.refusal(case.object.as_bytes(), &mut scratch)? {
                return Err(format!("celadmit refuses {}: {why}", case.name).into());
            }
            match peer.refusal(case.object.as_bytes(), &validator)? {
                Some(why) => excluded.push(json!({"case": case.name, "why": why})),
                None => trials.push(Trial { kind, case, ours, peer }),
            }
        }
    }

    let [mut ours, mut peer, mut skip] = std::array::from_fn(|_| vec![f64::INFINITY; trials.len()]);
    for _ in 0..TURNS {
        turn(&trials, &mut ours, |trial, object| trial.ours.refusal(object, &mut scratch).is_ok());
        turn(&trials, &mut peer, |trial, object| trial.peer.refusal(object, &validator).is_ok());
        turn(&trials, &mut skip, |_, object| serde_json::from_slice::<IgnoredAny>(object).is_ok());
    }
    let figures = |(row, trial): (usize, &Trial<'_>)| {
        let (kind, bytes) = (&trial.kind.kind, trial.case.object.len());
        json!({"kind": kind, "bytes": bytes, "celadmit_us": ours[row], "kube_cel_us": peer[row], "skip_us": skip[row]})
    };
    let objects: Value = trials.iter().enumerate().map(figures).collect();
    let invalid: usize = kinds.iter().map(|kind| kind.invalid.len()).sum();
    println!("{}", json!({"objects": objects, "excluded": excluded, "invalid": invalid, "refused": refused_by_peer}));
    Ok(())
}

/// Keeps the least microseconds that each object has taken.
fn turn(trials: &[Trial<'_>], least: &mut [f64], mut job: impl FnMut(&Trial<'_>, &[u8]) -> bool) {
    for _ in 0..PASSES {
        for (trial, least) in trials.iter().zip(&mut *least) {
            let start = Instant::now();
            black_box(job(trial, black_box(trial.case.object.as_bytes())));
            *least = least.min(start.elapsed().as_secs_f64() * 1e6);
        }
    }
}
