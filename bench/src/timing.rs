//! Times several jobs in turn, round after round, so that a change in the machine's speed touches all alike.

use std::time::Instant;

/// The least time that each job took in any round, in seconds.
pub fn fastest(rounds: usize, jobs: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; jobs.len()];
    for _ in 0..rounds {
        for (job, best) in jobs.iter_mut().zip(&mut best) {
            let start = Instant::now();
            job();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}
