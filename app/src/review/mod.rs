//! The `review` command: AdmissionReviews in, one answering AdmissionReview a line out.

mod frames;

use std::io::{self, BufReader, Write};
use std::process::ExitCode;

use celadmit::{MAX_REQUEST_BYTES, PolicySet, Scratch};

use self::frames::Frames;
use crate::failure::{COULD_NOT_RUN, Failure};
use crate::{cluster, memory};

const READ_BYTES: usize = 64 * 1024;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    cluster: cluster::Arguments,
    #[command(flatten)]
    memory: memory::Arguments,
}

pub(crate) fn run(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.cluster.with_pod_security(policies, None)?;
    let cluster = arguments.cluster.load(policies)?;
    let evaluator = policies.evaluator(&cluster);
    // One byte past the limit is enough for the runtime to refuse a review as too large.
    let mut frames = Frames::new(BufReader::with_capacity(READ_BYTES, io::stdin().lock()), MAX_REQUEST_BYTES + 1);
    let mut output = io::stdout().lock();
    let budget = arguments.memory.memory_budget;
    let mut scratch = Scratch::limited(budget.0);
    let mut answer = Vec::new();
    let mut status = ExitCode::SUCCESS;
    while let Some(frame) = frames.next().map_err(|cause| Failure::cannot("read standard input", cause))? {
        answer.clear();
        match evaluator.review(frame.bytes, &mut scratch) {
            Ok(decision) => decision.write_review(&mut answer),
            Err(mut error) => {
                if error.is_out_of_memory() {
                    error
                        .set_message(format!("evaluating the request needs more memory than --memory-budget {budget}"));
                }
                error.write_review(&mut answer);
                crate::tell(format_args!("error: the review at line {}: {error}", frame.line));
                status = ExitCode::from(COULD_NOT_RUN);
            }
        }
        answer.push(b'\n');
        output.write_all(&answer).and_then(|()| output.flush()).map_err(Failure::output)?;
    }
    Ok(status)
}
