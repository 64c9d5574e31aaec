//! celadmit as a server's thread uses it: request bytes to response bytes, with buffers that are kept.

use std::hint::black_box;

use celadmit::{Decision, Evaluator, Scratch};
use celadmit_bench::workload::Failure;

use crate::heap;

pub struct Answerer<'a> {
    evaluator: Evaluator<'a>,
    reviews: &'a [Vec<u8>],
    scratch: Scratch,
    response: Vec<u8>,
}

impl<'a> Answerer<'a> {
    pub fn new(evaluator: Evaluator<'a>, reviews: &'a [Vec<u8>]) -> Self {
        Answerer { evaluator, reviews, scratch: Scratch::new(), response: Vec::new() }
    }

    pub fn answer_all(&mut self) {
        for review in self.reviews {
            self.response.clear();
            let decision = self.evaluator.review(black_box(review), &mut self.scratch);
            black_box(decision.map(|decision| decision.write_review(&mut self.response)).is_ok());
        }
    }

    /// The messages of each review's violations.
    pub fn messages(&mut self) -> Result<Vec<Vec<String>>, Failure> {
        let answer = |review: &Vec<u8>| Ok(messages(&self.evaluator.review(review, &mut self.scratch)?));
        self.reviews.iter().map(answer).collect()
    }

    /// The mean of the most heap that each review needs, starting from new buffers.
    pub fn mean_peak_bytes(&self) -> f64 {
        let peak = |one| heap::usage(|| Answerer::new(self.evaluator, one).answer_all()).peak_bytes;
        self.reviews.chunks(1).map(peak).sum::<isize>() as f64 / self.reviews.len() as f64
    }
}

pub fn messages(decision: &Decision<'_>) -> Vec<String> {
    decision.violations().iter().map(|violation| violation.message.to_string()).collect()
}
